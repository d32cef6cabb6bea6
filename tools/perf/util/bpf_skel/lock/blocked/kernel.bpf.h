/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The kernel's types that tell what a task sleeps on, for all kernels and both architectures. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_KERNEL_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_KERNEL_BPF_H

#include "../../profile/task.bpf.h"
#include "wait.h"

#define BLOCKED_TASK_INTERRUPTIBLE	0x0001
#define BLOCKED_TASK_UNINTERRUPTIBLE	0x0002
#define BLOCKED_TASK_DEAD		0x0080
#define BLOCKED_TASK_NOLOAD		0x0400
#define BLOCKED_TASK_NEW		0x0800
#define BLOCKED_TASK_RTLOCK_WAIT	0x1000

#define BLOCKED_XA_SHIFT		6
#define BLOCKED_XA_NODE			2
#define BLOCKED_PID_BITS		22

const __volatile__ struct blocked_symbols blocked_symbols;

struct pt_regs___x86 { unsigned long orig_ax, di, si, dx; unsigned short cs; } __core;
struct pt_regs___arm64 { __u64 regs[31], pstate, orig_x0; __s32 syscallno; } __core;

struct list_head___blocked { void *next, *prev; } __core;
struct hlist_head___blocked { void *first; } __core;
struct hlist_node___blocked { void *next; } __core;
struct wait_queue_head___blocked { struct list_head___blocked head; } __core;
struct swait_queue_head___blocked { struct list_head___blocked task_list; } __core;

struct wait_queue_entry___blocked {
	void					*private, *func;
	struct list_head___blocked		entry;
} __core;

struct wait_page_queue___blocked {
	void					*folio;
	int					bit_nr;
	struct wait_queue_entry___blocked	wait;
} __core;

struct wait_bit_key___blocked { void *flags; } __core;

struct wait_bit_queue_entry___blocked {
	struct wait_bit_key___blocked		key;
	struct wait_queue_entry___blocked	wq_entry;
} __core;

enum pageflags___blocked { PG_locked___blocked, PG_writeback___blocked };

struct kobject___blocked { const char *name; } __core;
struct device___blocked { struct kobject___blocked kobj; } __core;
struct gendisk___blocked { struct block_device___blocked *part0; } __core;

struct block_device___blocked {
	struct gendisk___blocked		*bd_disk;
	struct device___blocked			bd_device;
} __core;

struct bio___blocked { struct block_device___blocked *bi_bdev; } __core;
struct buffer_head___blocked { char *b_data; struct block_device___blocked *b_bdev; } __core;
struct backing_dev_info___blocked { struct device___blocked *owner; char dev_name[64]; } __core;
struct bdi_writeback___blocked { struct backing_dev_info___blocked *bdi; } __core;

struct super_block___blocked { char s_id[32]; } __core;

struct inode___blocked {
	unsigned short				i_mode;
	struct super_block___blocked		*i_sb;
	struct hlist_head___blocked		i_dentry;
} __core;

struct bdev_inode___blocked {
	struct block_device___blocked		bdev;
	struct inode___blocked			vfs_inode;
} __core;

struct qstr___blocked { __u32 len; const unsigned char *name; } __core;

struct dentry___blocked {
	struct qstr___blocked			d_name;
	struct hlist_node___blocked		d_alias;
} __core;

struct dentry___union { union { struct hlist_node___blocked d_alias; } __core d_u; } __core;
struct path___blocked { struct dentry___blocked *dentry; } __core;
struct file___blocked { struct inode___blocked *f_inode; struct path___blocked f_path; } __core;
struct address_space___blocked { struct inode___blocked *host; } __core;
struct folio___blocked { struct address_space___blocked *mapping; } __core;

struct journal_s___blocked {
	struct buffer_head___blocked		*j_sb_buffer;
	void					*j_superblock;
	struct block_device___blocked		*j_fs_dev;
	struct wait_queue_head___blocked	j_wait_transaction_locked, j_wait_done_commit;
	struct wait_queue_head___blocked	j_wait_updates, j_wait_reserved, j_fc_wait;
} __core;

struct socket___blocked { void *sk; } __core;

struct sock___blocked {
	struct {
		struct wait_queue_head___blocked wq;
	} __core				sk_lock;
	struct socket___blocked			*sk_socket;
} __core;

/* Since Linux 6.9, a file_lock starts with a file_lock_core. */
struct file_lock_core___blocked {
	void					*flc_blocker;
	unsigned int				flc_flags;
	int					flc_pid;
	struct wait_queue_head___blocked	flc_wait;
	struct file___blocked			*flc_file;
} __core;

struct file_lock___old {
	void					*fl_blocker;
	unsigned int				fl_flags;
	int					fl_pid;
	struct wait_queue_head___blocked	fl_wait;
	struct file___blocked			*fl_file;
} __core;

union futex_key___blocked {
	struct { __u64 i_seq; unsigned long pgoff; unsigned int offset; } __core shared;
} __core;

struct futex_q___blocked { void *task; union futex_key___blocked key; } __core;

struct rcuwait___blocked { void *task; } __core;
struct mm_struct___blocked { struct rcuwait___blocked vma_writer_wait; } __core;

struct cgroup___blocked { void *root; } __core;
struct cgroup_subsys_state___blocked { struct cgroup___blocked *cgroup; } __core;
struct cfs_bandwidth___blocked { __u64 quota; int nr_throttled; } __core;

