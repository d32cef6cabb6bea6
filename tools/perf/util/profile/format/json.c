// SPDX-License-Identifier: GPL-2.0
/* Writes a profile as one line of JSON.  It needs no library. */
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/escape.h"
#include "util/profile/format/view.h"
#include "util/profile/log.h"

/* Much faster than fprintf(), and a profile is mostly numbers. */
static void print_digits(FILE *out, u64 value)
{
	char digits[20], *end = digits + sizeof(digits), *at = end;

	do {
		*--at = '0' + value % 10;
		value /= 10;
	} while (value);
	fwrite(at, 1, end - at, out);
}

/* The name of a member that is not the first of its object. */
static void print_name(FILE *out, const char *name)
{
	fputs(", \"", out);
	fputs(name, out);
	fputs("\": ", out);
}

static void print_u64(FILE *out, const char *name, u64 value)
{
	print_name(out, name);
	print_digits(out, value);
}

static void print_text(FILE *out, const char *name, const char *text)
{
	print_name(out, name);
	profile_escape__json(out, text);
}

/* A double cannot hold the time of day to the nanosecond, and jq and JavaScript use doubles. */
static void print_wall_time(FILE *out, const char *name, u64 ns)
{
	print_u64(out, name, ns - ns % NSEC_PER_USEC);
}

static void print_value(FILE *out, const struct profile_member *member, union profile_value value)
{
	switch (member->type) {
	case PROFILE_TEXT:
	case PROFILE_CODE:
		profile_escape__json(out, value.text);
		break;
	case PROFILE_ADDRESS:
		fprintf(out, "\"0x%" PRIx64 "\"", value.address);
		break;
	case PROFILE_STACK:
		fputc('[', out);
		for (unsigned int i = 0; i < value.stack->nr; i++) {
			fputs(i ? ", " : "", out);
			profile_escape__json(out, value.stack->frames[i].name);
		}
		fputc(']', out);
		break;
	case PROFILE_FLAG:
		fputs(value.number ? "true" : "false", out);
		break;
	case PROFILE_NUMBERS:
		fputc('[', out);
		for (size_t i = 0; i < value.numbers->nr; i++)
			fprintf(out, "%s%" PRId64, i ? ", " : "", value.numbers->values[i]);
		fputc(']', out);
		break;
	case PROFILE_NUMBER:
	default:
		fprintf(out, "%" PRId64, value.number);
	}
}

static bool is_omitted(const struct profile_member *member, union profile_value value)
{
	return member->sparse && (profile_member__is_text(member) ? !*value.text : !value.number);
}

static void print_member(FILE *out, const struct profile_member *member,
			 union profile_value value, bool first)
{
	fputs(first ? "\"" : ", \"", out);
	fputs(member->name, out);
	fputs("\": ", out);
	print_value(out, member, value);
}

static void print_times(FILE *out, const struct profile *profile, const struct profile_row *row)
{
	const struct profile_stat *stat = &row->stat;

	fputs("\"count\": ", out);
	print_digits(out, stat->count);
	if (stat->shares)
		print_u64(out, "shares", stat->shares);
	print_u64(out, "total_ns", stat->total_ns);
	print_u64(out, "min_ns", stat->min_ns);
	print_u64(out, "max_ns", stat->max_ns);
	if (!row->hist_missing && (row->hist.nr || !stat->max_ns)) {
		print_u64(out, "p50_ns", profile_row__quantile(row, 500));
		print_u64(out, "p90_ns", profile_row__quantile(row, 900));
		print_u64(out, "p99_ns", profile_row__quantile(row, 990));
		print_u64(out, "p999_ns", profile_row__quantile(row, 999));
	}
	print_u64(out, "pending", stat->pending);
	if (stat->age_ns)
		print_u64(out, "age_ns", stat->age_ns);
	for (unsigned int i = 0; i < profile->schema->nr_parts; i++) {
		if (profile->facts.parts & (1U << i))
			print_u64(out, profile->schema->parts[i].name, stat->part_ns[i]);
	}
}

