// SPDX-License-Identifier: GPL-2.0
/* Counters and histograms, as node_exporter's textfile collector reads them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"

/* Powers of four from 1 us to 17 s.  They are bounds of our own buckets, so counts are exact. */
#define FIRST_BOUND_SHIFT	10
#define NR_BOUNDS		13
/* Each bound and +Inf, the histogram's sum and count, and the families in print_rows(). */
#define SERIES_PER_ROW		(NR_BOUNDS + 3 + 3)
#define MAX_REASONS		12
/* Traced time, the sample period, all losses, and those by reason. */
#define FIXED_SERIES		(3 + MAX_REASONS)

struct exposition {
	FILE				*out;
	const struct profile_view	*view;
	const char			*prefix;
	char				**labels;	/* of each row */
};

size_t profile_openmetrics__rows(unsigned int max_series)
{
	return (max_series - FIXED_SERIES) / SERIES_PER_ROW - 1;
}

static void print_label(FILE *out, const char *name, const char *value, bool first)
{
	char shown[PROFILE_CELL_LEN];

	fprintf(out, "%s%s=\"", first ? "" : ",", name);
	for (value = profile_escape__text(shown, sizeof(shown), value); *value; value++) {
		if (*value == '"' || *value == '\\')
			fputc('\\', out);
		fputc(*value, out);
	}
	fputc('"', out);
}

/* A label is cut at some length; two stacks that differ only past it must still differ. */
static const char *stack_label(const struct profile_member *member, union profile_value value,
			       char *buf)
{
	size_t len = strlen(profile_cell__member(member, value, buf)), hash = 0;
	size_t limit = PROFILE_CELL_LEN - 32;

	if (len <= limit)
		return buf;
	for (unsigned int i = 0; i < value.stack->nr; i++)
		hash = profile_mix(hash, str_hash(value.stack->frames[i].name));
	while (limit && (buf[limit] & 0xc0) == 0x80)
		limit--;
	scnprintf(buf + limit, PROFILE_CELL_LEN - limit, "...%zx", hash);
	return buf;
}

static char *make_labels(const struct profile *profile, const struct profile_row *row)
{
	char buf[PROFILE_CELL_LEN], *labels = NULL;
	bool first = true;
	size_t len;
	FILE *out = open_memstream(&labels, &len);

	for (unsigned int i = 0; out && i < profile->schema->nr_members; i++) {
		const struct profile_member *member = &profile->schema->members[i];

		if (!profile__uses(profile, i))
			continue;
		print_label(out, member->name,
			    member->type == PROFILE_STACK ? stack_label(member, row->key[i], buf) :
			    profile_cell__member(member, row->key[i], buf), first);
		first = false;
	}
	if (out)
		fclose(out);
	return labels;
}

static void print_family(const struct exposition *expo, const char *name, const char *type,
			 const char *help, const char *subject)
{
	fprintf(expo->out, "# HELP %s_%s %s %s.\n# TYPE %s_%s %s\n", expo->prefix, name, help,
		subject, expo->prefix, name, type);
}

static void print_seconds(FILE *out, u64 ns)
{
	fprintf(out, "%" PRIu64 ".%09u", (u64)(ns / NSEC_PER_SEC), (u32)(ns % NSEC_PER_SEC));
}

static void print_rows(const struct exposition *expo, const char *name, const char *type,
		       const char *help, enum profile_metric metric)
{
	const struct profile_field field = { .metric = metric };
	const struct profile_view *view = expo->view;

	print_family(expo, name, type, help, view->schema->events);
	for (size_t i = 0; i < view->nr_rows; i++) {
		u64 value;

		profile_view__value(view, view->rows[i], &field, &value);
		fprintf(expo->out, "%s_%s{%s} ", expo->prefix, name, expo->labels[i]);
		if (metric == PROFILE_TOTAL)
			print_seconds(expo->out, value);
		else
			fprintf(expo->out, "%" PRIu64, value);
		fputc('\n', expo->out);
	}
}

