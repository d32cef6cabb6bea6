/* SPDX-License-Identifier: GPL-2.0 */
/* util/synthetic-events.h.  An older perf reads no build ids from /proc by default. */
#ifndef PERF_BACKPORT_SYNTHETIC_EVENTS_H
#define PERF_BACKPORT_SYNTHETIC_EVENTS_H

#include "util/symbol_conf.h"
#include_next "util/synthetic-events.h"

#ifndef HAVE_NO_BUILDID_MMAP2
#define symbol_conf	((struct { bool no_buildid_mmap2; }) {})
#endif

#endif /* PERF_BACKPORT_SYNTHETIC_EVENTS_H */
