// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/*
 * perf lock contention --stuck: an iterator that records what every task is doing, and
 * programs that user space runs to read a lock's owner and waiters.
 */
#include "profile/task.bpf.h"
#include "lock/blocked/remote.bpf.h"
#include "lock/names/maps.h"
#include "lock/names/socket.bpf.h"
#include "lock/owner/word.bpf.h"
#include "lock/stuck.h"

#define MUTEX_HAS_WAITERS	1
#define RWSEM_HAS_WAITERS	2
#define RWSEM_READER_SHIFT	8
#define SB_FREEZE_LEVELS	3
#define RWBASE_WRITER_BIAS	(1U << 30)
#define BLOCKER_TYPE_BITS	3ULL

struct list_head___stuck {
	void *next;
} __core;

struct mutex___stuck {
	struct list_head___stuck wait_list;
} __core;

struct rw_semaphore___stuck {
	atomic_long_t count;
	struct list_head___stuck wait_list;
	void *first_waiter;
} __core;

struct semaphore___stuck {
	struct list_head___stuck wait_list;
	void *first_waiter;
} __core;

struct rwbase_rt___stuck {
	struct {
		int counter;
	} __core readers;
} __core;

struct percpu_rw_semaphore___stuck {
	struct {
		struct list_head___stuck head;
	} __core waiters;
} __core;

struct mm_struct___stuck {
	struct rw_semaphore___stuck mmap_lock;
} __core;

struct inode___stuck {
	struct rw_semaphore___stuck i_rwsem;
} __core;

struct dentry___stuck {
	void *d_sb;
} __core;

struct super_block___stuck {
	struct dentry___stuck *s_root;
	char s_id[32];
	struct {
		unsigned int frozen;
		struct percpu_rw_semaphore___stuck rw_sem[SB_FREEZE_LEVELS];
	} __core s_writers;
} __core;

struct bpf_iter_meta___stuck {
	struct seq_file *seq;
} __core;

struct bpf_iter__task___stuck {
	struct bpf_iter_meta___stuck *meta;
	struct task_struct *task;
} __core;

/* Where the direct map and the image are */
const __volatile__ struct lock_name_config kernel_layout;
const __volatile__ __u64 percpu_rwsem_wake_function;

/* The lowest address of each task's stack.  User space sizes the set. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u8);
} lock_stuck_stacks SEC(".maps");

/* One thread of perf runs these programs, one at a time. */
struct lock_stuck_task record;
__u64 frames[LOCK_STUCK_FRAMES];
__u64 words[LOCK_STUCK_STACK_WORDS];
static struct blocked_scratch scratch;
__u64 answer;
struct lock_stuck_details details;

SEC("iter/task")
int lock_stuck_note_stack(struct bpf_iter__task___stuck *ctx)
{
	struct task_struct___profile *task = (void *)profile_address(ctx->task);
	__u64 stack = (__u64)BPF_CORE_READ(task, stack);
	__u8 nothing = 0;

	/* Called for its side effect: it sets profile_stack_size. */
	profile_task__interrupted(bpf_get_current_task_btf(), 0);
	if (stack)
		bpf_map_update_elem(&lock_stuck_stacks, &stack, &nothing, BPF_ANY);
	return 0;
}

/* A stack is aligned to its size, and its last page holds the saved user registers. */
static __always_inline __u64 stack_around(__u64 addr)
{
	return addr & ~(profile_stack_size | (PROFILE_MIN_PAGE_SIZE - 1));
}

static __always_inline bool is_on_a_stack(__u64 addr)
{
	__u64 stack = stack_around(addr);

	return bpf_map_lookup_elem(&lock_stuck_stacks, &stack);
}

/*
 * May a word from a stack be followed?  vmalloc space, where the stacks are, also
 * maps device registers, and to read one of those can change the device's state.
 */
__noinline int lock_stuck__readable(__u64 addr)
{
	return lock_name__is_memory(&kernel_layout, addr) || is_on_a_stack(addr);
}

static __always_inline __u64 count_switches(struct task_struct___profile *task)
{
	return BPF_CORE_READ(task, nvcsw) + BPF_CORE_READ(task, nivcsw);
}