static void print_details(FILE *out, const struct profile *profile, const struct profile_row *row)
{
	const struct profile_worst *worst = &row->stat.worst;
	u64 time_ns = profile__worst_time(profile, row);

	if (worst->start_ns || time_ns || worst->tid || worst->comm[0]) {
		fprintf(out, ", \"worst\": {\"tid\": %d", worst->tid);
		print_text(out, "thread", worst->comm);
		if (time_ns)
			print_wall_time(out, "time_ns", time_ns);
		if (worst->start_ns)
			print_u64(out, "clock_ns", worst->start_ns);
		fputc('}', out);
	}
	if (row->hist_missing)
		return;

	fputs(", \"hist\": [", out);
	for (u32 i = 0; i < row->hist.nr; i++) {
		fputs(i ? ", [" : "[", out);
		print_digits(out, profile_hist__end(row->hist.buckets[i].index));
		fputs(", ", out);
		print_digits(out, row->hist.buckets[i].count);
		fputc(']', out);
	}
	fputc(']', out);
}

/* "inferred" is not in the key, so that rows merge and compare however a name was found. */
static bool is_inferred(const struct profile *profile, const struct profile_row *row)
{
	const struct profile_schema *schema = profile->schema;

	for (unsigned int key = 0; row->stat.inferred && key < schema->nr_keys; key++) {
		if (schema->keys[key].inferable && (profile->keys & PROFILE_KEY(key)))
			return !profile__is_other(profile, row);
	}
	return false;
}

static void print_key(FILE *out, const struct profile_view *view, const struct profile_row *row)
{
	const struct profile_schema *schema = view->schema;
	bool first = true;

	fputs("\"key\": {", out);
	for (unsigned int i = 0; i < schema->nr_members; i++) {
		if (profile__uses(view->profile, i)) {
			print_member(out, &schema->members[i], row->key[i], first);
			first = false;
		}
	}
}

static void print_event(FILE *out, const struct profile_view *view, const struct profile_row *row)
{
	fprintf(out, "{\"version\": %d, \"tool\": \"%s\", \"event\": {\"time_ns\": ",
		PROFILE_VERSION, view->schema->tool);
	print_digits(out, profile__worst_time(view->profile, row));
	print_u64(out, "duration_ns", profile_row__duration(row));
	print_u64(out, "clock_ns", row->stat.worst.start_ns);
	fputs(row->stat.pending ? ", \"open\": true, " : ", \"open\": false, ", out);
	print_key(out, view, row);
	fputs("}}}\n", out);
}

static void print_row(FILE *out, const struct profile_view *view, const struct profile_row *row)
{
	static const struct profile_row nothing;

	fputc('{', out);
	print_key(out, view, row);
	fputs(is_inferred(view->profile, row) ? "}, \"inferred\": true, " : "}, ", out);
	print_times(out, view->profile, row);
	print_details(out, view->profile, row);
	if (view->base) {
		if (profile_view__is_small(view, row))
			fputs(", \"small\": true", out);
		fprintf(out, ", \"change_ns\": %.0f, \"base\": {", profile_view__change(view, row));
		print_times(out, view->base, row->base ?: &nothing);
		fputc('}', out);
	}
	fputc('}', out);
}

static void print_list(FILE *out, const struct profile_list_type *type,
		       const struct profile_list *list)
{
	print_name(out, type->name);
	fputc('[', out);
	for (size_t i = 0; i < list->nr; i++) {
		const struct profile_item *item = &list->items[i];
		unsigned int next_depth = i + 1 < list->nr ? item[1].depth : 0;

		fputs(i && item->depth <= item[-1].depth ? ", " : "", out);
		if (type->bare) {
			print_value(out, &type->members[0], item->values[0]);
			continue;
		}
		fputc('{', out);
		for (unsigned int j = 0; j < type->nr_members; j++) {
			if (!is_omitted(&type->members[j], item->values[j]))
				print_member(out, &type->members[j], item->values[j], !j);
		}
		if (item->origin)
			print_u64(out, "origin", item->origin);
		if (!type->branches) {
			fputc('}', out);
			continue;
		}
		print_name(out, type->branches);
		fputc('[', out);
		for (unsigned int depth = next_depth; depth <= item->depth; depth++)
			fputs("]}", out);
	}
	fputc(']', out);
}

static void print_args(FILE *out, const char *name, const struct profile_args *args)
{
	if (!args->len)
		return;

	print_name(out, name);
	profile_args__for_each(args, arg) {
		fputs(arg == args->text ? "[" : ", ", out);
		profile_escape__json(out, arg);
	}
	fputc(']', out);
}

