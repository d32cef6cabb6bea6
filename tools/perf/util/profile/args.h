/* SPDX-License-Identifier: GPL-2.0 */
/* A command line that a profile keeps, so that its reader knows how it was made. */
#ifndef PERF_UTIL_PROFILE_ARGS_H
#define PERF_UTIL_PROFILE_ARGS_H

#include <stdbool.h>
#include <string.h>

#define PROFILE_ARGS_LEN	4096

/* All zeros is an empty one. */
struct profile_args {
	size_t	len;
	bool	cut;			/* its last argument, "...", stands for the rest */
	char	text[PROFILE_ARGS_LEN];	/* each argument ends with a NUL */
};

#define profile_args__for_each(args, arg) \
	for (const char *arg = (args)->text; arg < (args)->text + (args)->len; \
	     arg += strlen(arg) + 1)

void profile_args__add(struct profile_args *args, const char *arg);
/* Add the arguments of this process, without the program's name. */
void profile_args__add_own(struct profile_args *args);
bool profile_args__equal(const struct profile_args *a, const struct profile_args *b);

#endif /* PERF_UTIL_PROFILE_ARGS_H */
