// SPDX-License-Identifier: GPL-2.0
/*
 * The events of perf.data are added up under their keys, as in the kernel's table.  A key gets
 * its name once, at the end of an interval, so the events need not wait for the symbols.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/profile/hash.h"
#include "util/kwork/data.h"
#include "util/profile/table.h"

struct kwork_sum {
	struct list_head	list;
	struct kwork_key	key;
	struct profile_row	row;
};

static size_t key_hash(long address, void *ctx __maybe_unused)
{
	const struct kwork_key *key = (const void *)address;
	const struct kwork_origin *origin = &key->origin;

	return profile_mix(profile_mix(key->id, key->item),
			   key->cpu ^ (u64)origin->pid << 16 ^ origin->stack ^ origin->cgroup);
}

static bool key_equal(long a, long b, void *ctx __maybe_unused)
{
	return !memcmp((const void *)a, (const void *)b, sizeof(struct kwork_key));
}

void kwork_sums__init(struct kwork_sums *sums)
{
	hashmap__init(&sums->index, key_hash, key_equal, NULL);
	INIT_LIST_HEAD(&sums->all);
}

void kwork_sums__clear(struct kwork_sums *sums)
{
	struct kwork_sum *sum, *next;

	list_for_each_entry_safe(sum, next, &sums->all, list) {
		profile_hist__exit(&sum->row.hist);
		free(sum);
	}
	hashmap__clear(&sums->index);
	INIT_LIST_HEAD(&sums->all);
}

static struct kwork_sum *kwork_sums__findnew(struct kwork_sums *sums, const struct kwork_key *key)
{
	struct kwork_sum *sum;

	if (hashmap__find(&sums->index, key, &sum))
		return sum;
	sum = zalloc(sizeof(*sum));
	if (!sum)
		return NULL;
	sum->key = *key;
	list_add_tail(&sum->list, &sums->all);
	return hashmap__add(&sums->index, &sum->key, sum) ? NULL : sum;
}

int kwork_data__count(struct kwork_data *source, const struct kwork_key *key, u64 ns, u64 part_ns,
		      u64 off_cpu_ns, const struct profile_worst *where)
{
	struct profile *profile = profile_run__profile(source->run);
	struct profile_hist_bucket bucket = { 1, profile_hist__bucket(ns) };
	struct profile_row event = {
		.stat = { .count = 1, .total_ns = ns, .min_ns = ns, .max_ns = ns, .worst = *where },
		.hist = { .buckets = &bucket, .nr = 1 },
	};
	struct kwork_key grouped = *key;
	struct kwork_sum *sum;

	if (!kwork_rows__selects(&source->rows, key, ns))
		return 0;
	if (source->rows.has_part)
		event.stat.part_ns[kwork_opts__part(source->opts)] = part_ns;
	if (source->rows.has_cpu_time)
		event.stat.part_ns[KWORK_TIME_CPU] = ns - off_cpu_ns;
	if (profile->log)
		return kwork_rows__add_row(&source->rows, profile, key, &event);

	if (!profile__uses(profile, KWORK_M_CPU))
		grouped.cpu = 0;
	if (!profile__uses(profile, KWORK_M_ITEM))
		grouped.item = 0;
	if (!kwork_opts__has_origin(source->opts))
		memset(&grouped.origin, 0, sizeof(grouped.origin));
	sum = kwork_sums__findnew(&source->sums, &grouped);
	return sum ? profile_row__add(&sum->row, &event, 0) : profile__no_memory();
}

int kwork_data__name_sums(struct kwork_data *source)
{
	struct profile *profile = profile_run__profile(source->run);
	struct kwork_sum *sum;
	int err = 0;

	list_for_each_entry(sum, &source->sums.all, list)
		err = err ?: kwork_rows__add_row(&source->rows, profile, &sum->key, &sum->row);
	kwork_sums__clear(&source->sums);
	return err;
}
