// SPDX-License-Identifier: GPL-2.0
/* Loads that wait for a stalled disk or a frozen file system.  No actor is their owner. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/fs.h>
#include <linux/time64.h>
#include "lockwait.h"

#define BLOCK_SIZE_MAX	4096
/* Away from both ends of the disk, which udev reads. */
#define MIDDLE		(16L << 20)
#define DIRTY_SIZE	(4L << 20)
#define FREEZE_TIMEOUT_NS	(30 * NSEC_PER_SEC)

static char block[BLOCK_SIZE_MAX] __aligned(BLOCK_SIZE_MAX);

static void read_block(struct actor *actor)
{
	lockwait__must(pread(actor->args[0], block, sizeof(block), actor->args[1]), "pread");
}

static void write_byte(struct actor *actor)
{
	lockwait__must(pwrite(actor->args[0], "", 1, actor->args[1]), "pwrite");
}

static void await_writeback(struct actor *actor)
{
	lockwait__must(sync_file_range(actor->args[0], actor->args[1], 0,
				       SYNC_FILE_RANGE_WAIT_BEFORE), "sync_file_range");
}

static void write_much(struct actor *actor)
{
	for (long at = 0; at < DIRTY_SIZE; at += sizeof(block))
		lockwait__must(pwrite(actor->args[0], block, sizeof(block), MIDDLE + at), "pwrite");
}

static void sync_file(struct actor *actor)
{
	lockwait__must(fsync(actor->args[0]), "fsync");
}

static void change_mode(struct actor *actor)
{
	lockwait__must(fchmod(actor->args[0], 0644), "fchmod");
}

static int open_disk(struct stage *stage, struct disk *disk, const char *type, int flags)
{
	int fd;

	disk__init(disk, stage);
	stage__expect(stage, type, "", "%s", disk->name);
	fd = lockwait__must(open(disk->path, O_RDWR | flags), disk->path);
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	return fd;
}

static void hold_and_resume(struct stage *stage, struct disk *disk, int fd)
{
	stage__hold(stage, stage->opts->hold);
	disk__resume(disk, stage);
	stage__collect_sleepers(stage, NULL);
	close(fd);
}

static void read_stalled(struct stage *stage, const char *type, int flags)
{
	struct disk disk;
	int fd = open_disk(stage, &disk, type, flags);

	stage__add_sleepers(stage, 3, 0);
	disk__stall(&disk, stage);
	stage__block_sleepers(stage, read_block, fd, MIDDLE);
	hold_and_resume(stage, &disk, fd);
}

void lockwait__direct(struct stage *stage)
{
	read_stalled(stage, "io", O_DIRECT);
}

void lockwait__folio(struct stage *stage)
{
	read_stalled(stage, "folio:lock", 0);
}

void lockwait__writeback(struct stage *stage)
{
	struct disk disk;
	int fd = open_disk(stage, &disk, "folio:writeback", 0);

	stage__add_sleepers(stage, 3, 0);
	lockwait__must(pwrite(fd, block, sizeof(block), MIDDLE), "pwrite");
	disk__stall_writes(&disk, stage);
	lockwait__must(sync_file_range(fd, MIDDLE, 0, SYNC_FILE_RANGE_WRITE), "sync_file_range");
	stage__block_sleepers(stage, await_writeback, fd, MIDDLE);
	hold_and_resume(stage, &disk, fd);
}

/* On one page, all waiters but the first would wait for its folio. */
void lockwait__buffer(struct stage *stage)
{
	struct disk disk;
	int fd = open_disk(stage, &disk, "buffer", 0);
	struct actor *waiter;
	long at = MIDDLE;

	stage__add_sleepers(stage, 3, 0);
	disk__stall(&disk, stage);
	for_each_waiter(waiter, stage) {
		actor__block(waiter, write_byte, fd, at);
		at += stage->page_size;
	}
	hold_and_resume(stage, &disk, fd);
}

void lockwait__dirty(struct stage *stage)
{
	struct disk disk;
	int fd = open_disk(stage, &disk, "throttle", 0);
	char bdi[64], path[PATH_MAX];

	snprintf(bdi, sizeof(bdi), "/sys/block/%s/bdi", disk.name);
	snprintf(path, sizeof(path), "%s/max_bytes", bdi);
	if (access(path, W_OK))
		errx(LOCKWAIT_SKIP, "lockwait: dirty: this kernel has no %s", path);
	lockwait__write_file(bdi, "max_bytes", "2097152");
	lockwait__write_file(bdi, "strict_limit", "1");
	stage__add_sleepers(stage, 1, 0);
	disk__stall_writes(&disk, stage);
	stage__block_sleepers(stage, write_much, fd, 0);
	hold_and_resume(stage, &disk, fd);
}