/* The stack pointer that @task's last context switch saved, or 0. */
static __always_inline __u64 saved_sp(struct task_struct___profile *task)
{
	if (bpf_core_field_exists(task->thread.sp))
		return BPF_CORE_READ(task, thread.sp);
	if (bpf_core_field_exists(task->thread.cpu_context.sp))
		return BPF_CORE_READ(task, thread.cpu_context.sp);
	return 0;
}

/*
 * se.exec_start is when the task left its CPU, on that CPU's task clock, which
 * leaves out interrupts and steal time.  An idle CPU's clocks are not kept up,
 * so add how far they are behind ours.
 */
static __always_inline void read_time_asleep(struct task_struct___profile *task)
{
	struct task_struct___profile *self = (void *)bpf_get_current_task();
	struct rq___profile *rq;
	__s64 asleep, behind;
	__u64 left;

	if (!bpf_core_field_exists(task->se.cfs_rq))
		return;
	rq = BPF_CORE_READ(task, se.cfs_rq, rq);
	left = BPF_CORE_READ(task, se.exec_start);
	behind = BPF_CORE_READ(self, se.cfs_rq, rq, clock);
	asleep = BPF_CORE_READ(rq, clock_task) - left;
	behind -= BPF_CORE_READ(rq, clock);
	if (!rq || !left || asleep < 0)
		return;
	record.asleep_ns = asleep + (behind > 0 ? behind : 0);
	record.has_clock = 1;
}

static __always_inline void read_blocker(struct task_struct___profile *task, __u64 sp)
{
	__u64 word;

	/* An rtmutex, and on PREEMPT_RT nearly every lock. */
	if (bpf_core_field_exists(task->pi_blocked_on)) {
		record.lock = (__u64)BPF_CORE_READ(task, pi_blocked_on, lock);
		record.flags = LOCK_F_RT;
		if (record.lock)
			return;
	}
	/* CONFIG_DETECT_HUNG_TASK_BLOCKER: mutex, semaphore, rwsem, unless it is killable. */
	if (bpf_core_field_exists(task->blocker)) {
		word = BPF_CORE_READ(task, blocker);
		record.lock = word & ~BLOCKER_TYPE_BITS;
		word &= BLOCKER_TYPE_BITS;
		record.flags = word == 0 ? LOCK_F_MUTEX : word == 1 ? 0 :
			       word == 2 ? LOCK_F_READ : LOCK_F_WRITE;
		if (record.lock)
			return;
	}
	/* blocked_on is the mutex; before Linux 6.17 it is the waiter, on the task's stack. */
	if (bpf_core_field_exists(task->blocked_on)) {
		word = (__u64)BPF_CORE_READ(task, blocked_on);
		record.lock = word - sp < sizeof(words) ? 0 : word;
		record.flags = LOCK_F_MUTEX;
	}
}

static __always_inline bool rwsem_has_waiters(__u64 lock)
{
	return lock_owner_word__at(lock, struct rw_semaphore___stuck, count) & RWSEM_HAS_WAITERS;
}

/* Newer locks have no list head, but point to the first of a ring of waiters. */
static __always_inline __u64 first_waiter(__u64 lock, __u32 flags)
{
	/* The links of a waiter point into the ring too. */
	if (!lock_name__is_memory(&kernel_layout, lock) || is_on_a_stack(lock))
		return 0;
	if (!flags)
		return lock_owner_word__at(lock, struct semaphore___stuck, first_waiter);
	if (flags != LOCK_F_MUTEX && rwsem_has_waiters(lock))
		return lock_owner_word__at(lock, struct rw_semaphore___stuck, first_waiter);
	return 0;
}

struct lock_stuck_search {
	__u64	entry;
	bool	found;
};

static long word_leads_to_entry(__u32 i, struct lock_stuck_search *search)
{
	__u64 lock = words[i % LOCK_STUCK_STACK_WORDS];

	search->found = first_waiter(lock, 0) == search->entry ||
			first_waiter(lock, LOCK_F_WRITE) == search->entry;
	return search->found;
}

/* Is @entry the first waiter of a lock whose address is on the stack? */
__noinline int lock_stuck__is_first_waiter(__u64 entry)
{
	struct lock_stuck_search search = { .entry = entry };

	bpf_loop(record.nr_stack, word_leads_to_entry, &search, 0);
	return search.found;
}

