/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What a task sleeps on, from the waiter on its kernel stack.  Up to sched_waking that
 * waiter is linked and its object is alive; at the switch-in, neither holds.  The type of
 * each object is confirmed by a pointer that leads back to it.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_WAITER_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_WAITER_BPF_H

#include "kernel.bpf.h"

#define BLOCKED_SCAN_WORDS	128
#define BLOCKED_MAX_BLOCKERS	16
#define BLOCKED_MAX_QUEUE	1024
#define BLOCKED_MAX_STACK_SIZE	32768
#define BLOCKED_S_IFMT		0170000
#define BLOCKED_S_IFBLK		0060000
#define BLOCKED_FUT_OFF_INODE	1
#define BLOCKED_FUTEX_OFFSET	0xffc

enum blocked_scan {
	BLOCKED_SCAN_QUEUE,
	BLOCKED_SCAN_FILE_LOCK,
	BLOCKED_SCAN_FUTEX,
};

/* Working memory, too large for BPF's stack.  Programs that can nest each need their own. */
struct blocked_scratch {
	__u64	task;
	__u64	sp;
	__u64	top;
	__u64	futex;		/* the user address of the word that is waited on */
	__u64	words[BLOCKED_SCAN_WORDS];
};

static __always_inline void blocked_wait__set_object(struct blocked_wait *wait,
						     enum blocked_object kind, __u64 object)
{
	wait->object_kind = object ? kind : BLOCKED_OBJECT_NONE;
	wait->object = object;
}

/*
 * Reading through a word that is no pointer, such as a stack canary, faults, and that takes
 * a microsecond.  On arm64 the low half of a pointer's top byte may be a tag.
 */
static __always_inline bool blocked_word__may_point(__u64 word)
{
	return word >> 56 >= (blocked_kernel__is_x86() ? 0xff : 0xf0);
}

/* The node before @node, if that and the node after it both link back to @node. */
static __always_inline __u64 blocked_waiter__prev(__u64 node)
{
	__u64 next = profile_read_word(node), prev = profile_read_word(node + sizeof(__u64));

	if (!blocked_word__may_point(next & prev) || (next | prev) % sizeof(__u64) ||
	    next == node || profile_read_word(next + sizeof(__u64)) != node ||
	    profile_read_word(prev) != node)
		return 0;
	return prev;
}

/* A waiter lies on the stack of its task; a queue's head has no task. */
static long blocked_waiter__step_back(__u32 nr, __u64 *node)
{
	__u64 task = blocked_word(*node - blocked_offset(wait_queue_entry___blocked, entry),
				  wait_queue_entry___blocked, private);

	if (!blocked_word__may_point(task) ||
	    *node - blocked_word(task, task_struct___profile, stack) >= BLOCKED_MAX_STACK_SIZE)
		return 1;

	*node = nr + 1 < BLOCKED_MAX_QUEUE ? blocked_waiter__prev(*node) : 0;
	return !*node;
}

static __always_inline void blocked_waiter__inode(struct inode___blocked *inode,
						  struct blocked_wait *wait)
{
	__u64 alias = (__u64)BPF_CORE_READ(inode, i_dentry.first);
	__u64 bdev;

	if ((BPF_CORE_READ(inode, i_mode) & BLOCKED_S_IFMT) == BLOCKED_S_IFBLK) {
		bdev = (__u64)inode - blocked_offset(bdev_inode___blocked, vfs_inode);
		blocked_wait__set_object(wait, BLOCKED_OBJECT_TEXT,
					 blocked_kernel__device_name((void *)bdev));
	} else if (!alias) {
		blocked_wait__set_object(wait, BLOCKED_OBJECT_TEXT,
					 (__u64)BPF_CORE_READ(inode, i_sb) +
					 blocked_offset(super_block___blocked, s_id));
	} else if (bpf_core_field_exists(struct dentry___union, d_u.d_alias)) {
		blocked_wait__set_object(wait, BLOCKED_OBJECT_DENTRY,
					 alias - blocked_offset(dentry___union, d_u.d_alias));
	} else {
		blocked_wait__set_object(wait, BLOCKED_OBJECT_DENTRY,
					 alias - blocked_offset(dentry___blocked, d_alias));
	}
}

