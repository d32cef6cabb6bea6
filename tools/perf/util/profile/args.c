// SPDX-License-Identifier: GPL-2.0
/* A command line that a profile keeps, so that its reader knows how it was made. */
#include <stdio.h>
#include <stdlib.h>
#include "util/profile/args.h"

#define ELLIPSIS	"..."

void profile_args__add(struct profile_args *args, const char *arg)
{
	if (args->cut)
		return;

	if (!strcmp(arg, ELLIPSIS) ||
	    args->len + strlen(arg) + 1 + sizeof(ELLIPSIS) > sizeof(args->text)) {
		arg = ELLIPSIS;
		args->cut = true;
	}
	memcpy(args->text + args->len, arg, strlen(arg) + 1);
	args->len += strlen(arg) + 1;
}

/* By now parse_options() has taken the options out of argv. */
void profile_args__add_own(struct profile_args *args)
{
	FILE *file = fopen("/proc/self/cmdline", "re");
	char *arg = NULL;
	size_t size = 0;

	if (!file)
		return;
	for (int i = 0; getdelim(&arg, &size, '\0', file) > 0; i++) {
		if (i)
			profile_args__add(args, arg);
	}
	free(arg);
	fclose(file);
}

bool profile_args__equal(const struct profile_args *a, const struct profile_args *b)
{
	return a->len == b->len && !memcmp(a->text, b->text, a->len);
}