/* Does the list pointer at @addr point to @entry?  -1 if @addr is not safe to read. */
__noinline int lock_stuck__links_back(__u64 addr, __u64 entry)
{
	if (addr >> 56 != 0xff || addr % sizeof(__u64) || addr >= (__u64)-PROFILE_MIN_PAGE_SIZE)
		return false;
	return lock_stuck__readable(addr) ? profile_read_word(addr) == entry : -1;
}

/*
 * Record the list entry at @entry if it may be a lock's waiter.  Returns whether a
 * neighbour points back to it, which shows that it is on a list now.
 */
__noinline int lock_stuck__try_waiter(__u64 entry, __u64 next, __u64 prev)
{
	int after = lock_stuck__links_back(next + sizeof(__u64), entry);
	int before = after ? lock_stuck__links_back(prev, entry) : false;

	/* A lock in vmalloc space cannot be read.  Its only waiter still has next == prev. */
	if (!before || (after < 0 && before < 0 && next != prev))
		return false;
	/* A ring of one still looks linked after its wait, in a frame's unused words. */
	if (next == entry && !lock_stuck__is_first_waiter(entry))
		return false;

	record.waiter = entry;
	record.waiter_next = next;
	record.waiter_prev = prev;
	return after > 0 || before > 0;
}

/*
 * The waiter of a mutex, rwsem or semaphore begins with a list entry and its task.  That
 * of a percpu-rwsem has its task, a function and then the entry.  Returns how many words
 * may hold a return address into the function that has queued the waiter.
 */
__noinline int lock_stuck__find_waiter(__u64 sp)
{
	for (int i = 0; percpu_rwsem_wake_function && i < LOCK_STUCK_WORDS - 3; i++) {
		if (words[i + 1] == percpu_rwsem_wake_function && words[i] == record.task &&
		    lock_stuck__try_waiter(sp + (i + 2) * sizeof(__u64), words[i + 2],
					   words[i + 3])) {
			record.flags = record.lock ? record.flags : LOCK_F_PERCPU;
			return LOCK_STUCK_WORDS;
		}
	}
	for (int i = 0; i < LOCK_STUCK_WORDS - 2; i++) {
		if (words[i + 2] == record.task &&
		    lock_stuck__try_waiter(sp + i * sizeof(__u64), words[i], words[i + 1]))
			break;
	}
	return record.waiter ? (record.waiter - sp) / sizeof(__u64) : LOCK_STUCK_WORDS;
}

static __always_inline void read_stack(struct task_struct___profile *task, __u64 sp)
{
	__u64 size = (__u64)BPF_CORE_READ(task, stack) + profile_stack_size - sp;

	/* On a short stack, the search for a waiter must not meet the last task's words. */
	__builtin_memset(words, 0, LOCK_STUCK_WORDS * sizeof(__u64));
	if (size > sizeof(words))
		size = sizeof(words);
	if (!bpf_probe_read_kernel(words, size, (void *)sp))
		record.nr_stack = size / sizeof(__u64);
}

static __always_inline void read_wait(struct task_struct___profile *task)
{
	__u64 sp = saved_sp(task);
	int nr_words;

	read_time_asleep(task);
	read_blocker(task, sp);
	if (!sp)
		return;
	read_stack(task, sp);
	nr_words = lock_stuck__find_waiter(sp);
	if (record.lock)
		return;
	if (record.waiter || (record.state & LOCK_STUCK_UNINTERRUPTIBLE))
		record.nr_words = nr_words < record.nr_stack ? nr_words : record.nr_stack;
}

static __always_inline void read_object(struct task_struct *task)
{
	const char *text = (const char *)record.wait.object;

	switch (record.wait.object_kind) {
	case BLOCKED_OBJECT_SOCK:
		if (!lock_socket__read(&record.object.socket, record.wait.object))
			record.wait.object = 0;
		return;
	case BLOCKED_OBJECT_PROCESS:
		text = ((struct task_struct *)profile_address(profile_task__leader(task)))->comm;
		break;
	case BLOCKED_OBJECT_DENTRY:
		text = (const char *)BPF_CORE_READ((struct dentry___blocked *)text, d_name.name);
		break;
	}
	if (text)
		bpf_probe_read_kernel_str(record.object.text, sizeof(record.object.text), text);
}

