// SPDX-License-Identifier: GPL-2.0
/*
 * A disk that stalls on cue: a loop device over a memfd.  An owner in a trap keeps
 * the memfd's inode locked, which stops the loop device's worker at its next write.
 * That worker serves requests in order, so one write, the plug, stops reads as well.
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/loop.h>
#include <linux/mount.h>
#include "lockwait.h"

/* The tools' copy of the x86 headers lacks them. */
#if !defined(__NR_fsopen) && (defined(__x86_64__) || defined(__i386__))
#define __NR_fsopen	430
#define __NR_fsconfig	431
#define __NR_fsmount	432
#endif

#define DISK_SIZE	(32 << 20)
#define PLUG_SIZE	512
/* A random one takes seconds on a machine that has just booted. */
#define FIXED_UUID	"6c6f636b-7761-4974-8000-000000000001"

static int control_loop(unsigned long request, long nr)
{
	int fd = open("/dev/loop-control", O_RDWR), result;

	if (fd < 0)
		err(LOCKWAIT_SKIP, "lockwait: /dev/loop-control");
	result = ioctl(fd, request, nr);
	close(fd);
	return result;
}

static int remove_loop(void *disk)
{
	return control_loop(LOOP_CTL_REMOVE, ((struct disk *)disk)->nr);
}

/* A new device, so that no setting outlasts the load. */
void disk__init(struct disk *disk, struct stage *stage)
{
	struct loop_config config = { .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	int fd;

	disk->nr = lockwait__must(control_loop(LOOP_CTL_ADD, -1), "LOOP_CTL_ADD");
	stage__remove_later(stage, remove_loop, disk);
	disk->plug = NULL;
	snprintf(disk->name, sizeof(disk->name), "loop%d", disk->nr);
	snprintf(disk->path, sizeof(disk->path), "/dev/%s", disk->name);
	disk->backing = stage__keep(stage, memfd_create("lockwait", 0), "memfd_create");
	lockwait__must(ftruncate(disk->backing, DISK_SIZE), "ftruncate");
	fd = lockwait__must(open(disk->path, O_RDWR), disk->path);
	config.fd = disk->backing;
	lockwait__must(ioctl(fd, LOOP_CONFIGURE, &config), "LOOP_CONFIGURE");
	/* Some kernels do not mount a device that is open for writing. */
	stage__keep(stage, open(disk->path, O_RDONLY), disk->path);
	close(fd);
}

static int make_ext4(struct disk *disk)
{
	const char * const argv[] = {
		"mkfs.ext4", "-qF", "-b4096", "-N64", "-U" FIXED_UUID,
		"-Enodiscard,lazy_itable_init=0,hash_seed=" FIXED_UUID, disk->path, NULL
	};
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, argv[0], NULL, NULL, (char **)argv, environ))
		return -1;
	lockwait__must(waitpid(pid, &status, 0), "waitpid");
	if (status)
		errx(1, "lockwait: mkfs.ext4 failed on %s", disk->path);
	return 0;
}

static void configure(int fs, unsigned int command, const char *key, const char *value)
{
	lockwait__must(syscall(__NR_fsconfig, fs, command, key, value, 0), key ?: "mount");
}

/* Returns a new file on a new file system, which is mounted nowhere and ends with that file. */
int disk__mount_ext4(struct disk *disk)
{
	int fs = syscall(__NR_fsopen, "ext4", 0), root, fd;

	if (fs < 0 || make_ext4(disk))
		errx(LOCKWAIT_SKIP, "lockwait: this load needs ext4 and mkfs.ext4");
	configure(fs, FSCONFIG_SET_STRING, "source", disk->path);
	/* With barriers, fsync() might wait for a cache flush after the commit. */
	configure(fs, FSCONFIG_SET_FLAG, "nobarrier", NULL);
	configure(fs, FSCONFIG_CMD_CREATE, NULL, NULL);
	root = lockwait__must(syscall(__NR_fsmount, fs, 0, 0), "fsmount");
	fd = lockwait__must(openat(root, "file", O_RDWR | O_CREAT, 0600), "openat");
	close(root);
	close(fs);
	return fd;
}

void disk__stall_writes(struct disk *disk, struct stage *stage)
{
	disk->owner = actor__new(stage, ACTOR_MIDDLE, 0, -1);
	stage__set_traps(stage, 1);
	actor__cue(disk->owner, CALL_PWRITE, disk->backing, stage__trap(stage, 0), 1);
	stage__await_trapped(stage, disk->owner);
}

static bool disk__is_writing(const struct disk *disk)
{
	char path[64], line[64];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/block/%s/inflight", disk->name);
	file = fopen(path, "r");
	if (!file || !fgets(line, sizeof(line), file))
		err(1, "lockwait: %s", path);
	fclose(file);
	/* The number of writes is the last of two. */
	return strtoul(strrchr(line, ' ') ?: line, NULL, 10);
}

/* Not for a disk that is mounted. */
void disk__stall(struct disk *disk, struct stage *stage)
{
	static char zeros[PLUG_SIZE] __aligned(PLUG_SIZE);
	int fd = lockwait__must(open(disk->path, O_WRONLY | O_DIRECT), disk->path);

	disk__stall_writes(disk, stage);
	disk->plug = actor__new(stage, ACTOR_MIDDLE, 0, -1);
	actor__cue(disk->plug, CALL_PWRITE, fd, (long)zeros, sizeof(zeros));
	/* The plug may also sleep on its way to the queue, in a page fault. */
	do {
		actor__await_blocked(disk->plug);
	} while (!disk__is_writing(disk));
	actor__await_blocked(disk->plug);
}

void disk__resume(struct disk *disk, struct stage *stage)
{
	stage__release(stage, 0);
	actor__await_return(disk->owner);
	if (disk->plug) {
		actor__await_return(disk->plug);
		close(disk->plug->args[0]);
	}
}
