// SPDX-License-Identifier: GPL-2.0
/* The note that says of an empty result under which filters nothing was found. */
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/escape.h"
#include "util/profile/source/empty.h"
#include "util/profile/source/source.h"
#include "util/profile/table.h"

void profile_filters__add(struct profile_filters *filters, const char *option, const char *value)
{
	size_t len = strlen(filters->text);

	if (value)
		scnprintf(filters->text + len, sizeof(filters->text) - len, " %s%s%s", option,
			  *value ? " " : "", value);
}

int profile__note_empty(struct profile *profile, const struct profile_source_opts *opts,
			const struct profile_filters *filters, const char *remedy)
{
	struct profile_filters all = *filters;
	char time[PROFILE_TIME_LEN];

	/* An idle interval is no surprise. */
	if (profile->nr_rows || opts->interval_ms)
		return 0;

	profile_filters__add(&all, "-C", opts->cpus.list);
	if (opts->min_time_ns)
		profile_filters__add(&all, "--min-time",
				     profile_time__text(time, opts->min_time_ns));
	return profile__note(profile, "No %s were found%s%s. %s", profile->schema->events,
			     *all.text ? " with" : "", all.text, remedy ?: "");
}
