// SPDX-License-Identifier: GPL-2.0
/* perf lock contention's BPF source: configure lock_contention.bpf.c, and report each interval. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/blocked/symbols.h"
#include "util/lock/bpf.h"
#include "util/lock/names/names.h"
#include "util/lock/source.h"
#include "util/lock/work.h"
#include "util/profile/source/usyms.h"

#define OPEN_WAITS	16384U
#define KEY_BITS(member) PROFILE_KEY_BITS(struct lock_key, member)

static void configure_keys(struct lock_config *config, const struct lock_opts *opts)
{
	config->by_type = (opts->keys & LOCK_KEY(TYPE)) || lock_opts__names_locks(opts);
	config->by_cpu = !!(opts->keys & LOCK_KEY(CPU));
	config->by_ustack = !!(opts->keys & LOCK_KEY(USTACK));
	/* --why needs only the addresses of futexes, which their keys have anyway. */
	config->by_addr = (opts->keys & LOCK_KEY(ADDR)) && !opts->why.on;
	config->by_thread = (opts->keys & LOCK_KEY(THREAD)) || opts->stuck;
	config->by_process = !!(opts->keys & LOCK_KEY(PROCESS));
	config->by_pid = config->by_process || config->by_ustack;
	config->by_cgroup = !!(opts->keys & LOCK_KEY(CGROUP));
	config->by_work = !!(opts->keys & LOCK_KEY(WORK));
	config->by_owner = !!(opts->keys & LOCK_KEY(OWNER));
	config->by_owner_stack = !!(opts->keys & LOCK_KEY(OWNER_STACK));
	config->by_owner_ustack = !!(opts->keys & LOCK_KEY(OWNER_USTACK));
	config->by_owner_process = (opts->keys & LOCK_KEY(OWNER_PROCESS)) ||
				   config->by_owner_ustack;
	config->by_owner_cgroup = !!(opts->keys & LOCK_KEY(OWNER_CGROUP));

	config->whole_rows = opts->whole_rows;
	config->share_rows = opts->share_rows;
	config->exclusive = opts->exclusive;
	config->depth = opts->depth;
	config->skip = max(opts->stack_skip, 0);
}

/* The words of the key that tell rows apart; a wait may carry more, for --stuck. */
static u32 key_words(const struct lock_config *config, const struct lock_opts *opts)
{
	bool by_thread = opts->keys & LOCK_KEY(THREAD);
	bool names = lock_opts__names_locks(opts);
	bool blocked = lock_type_filter__has_blocked(&opts->types);

	return KEY_BITS(type) |
	       (config->depth || names || blocked ? KEY_BITS(stack) : 0) |
	       (names ? KEY_BITS(ident) : 0) |
	       (config->by_ustack ? KEY_BITS(ustack) : 0) |
	       (config->by_addr || (blocked && opts->locks) ? KEY_BITS(addr) : 0) |
	       (by_thread || config->by_pid ? KEY_BITS(tid) : 0) |
	       (by_thread ? KEY_BITS(thread) : 0) |
	       (config->by_process ? KEY_BITS(process) : 0) |
	       (config->by_cgroup ? KEY_BITS(cgroup) : 0) |
	       (config->by_work ? KEY_BITS(work) : 0) |
	       (config->by_owner ? KEY_BITS(owner) : 0) |
	       (config->by_owner_process || config->by_owner_cgroup ? KEY_BITS(owner_process) : 0) |
	       (config->by_owner_ustack ? KEY_BITS(owner_ustack) : 0) |
	       (config->by_owner_stack ? KEY_BITS(owner_stack) : 0);
}

static u32 deepest_stack(const struct lock_config *config, const struct lock_opts *opts)
{
	bool others = config->by_ustack || config->by_owner_stack || config->by_owner_ustack;
	u32 depth = others ? opts->other_depth : opts->depth;

	if (opts->depth)
		depth = max(depth, (u32)LOCK_MAX_WRAPPER_FRAMES + 1);
	if (lock_opts__names_locks(opts) || opts->hidden_spin ||
	    lock_type_filter__has_blocked(&opts->types))
		depth = max(depth, (u32)LOCK_NAME_FRAMES);
	return depth;
}

