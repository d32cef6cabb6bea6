// SPDX-License-Identifier: GPL-2.0
/*
 * Wrappers: functions outside the locking code whose job is to take a lock for their caller.
 * A stack keeps them, but the key "caller" is the function that called them.
 */
#include <string.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/stack.h"
#include "util/lock/wrappers.h"
#include "util/profile/profile.h"
#include "util/profile/source/ksyms.h"

/* Without leading underscores.  A final '*' matches anything.  Each has "lock" in it. */
static const char * const wrappers[] = {
	/* The scheduler, tasks, timers and perf events */
	"raw_spin_rq_lock*", "task_rq_lock", "rq_lock*", "this_rq_lock_irq", "double_rq_lock",
	"double_lock*", "lock_task_sighand", "lock_timer", "lock_timer_base", "lock_hrtimer_base",
	"futex_q_lock", "futex_q_lockptr_lock", "perf_event_ctx_lock*", "perf_lock_task_context",
	"irq_get_desc_lock", "cpus_read_lock", "cpus_write_lock", "cpuset_lock", "cpuset_full_lock",
	"cgroup_lock", "cgroup_rstat_lock", "css_rstat_lock", "jump_label_lock", "console_lock",

	/* Generic helpers */
	"atomic_dec_and_lock*", "atomic_dec_and_raw_lock*", "atomic_dec_and_mutex_lock",
	"refcount_dec_and_lock*", "refcount_dec_and_mutex_lock", "mutex_lock_double",
	"spin_lock*", "raw_spin_lock_irqsave_*", "write_seqlock*", "read_seqlock_excl*",

	/* Memory management */
	"mmap_read_lock*", "mmap_write_lock*", "get_mmap_lock_carefully",
	"upgrade_mmap_lock_carefully", "madvise_lock", "folio_lruvec_lock*", "folio_lruvec_relock*",
	"compact_folio_lruvec_lock_irqsave", "compact_lock_irqsave", "pte_offset_map_lock",
	"pmd_lock", "pud_lock", "pmd_trans_huge_lock", "pud_trans_huge_lock", "huge_pte_lock",
	"hugetlb_vma_lock_read", "hugetlb_vma_lock_write", "folio_lock_anon_vma_read",
	"anon_vma_lock_*", "i_mmap_lock_*", "list_lru_lock*", "lock_list_lru_of_memcg",
	"preload_this_cpu_lock",

	/* File systems */
	"inode_lock*", "lock_two_nondirectories", "lock_two_directories", "lock_rename",
	"lock_rename_child", "filemap_invalidate_lock*", "super_lock", "lock_mount_hash",
	"namespace_lock", "pipe_lock", "pipe_double_lock", "locked_inode_to_wb_and_lock_list",
	"ext4_lock_group", "xfs_ilock", "xfs_ilock_data_map_shared", "xfs_ilock_attr_map_shared",
	"xfs_ilock_iocb*", "xfs_lock_inodes", "xfs_lock_two_inodes", "xfs_buf_lock",
	"xfs_buf_find_lock", "btrfs_inode_lock", "btrfs_tree_lock*", "btrfs_tree_read_lock*",
	"btrfs_lock_root_node", "btrfs_read_lock_root_node",

	/* Networking */
	"lock_sock*", "sockopt_lock_sock", "rtnl_lock*", "rtnl_net_lock*", "rtnl_net_dev_lock",
	"refcount_dec_and_rtnl_lock", "genl_lock", "nfnl_lock", "netif_tx_lock",
	"nf_conntrack_lock", "nf_conntrack_double_lock", "unix_state_double_lock",
	"unix_table_double_lock", "sch_tree_lock",

	/* IPC, io_uring and terminals */
	"sem_lock", "shm_lock", "io_ring_submit_lock", "tty_lock", "tty_lock_interruptible",
	"tty_write_lock",
};

bool lock_wrappers__has(const char *function)
{
	size_t len;

	/* This runs for every symbol of the kernel. */
	if (!strstr(function, "lock"))
		return false;

	function += strspn(function, "_");
	len = strcspn(function, ".+");
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		size_t fixed;

		if (*wrappers[i] != *function)
			continue;
		fixed = strcspn(wrappers[i], "*");
		if (!strncmp(wrappers[i], function, fixed) && (fixed == len || wrappers[i][fixed]))
			return true;
	}
	return false;
}

unsigned int lock_wrappers__skip(struct ksyms *ksyms, const u64 *ips, unsigned int nr)
{
	unsigned int count = 0;

	while (count + 1 < nr && count < LOCK_MAX_WRAPPER_FRAMES &&
	       lock_wrappers__has(ksyms__function(ksyms, ips[count]) ?: ""))
		count++;
	return count;
}

unsigned int lock_wrappers__skip_named(const struct profile_stack *stack)
{
	unsigned int count = 0;

	while (count + 1 < stack->nr && count < LOCK_MAX_WRAPPER_FRAMES &&
	       lock_wrappers__has(stack->frames[count].name))
		count++;
	return count;
}
