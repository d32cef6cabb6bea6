// SPDX-License-Identifier: GPL-2.0
/*
 * The locks that well-known functions take, for where nothing else tells.  What a
 * function calls may be inlined, so an entry must hold for all of that as well, and
 * for the spinlock inside each sleeping lock that it takes.
 */
#include <string.h>
#include "util/lock/names/callers.h"

#define SPIN	(LOCK_KIND_SPIN | LOCK_KIND_RT)
#define MUTEX	(LOCK_KIND_MUTEX | LOCK_KIND_RT)
#define SLAB	LOCK_CALLER_SLAB
#define HEAP	LOCK_CALLER_HEAP
#define GLOBAL	LOCK_CALLER_GLOBAL

const struct lock_caller lock_callers[] = {
	/* Objects that these reach through a file descriptor, a void * or a global. */
	{ "file.f_pos_lock", MUTEX, SLAB, { "fdget_pos", "__fdget_pos" } },
	{ "eventpoll.lock", SPIN | LOCK_KIND_RWLOCK, SLAB, { "ep_*", "do_epoll_*" } },
	{ "eventpoll.mtx", MUTEX, SLAB, { "ep_*", "do_epoll_*", "eventpoll_*" } },
	{ "tty_struct.atomic_write_lock", MUTEX, SLAB, { "file_tty_write", "iterate_tty_write" } },
	{ "kernfs_root.kernfs_rwsem", LOCK_KIND_RWSEM, SLAB, { "kernfs_*" } },
	{ "kernfs_root.kernfs_iattr_rwsem", LOCK_KIND_RWSEM, SLAB, { "kernfs_*" } },
	{ "lruvec.lru_lock", SPIN, SLAB, { "folio_lruvec_*", "lruvec_*", "lru_*", "shrink_*" } },
	{ "worker_pool.lock", SPIN, SLAB,
	  { "__queue_work", "process_one_work", "worker_thread", "__flush_work", "wq_worker_*",
	    "try_to_grab_pending", "process_scheduled_works" } },
	{ "kern_ipc_perm.lock", SPIN, SLAB,
	  { "do_msgsnd", "do_msgrcv", "msgctl_*", "ksys_msgctl", "freeque", "sem_lock", "semctl_*",
	    "__do_semtimedop", "shm_*", "shmctl_*", "__shm_*", "do_shmat", "ipc_*", "sysvipc_*" } },
	{ "srcu_usage.lock", SPIN, SLAB,
	  { "srcu_*", "process_srcu", "try_check_zero", "spin_lock_irqsave_ssp_contention",
	    "raw_spin_lock_irqsave_ssp_contention", "spin_lock_irqsave_sdp_contention",
	    "raw_spin_lock_irqsave_sdp_contention" } },
	{ "deadline_data.lock", SPIN, SLAB, { "dd_*" } },
	{ "virtio_blk_vq.lock", SPIN, SLAB, { "virtblk_*", "virtio_queue_rq*" } },
	{ "ext4_locality_group.lg_mutex", LOCK_KIND_MUTEX, HEAP,
	  { "ext4_mb_initialize_context", "ext4_mb_group_or_file" } },
	{ "perf_event_context.mutex", MUTEX, SLAB, { "perf_event_*" } },
	{ "node_barn.lock", SPIN, SLAB, { "barn_*", "rcu_free_sheaf", "__pcs_*" } },
	{ "bgl_lock.lock", SPIN, SLAB, { "ext4_*", "__ext4_*" } },
	{ "kmem_cache_cpu.lock", LOCK_KIND_RT, HEAP,
	  { "___slab_alloc", "put_cpu_partial", "flush_slab", "do_slab_free" } },
	{ "srcu_data.lock", SPIN, HEAP,
	  { "srcu_invoke_callbacks", "spin_lock_irqsave_sdp_contention",
	    "raw_spin_lock_irqsave_sdp_contention" } },
	{ LOCK_COMPLETION, SPIN, HEAP,
	  { "wait_for_completion*", "wait_for_common*", "__wait_for_common", "complete",
	    "complete_all", "complete_with_flags" } },
	{ "futex_hash_bucket.lock", SPIN, SLAB | HEAP,
	  { "futex_wake", "futex_wake_op", "futex_wait", "futex_wait_setup", "futex_q_lock",
	    "futex_unqueue", "futex_requeue" } },

	/* Without CONFIG_KALLSYMS_ALL */
	{ "tasklist_lock", LOCK_KIND_RWLOCK, GLOBAL,
	  { "copy_process", "release_task", "do_exit", "exit_notify", "do_wait", "__do_wait",
	    "wait_consider_task", "wait_task_zombie", "forget_original_parent",
	    "mm_update_next_owner", "begin_new_exec", "de_thread", "do_prlimit", "ptrace_stop",
	    "ptrace_attach", "ptrace_check_attach" } },
	{ "cgroup_threadgroup_rwsem", LOCK_KIND_PERCPU, GLOBAL,
	  { "cgroup_can_fork", "cgroup_css_set_fork", "exit_signals", "cgroup_attach_lock" } },
	{ "css_set_lock", SPIN, GLOBAL,
	  { "cgroup_exit", "cgroup_release", "cgroup_task_exit", "cgroup_task_release",
	    "cgroup_task_dead", "cgroup_task_free", "do_cgroup_task_dead" } },
	{ "pidmap_lock", SPIN, GLOBAL, { "alloc_pid", "free_pid" } },
	{ "pgd_lock", SPIN, GLOBAL, { "pgd_alloc", "pgd_free" } },
	{ "pcpu_lock", SPIN, GLOBAL, { "free_percpu" } },
	{ "pcpu_alloc_mutex", MUTEX, GLOBAL, { "pcpu_alloc", "pcpu_alloc_noprof" } },
	{ "percpu_counters_lock", SPIN, GLOBAL,
	  { "__percpu_counter_init*", "percpu_counter_destroy*" } },
	{ "inode_hash_lock", SPIN, GLOBAL,
	  { "__insert_inode_hash", "__remove_inode_hash", "insert_inode_locked", "iget_locked",
	    "inode_insert5" } },
	{ "rcu_node.lock", SPIN, GLOBAL,
	  { "rcu_report_qs_rdp", "rcu_report_qs_rnp", "rcu_accelerate_cbs_unlocked",
	    "force_qs_rnp", "note_gp_changes" } },
	{ "jiffies_lock", SPIN, GLOBAL, { "tick_do_update_jiffies64" } },
	{}
};

bool lock_caller__matches(const struct lock_caller *caller, const char *function, u32 kinds,
			  enum lock_caller_where where)
{
	size_t function_len = strcspn(function, ".");	/* without ".isra.0" */

	if (!(caller->kinds & kinds) || !(caller->where & where))
		return false;

	for (int i = 0; i < LOCK_CALLER_FUNCTIONS && caller->functions[i]; i++) {
		const char *word = caller->functions[i];
		size_t len = strcspn(word, "*");

		if (!strncmp(word, function, len) && (len == function_len || word[len]))
			return true;
	}
	return false;
}
