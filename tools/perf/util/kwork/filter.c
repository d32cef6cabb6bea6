// SPDX-License-Identifier: GPL-2.0
/* The options that choose what is counted: -k, -n and --time. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/filter.h"
#include "util/profile/parse.h"
#include "util/profile/source/work-name.h"

/* Only perf kwork top reads this class, but a script may give all subcommands the same -k. */
#define KWORK_SCHED	KWORK_NR_CLASSES
#define KWORK_ALL	(KWORK_NR_CLASSES + 1)

static int kwork_filter__add_class(const char *word, void *arg)
{
	const char *names[KWORK_ALL + 1] = { [KWORK_SCHED] = "sched", [KWORK_ALL] = "all" };
	u32 *classes = arg;
	int class;

	for (class = 0; class < KWORK_NR_CLASSES; class++)
		names[class] = kwork_classes[class].name;
	class = profile_parse__choice("-k", word, names, ARRAY_SIZE(names), sizeof(*names));
	if (class < 0)
		return class;
	*classes |= KWORK_CLASS(class);
	return 0;
}

int kwork_filter__set_classes(struct kwork_filter *filter, const char *list, bool latency)
{
	u32 timed = kwork_class__timed(latency);
	u32 classes = 0, untimed;

	filter->classes = timed;
	filter->followed = timed;
	if (!list)
		return 0;

	if (profile_parse__words("-k", list, kwork_filter__add_class, &classes))
		return -EINVAL;

	filter->sched = classes & KWORK_CLASS(KWORK_SCHED);
	filter->named = classes & timed;
	untimed = classes & KWORK_ALL_CLASSES & ~timed;
	if (classes & KWORK_CLASS(KWORK_ALL))
		classes |= KWORK_ALL_CLASSES;
	/* Scripts give report and latency the same list of the default classes. */
	if (classes & timed)
		untimed &= ~KWORK_DEFAULT_CLASSES;
	filter->untimed = untimed;

	if (filter->sched)
		filter->note = "The class sched is left out: only perf kwork top reads it.";
	filter->classes = classes & timed;
	filter->followed = filter->classes;
	filter->classes_chosen = true;
	return 0;
}

bool kwork_filter__extends_builtin(const char *list)
{
	while (list && *list) {
		size_t len = strcspn(list, ", ");
		const struct kwork_class_desc *desc;
		char word[WORK_NAME_LEN];

		scnprintf(word, sizeof(word), "%.*s", (int)len, list);
		desc = kwork_class__find(word);
		if (!strcmp(word, "all") ||
		    (desc && !(KWORK_DEFAULT_CLASSES & KWORK_CLASS(desc - kwork_classes))))
			return true;
		list += len + strspn(list + len, ", ");
	}
	return false;
}

int kwork_filter__set_name(struct kwork_filter *filter, const char *name)
{
	if (!name)
		return 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		const char *prefix = kwork_classes[class].prefix;

		if (*prefix && strstarts(name, prefix)) {
			name += strlen(prefix);
			filter->classes &= KWORK_CLASS(class);
			filter->named |= filter->classes;
			break;
		}
	}
	if (!*name) {
		pr_err("-n needs a name as the report shows it, such as flush_to_ldisc or NET_RX\n");
		return -EINVAL;
	}
	filter->name = name;
	return 0;
}

bool kwork_filter__has_name(const struct kwork_filter *filter, const struct kwork_key *key,
			    const char *name)
{
	char other[WORK_NAME_LEN];

	if (!(filter->classes & KWORK_CLASS(key->class)))
		return false;
	if (!filter->name || !strcmp(filter->name, name))
		return true;

	if (!kwork_classes[key->class].alias)
		return false;
	kwork_classes[key->class].alias(key, name, other);
	return !strcmp(filter->name, other) || !strcmp(filter->name, key->handler);
}
