// SPDX-License-Identifier: GPL-2.0
/* Read the log of single events of bpf_skel/profile/log.bpf.h. */
#include <linux/kernel.h>
#include "util/profile/source/bpf/internal.h"

static struct profile_log_end *end_of(struct profile_bpf *bpf, unsigned int cpu, u32 generation)
{
	return &bpf->log_ends[cpu * 2 + (generation & 1)];
}

static u64 records_in(struct profile_bpf *bpf, const struct profile_log_end *end)
{
	return min_t(u64, end->nr, bpf->setup.config->nr_records);
}

static struct profile_record *record_at(struct profile_bpf *bpf, struct profile_log_end *end,
					u64 nr)
{
	size_t size = sizeof(struct profile_record) +
		      8UL * (bpf->sizes.key_words + bpf->sizes.parts);

	return bpf->log + ((end - bpf->log_ends) * bpf->setup.config->nr_records + nr) * size;
}

static struct profile_bpf_row row_of(struct profile_bpf *bpf, struct profile_record *record)
{
	__u64 *key = (__u64 *)(record + 1);
	struct profile_bpf_row row = {
		.key		= key,
		.part_ns	= (u64 *)key + bpf->sizes.key_words,
		.stat = {
			.count		= !!(record->how & PROFILE_COUNTED),
			.shares		= record->how == PROFILE_TIMED,
			.pending	= !!(record->how & PROFILE_OPEN),
			.total_ns	= record->ns,
			.min_ns		= record->ns,
			.max_ns		= record->ns,
			.worst		= { .start_ns = record->start_ns, .tid = record->tid },
		},
	};

	if (record->how == PROFILE_OPEN)
		row.stat.age_ns = profile_bpf__age(bpf, record->start_ns);
	return row;
}

int profile_log__drain(struct profile_bpf *bpf, int (*fn)(struct profile_bpf_row *row, void *arg),
		       void *arg)
{
	int err = 0;

	for (unsigned int cpu = 0; cpu < bpf->nr_cpus; cpu++) {
		struct profile_log_end *end = end_of(bpf, cpu, bpf->ended);

		for (u64 nr = 0; !err && nr < records_in(bpf, end); nr++) {
			struct profile_bpf_row row = row_of(bpf, record_at(bpf, end, nr));

			err = fn(&row, arg);
		}
	}
	return err;
}

int profile_log__recycle(struct profile_bpf *bpf, struct profile *profile)
{
	u64 lost = 0;

	for (unsigned int cpu = 0; cpu < bpf->nr_cpus; cpu++) {
		struct profile_log_end *end = end_of(bpf, cpu, bpf->ended);

		bpf->drained += records_in(bpf, end);
		lost += end->nr - records_in(bpf, end);
		end->nr = 0;
	}
	return profile__lose(profile, "log_full", lost,
			     "a CPU had more events between two readings than -M; raise it, or --min-time");
}
