// SPDX-License-Identifier: GPL-2.0
/* Listing what is pending in the BPF maps.  Cancelling fires no event, so each item is checked. */
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/kwork/bpf.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/clock.h"
#include "bpf_skel/kwork_trace.skel.h"

/* Younger queueings are not worth a system call each. */
#define REAP_AGE_NS	NSEC_PER_SEC

/* Check the queueings from before @until_ns.  @reap frees the cancelled; else list the rest. */
static int kwork_bpf__check_queueings(struct kwork_bpf *kwork, u64 until_ns, bool reap)
{
	u64 table = kwork->skel->rodata->kwork_config.queueings;
	int err = 0;

	for (u32 slot = 0; slot < profile_slots__size(table) && !err; slot++) {
		u64 item = profile_bpf__slot_key(kwork->bpf, table, slot) & ~1ULL;
		struct kwork_origin origin = {};
		struct kwork_queueing queueing;
		int state;

		if (!item)
			continue;
		/* The check fails if the slot has changed hands since its time was read. */
		queueing.queued_ns = __atomic_load_n(&kwork->queueings[slot].queued_ns,
						     __ATOMIC_ACQUIRE);
		if (!queueing.queued_ns || queueing.queued_ns > until_ns)
			continue;
		queueing.func = kwork->queueings[slot].func;
		queueing.cpu = kwork->queueings[slot].cpu;
		if (kwork->origins)
			origin = kwork->origins[slot];

		state = profile_bpf__run(kwork->skel->progs.kwork_check_queueing,
					 (u64[]){ slot, queueing.queued_ns, reap }, 3);
		if (state < 0)
			return state;
		if (state != KWORK_GONE && !reap)
			err = kwork_rows__add_queueing(&kwork->rows, kwork->profile, item,
						       &queueing, &origin, state, until_ns);
	}
	return err;
}

int kwork_bpf__reap(struct kwork_bpf *kwork)
{
	return kwork_bpf__check_queueings(kwork, profile_clock__now() - REAP_AGE_NS, /*reap=*/true);
}

static int kwork_bpf__add_runs(struct kwork_bpf *kwork, u64 now_ns)
{
	u64 table = kwork->skel->rodata->kwork_config.runs;
	int err = 0;

	for (u32 slot = 0; slot < profile_slots__size(table) && !err; slot++) {
		struct kwork_run run;
		int state;

		if (!profile_bpf__slot_key(kwork->bpf, table, slot))
			continue;
		run = kwork->runs[slot];
		state = profile_bpf__run(kwork->skel->progs.kwork_check_run, (u64[]){ slot }, 1);
		if (state < 0)
			return state;
		if (state == KWORK_RUNNING && run.start_ns == READ_ONCE(kwork->runs[slot].start_ns))
			err = kwork_rows__add_run(&kwork->rows, kwork->profile, &run, now_ns);
	}
	return err;
}

int kwork_bpf__add_pending(struct kwork_bpf *kwork, u64 now_ns)
{
	u32 nr_raises = kwork->raises ? bpf_map__max_entries(kwork->skel->maps.kwork_raises) : 0;
	int err;

	if (!kwork->rows.opts->latency)
		return kwork_bpf__add_runs(kwork, now_ns);

	err = kwork_bpf__check_queueings(kwork, now_ns, /*reap=*/false);
	for (u32 i = 0; i < nr_raises && !err; i++) {
		struct kwork_raise raise = kwork->raises[i];

		err = kwork_rows__add_raise(&kwork->rows, kwork->profile, i / KWORK_MAX_VECTORS,
					    i % KWORK_MAX_VECTORS, &raise, now_ns);
	}
	return err;
}
