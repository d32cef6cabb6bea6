// SPDX-License-Identifier: GPL-2.0
/* Find the caller of a blocked wait in its stack, and the types that only a stack shows. */
#include <stdbool.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/blocked/key.h"
#include "util/lock/blocked/frames.h"
#include "util/profile/source/ksyms.h"

struct function {
	const char	*name;
	u32		type;		/* of a sleep in it, or 0 */
	bool		only_waits;	/* its caller says more */
};

#define WAITS(name)		{ name, 0, true }
#define WAITS_FOR(name, type)	{ name, LOCK_TYPE_##type, true }
#define CALLER(name, type)	{ name, LOCK_TYPE_##type, false }

static const struct function functions[] = {
	WAITS("rt_mutex_schedule"),
	WAITS("rcuwait_wait_event"),
	WAITS("msleep"),
	WAITS("futex_do_wait"),
	WAITS("futex_wait_queue"),
	WAITS("__futex_wait"),
	WAITS("folio_wait_bit_common"),
	WAITS("folio_wait_bit"),
	WAITS("folio_wait_bit_killable"),
	WAITS("folio_wait_writeback"),
	WAITS("folio_wait_stable"),
	WAITS("wait_on_page_writeback"),
	WAITS("__folio_lock"),
	WAITS("__folio_lock_killable"),
	WAITS("__folio_lock_or_retry"),
	WAITS("__wait_on_buffer"),
	WAITS("__lock_buffer"),
	WAITS("__lock_sock"),
	WAITS("__lock_sock_fast"),
	WAITS("lock_sock_nested"),
	WAITS("__vma_enter_locked"),
	WAITS("__vma_start_exclude_readers"),
	WAITS("__vma_start_write"),
	WAITS("blk_io_schedule"),
	WAITS("blk_wait_io"),
	WAITS("bio_await"),
	WAITS("submit_bio_wait"),

	WAITS_FOR("__wait_rcu_gp", RCU),
	WAITS_FOR("synchronize_rcu", RCU),
	WAITS_FOR("synchronize_rcu_normal", RCU),
	WAITS_FOR("synchronize_rcu_expedited", RCU),
	WAITS_FOR("exp_funnel_lock", RCU),
	WAITS_FOR("synchronize_rcu_tasks_generic", RCU),
	WAITS_FOR("__synchronize_srcu", RCU),
	WAITS_FOR("synchronize_srcu", RCU),
	WAITS_FOR("synchronize_srcu_expedited", RCU),
	WAITS_FOR("rcu_barrier", RCU),
	WAITS_FOR("rcu_sync_enter", RCU),

	WAITS_FOR("__flush_work", FLUSH),
	WAITS_FOR("flush_work", FLUSH),
	WAITS_FOR("flush_delayed_work", FLUSH),
	WAITS_FOR("__flush_workqueue", FLUSH),

	CALLER("balance_dirty_pages", THROTTLE),
	CALLER("mem_cgroup_handle_over_high", THROTTLE),
	CALLER("__mem_cgroup_handle_over_high", THROTTLE),

	/* BPF knows jbd2's queues, unless the module was loaded after it. */
	CALLER("jbd2_log_wait_commit", JOURNAL),
	CALLER("jbd2_journal_wait_updates", JOURNAL),
	CALLER("wait_transaction_locked", JOURNAL),
	CALLER("xlog_wait_on_iclog", JOURNAL),
	CALLER("xlog_force_lsn", JOURNAL),
	CALLER("xlog_cil_force_seq", JOURNAL),
	CALLER("xlog_grant_head_wait", JOURNAL),
	CALLER("xlog_state_get_iclog_space", JOURNAL),
	CALLER("wait_current_trans", JOURNAL),
	CALLER("wait_for_commit", JOURNAL),
	CALLER("wait_log_commit", JOURNAL),

	CALLER("xfs_buf_iowait", IO),
};

static const struct function *find_function(struct ksyms *ksyms, u64 ip)
{
	const char *name = ksyms__function(ksyms, ip);
	/* The compiler's copies of a function end in ".constprop.0" and the like. */
	size_t len = name ? strcspn(name, ".") : 0;

	for (size_t i = 0; name && i < ARRAY_SIZE(functions); i++) {
		if (!strncmp(name, functions[i].name, len) && !functions[i].name[len])
			return &functions[i];
	}
	return NULL;
}

/* Only the innermost frames count: further in, one of these functions may wait for memory. */
u32 lock_blocked__type(struct ksyms *ksyms, u32 type, const u64 *ips, unsigned int nr)
{
	if (type != LOCK_TYPE_SLEEP && type != LOCK_TYPE_IO)
		return type;

	for (unsigned int i = 0; i < nr && i < LOCK_BLOCKED_LEAD; i++) {
		const struct function *function = find_function(ksyms, ips[i]);

		if (!function)
			break;
		if (function->type)
			return function->type;
	}
	return type;
}

unsigned int lock_blocked__waiting_frames(struct ksyms *ksyms, const u64 *ips, unsigned int nr)
{
	unsigned int count = 0;

	for (; count + 1 < nr && count < LOCK_BLOCKED_LEAD; count++) {
		const struct function *function = find_function(ksyms, ips[count]);

		if (!function || !function->only_waits)
			break;
	}
	return count;
}

const char *lock_blocked__caller(const struct lock_key *key)
{
	static const char *const names[BLOCKED_NR_CALLERS] = {
		[BLOCKED_CALLER_SHORT]		= "(short sleeps)",
		[BLOCKED_CALLER_WAKEUP]		= "(wakeup)",
		[BLOCKED_CALLER_PREEMPTED]	= "(preempted)",
	};

	if (!lock_type__is_blocked(key->type) || (key->flags & LOCK_KEY_HAS_FRAMES) ||
	    key->stack >= BLOCKED_NR_CALLERS)
		return NULL;
	return names[key->stack];
}