static int open_skeleton(void *priv, struct ksyms *ksyms, struct profile_bpf_setup *setup)
{
	struct lock_bpf *lock = priv;
	const struct lock_opts *opts = lock->opts;
	struct lock_config *config;
	int err;

	lock->ksyms = ksyms;
	err = lock_bpf__init_rows(lock);
	if (err)
		return err;

	lock->skel = lock_contention_bpf__open_opts(profile_bpf__open_opts(lock->bpf));
	if (!lock->skel)
		return profile_bpf__cannot_open();

	config = &lock->skel->rodata->lock_config;
	lock->config = config;
	configure_keys(config, opts);
	*setup = (struct profile_bpf_setup) {
		PROFILE_BPF_SKELETON(lock->skel),
		.key_words	= key_words(config, opts),
		.max_stack	= deepest_stack(config, opts),
		.rows_per_row	= opts->whole_rows + opts->share_rows,
		.expects_stall	= opts->stuck && !opts->profile.trigger_ns,
		.never_attach	= opts->stuck && opts->profile.has_duration &&
				  !opts->profile.duration_ns,
	};
	if (lock_type_filter__has_blocked(&opts->types))
		setup->module = LOCK_BLOCKED_MODULE;
	return 0;
}

static void reserve_slots(struct lock_bpf *lock)
{
	const struct lock_config *config = lock->config;
	const struct lock_opts *opts = lock->opts;
	/* For each member of the key, whether it holds the id of a stack or a name */
	const bool interned[] = {
		opts->depth > 1 || (opts->depth && !config->lock_text[0].size) ||
			lock_opts__names_locks(opts),
		(opts->keys & LOCK_KEY(OBJECT)) || opts->stuck,
		config->by_ustack,
		config->by_cgroup,
		config->by_owner_stack,
		config->by_owner_process || config->by_owner_cgroup,
		config->by_owner_ustack,
		lock_opts__names_futexes(opts),
	};

	for (size_t i = 0; i < ARRAY_SIZE(interned); i++) {
		if (interned[i])
			profile_bpf__want_interned(lock->bpf);
	}
	lock->config->wait_slots = profile_bpf__slots(lock->bpf, lock->skel->maps.lock_waits,
						      max(OPEN_WAITS, opts->profile.max_rows));
}

static int configure(void *priv)
{
	struct lock_bpf *lock = priv;
	struct lock_contention_bpf *skel = lock->skel;
	bool wakers = lock->opts->share_rows && lock_type_filter__has_blocked(&lock->opts->types);

	lock_bpf__configure_stacks(lock);
	bpf_program__set_autoload(skel->progs.lock_query, lock->opts->stuck);
	reserve_slots(lock);
	lock_bpf__configure_owners(lock);
	lock_bpf__configure_owner_stacks(lock);
	lock_bpf__configure_sampler(lock);
	lock_bpf__configure_blocked(lock);
	lock_bpf__configure_stalls(lock);
	return lock_bpf__configure_filters(lock) ?:
	       lock_bpf__configure_hidden(lock) ?:
	       lock_names__configure(lock->rows.names, skel) ?:
	       lock_work__configure(skel, lock->config->by_work || wakers);
}

/* An x86 guest without paravirt spinlocks spins in virt_spin_lock(), which has no tracepoint. */
static bool spinlocks_are_silent(struct lock_bpf *lock)
{
	static const char *const names[] = { "virt_spin_lock_key", "pv_lock_hash" };
	struct bpf_program *peek = lock->skel->progs.lock_peek;
	u64 addrs[ARRAY_SIZE(names)];

	if (lock->opts->hidden_spin ||
	    !lock_type_filter__selects(&lock->opts->types, LOCK_F_SPIN))
		return false;

	profile_bpf__kallsyms(names, addrs, ARRAY_SIZE(names));
	return addrs[0] && profile_bpf__run(peek, &addrs[0], 1) > 0 &&
	       (!addrs[1] || !profile_bpf__run(peek, &addrs[1], 1));
}

static int prepare(void *priv, pid_t workload)
{
	struct lock_bpf *lock = priv;
	int err;

	lock_bpf__fill_wrappers(lock);
	lock->spinlocks_silent = spinlocks_are_silent(lock);
	if (lock_names__start(lock->rows.names, lock->bpf))
		return -EINVAL;

	err = lock_bpf__fill_filters(lock, workload);
	err = err ?: lock_bpf__start_sampler(lock);
	return err;
}

static int poll_rows(void *priv)
{
	int err = lock_bpf__poll_rows(priv);

	err = err ?: lock_bpf__finish_parked(priv);
	err = err ?: lock_bpf__sample_stalls(priv);
	return err;
}

