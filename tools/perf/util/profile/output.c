// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "output.h"

static int cannot_write(const struct profile_output *output, int err)
{
	/* A reader that has had enough, such as head, needs no comment. */
	if (err != EPIPE)
		pr_err("Cannot write %s: %s.%s\n", output->name, strerror(err),
		       output->path && !access(output->path, F_OK) ? " It is left as it was." : "");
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

static bool is_same_file(int fd, const struct stat *st)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == st->st_dev && other.st_ino == st->st_ino;
}

static int use_standard(struct profile_output *output, int fd)
{
	output->name = fd == STDOUT_FILENO ? "standard output" : "standard error";
	output->standard = true;
	output->fd = fd;
	return 0;
}

int profile_output__open(struct profile_output *output, const char *path, int default_fd)
{
	char temporary[PATH_MAX];
	struct stat st;
	bool exists;
	int fd;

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
	if (exists && (!S_ISREG(st.st_mode) || strstarts(path, "/dev/fd/") ||
		       strstarts(path, "/proc/"))) {
		output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
		return output->fd < 0 ? cannot_write(output, errno) : 0;
	}
	if (exists && access(path, W_OK))
		return cannot_write(output, errno);

	/* A symbolic link stays, and its target is replaced. */
	output->path = exists ? realpath(path, NULL) : strdup(path);
	fd = output->path ? create_temporary(output, temporary) : -1;
	if (fd < 0) {
		int err = errno;

		pr_err("Cannot write %s: no file can be made in its directory: %s.\n", path,
		       strerror(err));
		return -err;
	}
	close(fd);
	unlink(temporary);
	return 0;
}

static int write_all(int fd, const char *data, size_t len)
{
	while (len) {
		ssize_t done = write(fd, data, len);

		if (done < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (done < 0 && errno != EINTR)
			return errno;
		if (done > 0) {
			data += done;
			len -= done;
		}
	}
	return 0;
}

/* Give @fd the owner and mode of the file that it replaces, or those of a new file. */
static int inherit_mode(const struct profile_output *output, int fd)
{
	struct stat st;
	mode_t mask;

	if (!stat(output->path, &st)) {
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
	err = write_all(fd, data, len);
	/* Once catches a late ENOSPC; a sync for each interval would cause contention. */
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

/* An interval is added whole or not at all.  The file may have been rotated by truncation. */
static int append_file(struct profile_output *output, const void *data, size_t len)
{
	off_t end = lseek(output->fd, 0, SEEK_END);
	int err = write_all(output->fd, data, len);

	if (err && ftruncate(output->fd, end))
		pr_err("%s ends in a part of an interval.\n", output->name);
	return err;
}

int profile_output__write(struct profile_output *output, const void *data, size_t len,
			  bool append)
{
	int err;

	fflush(stdout);
	if (!output->path)
		err = write_all(output->fd, data, len);
	else if (append && output->fd >= 0)
		err = append_file(output, data, len);
	else
		err = replace_file(output, data, len);
	return err ? cannot_write(output, err) : 0;
}

void profile_output__close(struct profile_output *output)
{
	if (output->fd >= 0 && !output->standard)
		close(output->fd);
	output->fd = -1;
	zfree(&output->path);
}
