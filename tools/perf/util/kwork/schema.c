// SPDX-License-Identifier: GPL-2.0
/* The keys, fields, columns and lists of perf kwork report and latency. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/kwork/class.h"
#include "util/kwork/schema.h"
#include "util/profile/source/work-name.h"

#define NAME_WIDTH		30
#define TIME_WIDTH		13
#define COUNT_WIDTH		9
#define STAMP_WIDTH		19
#define MAX_PENDING_LINES	20

static const struct profile_key kwork_keys[KWORK_NR_KEYS] = {
	[KWORK_KEY_QUEUER_CGROUP] = { .name = "queuer-cgroup" },
	[KWORK_KEY_QUEUER]	= { .name = "queuer", .aliases = { "comm", "pid", "tid" } },
	[KWORK_KEY_QUEUE_STACK]	= { .name = "queue-stack" },
	[KWORK_KEY_WORKQUEUE]	= { .name = "workqueue" },
	[KWORK_KEY_NAME]	= { .name = "name" },
	[KWORK_KEY_ITEM]	= { .name = "item" },
	[KWORK_KEY_CPU]		= { .name = "cpu" },
};

/* The functions that queue, raise, arm or send for their callers */
#define QUEUE_WRAPPERS									\
	"^_*((kthread_)?(queue|mod|schedule)_(delayed_)?work(_on|_node)?|"		\
	"raise_(timer_)?softirq(_irqoff)?|(internal_)?(add|mod)_timer.*|enqueue_(hr)?timer|"	\
	"hrtimer_start.*|tasklet_(hi_)?schedule.*|napi_schedule.*|kthread_insert_work|"	\
	"smp_call_.*|generic_exec_single|on_each_cpu.*)$"

#define MEMBER(_name, _type, _key) { .name = _name, .type = _type, .key = _key }

static const struct profile_member kwork_members[KWORK_NR_MEMBERS] = {
	[KWORK_M_NAME]		= MEMBER("name", PROFILE_CODE, KWORK_KEY_NAME),
	[KWORK_M_CLASS]		= MEMBER("class", PROFILE_TEXT, KWORK_KEY_NAME),
	[KWORK_M_CPU]		= MEMBER("cpu", PROFILE_NUMBER, KWORK_KEY_CPU),
	[KWORK_M_WORKQUEUE]	= MEMBER("workqueue", PROFILE_TEXT, KWORK_KEY_WORKQUEUE),
	[KWORK_M_QUEUER]	= MEMBER("queuer", PROFILE_TEXT, KWORK_KEY_QUEUER),
	[KWORK_M_QUEUER_PID]	= MEMBER("queuer_pid", PROFILE_NUMBER, KWORK_KEY_QUEUER),
	[KWORK_M_QUEUE_STACK]	= { .name = "queue_stack", .type = PROFILE_STACK,
				    .key = KWORK_KEY_QUEUE_STACK, .wrappers = QUEUE_WRAPPERS },
	[KWORK_M_ITEM]		= MEMBER("item", PROFILE_ADDRESS, KWORK_KEY_ITEM),
	[KWORK_M_QUEUER_CGROUP]	= MEMBER("queuer_cgroup", PROFILE_TEXT, KWORK_KEY_QUEUER_CGROUP),
};

static const struct profile_part kwork_parts[KWORK_NR_TIMES] = {
	[KWORK_TIME_THROTTLED]	= { .name = "throttled_ns", .title = "throttled" },
	[KWORK_TIME_NET]	= { .name = "net_ns", .title = "net" },
	[KWORK_TIME_CPU]	= { .name = "cpu_ns", .title = "CPU time" },
};