static __always_inline void read_user_lock(struct task_struct *task)
{
	struct blocked_call call = {};
	struct task_struct *holder;
	bool private = false;

	blocked_syscall__describe(task, NULL, 0, &scratch, &record.wait);
	blocked_syscall__read(task, &call);
	if (call.nr == BLOCKED_NR_FUTEX && lock_type__is_futex(record.wait.type) &&
	    (record.wait.type != LOCK_TYPE_FUTEX_WAIT || blocked_futex__is_ambiguous(&call))) {
		record.unreadable = !blocked_remote__futex(task, &call, &record.wait);
		private = call.args[1] & BLOCKED_FUTEX_PRIVATE_FLAG;
	}
	if (!blocked_wait__is_user_lock(&record.wait)) {
		record.wait.type = 0;
		return;
	}

	record.holder = blocked_wait__holder(&record.wait, task);
	holder = (void *)record.holder;
	/* After fork(), a lock can still have the tid of a thread of the parent. */
	if (private && holder && BPF_CORE_READ(holder, tgid) != task->tgid) {
		record.holder = 0;
		record.wait.holder = 0;
	}
}

static __always_inline void read_blocked(struct task_struct *task)
{
	if (record.state & LOCK_STUCK_INTERRUPTIBLE)
		read_user_lock(task);
	else if (lock_stuck__in_d_state(record.state) && !record.lock &&
		 record.flags != LOCK_F_PERCPU)
		blocked_waiter__describe(task, &scratch, &record.wait);

	if (record.wait.type)
		read_object(task);
}

/* It may sleep, to read the holder from a futex. */
SEC("iter.s/task")
int lock_stuck_tasks(struct bpf_iter__task___stuck *ctx)
{
	struct seq_file *seq = ctx->meta->seq;
	struct task_struct *typed = ctx->task;
	struct task_struct___profile *task;
	__u64 size;
	long bytes;

	if (!typed)
		return 0;
	__builtin_memset(&record, 0, sizeof(record));
	record.task = profile_address(typed);
	task = (void *)record.task;
	profile_task__comm(typed, record.comm);
	record.tid = profile_task__tid(typed);
	record.pid = profile_task__pid(typed);
	record.host_tid = typed->pid;
	record.host_pid = typed->tgid;
	record.cpu = BPF_CORE_READ(task, thread_info.cpu);
	record.seen_ns = bpf_ktime_get_ns();
	record.switches = count_switches(task);
	record.state = BPF_CORE_READ(task, __state);
	record.on_cpu = profile_task__on_cpu(task);

	if (!record.on_cpu) {
		bytes = bpf_get_task_stack(typed, frames, sizeof(frames), 0);
		record.nr_frames = bytes > 0 ? (__u64)bytes / sizeof(__u64) : 0;
		if (record.state) {
			read_wait(task);
			read_blocked(typed);
		}
	}
	/* Unwinders that use frame pointers do not notice that the task has run meanwhile. */
	if (profile_task__on_cpu(task) || count_switches(task) != record.switches) {
		record.on_cpu = 1;
		record.nr_frames = 0;
		record.nr_stack = 0;
		record.nr_words = 0;
		record.lock = 0;
		record.waiter = 0;
		record.wait.type = 0;
		record.holder = 0;
	}

	bpf_seq_write(seq, &record, sizeof(record));
	size = PEEK(record.nr_frames) * sizeof(__u64);
	barrier_var(size);
	if (size <= sizeof(frames))
		bpf_seq_write(seq, frames, size);
	size = PEEK(record.nr_stack) * sizeof(__u64);
	barrier_var(size);
	if (size <= sizeof(words))
		bpf_seq_write(seq, words, size);
	return 0;
}

/* The owner word of the lock at @addr. */
SEC("raw_tp")
int lock_stuck_owner(struct lock_stuck_question *question)
{
	answer = lock_owner_word(question->addr, question->flags);
	if (answer == LOCK_OWNER_READERS)
		answer = LOCK_STUCK_READERS;
	return 0;
}

#define lock_with_wait_list(head, type)					\
	(bpf_core_field_exists(((type *)0)->wait_list) ?		\
	 (head) - bpf_core_field_offset(((type *)0)->wait_list) : 0)