static int report_losses(struct lock_bpf *lock, struct profile *profile)
{
	u64 ends = profile_bpf__skipped(lock->skel->progs.contention_end);
	u64 skipped = profile_bpf__skipped(lock->skel->progs.contention_begin) + ends;
	int err = 0;

	lock->skel->bss->lock_ends_skipped = ends;

	for (int reason = 0; reason < LOCK_NR_LOST && !err; reason++) {
		u64 lost = profile_bpf__take_lost(lock->bpf, reason);

		if (reason == LOCK_LOST_RECURSION)
			lost += skipped - lock->skipped;
		lock->nr_lost += lost;
		err = lock_rows__lose(profile, reason, lost);
	}
	lock->skipped = skipped;
	return err;
}

static int report_blind_spots(struct lock_bpf *lock, struct profile *profile)
{
	const struct lock_opts *opts = lock->opts;
	bool can_sample = !opts->locks && !opts->profile.min_time_ns && !opts->sample;
	int err = 0;

	if (lock->spinlocks_silent) {
		err = profile__note(profile, "%s %s %s",
				    "Spinlock waits are missing: this guest spins in virt_spin_lock,",
				    "which fires no tracepoint.",
				    can_sample ? "Use --hidden-spin to estimate them." : "");
	}
	if (!err && lock->skel->bss->lock_unwind_check.different) {
		err = profile__note(profile, "%s %s",
				    "The fast unwinder has disagreed with the kernel's,",
				    "so some callers and stacks from before then may be wrong.");
	}
	if (!err && lock->lacks_samples) {
		err = profile__note(profile, "%s %s", "The CPU clock cannot be sampled here,",
				    "so owners that never sleep may have no stack.");
	}
	err = err ?: profile_bpf__note_forks(lock->bpf, profile);
	return err;
}

static int read_interval(void *priv, struct profile *profile,
			 const struct profile_bpf_interval *interval)
{
	struct lock_bpf *lock = priv;
	bool last = interval->last;
	u64 flush[] = { interval->generation, interval->end_ns, last };
	int err = report_losses(lock, profile);

	err = err ?: lock_bpf__finish_parked(lock);
	lock->start_ns = interval->trace_start_ns;
	lock->since_ns = lock->end_ns;
	lock->end_ns = interval->end_ns;
	if (!err && last)
		lock_bpf__print_unwind_check(lock);
	if (!err && last)
		err = lock_bpf__visit_sleepers(lock);
	if (!err && last)
		err = lock_bpf__report_stuck(lock, profile);

	/* The last flush adds to the losses: it throws out the waits whose end was skipped. */
	err = err ?: profile_bpf__run(lock->skel->progs.lock_flush, flush, ARRAY_SIZE(flush)) ?:
	      lock_bpf__visit_blocked(lock, profile, interval) ?:
	      (last ? report_losses(lock, profile) : 0) ?:
	      lock_bpf__read_rows(lock, profile) ?:
	      (last ? 0 : lock_bpf__snapshot_spike(lock, profile)) ?:
	      lock_bpf__report_owners(lock, profile) ?:
	      lock_bpf__report_stalls(lock, profile) ?:
	      profile_bpf__note_stall(lock->bpf, profile) ?:
	      report_blind_spots(lock, profile);
	err = err ?: lock_bpf__explain(lock, profile);
	return err;
}

static const struct profile_bpf_ops lock_bpf_ops = {
	.record		= "perf lock record",
	.open		= open_skeleton,
	.configure	= configure,
	.prepare	= prepare,
	.poll		= poll_rows,
	.read		= read_interval,
};

int lock_bpf__new(struct profile_bpf_source **source, struct lock_opts *opts)
{
	struct lock_bpf *lock = zalloc(sizeof(*lock));

	if (!lock)
		return -ENOMEM;

	lock->opts = opts;
	lock->bpf = profile_bpf__new(&lock_bpf_ops, lock, &opts->profile, &opts->target);
	if (!lock->bpf) {
		free(lock);
		return -ENOMEM;
	}
	*source = profile_bpf__source(lock->bpf);
	return 0;
}

void lock_bpf__delete(struct profile_bpf_source *source)
{
	struct lock_bpf *lock = profile_bpf__priv(source);

	if (!lock)
		return;

	lock_bpf__stop_sampler(lock);
	lock_rows__exit(&lock->rows);
	profile_bpf__delete(lock->bpf);
	lock_contention_bpf__destroy(lock->skel);
	usyms__delete(lock->usyms);
	free(lock);
}
