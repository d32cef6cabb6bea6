// SPDX-License-Identifier: GPL-2.0
/* Merges and regroups the profiles in saved files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/source/interval.h"
#include "util/profile/source/saved/events.h"
#include "util/profile/source/saved/saved.h"

struct loader {
	const struct profile_schema		*schema;
	const struct profile_where		*where;
	const char				*name;		/* of the file being read */
	u32					wanted;		/* keys; 0: those in common */
	u32					optional;	/* keys that a file may lack */
	struct profile				*all;		/* the sum of the traces */
	struct profile				*trace;		/* the latest trace's sum */
	struct profile				*log;		/* this file's events so far */
	u64					interval;	/* its last interval */

	/* The rest is not used for the base of --diff. */
	const struct profile_source_opts	*opts;
	const struct profile_saved_opts		*saved;
	struct profile_receiver			*receiver;
	u64					interval_ns;	/* -I */
	u64					elapsed_ns;
	u64					first_ns;	/* the start of this file */
	bool					is_due;		/* an interval of -I is full */
};

static int lacks_keys(const struct loader *loader, u32 wanted, u32 present)
{
	char missing[256], names[256];

	profile_schema__key_names(loader->schema, wanted & ~present, missing, sizeof(missing));
	profile_schema__key_names(loader->schema, present, names, sizeof(names));
	pr_err("%s is not grouped by %s. Choose from its keys with --group-by: %s\n",
	       loader->name, missing, names);
	return -EINVAL;
}

static int narrow(struct profile **profile, u32 keys)
{
	struct profile *narrowed = profile__regroup(*profile, keys, 0);

	if (!narrowed)
		return -ENOMEM;
	profile__delete(*profile);
	*profile = narrowed;
	return 0;
}

/* Add @from to *@to and delete it.  The first profile is not copied: it is often the only one. */
static int merge_into(struct loader *loader, struct profile **to, struct profile *from,
		      unsigned int flags)
{
	u32 keys;
	int err = 0;

	if (!*to) {
		*to = from;
		return 0;
	}
	keys = loader->wanted ?: (*to)->keys & from->keys;
	if (!keys)
		err = lacks_keys(loader, (*to)->keys, from->keys);
	else if (keys != (*to)->keys || !(*to)->facts.nr_merged)
		err = narrow(to, keys);
	if (!err) {
		(*to)->facts.interval = 0;
		err = profile__merge(*to, from, flags);
	}
	profile__delete(from);
	return err;
}

static int end_trace(struct loader *loader)
{
	struct profile *trace = loader->trace;

	loader->trace = NULL;
	loader->interval = 0;
	return trace ? merge_into(loader, &loader->all, trace, 0) : 0;
}

/* Hand over what has been read, with the keys that the options ask for. */
static int report_loaded(struct loader *loader, bool last)
{
	const struct profile_source_opts *opts = loader->opts;
	const struct profile_saved_opts *saved = loader->saved;
	struct profile *second = NULL;
	int err = end_trace(loader);
	u32 keys;

	if (err)
		return err;
	keys = saved->keys_chosen ? opts->keys & loader->wanted : loader->all->keys;
	if (saved->base) {
		u32 base_keys = profile_schema__implied_keys(loader->schema, saved->base->keys);

		if (!(keys & base_keys))
			return lacks_keys(loader, base_keys, keys);
		keys &= base_keys;
	}

	if (opts->second_keys) {
		second = profile__regroup(loader->all, opts->second_keys, 0);
		if (!second)
			return -ENOMEM;
	}
	if (keys != loader->all->keys)
		err = narrow(&loader->all, keys);
	loader->all->second = second;
	if (saved->order)
		loader->all->order = *saved->order;
	if (!err)
		err = loader->receiver->add(loader->receiver, loader->all, last);
	profile__delete(loader->all);
	loader->all = NULL;
	return err;
}

/* With -I, saved intervals are joined until they fill an interval of that length. */
static int fill_interval(struct loader *loader, const struct profile *profile)
{
	u64 duration = profile->facts.duration_ns, period = loader->interval_ns;
	u64 before = loader->elapsed_ns;
	char length[PROFILE_TIME_LEN];
	int err = 0;

	if (!profile->facts.interval || (!before && duration / 2 > period)) {
		pr_err("-I: %s holds sums over %s, which cannot be split. Save it with -I.\n",
		       loader->name, profile_time__text(length, duration));
		return -EINVAL;
	}
	if (loader->is_due)
		err = report_loaded(loader, false);

	/* Saved intervals are never quite even: go by where each has its middle. */
	loader->elapsed_ns += duration;
	loader->is_due = (loader->elapsed_ns + duration / 2) / period !=
			 (before + duration / 2) / period;
	if (!loader->wanted)
		loader->wanted = profile->keys;
	return err;
}

/* Returns 1 if --time selects @profile, else 0 or a negative errno. */
static int is_in_span(struct loader *loader, struct profile *profile)
{
	const struct profile_facts *facts = &profile->facts;

	if (!loader->opts || !loader->opts->span.text)
		return 1;
	if (!facts->interval || !facts->start_ns) {
		pr_err("--time: %s holds one sum, which cannot be split. Save it with -I.\n",
		       loader->name);
		return -EINVAL;
	}
	if (!loader->first_ns || facts->start_ns < loader->first_ns)
		loader->first_ns = facts->start_ns;
	profile->workload.len = 0;
	return profile_span__has_interval(&loader->opts->span, facts->start_ns,
					  facts->start_ns - loader->first_ns, facts->duration_ns);
}