static void print_hist(const struct exposition *expo, const struct profile_row *row,
		       const char *labels)
{
	const struct profile_hist *hist = &row->hist;
	FILE *out = expo->out;
	u64 count = 0;
	u32 next = 0;

	for (int i = 0; i < NR_BOUNDS; i++) {
		u64 bound = 1ULL << (FIRST_BOUND_SHIFT + 2 * i);

		while (next < hist->nr && profile_hist__end(hist->buckets[next].index) <= bound)
			count += hist->buckets[next++].count;
		fprintf(out, "%s_duration_seconds_bucket{%s,le=\"%.12g\"} %" PRIu64 "\n",
			expo->prefix, labels, (double)bound / NSEC_PER_SEC, count);
	}
	count = profile_hist__count(hist);
	fprintf(out, "%s_duration_seconds_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", expo->prefix,
		labels, count);
	fprintf(out, "%s_duration_seconds_count{%s} %" PRIu64 "\n", expo->prefix, labels, count);
	fprintf(out, "%s_duration_seconds_sum{%s} ", expo->prefix, labels);
	print_seconds(out, profile_stat__timed_ns(expo->view->schema, &row->stat));
	fputc('\n', out);
}

static void print_facts(const struct exposition *expo)
{
	const struct profile *profile = expo->view->profile;
	const struct profile_facts *facts = &profile->facts;
	const char *events = profile->schema->events;
	FILE *out = expo->out;

	print_family(expo, "traced_seconds_total", "counter", "Time spent tracing", events);
	fprintf(out, "%s_traced_seconds_total ", expo->prefix);
	print_seconds(out, facts->duration_ns);
	fputc('\n', out);

	if (facts->sampled) {
		print_family(expo, "sample_period", "gauge",
			     "The other metrics are estimates, from one in this many", events);
		fprintf(out, "%s_sample_period %u\n", expo->prefix, facts->sampled);
	}

	print_family(expo, "lost_total", "counter", "Events lost, that could not be timed as",
		     events);
	fprintf(out, "%s_lost_total %" PRIu64 "\n", expo->prefix, profile__lost(profile));
	if (facts->nr_losses)
		print_family(expo, "lost_by_reason_total", "counter",
			     "Events lost, by reason, that could not be timed as", events);
	for (unsigned int i = 0; i < facts->nr_losses && i < MAX_REASONS; i++) {
		fprintf(out, "%s_lost_by_reason_total{", expo->prefix);
		print_label(out, "reason", facts->losses[i].reason, true);
		fprintf(out, "} %" PRIu64 "\n", facts->losses[i].count);
	}
}

int profile_openmetrics__print(FILE *out, const struct profile_view *view)
{
	struct exposition expo = {
		.out	= out,
		.view	= view,
		.prefix	= view->schema->metric,
		.labels	= calloc(view->nr_rows + 1, sizeof(*expo.labels)),
	};
	bool failed = !expo.labels;

	for (size_t i = 0; !failed && i < view->nr_rows; i++) {
		expo.labels[i] = make_labels(view->profile, view->rows[i]);
		failed = !expo.labels[i];
	}
	if (!failed) {
		print_rows(&expo, "events_total", "counter", "Number of", PROFILE_COUNT);
		print_rows(&expo, "seconds_total", "counter", "Total time of", PROFILE_TOTAL);
		print_rows(&expo, "pending", "gauge", "Number of unfinished", PROFILE_PENDING);
		print_family(&expo, "duration_seconds", "histogram", "Time of single",
			     view->schema->events);
		for (size_t i = 0; i < view->nr_rows; i++) {
			if (!view->rows[i]->hist_missing)
				print_hist(&expo, view->rows[i], expo.labels[i]);
		}
		print_facts(&expo);
		fputs("# EOF\n", out);
	}

	for (size_t i = 0; expo.labels && i < view->nr_rows; i++)
		free(expo.labels[i]);
	free(expo.labels);
	return failed ? profile__no_memory() : 0;
}
