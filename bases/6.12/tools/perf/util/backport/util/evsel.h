/* SPDX-License-Identifier: GPL-2.0 */
/* util/evsel.h, with the accessor of a newer perf. */
#ifndef PERF_BACKPORT_EVSEL_H
#define PERF_BACKPORT_EVSEL_H

#include_next "util/evsel.h"

#ifndef HAVE_EVSEL_TP_FORMAT
#define evsel__tp_format(evsel)	((evsel)->tp_format)
#endif

#endif /* PERF_BACKPORT_EVSEL_H */