static const struct profile_member kwork_pending_members[KWORK_NR_PENDING_MEMBERS] = {
	[KWORK_P_NAME]	= { .name = "name", .type = PROFILE_TEXT },
	[KWORK_P_CLASS]	= { .name = "class", .type = PROFILE_TEXT },
	[KWORK_P_STATE]	= { .name = "state", .type = PROFILE_TEXT },
	[KWORK_P_AGE]	= { .name = "age_ns", .type = PROFILE_NUMBER },
	[KWORK_P_CPU]	= { .name = "cpu", .type = PROFILE_NUMBER },
	[KWORK_P_TID]	= { .name = "tid", .type = PROFILE_NUMBER },
	[KWORK_P_ITEM]	= { .name = "item", .type = PROFILE_ADDRESS },
	[KWORK_P_OLDER]	= { .name = "before_trace", .type = PROFILE_FLAG, .optional = true,
			    .sparse = true },
	[KWORK_P_WORKERS] = { .name = "workers", .type = PROFILE_TEXT, .optional = true,
			      .sparse = true },
};

static void kwork_schema__label(char *buf, size_t size, const char *name, const char *class)
{
	const struct kwork_class_desc *desc = kwork_class__find(class);
	const char *prefix = desc ? desc->prefix : "";
	int number = desc && desc->number ? desc->number(name) : -1;

	if (number >= 0)
		snprintf(buf, size, "%s%s:%d", prefix, name, number);
	else
		snprintf(buf, size, "%s%s", prefix, name);
}

static void kwork_schema__name(char *buf, size_t size, const union profile_value *key,
			       bool csv __maybe_unused)
{
	kwork_schema__label(buf, size, key[KWORK_M_NAME].text, key[KWORK_M_CLASS].text);
}

static void kwork_schema__cpu(char *buf, size_t size, const union profile_value *key, bool csv)
{
	s64 cpu = key[KWORK_M_CPU].number;

	if (cpu < 0 && !csv)
		snprintf(buf, size, "-");
	else
		snprintf(buf, size, "%0*" PRId64, csv ? 1 : 4, cpu);
}

static const struct profile_column kwork_columns[] = {
	{ .header = "Kwork Name", .member = KWORK_M_NAME, .width = NAME_WIDTH,
	  .format = kwork_schema__name },
	{ .header = "Cpu", .member = KWORK_M_CPU, .width = 4, .flags = PROFILE_RIGHT,
	  .format = kwork_schema__cpu },
	{ .header = "Workqueue", .member = KWORK_M_WORKQUEUE, .width = 16 },
	{ .header = "Queuer", .member = KWORK_M_QUEUER, .width = 16 },
	{ .header = "Pid", .member = KWORK_M_QUEUER_PID, .width = 7, .flags = PROFILE_RIGHT },
	{ .header = "Queuer cgroup", .member = KWORK_M_QUEUER_CGROUP, .width = 16 },
	{ .header = "Item", .member = KWORK_M_ITEM, .width = 16 },
	{ .header = "Queue stack", .member = KWORK_M_QUEUE_STACK, .flags = PROFILE_CSV_ONLY },
};

#define FIELD(_name, _header, _metric, _width) \
	{ .name = _name, .header = _header, .metric = _metric, .width = _width }
#define STAMP(_name, _header, _metric) \
	{ .name = _name, .header = _header, .metric = _metric, .width = STAMP_WIDTH, \
	  .spare = true }
#define PART(_name, _header, _part) \
	{ .name = _name, .header = _header, .metric = PROFILE_PART, .width = TIME_WIDTH, \
	  .part = _part }

/* Those without a header are sort keys of the other subcommands, which scripts may pass here. */
static const struct profile_field kwork_report_fields[] = {
	FIELD("runtime", "Total Runtime", PROFILE_TOTAL, TIME_WIDTH),
	FIELD("total", "Total Runtime", PROFILE_TOTAL, TIME_WIDTH),
	FIELD("count", "Count", PROFILE_COUNT, COUNT_WIDTH),
	FIELD("avg", "Avg runtime", PROFILE_AVG, TIME_WIDTH),
	FIELD("min", "Min runtime", PROFILE_MIN, TIME_WIDTH),
	FIELD("max", "Max runtime", PROFILE_MAX, TIME_WIDTH),
	STAMP("max_start", "Max runtime start", PROFILE_WORST_START),
	STAMP("max_end", "Max runtime end", PROFILE_WORST_END),
	PART("net", "Net runtime", KWORK_TIME_NET),
	PART("cpu_time", "CPU time", KWORK_TIME_CPU),
	FIELD("id", NULL, PROFILE_KEY_ORDER, 0),
	FIELD("tid", NULL, PROFILE_KEY_ORDER, 0),
	FIELD("rate", NULL, PROFILE_TOTAL, 0),
};

