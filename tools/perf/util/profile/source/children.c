// SPDX-License-Identifier: GPL-2.0
/* Finds the descendants of the processes of -p in /proc. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "util/profile/idmap.h"
#include "util/profile/source/children.h"
#include "util/profile/source/target.h"

/* /proc/PID/stat has the parent too, but a read of it waits for a process that hangs in exec(). */
static pid_t parent_of(pid_t pid)
{
	static const char label[] = "PPid:";
	char line[256];
	pid_t parent = 0;
	FILE *status;

	scnprintf(line, sizeof(line), "/proc/%d/status", pid);
	status = fopen(line, "re");
	if (!status)
		return 0;

	while (fgets(line, sizeof(line), status)) {
		if (!strncmp(line, label, strlen(label))) {
			parent = strtol(line + strlen(label), NULL, 10);
			break;
		}
	}
	fclose(status);
	return parent;
}

static int read_parents(struct hashmap *parents)
{
	struct dirent *entry;
	char self[16] = "";
	int err = 0;
	DIR *proc;

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		return -ENOENT;

	proc = opendir("/proc");
	if (!proc)
		return -ENOENT;

	while (!err && (entry = readdir(proc))) {
		long pid = strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid())
			err = hashmap__set(parents, pid, (long)parent_of(pid), NULL, NULL);
	}
	closedir(proc);
	return err;
}

static bool descends(const struct profile_target *target, struct hashmap *parents, long pid)
{
	/* Pids that were reused while /proc was read may form a cycle. */
	for (size_t left = hashmap__size(parents); left; left--) {
		if (!hashmap__find(parents, pid, &pid))
			break;
		if (profile_target__has_task(target, pid, pid))
			return true;
	}
	return false;
}

int profile_target__descendants(const struct profile_target *target,
				void (*fn)(pid_t pid, void *arg), void *arg)
{
	struct hashmap_entry *entry;
	struct hashmap parents;
	int err, nr = 0;
	size_t bucket;

	idmap__init(&parents);
	err = read_parents(&parents);
	idmap__for_each(&parents, entry, bucket) {
		if (err || profile_target__has_task(target, entry->key, entry->key) ||
		    !descends(target, &parents, entry->key))
			continue;
		if (fn)
			fn(entry->key, arg);
		nr++;
	}
	hashmap__clear(&parents);
	return err ?: nr;
}
