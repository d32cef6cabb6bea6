// SPDX-License-Identifier: GPL-2.0
/* Loads that move into a cgroup of their own, or run into its limits. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/time64.h>
#include "lockwait.h"

#define MEMORY_HIGH	"8M"
#define MEMORY_HIGH_SIZE	(8UL << 20)
#define MEMORY_AREA	(64UL << 20)
#define MAX_MOVES	50
#define MOVE_PAUSE_US	30000

/* Big enough for a mount point, and small enough to add a file's name to. */
static char group[PATH_MAX / 2];

static bool group_has(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", group, name);
	return !access(path, F_OK);
}

static int remove_group(void *path)
{
	return rmdir(path);
}

/* Make the group, which is of no use without one of these files. */
static void make_group(struct stage *stage, const char *controller, const char *v2, const char *v1)
{
	char root[PATH_MAX / 4];

	if (cgroupfs_find_mountpoint(root, sizeof(root), controller))
		errx(LOCKWAIT_SKIP, "lockwait: %s: no cgroups are mounted", stage->load);
	snprintf(group, sizeof(group), "%s/lockwait-%d", root, getpid());
	lockwait__must(mkdir(group, 0755), group);
	stage__remove_later(stage, remove_group, group);
	if (!group_has(v2) && !(v1 && group_has(v1)))
		errx(LOCKWAIT_SKIP, "lockwait: %s: cgroups under %s have no %s",
		     stage->load, root, v2);
}

static struct actor *add_member(struct stage *stage)
{
	/* A quota does not hold for real-time tasks. */
	struct actor *member = actor__new(stage, ACTOR_WAITER,
					  ACTOR_FORKED | ACTOR_BUSY | ACTOR_OFF_CPU,
					  lockwait__cpu(1));
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", member->tid);
	lockwait__write_file(group, "cgroup.procs", pid);
	return member;
}

static void burn(struct actor *actor)
{
	while (!actor__time_is_up(actor))
		;
}

static void read_cpu_stat(struct stage *stage, struct actor *member)
{
	char path[PATH_MAX], line[128];
	FILE *file;

	snprintf(path, sizeof(path), "%s/cpu.stat", group);
	file = fopen(path, "r");
	if (!file)
		err(1, "lockwait: %s", path);
	while (fgets(line, sizeof(line), file)) {
		char *rest = line, *name = strsep(&rest, " ");
		u64 value = strtoull(rest ?: "", NULL, 10);

		if (!strcmp(name, "nr_throttled"))
			member->count = value;
		else if (!strcmp(name, "throttled_time"))
			stage->kernel_ns = value;
		else if (!strcmp(name, "throttled_usec"))
			stage->kernel_ns = value * NSEC_PER_USEC;
	}
	fclose(file);
}

/* The waiter's clock cannot tell the quota from a busy CPU: kernel_ns is the quota alone. */
void lockwait__quota(struct stage *stage)
{
	struct actor *member;

	make_group(stage, "cpu", "cpu.max", "cpu.cfs_quota_us");
	stage__expect(stage, "quota", "", "%s", strrchr(group, '/'));
	member = add_member(stage);
	if (group_has("cpu.max")) {
		lockwait__write_file(group, "cpu.max", "10000 50000");
	} else {
		lockwait__write_file(group, "cpu.cfs_period_us", "50000");
		lockwait__write_file(group, "cpu.cfs_quota_us", "10000");
	}
	actor__play(member, burn, 0, 0);
	stage__collect_sleepers(stage, NULL);
	/* It can be throttled until it is gone. */
	actor__kill(member);
	read_cpu_stat(stage, member);
}

/* Locked pages cannot be reclaimed, so the kernel has to slow their owner down. */
static void allocate(struct actor *actor)
{
	char *area = mmap(NULL, MEMORY_AREA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (area == MAP_FAILED)
		err(1, "lockwait: mmap");
	madvise(area, MEMORY_AREA, MADV_NOHUGEPAGE);
	lockwait__must(mlock2(area, MEMORY_AREA, MLOCK_ONFAULT), "mlock2");
	for (size_t at = 0; at < MEMORY_AREA; at += actor->stage->page_size) {
		area[at] = 1;
		if (at > MEMORY_HIGH_SIZE && actor__time_is_up(actor))
			break;
	}
	munmap(area, MEMORY_AREA);
}

void lockwait__memhigh(struct stage *stage)
{
	struct actor *member;

	make_group(stage, "memory", "memory.high", NULL);
	stage__expect(stage, "throttle", "", "%s", strrchr(group, '/'));
	member = add_member(stage);
	lockwait__write_file(group, "memory.high", MEMORY_HIGH);
	actor__play(member, allocate, 0, 0);
	stage__collect_sleepers(stage, NULL);
}

static void write_pid(struct actor *actor)
{
	const char *pid = (const char *)actor->args[1];

	lockwait__must(write(actor->args[0], pid, strlen(pid)), "cgroup.procs");
}

/*
 * A move write-locks a percpu-rwsem, which takes a grace period unless the last move was less
 * than one ago.  Linux 6.1 counts that grace period as a wait for the lock, pcpu-sem:W.
 */
void lockwait__migrate(struct stage *stage)
{
	struct actor *moved, *waiter;
	char path[PATH_MAX], pid[16];
	int fd;

	make_group(stage, "cpu", "cgroup.procs", NULL);
	stage__expect(stage, "rcu", "", "%s", "");
	/* A new group may have no time for real-time tasks. */
	moved = actor__new(stage, ACTOR_MIDDLE, ACTOR_FORKED | ACTOR_BUSY, -1);
	waiter = actor__new(stage, ACTOR_WAITER, ACTOR_OFF_CPU, -1);
	snprintf(pid, sizeof(pid), "%d", moved->tid);
	snprintf(path, sizeof(path), "%s/cgroup.procs", group);
	fd = stage__keep(stage, open(path, O_WRONLY), path);

	for (int i = 0; i < MAX_MOVES && waiter->count < 3; i++) {
		actor__play(waiter, write_pid, fd, (long)pid);
		actor__slept(waiter);
		lockwait__sleep_us(MOVE_PAUSE_US);
	}
	if (!waiter->count)
		errx(LOCKWAIT_SKIP, "lockwait: migrate: moves do not wait, as with favordynmods");
}