struct task_group___blocked {
	struct cgroup_subsys_state___blocked	css;
	struct task_group___blocked		*parent;
	struct cfs_bandwidth___blocked		cfs_bandwidth;
} __core;

struct cfs_rq___blocked {
	struct rq___profile			*rq;
	struct task_group___blocked		*tg;
	__u64					throttled_clock_self_time;
	__u64					throttled_clock_pelt_time;
} __core;

struct sched_entity___blocked { struct cfs_rq___blocked *cfs_rq; } __core;
struct sched_info___blocked { unsigned long long run_delay, last_arrival, last_queued; } __core;

struct xa_node___blocked { unsigned char shift; void *slots[1]; } __core;
struct xarray___blocked { void *xa_head; } __core;
struct idr___blocked { struct xarray___blocked idr_rt; } __core;
struct pid_namespace___blocked { struct idr___blocked idr; } __core;
struct pid___blocked { struct hlist_head___blocked tasks[1]; } __core;

struct task_struct___blocked {
	unsigned int				__state, flags;
	int					on_cpu, pid, tgid;
	unsigned int				in_iowait:1;
	struct mm_struct___blocked		*mm;
	struct sched_entity___blocked		se;
	struct sched_info___blocked		sched_info;
	struct hlist_node___blocked		pid_links[1];
} __core;

#define blocked_offset(type, member)		bpf_core_field_offset(struct type, member)
/* The word that is @member of the struct @type at the address @at */
#define blocked_word(at, type, member)	profile_read_word((at) + blocked_offset(type, member))

static __always_inline struct task_struct___blocked *blocked_kernel__task(void *task)
{
	return task;
}

static __always_inline bool blocked_kernel__is_x86(void)
{
	return bpf_core_field_exists(struct pt_regs___x86, orig_ax);
}

static __always_inline __u32 blocked_kernel__cpu(void *task)
{
	return ((struct task_struct___profile *)task)->thread_info.cpu;
}

/* Only of a task that is on no CPU */
static __always_inline __u64 blocked_kernel__sp(void *task)
{
	struct task_struct___profile *saved = task;

	return blocked_kernel__is_x86() ? saved->thread.sp : saved->thread.cpu_context.sp;
}

static __always_inline __u64 blocked_kernel__device_name(struct block_device___blocked *bdev)
{
	return (__u64)profile_read(bdev, bd_device.kobj.name);
}

static __always_inline bool blocked_state__is_uninterruptible(unsigned int state)
{
	return (state & BLOCKED_TASK_RTLOCK_WAIT) ||
	       (state & (BLOCKED_TASK_UNINTERRUPTIBLE | BLOCKED_TASK_NOLOAD)) ==
	       BLOCKED_TASK_UNINTERRUPTIBLE;
}

/* The PID namespace of @task, or the initial one if @global. */
static __always_inline __u64 blocked_task__pid_ns(void *task, bool global)
{
	struct pid___profile *pid = ((struct task_struct___profile *)task)->thread_pid;
	__u64 level = global ? 0 : pid->level;

	return blocked_word(profile_address(pid) + blocked_offset(pid___profile, numbers) +
			    level * bpf_core_type_size(struct upid___profile), upid___profile, ns);
}

/*
 * The address of the task that has the id @nr in @pid_ns, or 0.  bpf_task_from_pid() knows
 * only the initial namespace, and Linux 6.1 lacks it, so this walks the namespace's IDR.
 */
static __always_inline __u64 blocked_task__by_pid(__u64 pid_ns, __u32 nr)
{
	__u64 entry = blocked_word(pid_ns, pid_namespace___blocked, idr.idr_rt.xa_head), link;
	__u8 shift = BPF_CORE_READ((struct xa_node___blocked *)(entry - BLOCKED_XA_NODE), shift);

	if ((entry & 3) != BLOCKED_XA_NODE || nr >> shift >> BLOCKED_XA_SHIFT)
		return 0;

#pragma unroll
	for (int at = BLOCKED_PID_BITS / BLOCKED_XA_SHIFT; at >= 0; at--) {
		__u32 index = nr >> (at * BLOCKED_XA_SHIFT) & ((1 << BLOCKED_XA_SHIFT) - 1);

		if (at * BLOCKED_XA_SHIFT > shift)
			continue;
		if ((entry & 3) != BLOCKED_XA_NODE)
			return 0;
		entry = blocked_word(entry - BLOCKED_XA_NODE + index * sizeof(__u64),
				     xa_node___blocked, slots);
	}

	link = entry ? blocked_word(entry, pid___blocked, tasks) : 0;
	return link ? link - blocked_offset(task_struct___blocked, pid_links) : 0;
}

/* The address of the task that holds the lock for which @task waits, or 0. */
static __always_inline __u64 blocked_wait__holder(const struct blocked_wait *wait, void *task)
{
	if (!wait->holder)
		return 0;
	return blocked_task__by_pid(blocked_task__pid_ns(task, wait->type == LOCK_TYPE_FLOCK),
				    wait->holder);
}

/*
 * on_cpu is an int, and in Linux 7.3 a u8.  libbpf resizes a load only if clang has left the
 * member's offset in that instruction, which it need not.  So read the low byte.
 */
static __always_inline bool blocked_kernel__on_cpu(void *task)
{
	__u8 *on_cpu = task + blocked_offset(task_struct___blocked, on_cpu);

	barrier_var(on_cpu);
	return PEEK(*on_cpu);
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_KERNEL_BPF_H */
