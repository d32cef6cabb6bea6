/* SPDX-License-Identifier: GPL-2.0 */
/* The note that says of an empty result under which filters nothing was found. */
#ifndef PERF_UTIL_PROFILE_SOURCE_EMPTY_H
#define PERF_UTIL_PROFILE_SOURCE_EMPTY_H

struct profile;
struct profile_source_opts;

/* The options that select events, with their values: " -Y mutex -p 12".  Starts as zeros. */
struct profile_filters {
	char	text[512];
};

/* Append @option, unless @value is NULL.  An empty @value is for an option that takes none. */
void profile_filters__add(struct profile_filters *filters, const char *option, const char *value);

/* If @profile has no rows, note that.  @remedy is a sentence, or NULL. */
int profile__note_empty(struct profile *profile, const struct profile_source_opts *opts,
			const struct profile_filters *filters, const char *remedy);

#endif /* PERF_UTIL_PROFILE_SOURCE_EMPTY_H */
