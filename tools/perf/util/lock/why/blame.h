/* SPDX-License-Identifier: GPL-2.0 */
/* The target's waiting time as it is charged to rows, and how such charges are grouped. */
#ifndef PERF_UTIL_LOCK_WHY_BLAME_H
#define PERF_UTIL_LOCK_WHY_BLAME_H

#include "util/lock/why/row.h"

/* The part of the target's waiting that @row accounts for */
struct why_blame {
	const struct profile_row	*row;
	double				ns;		/* summed over the target's threads */
	double				elapsed_ns;	/* the least time in which that fits */
	size_t				cause;		/* set by why_blames__group() */
};

struct why_blames {
	struct why_blame	*at;
	size_t			nr;
};

/* Compares two struct why_blame, for qsort(). */
typedef int (*why_order_t)(const void *left, const void *right);

int why_blame__by_caller(const void *left, const void *right);
int why_blame__by_cause(const void *left, const void *right);
int why_blame__by_cgroup(const void *left, const void *right);
int why_blame__by_object(const void *left, const void *right);
int why_blame__by_owner(const void *left, const void *right);
int why_blame__by_tid(const void *left, const void *right);
/* These two skip digits, so that the threads of a pool compare equal. */
int why_blame__by_owner_name(const void *left, const void *right);
int why_blame__by_thread_name(const void *left, const void *right);

int why_blames__add(struct why_blames *blames, const struct profile_row *row, double ns,
		    double elapsed_ns);
double why_blames__sum(struct why_blames blames);
void why_blames__sort(struct why_blames blames, why_order_t order);
/* Move the leading equal elements of @rest, which is sorted, to @run.  False at the end. */
bool why_blames__next(struct why_blames *rest, why_order_t order, struct why_blames *run);
size_t why_blames__count(struct why_blames blames, why_order_t order);
/* Sort @blames, and return the run of equal elements that has the most time. */
struct why_blames why_blames__heaviest(struct why_blames blames, why_order_t order);

/* Number the causes in @blames, and sort by that number. */
void why_blames__group(struct why_blames blames);

#endif /* PERF_UTIL_LOCK_WHY_BLAME_H */
