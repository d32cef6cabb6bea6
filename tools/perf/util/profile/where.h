/* SPDX-License-Identifier: GPL-2.0 */
/* --where: choosing rows by the members of their keys. */
#ifndef PERF_UTIL_PROFILE_WHERE_H
#define PERF_UTIL_PROFILE_WHERE_H

#include "util/profile/table.h"

/* MEMBER=GLOB or MEMBER!=GLOB */
struct profile_condition {
	unsigned int	member;
	char		*glob;
	bool		negated;
};

struct profile_where {
	const struct profile_schema	*schema;
	struct profile_condition	*conditions;
	size_t				nr;
	u32				keys;	/* those whose members the conditions name */
};

/* These say why they fail, and return -errno.  Add the conditions in the list @text. */
int profile_where__parse(struct profile_where *where, const char *text);
void profile_where__exit(struct profile_where *where);

/* Remove the rows that do not match from @profile, which has where->keys. */
int profile_where__apply(const struct profile_where *where, struct profile *profile);

#endif /* PERF_UTIL_PROFILE_WHERE_H */
