/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Option values as people type them.  @option ("--min-time") is for the error,
 * which these functions print before they return -EINVAL.
 */
#ifndef PERF_UTIL_PROFILE_PARSE_H
#define PERF_UTIL_PROFILE_PARSE_H

#include <stddef.h>
#include <linux/types.h>

/* "2 ms", "50US", "1.5s".  A bare number is in @unit_ns; if that is 0, only "0" may be bare. */
int profile_parse__time(const char *option, const char *text, u64 unit_ns, u64 max_ns, u64 *ns);
/* A decimal or 0x number from @min to @max. */
int profile_parse__number(const char *option, const char *text, u64 min, u64 max, u64 *value);

/*
 * Call @fn for each word between commas, without the blanks around it, until it
 * returns other than 0.  A list without any word is an error.
 */
int profile_parse__list(const char *option, const char *text,
			int (*fn)(const char *word, void *arg), void *arg);
/* The same, but a blank separates words as a comma does. */
int profile_parse__words(const char *option, const char *text,
			 int (*fn)(const char *word, void *arg), void *arg);
/* A callback for those two: add @word to the struct strlist * at @arg, which may be NULL. */
int profile_parse__collect(const char *word, void *arg);

/*
 * The index of @word among @nr names, in any case and with '-' for '_'.  The
 * names are @stride bytes apart.  The error lists them, and the nearest.
 */
int profile_parse__choice(const char *option, const char *word, const char *const *names,
			  size_t nr, size_t stride);

#define PROFILE_NEAR_MAX	3
#define PROFILE_NEAR_LEN	128

/* Collects the names that a mistyped @word may have meant.  Start with { .word = word }. */
struct profile_near {
	const char	*word;
	unsigned int	nr;
	unsigned int	distance[PROFILE_NEAR_MAX];
	char		names[PROFILE_NEAR_MAX][PROFILE_NEAR_LEN];
	char		hint[PROFILE_NEAR_MAX * (PROFILE_NEAR_LEN + 8) + 32];
};

void profile_near__offer(struct profile_near *near, const char *name);
/* " Did you mean 'a' or 'b'?", or "" if nothing was near. */
const char *profile_near__hint(struct profile_near *near);

#endif /* PERF_UTIL_PROFILE_PARSE_H */