static const struct profile_field kwork_latency_fields[] = {
	FIELD("avg", "Avg delay", PROFILE_AVG, TIME_WIDTH),
	FIELD("count", "Count", PROFILE_COUNT, COUNT_WIDTH),
	FIELD("total", "Total delay", PROFILE_TOTAL, TIME_WIDTH),
	FIELD("min", "Min delay", PROFILE_MIN, TIME_WIDTH),
	FIELD("max", "Max delay", PROFILE_MAX, TIME_WIDTH),
	STAMP("max_start", "Max delay start", PROFILE_WORST_START),
	STAMP("max_end", "Max delay end", PROFILE_WORST_END),
	PART("throttled", "Throttled", KWORK_TIME_THROTTLED),
	FIELD("runtime", NULL, PROFILE_TOTAL, 0),
	FIELD("id", NULL, PROFILE_KEY_ORDER, 0),
	FIELD("tid", NULL, PROFILE_KEY_ORDER, 0),
	FIELD("rate", NULL, PROFILE_TOTAL, 0),
};

static double to_ms(double ns)
{
	return ns / NSEC_PER_MSEC;
}

static void describe_item(struct profile_lines *lines, const union profile_value *item)
{
	char label[WORK_NAME_LEN];

	kwork_schema__label(label, sizeof(label), item[KWORK_P_NAME].text,
			    item[KWORK_P_CLASS].text);
	profile_lines__add(lines, "%12.3f ms  %-19s  %s", to_ms(item[KWORK_P_AGE].number),
			   item[KWORK_P_STATE].text, label);
	if (item[KWORK_P_CPU].number >= 0)
		profile_lines__add(lines, ", CPU %" PRId64, item[KWORK_P_CPU].number);
	if (item[KWORK_P_TID].number > 0)
		profile_lines__add(lines, ", thread %" PRId64, item[KWORK_P_TID].number);
	if (item[KWORK_P_ITEM].address)
		profile_lines__add(lines, ", item %#" PRIx64, item[KWORK_P_ITEM].address);
	profile_lines__add(lines, "%s\n", item[KWORK_P_OLDER].number ? ", older" : "");
}

/* The lines have no bars, so that a script which splits the table at them finds no new rows. */
static int describe_pending(struct profile_lines *lines, const struct profile_item *items,
			    size_t nr)
{
	const char *shown = "";
	bool older = false;

	if (nr)
		profile_lines__add(lines,
				   "Pending at the end, oldest first (not in the counts and times above):\n");
	for (size_t i = 0; i < nr && i < MAX_PENDING_LINES; i++) {
		const char *workers = items[i].values[KWORK_P_WORKERS].text;

		describe_item(lines, items[i].values);
		if (*workers && strcmp(workers, shown))
			profile_lines__add(lines, "%17sworkers: %s\n", "", workers);
		shown = workers;
		older |= items[i].values[KWORK_P_OLDER].number;
	}
	if (older)
		profile_lines__add(lines,
				   "An older item was pending before the trace began: its age is at least that shown.\n");
	if (nr > MAX_PENDING_LINES)
		profile_lines__add(lines,
				   "... and more: -F +pending counts them all, --format json lists %zu\n",
				   nr);
	return 0;
}

const struct profile_list_type kwork_pending_list = {
	.name		= "pending_items",
	PROFILE_SCHEMA_ARRAY(members, kwork_pending_members, PROFILE_MAX_MEMBERS),
	.quiet_hides	= true,
	.describe	= describe_pending,
};

static const struct profile_list_type *const kwork_lists[] = { &kwork_pending_list };

static u32 kwork_schema__stack_keys(u32 keys __maybe_unused)
{
	return PROFILE_KEY(KWORK_KEY_QUEUE_STACK);
}

