// SPDX-License-Identifier: GPL-2.0
/* Opens and writes the output: a stream, or a regular file that is replaced in one step. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/cmd/output.h"
#include "util/profile/cmd/stream.h"
#include "util/profile/descriptors.h"

/* The kernel's MAXSYMLINKS */
#define MAX_LINKS	40

static bool is_same_file(int fd, const struct stat *st)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == st->st_dev && other.st_ino == st->st_ino;
}

static int cannot_write(const struct profile_output *output, int err)
{
	bool is_kept = output->path && !access(output->path, F_OK);
	struct stat st;

	/* A pipe that head has closed needs no message, and a stalled stderr takes none. */
	if (err == EPIPE ||
	    (err == ECANCELED && !fstat(output->fd, &st) && is_same_file(STDERR_FILENO, &st)))
		return -err;
	profile_stream__printf(STDERR_FILENO, "Cannot write %s: %s.%s\n", output->name,
			       err == ECANCELED ? "its reader has stalled" : strerror(err),
			       is_kept ? " It is left as it was." : "");
	return -err;
}

/* Beside the file, so that rename() works, and with a name that no *.prom or *.json matches. */
static int create_temporary(const struct profile_output *output, char *temporary)
{
	const char *slash = strrchr(output->path, '/');
	int dir_len = slash ? slash + 1 - output->path : 0;

	if (snprintf(temporary, PATH_MAX, "%.*s.perf-XXXXXX", dir_len, output->path) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return -1;
	}
	return mkostemp(temporary, O_CLOEXEC);
}

static int use_standard(struct profile_output *output, int fd)
{
	output->name = fd == STDOUT_FILENO ? "standard output" : "standard error";
	output->standard = true;
	output->fd = fd;
	if (!profile_fds__is_closed(fd))
		return 0;
	pr_err("Cannot write %s: it is closed. Name a file with --output.\n", output->name);
	return -EBADF;
}

/* The rule of fs.protected_symlinks, which the kernel does not apply to readlink(). */
static bool may_follow(const struct stat *link, const char *dir)
{
	const mode_t shared = 01002;	/* sticky, and writable by all */
	struct stat st;

	return link->st_uid == geteuid() ||
	       (!stat(dir, &st) && ((st.st_mode & shared) != shared || st.st_uid == link->st_uid));
}

/*
 * Follow @path, of PATH_MAX bytes, to a name that is no symbolic link; unlike
 * with realpath(), that file need not exist.  A link in procfs stands for an
 * open file and not for a name, so it ends the walk.  Returns -errno.
 */
static int follow_links(char *path, bool *in_procfs)
{
	for (int links = 0; links <= MAX_LINKS; links++) {
		const char *slash = strrchr(path, '/');
		int dir_len = slash ? slash + 1 - path : 0;
		char dir[PATH_MAX], next[PATH_MAX];
		struct statfs fs;
		struct stat st;
		ssize_t len;

		scnprintf(dir, sizeof(dir), "%.*s.", dir_len, path);
		*in_procfs = !statfs(dir, &fs) && fs.f_type == PROC_SUPER_MAGIC;
		if (*in_procfs || lstat(path, &st) || !S_ISLNK(st.st_mode))
			return 0;
		if (!may_follow(&st, dir))
			return -EACCES;

		len = readlink(path, next, sizeof(next));
		if (len <= 0)
			return len ? -errno : -ENOENT;
		if (*next == '/')
			dir_len = 0;
		if (dir_len + len >= PATH_MAX)
			return -ENAMETOOLONG;
		memcpy(path + dir_len, next, len);
		path[dir_len + len] = '\0';
	}
	return -ELOOP;
}