/* Returns a file of one page that is on the disk and in the page cache. */
static int open_ext4(struct stage *stage, struct disk *disk)
{
	int fd;

	disk__init(disk, stage);
	fd = disk__mount_ext4(disk);
	lockwait__must(write(fd, block, sizeof(block)), "write");
	lockwait__must(fsync(fd), "fsync");
	return fd;
}

void lockwait__journal(struct stage *stage)
{
	struct disk disk;
	int fd = open_ext4(stage, &disk);

	stage__expect(stage, "journal", "", "%s", disk.name);
	stage__add_sleepers(stage, 3, 0);
	disk__stall_writes(&disk, stage);
	lockwait__must(fchmod(fd, 0644), "fchmod");
	stage__block_sleepers(stage, sync_file, fd, 0);
	hold_and_resume(stage, &disk, fd);
}

static int frozen_fd;

static void thaw(void)
{
	if (ioctl(frozen_fd, FITHAW, 0))
		warn("lockwait: FITHAW");
}

static void thaw_and_exit(int sig __maybe_unused)
{
	_exit(!!ioctl(frozen_fd, FITHAW, 0));
}

static __noreturn void guard_freeze(struct stage *stage, int fd, int done)
{
	u64 deadline = lockwait__now() + FREEZE_TIMEOUT_NS;
	struct actor *waiter;

	setsid();
	frozen_fd = fd;
	lockwait__must(ioctl(fd, FIFREEZE, 0), "FIFREEZE");
	atexit(thaw);
	signal(SIGTERM, thaw_and_exit);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	lockwait__must(write(done, "", 1), "write");
	for_each_waiter(waiter, stage) {
		while (actor__state(waiter) != 'D') {
			if (lockwait__now() > deadline)
				errx(1, "lockwait: %s: nobody waits", stage->load);
			lockwait__sleep_us(200);
		}
	}
	stage__hold(stage, stage->opts->hold);
	thaw();
	_exit(0);
}

/*
 * Freeze the file system of @fd, until all waiters have slept for the hold time.  Not even
 * SIGKILL ends their sleeps, and one of them may keep the director's mmap_lock.  So a process
 * that needs neither the director nor its memory does the freezing and thawing.
 */
static pid_t freeze(struct stage *stage, int fd)
{
	int done[2];
	pid_t guard;
	char byte;

	lockwait__must(pipe(done), "pipe");
	guard = lockwait__must(fork(), "fork");
	if (!guard)
		guard_freeze(stage, fd, done[1]);
	close(done[1]);
	if (read(done[0], &byte, 1) != 1)
		errx(1, "lockwait: %s: nothing was frozen", stage->load);
	close(done[0]);
	return guard;
}

static void await_thaw(struct stage *stage, pid_t guard)
{
	int status;

	lockwait__must(waitpid(guard, &status, 0), "waitpid");
	if (status)
		errx(1, "lockwait: %s: the process that froze the file system failed", stage->load);
}

void lockwait__frozen(struct stage *stage)
{
	struct disk disk;
	int fd = open_ext4(stage, &disk);
	struct actor *waiter;
	pid_t guard;

	stage__expect(stage, "pcpu-sem:R", "", "%s", disk.name);
	stage__add_sleepers(stage, 1, 0);
	guard = freeze(stage, fd);
	for_each_waiter(waiter, stage)
		actor__play(waiter, change_mode, fd, 0);
	await_thaw(stage, guard);
	stage__collect_sleepers(stage, NULL);
	close(fd);
}

static void store_byte(struct actor *actor)
{
	WRITE_ONCE(*(char *)actor->args[0], 1);
}

static void change_vma(struct actor *actor)
{
	lockwait__must(madvise((void *)actor->args[0], actor->stage->page_size, MADV_DONTDUMP),
		       "madvise");
}

/*
 * A write fault waits for the thaw with its VMA locked.  Before Linux 6.15 that lock is an
 * rwsem, and before 6.4 it is the mmap_lock: there, the waiter's type is rwsem:W.
 */
void lockwait__vma(struct stage *stage)
{
	struct disk disk;
	int fd = open_ext4(stage, &disk);
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, -1);
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, ACTOR_OFF_CPU, -1);
	char *page = mmap(NULL, stage->page_size, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_POPULATE, fd, 0);
	pid_t guard;

	if (page == MAP_FAILED)
		err(1, "lockwait: mmap");
	stage__expect(stage, "vma", "", "%d", getpid());
	guard = freeze(stage, fd);
	actor__block(owner, store_byte, (long)page, 0);
	actor__play(waiter, change_vma, (long)page, 0);
	await_thaw(stage, guard);
	actor__await_return(owner);
	stage__collect_sleepers(stage, owner);
	munmap(page, stage->page_size);
	close(fd);
}
