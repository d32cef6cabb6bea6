// SPDX-License-Identifier: GPL-2.0
/* Prints each interval, or the total of the intervals, and then its losses and notes. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <subcmd/pager.h>
#include "util/debug.h"
#include "util/profile/cmd/report.h"
#include "util/profile/cmd/stream.h"
#include "util/profile/escape.h"
#include "util/profile/format/formats.h"
#include "util/profile/source/saved/input.h"

static bool has_warned(const struct profile_report *report, const char *text)
{
	size_t hash = str_hash(text);

	for (unsigned int i = 0; i < ARRAY_SIZE(report->warned); i++) {
		if (report->warned[i] == hash)
			return true;
	}
	return false;
}

/* With @once, a warning that an earlier interval has printed is not printed again. */
__printf(3, 4)
static void warn(struct profile_report *report, bool once, const char *fmt, ...)
{
	char text[2048], shown[4096];
	va_list args;

	va_start(args, fmt);
	vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	if (once && has_warned(report, text))
		return;
	if (once)
		report->warned[report->nr_warned++ % ARRAY_SIZE(report->warned)] = str_hash(text);
	/* A source may have broken a long note into lines. */
	for (char *newline = strchr(text, '\n'); newline; newline = strchr(newline, '\n'))
		*newline = ' ';
	if (!quiet)
		profile_stream__printf(STDERR_FILENO, "%sWarning: %s\n",
				       report->plan->source.comment,
				       profile_escape__text(shown, sizeof(shown), text));
}

static void print_warnings(struct profile_report *report, const struct profile *profile,
			   const char *prefix)
{
	const struct profile_facts *facts = &profile->facts;

	for (unsigned int i = 0; i < facts->nr_losses; i++) {
		const struct profile_loss *loss = &facts->losses[i];

		if (loss->count)
			warn(report, false, "%slost %" PRIu64 " event%s (%s)%s%s", prefix,
			     loss->count, loss->count == 1 ? "" : "s", loss->reason,
			     *loss->advice ? ": " : ".", loss->advice);
	}
	if (facts->sampled)
		warn(report, true, "%sonly 1 in %u %s was timed; counts and totals are estimates.",
		     prefix, facts->sampled, profile->schema->events);
	for (unsigned int i = 0; i < facts->nr_notes; i++)
		warn(report, true, "%s%s", prefix, facts->notes[i]);
}

static void check_hists(struct profile_report *report, const struct profile *profile)
{
	const struct profile_plan *plan = report->plan;

	if (plan->source.source != PROFILE_FROM_SAVED || !plan->source.needs_hist)
		return;
	for (size_t i = 0; i < profile->nr_rows; i++) {
		if (profile->rows[i]->hist_missing) {
			warn(report, true,
			     "Rows that were saved without \"hist\" have no histogram and no percentiles.");
			return;
		}
	}
}

/* A field that was not measured fails the run, but the report is printed all the same. */
static void check_fields(struct profile_report *report, const struct profile *profile)
{
	const struct profile_fields *fields = &report->plan->print.fields;

	for (unsigned int i = 0; profile->nr_rows && !report->incomplete && i < fields->nr; i++) {
		const struct profile_field *field = fields->at[i];

		if (field->metric != PROFILE_PART || (profile->facts.parts & (1U << field->part)))
			continue;
		pr_err("The field '%s' was not measured by this source%s. Leave it out.\n",
		       field->name,
		       profile->facts.nr_merged > 1 ? ", or not in every profile" : "");
		report->incomplete = true;
	}
}

static int write_profile(struct profile_report *report, struct profile *profile)
{
	const struct profile_plan *plan = report->plan;
	char *data;
	size_t len;
	int err;

	if (plan->base && !report->base) {
		report->base = profile__regroup(plan->base, profile->keys, PROFILE_BY_FUNCTION);
		if (!report->base)
			return -ENOMEM;
	}
	err = profile__render(&plan->print, profile, report->base, &data, &len);
	if (!err && profile_plan__is_text(plan) && !plan->output && !plan->source.interval_ms)
		setup_pager();
	if (!err)
		err = profile_output__write(&report->output, data, len,
					    plan->print.format->flags & PROFILE_FORMAT_APPENDS);
	free(data);
	return err;
}

