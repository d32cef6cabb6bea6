/* SPDX-License-Identifier: GPL-2.0 */
/* util/sample.h.  In an older perf, a sample holds nothing that has to be freed. */
#ifndef PERF_BACKPORT_SAMPLE_H
#define PERF_BACKPORT_SAMPLE_H

#include_next "util/sample.h"

#ifndef HAVE_SAMPLE_EXIT
#define perf_sample__exit(sample)	((void)(sample))
#endif

#endif /* PERF_BACKPORT_SAMPLE_H */
