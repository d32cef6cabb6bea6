/* SPDX-License-Identifier: GPL-2.0 */
/* Saved JSON profiles as a source.  These functions say why they fail. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SAVED_SAVED_H
#define PERF_UTIL_PROFILE_SOURCE_SAVED_SAVED_H

#include "util/profile/source/saved/input.h"
#include "util/profile/source/source.h"
#include "util/profile/table.h"
#include "util/profile/where.h"

struct profile_receiver;

/* What only saved profiles need of the options: their keys were chosen when they were saved. */
struct profile_saved_opts {
	const struct profile_schema	*schema;
	const struct profile_where	*where;
	struct profile_input		*inputs;
	size_t				nr_inputs;
	const struct profile_key_order	*order;		/* of --group-by, or NULL */
	const struct profile		*base;		/* of --diff, or NULL */
	u32				optional_keys;	/* left out where a file lacks them */
	bool				keys_chosen;	/* else the profiles keep their own keys */
};

/* The sum of the matching rows of the profiles in @path, for --diff; or NULL. */
struct profile *profile_saved__load(const struct profile_where *where, const char *path);
/* Hand the sum of the inputs, or with -I each interval, to @receiver.  Returns 0 or -errno. */
int profile_saved__read(const struct profile_source_opts *opts,
			const struct profile_saved_opts *saved, struct profile_receiver *receiver);

#endif /* PERF_UTIL_PROFILE_SOURCE_SAVED_SAVED_H */