static void kwork_schema__latency_summary(struct profile_lines *lines,
					  const struct profile_stat *sum, u64 duration_ns)
{
	profile_lines__add(lines, "Total count            : %9" PRIu64 "\n", sum->count);
	profile_lines__add(lines, "Total delay     (msec) : %9.3f\n", to_ms(sum->total_ns));
	profile_lines__add(lines, "Total time span (msec) : %9.3f\n", to_ms(duration_ns));
}

static void kwork_schema__report_summary(struct profile_lines *lines,
					 const struct profile_stat *sum, u64 duration_ns)
{
	double load = duration_ns ? 100.0 * sum->total_ns / duration_ns : 0;

	profile_lines__add(lines, "Total count            : %9" PRIu64 "\n", sum->count);
	profile_lines__add(lines, "Total runtime   (msec) : %9.3f (%.3f%% load average)\n",
			   to_ms(sum->total_ns), load);
	profile_lines__add(lines, "Total time span (msec) : %9.3f\n", to_ms(duration_ns));
}

/* A report does not know when an item was queued, so its arrows leave as the run starts. */
#define KWORK_TIMELINE(_ends_at_start) {							\
	.keys		= PROFILE_KEY(KWORK_KEY_NAME) | PROFILE_KEY(KWORK_KEY_CPU),		\
	.names		= { KWORK_M_NAME, KWORK_M_CLASS, -1 },					\
	.thread = -1, .tid = -1, .process = -1, .pid = -1, .cpu = KWORK_M_CPU,			\
	.cause		= KWORK_M_QUEUER,							\
	.cause_id	= KWORK_M_QUEUER_PID,							\
	.cause_title	= "queuer",								\
	.cause_verb	= "queued",								\
	.arrival	= "starts",								\
	.ends_at_start	= (_ends_at_start),							\
}

#define KWORK_SCHEMA(_fields)								\
	.style		= PROFILE_BOXED,						\
	PROFILE_SCHEMA_ARRAY(keys, kwork_keys, PROFILE_MAX_KEYS),			\
	PROFILE_SCHEMA_ARRAY(members, kwork_members, PROFILE_MAX_MEMBERS),		\
	PROFILE_SCHEMA_ARRAY(parts, kwork_parts, PROFILE_MAX_PARTS),			\
	PROFILE_SCHEMA_ARRAY(fields, _fields, PROFILE_MAX_OWN_FIELDS),			\
	PROFILE_SCHEMA_ARRAY(columns, kwork_columns, PROFILE_MAX_COLUMNS),		\
	PROFILE_SCHEMA_ARRAY(lists, kwork_lists, PROFILE_MAX_LISTS),			\
	.default_keys	= PROFILE_KEY(KWORK_KEY_NAME) | PROFILE_KEY(KWORK_KEY_CPU),	\
	.log_keys	= PROFILE_KEY(KWORK_KEY_NAME) | PROFILE_KEY(KWORK_KEY_CPU) |	\
			  PROFILE_KEY(KWORK_KEY_QUEUER),				\
	.id_keys	= PROFILE_KEY(KWORK_KEY_QUEUER) | PROFILE_KEY(KWORK_KEY_ITEM),	\
	.graph_title	= "Flame graph",						\
	.sort_option	= "-s",								\
	.stack_keys	= kwork_schema__stack_keys

const struct profile_schema kwork_report_schema = {
	KWORK_SCHEMA(kwork_report_fields),
	.tool		= "kwork-report",
	.timeline	= KWORK_TIMELINE(true),
	.command	= "perf kwork report",
	.metric		= "perf_kwork_runtime",
	.events		= "runs",
	.time		= "runtime",
	.default_fields	= "runtime,count,max,max_start,max_end",
	.default_sort	= "runtime,max,count",
	.describe_sum	= kwork_schema__report_summary,
};

const struct profile_schema kwork_latency_schema = {
	KWORK_SCHEMA(kwork_latency_fields),
	.tool		= "kwork-latency",
	.timeline	= KWORK_TIMELINE(false),
	.command	= "perf kwork latency",
	.metric		= "perf_kwork_latency",
	.events		= "runs",
	.time		= "delay",
	.default_fields	= "avg,count,max,max_start,max_end",
	.default_sort	= "avg,max,count",
	.describe_sum	= kwork_schema__latency_summary,
};
