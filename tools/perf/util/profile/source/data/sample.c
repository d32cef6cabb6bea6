// SPDX-License-Identifier: GPL-2.0
/* The fields and call chain of a recorded sample.  Names are looked up once for each file. */
#include <errno.h>
#include <string.h>
#include <traceevent/event-parse.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include "util/callchain.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/profile/source/data/sample.h"
#include "util/sample.h"
#include "util/trace-event.h"

/* In common_flags; the kernel's enum trace_flag_type. */
#define DATA_FLAG_HARDIRQ	0x08
#define DATA_FLAG_SOFTIRQ	0x10
#define DATA_FLAG_NMI		0x40

static struct tep_format_field *data_binding__find(struct data_binding *binding,
						   struct tep_event *format, const char *name)
{
	struct tep_format_field *field = tep_find_any_field(format, name);

	if (!field || field->offset < 0 || field->size < 0)
		return NULL;
	binding->min_size = max(binding->min_size, (u32)field->offset + (u32)field->size);
	return field;
}

int data_binding__init(struct data_binding *binding, const struct data_event *event,
		       struct evsel *evsel, const char *path)
{
	const u64 needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_TID;
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct tep_event *format = evsel__tp_format(evsel);

	if ((attr->sample_type & needed) != needed || attr->freq || attr->sample_period > 1) {
		pr_err("%s: not every %s is there with its time and fields: record with -R -c 1\n",
		       path, event->name);
		return -EINVAL;
	}

	binding->event = event;
	binding->evsel = evsel;
	binding->flags = data_binding__find(binding, format, "common_flags");
	binding->pid = data_binding__find(binding, format, "common_pid");

	for (int i = 0; i < DATA_MAX_FIELDS && event->fields[i]; i++) {
		bool optional = event->fields[i][0] == '?';

		binding->fields[i] = data_binding__find(binding, format,
							event->fields[i] + optional);
		if (!binding->fields[i] && !optional) {
			pr_err("%s: %s has no field '%s': the file is damaged, or its kernel too old\n",
			       path, event->name, event->fields[i]);
			return -EINVAL;
		}
	}
	return 0;
}

static u64 data_sample__number(const struct data_sample *sample,
			       struct tep_format_field *field)
{
	if (!field)
		return 0;
	return format_field__intval(field, sample->raw, sample->binding->evsel->needs_swap);
}

bool data_sample__init(struct data_sample *sample, const struct data_binding *binding,
		       struct perf_sample *raw)
{
	u64 flags;

	if (!raw->raw_data || raw->raw_size < binding->min_size)
		return false;

	sample->binding = binding;
	sample->raw = raw;
	sample->time = raw->time;
	sample->cpu = raw->cpu;
	sample->pid = raw->pid;
	sample->tid = raw->tid;
	sample->host_tid = binding->pid ? data_sample__number(sample, binding->pid) : raw->tid;

	flags = data_sample__number(sample, binding->flags);
	if (flags & DATA_FLAG_NMI)
		sample->context = DATA_NMI;
	else if (flags & DATA_FLAG_HARDIRQ)
		sample->context = DATA_HARDIRQ;
	else if (flags & DATA_FLAG_SOFTIRQ)
		sample->context = DATA_SOFTIRQ;
	else
		sample->context = DATA_TASK;

	for (int i = 0; i < DATA_MAX_FIELDS; i++) {
		struct tep_format_field *field = binding->fields[i];

		sample->field[i] = 0;
		if (!field || (field->flags & TEP_FIELD_IS_ARRAY))
			continue;
		sample->field[i] = data_sample__number(sample, field);
		if ((field->flags & TEP_FIELD_IS_SIGNED) && field->size == sizeof(s32))
			sample->field[i] = (s32)sample->field[i];
	}
	return true;
}

const char *data_sample__text(const struct data_sample *sample, unsigned int index,
			      char *buf, size_t size)
{
	struct tep_format_field *field = sample->binding->fields[index];
	u32 offset, len;

	*buf = '\0';
	if (!field || !(field->flags & TEP_FIELD_IS_ARRAY))
		return buf;

	offset = field->offset;
	len = field->size;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 location = data_sample__number(sample, field);

		offset = (tep_field_is_relative(field->flags) ? offset + len : 0) +
			 (location & 0xffff);
		len = location >> 16;
	}
	if (offset <= sample->raw->raw_size && len <= sample->raw->raw_size - offset) {
		const char *text = (const char *)sample->raw->raw_data + offset;

		len = strnlen(text, min_t(size_t, len, size - 1));
		memcpy(buf, text, len);
		buf[len] = '\0';
	}
	return buf;
}

static unsigned int data_sample__stack(const struct data_sample *sample, u64 wanted,
				       u64 *ips, unsigned int max)
{
	const struct ip_callchain *chain = sample->raw->callchain;
	u64 context = PERF_CONTEXT_KERNEL;
	unsigned int nr = 0;

	if (!evsel__has_callchain(sample->binding->evsel) || !chain)
		return 0;

	for (u64 i = 0; i < chain->nr && nr < max; i++) {
		u64 ip = chain->ips[i];

		if (ip >= (u64)PERF_CONTEXT_MAX)
			context = ip;
		else if (ip && context == wanted)
			ips[nr++] = ip;
	}
	return nr;
}

unsigned int data_sample__kernel_stack(const struct data_sample *sample, u64 *ips,
				       unsigned int max)
{
	return data_sample__stack(sample, PERF_CONTEXT_KERNEL, ips, max);
}

unsigned int data_sample__user_stack(const struct data_sample *sample, u64 *ips,
				     unsigned int max)
{
	return data_sample__stack(sample, PERF_CONTEXT_USER, ips, max);
}
