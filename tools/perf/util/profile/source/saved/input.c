// SPDX-License-Identifier: GPL-2.0
/* Opens an input, and tells perf.data from a saved profile. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/descriptors.h"
#include "util/profile/source/saved/input.h"

static bool is_stdin(const struct profile_input *input)
{
	return !strcmp(input->path, "-");
}

const char *profile_input__name(const struct profile_input *input)
{
	return is_stdin(input) ? "standard input" : input->path;
}

int profile_input__error(const struct profile_input *input, int err)
{
	pr_err("Cannot read %s: %s.\n", profile_input__name(input), strerror(err));
	return -err;
}

int profile_input__open(const struct profile_input *input)
{
	if (!is_stdin(input))
		return open(input->path, O_RDONLY | O_CLOEXEC);
	if (!profile_fds__is_closed(STDIN_FILENO))
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	errno = EBADF;
	return -1;
}

static ssize_t peek_pipe(int fd, char *buf, size_t size)
{
	ssize_t len;
	int copy[2];

	if (pipe(copy))
		return -1;
	len = tee(fd, copy[1], size, 0);
	if (len > 0)
		len = read(copy[0], buf, len);
	close(copy[0]);
	close(copy[1]);
	return len;
}

/* A pipe may so far hold only a part of the magic number. */
bool profile_input__starts_perf_data(const char *head, size_t len)
{
	return len && (!memcmp(head, "PERFILE2", len) || !memcmp(head, "2ELIFREP", len) ||
		       !memcmp(head, "PERFFILE", len));
}

int profile_input__identify(struct profile_input *input)
{
	int fd = profile_input__open(input), err = 0;
	struct stat st = {};
	ssize_t len = 0;
	char head[PROFILE_MAGIC_LEN];

	if (fd < 0)
		return profile_input__error(input, errno);
	if (fstat(fd, &st))
		len = -1;
	else if (S_ISFIFO(st.st_mode))
		len = peek_pipe(fd, head, sizeof(head));
	else if (S_ISSOCK(st.st_mode))
		len = recv(fd, head, sizeof(head), MSG_PEEK);
	else if (S_ISREG(st.st_mode))
		len = pread(fd, head, sizeof(head), lseek(fd, 0, SEEK_CUR));

	if (len < 0)
		err = profile_input__error(input, errno);
	else
		input->saved = !S_ISDIR(st.st_mode) && !profile_input__starts_perf_data(head, len);
	if (S_ISFIFO(st.st_mode))
		input->pipe = fd;
	else
		close(fd);
	return err;
}

const char *profile_input__perf_path(struct profile_input *input)
{
	if (input->pipe < 0)
		return input->path;
	/* perf reads a pipe only as its standard input. */
	if (dup2(input->pipe, STDIN_FILENO) < 0) {
		profile_input__error(input, errno);
		return NULL;
	}
	return "-";
}

void profile_input__close(struct profile_input *input)
{
	if (input->pipe >= 0)
		close(input->pipe);
	input->pipe = -1;
}