static __always_inline void blocked_waiter__folio(__u64 entry, struct blocked_wait *wait)
{
	struct wait_page_queue___blocked *queue =
		(void *)(entry - blocked_offset(wait_page_queue___blocked, wait));
	struct folio___blocked *folio = BPF_CORE_READ(queue, folio);
	struct address_space___blocked *mapping = BPF_CORE_READ(folio, mapping);
	int bit = BPF_CORE_READ(queue, bit_nr);

	if (bit == bpf_core_enum_value(enum pageflags___blocked, PG_locked___blocked))
		wait->type = LOCK_TYPE_FOLIO_LOCK;
	else if (bit == bpf_core_enum_value(enum pageflags___blocked, PG_writeback___blocked))
		wait->type = LOCK_TYPE_FOLIO_WRITEBACK;
	else
		return;

	wait->addr = (__u64)folio;
	/* The low bits mark anonymous memory. */
	if (mapping && !((__u64)mapping & 3))
		blocked_waiter__inode(BPF_CORE_READ(mapping, host), wait);
}

/* A bit of any word can be waited on.  The word starts a buffer_head if that leads to a disk. */
static __always_inline void blocked_waiter__buffer(__u64 entry, struct blocked_wait *wait)
{
	struct wait_bit_queue_entry___blocked *queue =
		(void *)(entry - blocked_offset(wait_bit_queue_entry___blocked, wq_entry));
	struct buffer_head___blocked *bh = BPF_CORE_READ(queue, key.flags);
	struct block_device___blocked *bdev = BPF_CORE_READ(bh, b_bdev);
	struct gendisk___blocked *disk = BPF_CORE_READ(bdev, bd_disk);

	if (!disk || BPF_CORE_READ(disk, part0, bd_disk) != disk)
		return;

	wait->type = LOCK_TYPE_BUFFER;
	wait->addr = (__u64)bh;
	blocked_wait__set_object(wait, BLOCKED_OBJECT_TEXT, blocked_kernel__device_name(bdev));
}

static __always_inline bool blocked_waiter__sock(__u64 head, struct blocked_wait *wait)
{
	__u64 sk = head - blocked_offset(sock___blocked, sk_lock.wq.head);
	__u64 socket = blocked_word(sk, sock___blocked, sk_socket);

	if (!blocked_word__may_point(socket) || blocked_word(socket, socket___blocked, sk) != sk)
		return false;

	wait->type = LOCK_TYPE_SOCK;
	wait->addr = sk;
	blocked_wait__set_object(wait, BLOCKED_OBJECT_SOCK, sk);
	return true;
}

static __always_inline bool blocked_waiter__journal_at(__u64 addr, enum blocked_journal_queue queue,
						       struct blocked_wait *wait)
{
	struct journal_s___blocked *journal = (void *)addr;
	__u64 super = blocked_word(addr, journal_s___blocked, j_superblock);

	if (!blocked_word__may_point(super) ||
	    (__u64)BPF_CORE_READ(journal, j_sb_buffer, b_data) != super)
		return false;

	wait->type = LOCK_TYPE_JOURNAL;
	wait->addr = addr;
	wait->detail = queue;
	blocked_wait__set_object(wait, BLOCKED_OBJECT_TEXT,
				 blocked_kernel__device_name(BPF_CORE_READ(journal, j_fs_dev)));
	return true;
}

