// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing the CPU list of -C.  perf_cpu_map__new() is not used, because it would allocate
 * a range of two billion CPUs before that could be refused.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/parse.h"
#include "util/profile/profile.h"
#include "util/profile/source/cpus.h"

static int add_range(const char *word, void *arg)
{
	struct profile_cpus *cpus = arg;
	char shown[80], *end;
	unsigned long first = strtoul(word, &end, 0), last = first;

	if (*end == '-' && isdigit(end[1]))
		last = strtoul(end + 1, &end, 0);
	if (!isdigit(*word) || *end || first > last || last >= PROFILE_MAX_CPUS) {
		pr_err("-C: '%s' is not a CPU below %d, or a range such as 2-5.\n",
		       profile_escape__text(shown, sizeof(shown), word), PROFILE_MAX_CPUS);
		return -EINVAL;
	}

	cpus->first = min_t(int, cpus->first, first);
	cpus->last = max_t(int, cpus->last, last);
	for (unsigned long cpu = first; cpu <= last; cpu++)
		profile_cpu_mask__add(cpus->bits, cpu);
	return 0;
}

int profile_cpus__parse(struct profile_cpus *cpus)
{
	if (!cpus->list)
		return 0;
	cpus->first = PROFILE_MAX_CPUS;
	return profile_parse__list("-C", cpus->list, add_range, cpus);
}

int profile_cpus__check(const struct profile_cpus *cpus, int nr, const char *machine,
			struct profile *profile)
{
	char text[128];

	if (!cpus->list || cpus->last < nr)
		return 0;

	scnprintf(text, sizeof(text), "-C: there is no CPU %d; %s has CPUs 0 to %d.", cpus->last,
		  machine, nr - 1);
	if (cpus->first < nr)
		return profile__note(profile, "%s", text);
	pr_err("%s\n", text);
	return -EINVAL;
}