static int apply_where(struct loader *loader, struct profile **profile)
{
	u32 own = (*profile)->keys, keys = profile_schema__implied_keys(loader->schema, own);
	const struct profile_where *where = loader->where;

	if (!where->nr)
		return 0;
	if (where->keys & ~keys)
		return lacks_keys(loader, where->keys, keys);
	if (!(where->keys & ~own))
		return profile_where__apply(where, *profile);
	return narrow(profile, keys) ?: profile_where__apply(where, *profile) ?:
	       narrow(profile, own);
}

static int add_profile(struct loader *loader, struct profile *profile)
{
	u64 interval = profile->facts.interval;
	u32 keys = profile_schema__implied_keys(loader->schema, profile->keys);
	int err = 0;

	loader->wanted &= keys | ~loader->optional;
	if (loader->wanted & ~keys)
		err = lacks_keys(loader, loader->wanted, keys);
	else if (loader->wanted & ~profile->keys)
		err = narrow(&profile, keys);
	if (!err && loader->interval_ns)
		err = fill_interval(loader, profile);
	if (!err && (!loader->interval || interval <= loader->interval ||
		     strcmp(loader->trace->host, profile->host)))
		err = end_trace(loader);
	if (err) {
		profile__delete(profile);
		return err;
	}
	loader->interval = interval;
	return merge_into(loader, &loader->trace, profile, PROFILE_SEQUEL);
}

static int take_profile(struct profile *profile, void *arg)
{
	struct loader *loader = arg;
	const struct profile_source_opts *opts = loader->opts;
	int ret = -EINVAL;

	profile->points.wanted = opts && opts->needs_points;
	if (profile->log)
		return profile_saved__add_line(&loader->log, profile, loader->name);

	if (opts && (opts->log || opts->min_time_ns))
		pr_err("%s needs single events, but a saved profile such as %s holds only sums. Give it when tracing.\n",
		       opts->log ? "A log or timeline" : "--min-time", loader->name);
	else
		ret = is_in_span(loader, profile);
	if (ret > 0) {
		ret = apply_where(loader, &profile);
		if (!ret)
			return add_profile(loader, profile);
	}
	profile__delete(profile);
	return ret;
}

static int end_log(struct loader *loader, int err)
{
	struct profile *log = loader->log;

	loader->log = NULL;
	if (log && !err)
		err = profile_saved__end_log(log, loader->opts) ?: apply_where(loader, &log);
	if (log && !err && !(loader->opts && loader->opts->log))
		err = profile_saved__sum_log(&log);
	if (log && !err)
		return add_profile(loader, log);
	profile__delete(log);
	return err;
}

static int load(struct loader *loader, struct profile_input *input)
{
	size_t len;
	char *text;
	int err = profile_input__slurp(input, &text, &len);

	loader->name = profile_input__name(input);
	loader->first_ns = 0;
	if (!err)
		err = profile_json__read(loader->name, text, len, loader->schema, take_profile,
					 loader);
	free(text);
	return end_log(loader, err) ?: end_trace(loader);
}

struct profile *profile_saved__load(const struct profile_where *where, const char *path)
{
	struct profile_input input = { .path = path, .pipe = -1 };
	struct loader loader = { .schema = where->schema, .where = where };
	int err = profile_input__identify(&input);

	if (!err && !input.saved) {
		pr_err("--diff takes a JSON profile, and %s is not one. Save it with --format json.\n",
		       path);
		err = -EINVAL;
	}
	if (!err)
		err = load(&loader, &input);
	profile_input__close(&input);
	profile__delete(loader.trace);
	if (!err)
		return loader.all;
	profile__delete(loader.all);
	return NULL;
}

int profile_saved__read(const struct profile_source_opts *opts,
			const struct profile_saved_opts *saved, struct profile_receiver *receiver)
{
	struct loader loader = {
		.schema		= saved->schema,
		.where		= saved->where,
		.wanted		= saved->keys_chosen ? opts->keys | opts->second_keys : 0,
		.optional	= saved->optional_keys,
		.opts		= opts,
		.saved		= saved,
		.receiver	= receiver,
		.interval_ns	= (u64)opts->interval_ms * NSEC_PER_MSEC,
	};
	int err = 0;

	if (opts->interval_ms && saved->nr_inputs > 1) {
		pr_err("-I replays the intervals of one file. Name only one, or leave -I out.\n");
		return -EINVAL;
	}
	for (size_t i = 0; !err && i < saved->nr_inputs; i++)
		err = load(&loader, &saved->inputs[i]);
	if (!err && !loader.all && opts->span.text) {
		pr_err("No interval is in --time %s. Without it, -I lists their times.\n",
		       opts->span.text);
		err = -EINVAL;
	}
	if (!err)
		err = report_loaded(&loader, true);
	profile__delete(loader.trace);
	profile__delete(loader.all);
	return err;
}
