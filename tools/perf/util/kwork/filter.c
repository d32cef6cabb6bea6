// SPDX-License-Identifier: GPL-2.0
/* The options that choose what is counted: -k, -n and --time. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/name.h"
#include "util/kwork/options.h"
#include "util/profile/parse.h"
#include "util/time-utils.h"

#define LIST_LEN	4096

/* A class of perf kwork top alone, which is why it may well be in a -k that is passed to us. */
#define KWORK_SCHED	KWORK_NR_CLASSES

static int kwork_filter__add_class(const char *word, void *arg)
{
	const char *const names[] = {
		kwork_class_names[KWORK_IRQ], kwork_class_names[KWORK_SOFTIRQ],
		kwork_class_names[KWORK_WORKQUEUE], "sched",
	};
	int kind = profile_parse__choice("-k", word, names, ARRAY_SIZE(names), sizeof(*names));
	u32 *kinds = arg;

	if (kind < 0)
		return kind;
	*kinds |= KWORK_CLASS(kind);
	return 0;
}

int kwork_filter__set_classes(struct kwork_opts *opts, const char *classes)
{
	u32 timed = KWORK_ALL_CLASSES & ~(opts->latency ? KWORK_CLASS(KWORK_IRQ) : 0);
	char list[LIST_LEN];
	u32 kinds = 0;

	opts->filter.kinds = timed;
	if (!classes)
		return 0;

	/* Blanks separate classes as commas do. */
	scnprintf(list, sizeof(list), "%s", classes);
	strreplace(list, ' ', ',');
	if (profile_parse__list("-k", list, kwork_filter__add_class, &kinds))
		return -EINVAL;

	if (kinds & KWORK_CLASS(KWORK_SCHED))
		opts->note = "The class sched is left out: only perf kwork top reads it.";
	else if (!(kinds & timed))
		opts->note = "Interrupts have no latency: no event tells when one was raised.";
	opts->filter.kinds = kinds & timed;
	opts->filter.kinds_chosen = true;
	return 0;
}

int kwork_filter__set_name(struct kwork_filter *filter, const char *name)
{
	if (!name)
		return 0;

	for (int kind = KWORK_SOFTIRQ; kind <= KWORK_WORKQUEUE; kind++) {
		if (strstarts(name, kwork_class_prefixes[kind])) {
			name += strlen(kwork_class_prefixes[kind]);
			filter->kinds &= KWORK_CLASS(kind);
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

int kwork_filter__set_time(struct kwork_filter *filter, const char *span)
{
	struct perf_time_interval time = {};

	if (span && perf_time__parse_str(&time, span)) {
		pr_err("--time: '%s' is not START,STOP in seconds, such as 1234.5,1236 or ,1236\n",
		       span);
		return -EINVAL;
	}
	filter->from_ns = time.start;
	filter->to_ns = time.end;
	return 0;
}

bool kwork_filter__has_name(const struct kwork_filter *filter, const struct kwork_key *key,
			    const char *name)
{
	char other[KWORK_NAME_LEN];

	if (!(filter->kinds & KWORK_CLASS(key->kind)))
		return false;
	if (!filter->name || !strcmp(filter->name, name))
		return true;

	if (key->kind == KWORK_SOFTIRQ)
		snprintf(other, sizeof(other), "%s:%u", name, (u32)key->id);
	else if (key->kind == KWORK_IRQ)
		kwork_name__irq(key->handler, key->id, /*unhandled=*/false, other, sizeof(other));
	else
		return false;
	return !strcmp(filter->name, other) || !strcmp(filter->name, key->handler);
}
