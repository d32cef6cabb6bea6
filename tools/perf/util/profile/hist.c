// SPDX-License-Identifier: GPL-2.0
/* Sparse histograms of durations, and percentiles from them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/profile/array.h"
#include "util/profile/hist.h"

/* Where bucket @index is, or belongs. */
static u32 find_slot(const struct profile_hist *hist, u32 index)
{
	u32 low = 0, high = hist->nr;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (hist->buckets[middle].index < index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int profile_hist__add(struct profile_hist *hist, u32 index, u64 count)
{
	u32 slot = find_slot(hist, index);

	if (!count)
		return 0;
	if (slot < hist->nr && hist->buckets[slot].index == index) {
		hist->buckets[slot].count += count;
		return 0;
	}

	if (!profile_array__add(hist->buckets, hist->nr))
		return -ENOMEM;
	memmove(&hist->buckets[slot + 1], &hist->buckets[slot],
		(hist->nr - 1 - slot) * sizeof(*hist->buckets));
	hist->buckets[slot] = (struct profile_hist_bucket){ .count = count, .index = index };
	return 0;
}

void profile_hist__exit(struct profile_hist *hist)
{
	free(hist->buckets);
	memset(hist, 0, sizeof(*hist));
}

u64 profile_hist__count(const struct profile_hist *hist)
{
	u64 count = 0;

	for (u32 i = 0; i < hist->nr; i++)
		count += hist->buckets[i].count;
	return count;
}

u64 profile_hist__end(u32 index)
{
	return index + 1 < PROFILE_HIST_BUCKETS ? profile_hist__start(index + 1) : ~0ULL;
}

u64 profile_hist__quantile(const struct profile_hist *hist, unsigned int permille,
			   u64 min, u64 max)
{
	u64 count = profile_hist__count(hist);
	/* The nearest rank, rounded up, in a way that cannot overflow. */
	u64 rank = count / 1000 * permille + (count % 1000 * permille + 999) / 1000;
	u64 seen = 0, low, high;
	u32 i;

	if (!count)
		return 0;
	for (i = 0; i + 1 < hist->nr; i++) {
		seen += hist->buckets[i].count;
		if (seen >= rank)
			break;
	}

	low = profile_hist__start(hist->buckets[i].index);
	high = profile_hist__end(hist->buckets[i].index) - 1;
	/* The shortest and the longest event are known exactly; else take the bucket's middle. */
	if (max < low || (max <= high && rank == count))
		return max;
	if (min > high || (min >= low && rank == 1))
		return min;
	if (low < min)
		low = min;
	if (high > max)
		high = max;
	return low + (high - low) / 2;
}