#define blocked_journal(at, member, queue, wait)					\
	blocked_waiter__journal_at((at) - blocked_offset(journal_s___blocked, member.head),	\
				   BLOCKED_JOURNAL_##queue, wait)

static __always_inline bool blocked_waiter__journal(__u64 head, struct blocked_wait *wait)
{
	return bpf_core_type_exists(struct journal_s___blocked) &&
	       (blocked_journal(head, j_wait_done_commit, DONE_COMMIT, wait) ||
		blocked_journal(head, j_wait_transaction_locked, TRANSACTION_LOCKED, wait) ||
		blocked_journal(head, j_wait_updates, UPDATES, wait) ||
		blocked_journal(head, j_wait_reserved, RESERVED, wait) ||
		blocked_journal(head, j_fc_wait, FAST_COMMIT, wait));
}

/* @node is in a wait queue, or is its head. */
static __always_inline void blocked_waiter__queue(__u64 node, struct blocked_wait *wait)
{
	bpf_loop(BLOCKED_MAX_QUEUE, blocked_waiter__step_back, &node, 0);
	if (node && !blocked_waiter__journal(node, wait) && !blocked_waiter__sock(node, wait) &&
	    wait->type == LOCK_TYPE_SLEEP)
		wait->addr = node - blocked_offset(wait_queue_head___blocked, head);
}

/* The waiter for a completion is the task and a node.  If it is alone, the queue is known. */
static __always_inline bool blocked_waiter__completion(__u64 at, struct blocked_wait *wait)
{
	__u64 node = at + sizeof(__u64), head = blocked_waiter__prev(node);

	if (!head || profile_read_word(node) != head)
		return false;
	if (wait->type == LOCK_TYPE_SLEEP)
		wait->addr = head - blocked_offset(swait_queue_head___blocked, task_list);
	return true;
}

#define blocked_flc(lock, member)							\
	(core ?										\
	 BPF_CORE_READ((struct file_lock_core___blocked *)(lock), flc_##member) :	\
	 BPF_CORE_READ((struct file_lock___old *)(lock), fl_##member))

/*
 * Each request has a queue of its own, and may be blocked by another request.  @core must
 * be a constant: clang would move the offset of a member that may not exist out of the
 * loop, and with that out of the test that guards it.
 */
static __always_inline void blocked_waiter__file_lock(__u64 task, __u64 head, bool core,
						      struct blocked_wait *wait)
{
	__u64 offset = core ? blocked_offset(file_lock_core___blocked, flc_wait.head) :
			      blocked_offset(file_lock___old, fl_wait.head);
	void *request = (void *)(head - offset), *lock = request;
	struct file___blocked *file = blocked_flc(request, file);

	if (blocked_flc(request, pid) != BPF_CORE_READ((struct task_struct *)task, tgid))
		return;

	wait->addr = (__u64)BPF_CORE_READ(file, f_inode);
	wait->detail = blocked_flc(request, flags);
	blocked_wait__set_object(wait, BLOCKED_OBJECT_DENTRY,
				 (__u64)BPF_CORE_READ(file, f_path.dentry));

	for (int i = 0; i < BLOCKED_MAX_BLOCKERS; i++) {
		void *blocker = blocked_flc(lock, blocker);

		if (!blocker) {
			wait->holder = i ? blocked_flc(lock, pid) : 0;
			return;
		}
		lock = blocker;
	}
}

/* The key of a futex in a file is the same in every process. */
static __always_inline bool blocked_waiter__futex(__u64 at, __u64 futex, struct blocked_wait *wait)
{
	struct futex_q___blocked *q = (void *)(at - blocked_offset(futex_q___blocked, task));
	__u32 offset = BPF_CORE_READ(q, key.shared.offset);
	__u64 place;

	if (!blocked_waiter__prev(at - sizeof(struct list_head___blocked)) ||
	    ((offset ^ futex) & BLOCKED_FUTEX_OFFSET))
		return false;

	if (offset & BLOCKED_FUT_OFF_INODE) {
		place = (BPF_CORE_READ(q, key.shared.pgoff) << 16) + offset - (futex - wait->addr);
		wait->detail = profile_mix(profile_mix(0, place),
					   BPF_CORE_READ(q, key.shared.i_seq));
	}
	return true;
}

/* The stack's word at @at is the task.  Returns whether it is part of a waiter. */
__noinline int blocked_waiter__try(const struct blocked_scratch *scratch, __u64 at, __u32 scan,
				   struct blocked_wait *wait)
{
	__u64 entry = at - blocked_offset(wait_queue_entry___blocked, private), prev, func;

	if (!scratch || !wait)
		return false;
	if (scan == BLOCKED_SCAN_FUTEX)
		return blocked_waiter__futex(at, scratch->futex, wait);

	prev = blocked_waiter__prev(entry + blocked_offset(wait_queue_entry___blocked, entry));
	if (!prev)
		return scan == BLOCKED_SCAN_QUEUE && blocked_waiter__completion(at, wait);

	func = blocked_word(entry, wait_queue_entry___blocked, func);
	if (scan == BLOCKED_SCAN_FILE_LOCK && bpf_core_type_exists(struct file_lock_core___blocked))
		blocked_waiter__file_lock(scratch->task, prev, true, wait);
	else if (scan == BLOCKED_SCAN_FILE_LOCK)
		blocked_waiter__file_lock(scratch->task, prev, false, wait);
	else if (func == blocked_symbols.wake_page_function)
		blocked_waiter__folio(entry, wait);
	else if (func == blocked_symbols.wake_bit_function)
		blocked_waiter__buffer(entry, wait);
	else if (func != blocked_symbols.var_wake_function)	/* whose queues are hashed */
		blocked_waiter__queue(prev, wait);
	return true;
}

__noinline int blocked_waiter__scan(struct blocked_scratch *scratch, __u32 scan,
				    struct blocked_wait *wait)
{
	__u64 size, task;

	if (!scratch || !wait)
		return 0;

	task = scratch->task;
	size = scratch->top - scratch->sp;
	if (size > sizeof(scratch->words))
		size = sizeof(scratch->words);
	if (bpf_probe_read_kernel(scratch->words, size, (void *)scratch->sp))
		return 0;

	for (__u64 i = 0; i < BLOCKED_SCAN_WORDS; i++) {
		__u64 at = scratch->sp + i * sizeof(__u64);

		/*
		 * A match is rare.  But if clang 19 thinks so, it puts the loop's end before
		 * its start, and Linux 6.1 refuses a back edge that is no jump.
		 */
		if (__builtin_expect(scratch->words[i] == task && at < scratch->top, true) &&
		    blocked_waiter__try(scratch, at, scan, wait))
			break;
	}
	return 0;
}

/* Improve @wait.  @ctx is on the stack of @task if that is the current one, and NULL if not. */
static __always_inline void blocked_waiter__find(void *task, void *ctx, enum blocked_scan scan,
						 struct blocked_scratch *scratch,
						 struct blocked_wait *wait)
{
	scratch->task = profile_address(task);
	scratch->sp = ctx ? profile_address(ctx) : blocked_kernel__sp(task);
	scratch->top = profile_address((void *)bpf_task_pt_regs(task));
	blocked_waiter__scan(scratch, scan, wait);
}

/* Fill in @wait for a @task in uninterruptible sleep that is on no CPU. */
static __always_inline void blocked_waiter__describe(void *task, struct blocked_scratch *scratch,
						     struct blocked_wait *wait)
{
	struct task_struct___blocked *sleeper = task;
	__u64 mm = profile_address(sleeper->mm);

	*wait = (struct blocked_wait) {};
	if (bpf_core_field_exists(struct mm_struct___blocked, vma_writer_wait) && mm &&
	    blocked_word(mm, mm_struct___blocked, vma_writer_wait.task) == profile_address(task)) {
		wait->type = LOCK_TYPE_VMA;
		wait->addr = mm;
		wait->object_kind = BLOCKED_OBJECT_PROCESS;
		return;
	}
	wait->type = BPF_CORE_READ_BITFIELD_PROBED(sleeper, in_iowait) ? LOCK_TYPE_IO :
									 LOCK_TYPE_SLEEP;
	blocked_waiter__find(task, NULL, BLOCKED_SCAN_QUEUE, scratch, wait);
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_WAITER_BPF_H */