/* Once the total is full, new rows go to "(other)", so the heaviest have to come first. */
static int heaviest_first(const void *left, const void *right)
{
	const struct profile_row *a = *(struct profile_row *const *)left;
	const struct profile_row *b = *(struct profile_row *const *)right;

	return (a->stat.total_ns < b->stat.total_ns) - (a->stat.total_ns > b->stat.total_ns);
}

static int add_to_total(struct profile_report *report, struct profile *profile)
{
	const struct profile_plan *plan = report->plan;
	bool series = plan->print.format->flags & PROFILE_FORMAT_SERIES;
	struct profile *total = report->total;
	int err;

	if (!total) {
		total = profile__new(profile->schema, profile->keys);
		if (!total)
			return profile__no_memory();
		total->max_rows = series ? plan->print.format->max_rows(plan->max_series) :
				  plan->source.max_rows;
		total->points.wanted = plan->source.needs_points;
		report->total = total;
	}
	if (profile->nr_rows)
		qsort(profile->rows, profile->nr_rows, sizeof(struct profile_row *),
		      heaviest_first);
	err = profile__merge(total, profile, PROFILE_SEQUEL | plan->print.format->merge_flags);
	if (!err && total->facts.overflowed)
		err = profile__note(total,
				    "Rows past the first %zu are in %s. Raise %s, or group by fewer keys.",
				    total->max_rows, PROFILE_OTHER, series ? "--max-series" : "-M");
	return err;
}

/* Whether to write the total before the end.  A file can be replaced, but a pipe cannot. */
static bool is_refresh_due(const struct profile_report *report)
{
	const struct profile_plan *plan = report->plan;

	if (plan->source.source != PROFILE_FROM_BPF)
		return false;
	if (plan->print.format->flags & PROFILE_FORMAT_SERIES)
		return true;
	return report->output.path && report->elapsed_ns - report->written_ns >= NSEC_PER_SEC;
}

static int add_cumulative(struct profile_report *report, struct profile *profile, bool last)
{
	struct profile_output *output = &report->output;
	bool had_failed = output->failure;
	int err;

	/* The total never frees a name, so it takes the lists of the last interval only. */
	if (!last)
		profile__clear_lists(profile);
	err = add_to_total(report, profile);
	if (err || !(last || is_refresh_due(report)))
		return err;
	report->written_ns = report->elapsed_ns;
	err = write_profile(report, report->total);
	if (!err && had_failed)
		warn(report, false, "%s is up to date again.", output->name);
	if (!err || last || !output->path || err != -output->failure)
		return err;

	/* Each refresh holds the whole sum, so the next one makes up for this. */
	if (!had_failed)
		warn(report, false, "the trace goes on, and tries again after each interval.");
	return 0;
}

static int note_comparison(const struct profile_plan *plan, struct profile *profile)
{
	u32 ids = profile->keys & plan->schema->id_keys;
	char names[256];

	if (!plan->base || !ids || plan->base->facts.start_ns == profile->facts.start_ns)
		return 0;
	return profile__note(profile,
			     "Rows by %s hold ids or addresses, which rarely match between two runs. Choose other keys with --group-by.",
			     profile_schema__key_names(plan->schema, ids, names, sizeof(names)));
}

static void find_news(const struct profile_report *report, struct profile *log)
{
	log->log_has_news = false;
	for (unsigned int i = 0; i < log->facts.nr_notes; i++)
		log->log_has_news |= !has_warned(report, log->facts.notes[i]);
}

static int deliver(struct profile_report *report, struct profile *profile, bool last)
{
	const struct profile_plan *plan = report->plan;
	unsigned int flags = plan->print.format->flags;

	if (profile->log)
		find_news(report, profile);
	if (profile->log)
		return profile_events__add(&report->events, profile, &report->output, last);
	if ((flags & PROFILE_FORMAT_SERIES) ||
	    (plan->source.interval_ms && !(flags & PROFILE_FORMAT_APPENDS)))
		return add_cumulative(report, profile, last);
	return write_profile(report, profile);
}

