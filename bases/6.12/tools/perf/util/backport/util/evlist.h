/* SPDX-License-Identifier: GPL-2.0 */
/* util/evlist.h, with the accessors of a newer perf. */
#ifndef PERF_BACKPORT_EVLIST_H
#define PERF_BACKPORT_EVLIST_H

#include_next "util/evlist.h"

#ifndef HAVE_EVLIST_PUT
#define evlist__put(evlist)		evlist__delete(evlist)
#endif

#ifndef HAVE_EVLIST_ACCESSORS
static inline int evlist__do_mmap(struct evlist *evlist, unsigned int pages)
{
	return evlist__mmap(evlist, pages);
}

#define evlist__mmap(evlist)		((evlist)->mmap)
#define evlist__core(evlist)		(&(evlist)->core)
#define evlist__workload_pid(evlist)	((evlist)->workload.pid)
#endif

#endif /* PERF_BACKPORT_EVLIST_H */
