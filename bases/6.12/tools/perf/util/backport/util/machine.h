/* SPDX-License-Identifier: GPL-2.0 */
/* util/machine.h, with the arguments of a newer perf. */
#ifndef PERF_BACKPORT_MACHINE_H
#define PERF_BACKPORT_MACHINE_H

#include_next "util/machine.h"

#ifndef HAVE_HOST_ENV
#define machine__new_host(env)	((void)(env), machine__new_host())
#endif

#endif /* PERF_BACKPORT_MACHINE_H */