int profile_output__open(struct profile_output *output, const char *path, int default_fd)
{
	char target[PATH_MAX], temporary[PATH_MAX];
	bool exists, in_procfs;
	struct stat st;
	int fd, err;

	*output = (struct profile_output){ .name = path, .fd = -1 };
	if (!path || !strcmp(path, "-"))
		return use_standard(output, path ? STDOUT_FILENO : default_fd);

	exists = !stat(path, &st);
	if (!exists && (errno != ENOENT || !*path))
		return cannot_write(output, errno);
	for (fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++) {
		if (is_same_file(fd, &st))
			return use_standard(output, fd);
	}

	/* A symbolic link stays, and its target is replaced. */
	scnprintf(target, sizeof(target), "%s", path);
	err = follow_links(target, &in_procfs);
	if (err)
		return cannot_write(output, -err);
	if ((exists && !S_ISREG(st.st_mode)) || in_procfs) {
		output->fd = open(target, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
		return output->fd < 0 ? cannot_write(output, errno) : 0;
	}
	if (exists && access(target, W_OK))
		return cannot_write(output, errno);

	output->path = strdup(target);
	fd = output->path ? create_temporary(output, temporary) : -1;
	if (fd < 0) {
		err = errno;
		pr_err("Cannot write %s: no file can be made in its directory: %s.\n", path,
		       strerror(err));
		return -err;
	}
	close(fd);
	unlink(temporary);
	return 0;
}

/* Give @fd the owner and mode of the file that it replaces, or those of a new file. */
static int inherit_mode(const struct profile_output *output, int fd)
{
	struct stat st;
	mode_t mask;

	if ((!lstat(output->path, &st) && S_ISREG(st.st_mode)) ||
	    (output->fd >= 0 && !fstat(output->fd, &st))) {
		if (fchown(fd, st.st_uid, st.st_gid))
			pr_debug("%s changes its owner: %s\n", output->name, strerror(errno));
		return fchmod(fd, st.st_mode & 0777);
	}
	mask = umask(0);
	umask(mask);
	return fchmod(fd, 0666 & ~mask);
}

static int replace_file(struct profile_output *output, const void *data, size_t len)
{
	char temporary[PATH_MAX];
	int fd = create_temporary(output, temporary), err;

	if (fd < 0)
		return errno;
	/* Some file systems have no modes. */
	if (inherit_mode(output, fd))
		pr_debug("Cannot set the mode of %s: %s\n", output->name, strerror(errno));
	err = -profile_stream__write(fd, data, len);
	/* Sync the first file, to catch a late ENOSPC.  Syncing each would cause contention. */
	if (!err && output->fd < 0 && fdatasync(fd) && errno != EINVAL)
		err = errno;
	if (!err && rename(temporary, output->path))
		err = errno;
	if (err) {
		unlink(temporary);
		close(fd);
		return err;
	}
	if (output->fd >= 0)
		close(output->fd);
	output->fd = fd;
	return 0;
}

/* The file may have been rotated by renaming.  Returns whether one has its name now. */
static bool reopen_file(struct profile_output *output)
{
	struct stat st;
	int fd;

	if (lstat(output->path, &st) || !S_ISREG(st.st_mode))
		return false;
	if (is_same_file(output->fd, &st))
		return true;

	fd = open(output->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	close(output->fd);
	output->fd = fd;
	return true;
}

/* An interval is added whole or not at all.  The file may have been rotated by truncation. */
static int append_file(struct profile_output *output, const void *data, size_t len)
{
	off_t end = lseek(output->fd, 0, SEEK_END);
	int err = -profile_stream__write(output->fd, data, len);

	if (err && ftruncate(output->fd, end))
		pr_err("%s ends in a part of an interval.\n", output->name);
	return err;
}

int profile_output__write(struct profile_output *output, const void *data, size_t len,
			  bool append)
{
	int err;

	if (!output->path)
		err = -profile_stream__write(output->fd, data, len);
	else if (append && output->fd >= 0 && reopen_file(output))
		err = append_file(output, data, len);
	else
		err = replace_file(output, data, len);
	if (err && err != output->failure)
		cannot_write(output, err);
	output->failure = err;
	return -err;
}

void profile_output__close(struct profile_output *output)
{
	if (output->fd >= 0 && !output->standard)
		close(output->fd);
	output->fd = -1;
	zfree(&output->path);
}