static int print_profile(struct profile_report *report, struct profile *profile, bool last)
{
	const struct profile_plan *plan = report->plan;
	unsigned int flags = plan->print.format->flags;
	int err = 0;

	if (plan->lists_option && !profile__replaces_table(profile)) {
		pr_err("The profile was saved without %s. Trace again with it.\n",
		       plan->lists_option);
		return -EINVAL;
	}
	if (plan->source.interval_ms) {
		profile->facts.interval = ++report->intervals;
		profile->facts.elapsed_ns = report->elapsed_ns;
		report->elapsed_ns += profile->facts.duration_ns;
	}
	if (plan->where.nr && !plan->source.interval_ms && !profile->nr_rows)
		err = profile__note(profile, "No row matches --where.");
	err = err ?: note_comparison(plan, profile) ?: deliver(report, profile, last);
	if (err)
		return err;

	/* Where the intervals add up to one report, their losses are printed once, as a sum. */
	if (!report->total || (flags & PROFILE_FORMAT_SERIES))
		print_warnings(report, profile, "");
	else if (last)
		print_warnings(report, report->total, "");
	for (unsigned int i = 0; report->total && i < report->total->facts.nr_notes; i++)
		warn(report, true, "%s", report->total->facts.notes[i]);
	if (report->base && report->intervals <= 1)
		print_warnings(report, report->base, "in the base: ");
	check_hists(report, profile);
	check_fields(report, profile);
	if (profile->facts.closing_line && !plan->print.to_file)
		profile_stream__printf(STDERR_FILENO, "# %s\n", profile->facts.closing_line);
	return 0;
}

/* The rows of @profile that match --where, with only @keys; or NULL after an error message. */
static struct profile *select_rows(const struct profile_plan *plan, struct profile *profile,
				   u32 keys)
{
	return profile_where__apply(&plan->where, profile) ? NULL :
	       profile__regroup(profile, keys, 0);
}

static int add_profile(struct profile_receiver *receiver, struct profile *profile, bool last)
{
	struct profile_report *report = container_of(receiver, struct profile_report, receiver);
	const struct profile_plan *plan = report->plan;
	struct profile *selected;
	int err = 0;

	if (plan->source.source == PROFILE_FROM_BPF && profile->facts.overflowed)
		err = profile__note(profile,
				    "The table was full, so some %s are in the row %s. Raise -M, which is %u.",
				    plan->schema->events, PROFILE_OTHER,
				    plan->source.max_rows);
	/* Saved profiles have been through --where before they were merged. */
	if (err || !plan->where.nr || plan->source.source == PROFILE_FROM_SAVED || profile->log)
		return err ?: print_profile(report, profile, last);

	selected = select_rows(plan, profile, plan->shown_keys[0]);
	if (selected && profile->second)
		selected->second = select_rows(plan, profile->second, plan->shown_keys[1]);
	if (!selected || (profile->second && !selected->second))
		err = -ENOMEM;
	err = err ?: print_profile(report, selected, last);
	profile__delete(selected);
	return err;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat st_a, st_b;

	return a && b && !stat(a, &st_a) && !stat(b, &st_b) && S_ISREG(st_a.st_mode) &&
	       st_a.st_dev == st_b.st_dev && st_a.st_ino == st_b.st_ino;
}

int profile_report__open(struct profile_report *report, const struct profile_plan *plan)
{
	bool to_stderr = profile_plan__is_text(plan) && plan->schema->text_to_stderr;
	bool overwrites = is_same_file(plan->output, plan->diff);
	int err;

	*report = (struct profile_report){
		.receiver.add = add_profile, .plan = plan, .output.fd = -1,
	};
	profile_events__init(&report->events, plan);
	for (size_t i = 0; i < plan->nr_inputs; i++)
		overwrites |= is_same_file(plan->output, plan->inputs[i].path);
	if (overwrites) {
		pr_err("--output would replace %s, which is being read. Choose another name.\n",
		       plan->output);
		return -EINVAL;
	}

	err = profile_output__open(&report->output, plan->output,
				   to_stderr ? STDERR_FILENO : STDOUT_FILENO);
	if (!err && (plan->print.format->flags & PROFILE_FORMAT_BINARY) &&
	    isatty(report->output.fd)) {
		pr_err("--format %s is binary. Add --output FILE, or redirect it.\n",
		       plan->print.format->name);
		err = -EINVAL;
	}
	return err;
}

void profile_report__close(struct profile_report *report)
{
	profile_events__exit(&report->events);
	profile_output__close(&report->output);
	profile__delete(report->total);
	profile__delete(report->base);
	report->total = NULL;
	report->base = NULL;
}