static void print_origin(FILE *out, const struct profile *profile)
{
	fputs("\"source\": ", out);
	profile_escape__json(out, profile->source);
	print_text(out, "host", profile->host);
	print_text(out, "kernel", profile->kernel);
	if (profile->nr_cpus)
		print_u64(out, "cpus", profile->nr_cpus);
	print_args(out, "command", &profile->command);
	print_args(out, "workload", &profile->workload);
	print_wall_time(out, "start_ns", profile->facts.start_ns);
	print_u64(out, "duration_ns", profile->facts.duration_ns);
	if (profile->facts.sampled)
		print_u64(out, "sample_period", profile->facts.sampled);
}

static void print_budget(FILE *out, const struct profile_budget *budget)
{
	u64 wall_ns;

	if (!budget->present || !profile_budget__wall(budget, &wall_ns))
		return;

	fprintf(out, ", \"budget\": {\"wall_ns\": %" PRIu64, wall_ns);
	print_u64(out, "cpu_ns", budget->cpu_ns);
	print_u64(out, "stall_ns", budget->stall_ns);
	print_u64(out, "idle_ns", budget->idle_ns);
	fputc('}', out);
}

static void print_warnings(FILE *out, const struct profile *profile)
{
	const struct profile_facts *facts = &profile->facts;

	fprintf(out, ", \"lost\": {\"total\": %" PRIu64, profile__lost(profile));
	for (unsigned int i = 0; i < facts->nr_losses; i++) {
		fputs(", ", out);
		profile_escape__json(out, facts->losses[i].reason);
		fprintf(out, ": %" PRIu64, facts->losses[i].count);
	}
	fputc('}', out);

	for (unsigned int i = 0; i < facts->nr_notes; i++) {
		fputs(i ? ", " : ", \"notes\": [", out);
		profile_escape__json(out, facts->notes[i]);
	}
	fputs(facts->nr_notes ? "]" : "", out);
}

static void print_facts(FILE *out, const struct profile *profile)
{
	struct profile_key_order order = profile__key_order(profile);
	const struct profile_facts *facts = &profile->facts;

	if (profile->log)
		fputs(", \"log\": true", out);
	else if (facts->interval)
		print_u64(out, "interval", facts->interval);

	print_budget(out, &facts->budget);

	fputs(", \"group_by\": [", out);
	for (unsigned int i = 0; i < order.nr; i++)
		fprintf(out, "%s\"%s\"", i ? ", " : "", profile->schema->keys[order.at[i]].name);

	fputc(']', out);
	print_warnings(out, profile);
}

static void print_profile(FILE *out, const struct profile_view *view)
{
	const struct profile *profile = view->profile;

	fprintf(out, "{\"version\": %d, \"tool\": \"%s\", ", PROFILE_VERSION, view->schema->tool);
	print_origin(out, profile);
	print_facts(out, profile);
	if (view->base) {
		fputs(", \"base\": {", out);
		print_origin(out, view->base);
		fprintf(out, ", \"scale\": %.9g", view->base_scale);
		print_warnings(out, view->base);
		fputc('}', out);
	}
	if (view->omitted) {
		fprintf(out, ", \"omitted\": {\"rows\": %zu, ", view->nr_omitted);
		print_times(out, profile, view->omitted);
		print_details(out, profile, view->omitted);
		fputc('}', out);
	}

	fputs(", \"rows\": [", out);
	for (size_t i = 0; !profile->log && i < view->nr_rows; i++) {
		fputs(i ? ", " : "", out);
		print_row(out, view, profile_view__row(view, i));
	}
	fputc(']', out);

	for (unsigned int i = 0; i < view->schema->nr_lists; i++) {
		if (profile->lists[i].present)
			print_list(out, view->schema->lists[i], &profile->lists[i]);
	}
	fputs("}\n", out);
}

/* Does this part of a log need a line besides its events? */
static bool has_facts(const struct profile *log)
{
	bool lists = false;

	for (unsigned int i = 0; i < log->schema->nr_lists; i++)
		lists |= log->lists[i].present;
	return log->log_begins || log->log_ends || log->log_has_news || lists || profile__lost(log);
}

int profile_json__print(FILE *out, const struct profile_view *view)
{
	if (!view->profile->log || has_facts(view->profile))
		print_profile(out, view);
	for (size_t i = 0; view->profile->log && i < view->nr_rows; i++)
		print_event(out, view, profile_view__row(view, i));
	return 0;
}