/* The lock whose list of waiters has its head at @addr, or 0 if that is no such head. */
SEC("raw_tp")
int lock_stuck_lock(struct lock_stuck_question *question)
{
	__u64 head = question->addr, lock;
	struct task_struct___profile *task;

	answer = 0;
	if (!lock_stuck__readable(head))
		return 0;

	if (question->flags & LOCK_F_PERCPU) {
		/* An entry on a stack is another waiter's, which has run during the snapshot. */
		if (lock_name__is_memory(&kernel_layout, head) &&
		    profile_read_word(head - sizeof(__u64)) != percpu_rwsem_wake_function)
			answer = head - bpf_core_field_offset(struct percpu_rw_semaphore___stuck,
							      waiters.head);
		return 0;
	}

	/* This is no list head, but the waiter of a task that ran during the snapshot. */
	task = (void *)profile_read_word(head + 2 * sizeof(__u64));
	if (lock_stuck__readable((__u64)task) &&
	    stack_around(head) == (__u64)BPF_CORE_READ(task, stack))
		return 0;

	if (question->flags == LOCK_F_MUTEX) {
		lock = lock_with_wait_list(head, struct mutex___stuck);
		if (lock_owner_word__at(lock, struct mutex, owner) & MUTEX_HAS_WAITERS)
			answer = lock;
	} else if (question->flags) {
		lock = lock_with_wait_list(head, struct rw_semaphore___stuck);
		if (rwsem_has_waiters(lock))
			answer = lock;
	} else {
		answer = lock_with_wait_list(head, struct semaphore___stuck);
	}
	return 0;
}

SEC("raw_tp")
int lock_stuck_first(struct lock_stuck_question *question)
{
	answer = first_waiter(question->addr, question->flags);
	return 0;
}

/* PREEMPT_RT: the writer that has shut new readers out of @addr, and waits for the last. */
SEC("raw_tp")
int lock_stuck_drainer(struct lock_stuck_question *question)
{
	struct rwbase_rt___stuck *lock = (void *)question->addr;
	__u32 readers;

	answer = 0;
	if (!bpf_core_field_exists(lock->readers) || !lock_stuck__readable(question->addr))
		return 0;
	readers = BPF_CORE_READ(lock, readers.counter);
	if (readers && readers < RWBASE_WRITER_BIAS)
		answer = lock_owner_word(question->addr, LOCK_F_RT | LOCK_F_READ);
	return 0;
}

/* Freezing takes a super_block's percpu-rwsems for writing, one level after the other. */
static __always_inline void read_frozen(__u64 lock)
{
	__u64 at = lock - bpf_core_field_offset(struct super_block___stuck, s_writers.rw_sem);

	for (unsigned int level = 0; level < SB_FREEZE_LEVELS; level++) {
		struct super_block___stuck *sb = (void *)at;
		struct dentry___stuck *root = BPF_CORE_READ(sb, s_root);

		if (lock_stuck__readable((__u64)root) && BPF_CORE_READ(root, d_sb) == sb &&
		    BPF_CORE_READ_BITFIELD_PROBED(sb, s_writers.frozen) > level)
			BPF_CORE_READ_STR_INTO(&details.frozen, sb, s_id);
		at -= bpf_core_type_size(struct percpu_rw_semaphore___stuck);
	}
}

static __always_inline void read_readers(__u64 lock)
{
	struct rwbase_rt___stuck *rt = (void *)lock;
	__u64 count = lock_owner_word__at(lock, struct rw_semaphore___stuck, count);

	if (bpf_core_field_exists(rt->readers))
		details.nr_readers = BPF_CORE_READ(rt, readers.counter) & (RWBASE_WRITER_BIAS - 1);
	else
		details.nr_readers = count >> RWSEM_READER_SHIFT;
	details.last_reader = lock_owner_word__at(lock, struct rw_semaphore, owner) &
			      ~LOCK_OWNER_FLAG_BITS;
	details.mm = lock - bpf_core_field_offset(struct mm_struct___stuck, mmap_lock);
	details.inode = lock - bpf_core_field_offset(struct inode___stuck, i_rwsem);
}

/* Of a percpu-rwsem, or of a rwsem that readers hold. */
SEC("raw_tp")
int lock_stuck_details(struct lock_stuck_question *question)
{
	__builtin_memset(&details, 0, sizeof(details));
	if (!(question->flags & LOCK_F_PERCPU))
		read_readers(question->addr);
	else if (lock_name__is_memory(&kernel_layout, question->addr))
		read_frozen(question->addr);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
