// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "input.h"

#define MAX_FILE_SIZE	((size_t)PROFILE_MAX_FILE_MB << 20)

static bool is_stdin(const struct profile_input *input)
{
	return !strcmp(input->path, "-");
}

const char *profile_input__name(const struct profile_input *input)
{
	return is_stdin(input) ? "standard input" : input->path;
}

static int cannot_read(const struct profile_input *input, int err)
{
	pr_err("Cannot read %s: %s.\n", profile_input__name(input), strerror(err));
	return -err;
}

static int open_input(const struct profile_input *input)
{
	if (is_stdin(input))
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return open(input->path, O_RDONLY | O_CLOEXEC);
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
static bool starts_perf_data(const char *head, size_t len)
{
	return len && (!memcmp(head, "PERFILE2", len) || !memcmp(head, "2ELIFREP", len) ||
		       !memcmp(head, "PERFFILE", len));
}

int profile_input__identify(struct profile_input *input)
{
	int fd = open_input(input), err = 0;
	struct stat st = {};
	ssize_t len = 0;
	char head[8];

	if (fd < 0)
		return cannot_read(input, errno);
	if (fstat(fd, &st))
		len = -1;
	else if (S_ISFIFO(st.st_mode))
		len = peek_pipe(fd, head, sizeof(head));
	else if (S_ISSOCK(st.st_mode))
		len = recv(fd, head, sizeof(head), MSG_PEEK);
	else if (S_ISREG(st.st_mode))
		len = pread(fd, head, sizeof(head), lseek(fd, 0, SEEK_CUR));

	if (len < 0)
		err = cannot_read(input, errno);
	else
		input->saved = !S_ISDIR(st.st_mode) && !starts_perf_data(head, len);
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
		cannot_read(input, errno);
		return NULL;
	}
	return "-";
}

static int too_large(const struct profile_input *input)
{
	pr_err("%s is not perf.data, and too large for a profile: the limit is %d MiB.\n",
	       profile_input__name(input), PROFILE_MAX_FILE_MB);
	return -EFBIG;
}

/* Whether the first bytes can be JSON, in UTF-8 or UTF-16: no need to read on if not. */
static bool may_be_json(const char *text, size_t len)
{
	return len < 2 || ((text[0] || text[1]) && strchr("{[ \t\r\n\xef\xfe\xff", text[0]));
}

static int read_all(const struct profile_input *input, int fd, char **text, size_t *len)
{
	size_t size = 0;

	while (may_be_json(*text, *len)) {
		ssize_t got;

		if (*len > MAX_FILE_SIZE)
			return too_large(input);
		if (*len == size) {
			char *grown;

			size = min(size ? 2 * size : 65536, MAX_FILE_SIZE + 1);
			grown = realloc(*text, size);
			if (!grown)
				return cannot_read(input, ENOMEM);
			*text = grown;
		}
		got = read(fd, *text + *len, size - *len);
		if (!got)
			break;
		if (got < 0 && errno != EINTR)
			return cannot_read(input, errno);
		*len += got > 0 ? got : 0;
	}
	return 0;
}

int profile_input__slurp(struct profile_input *input, char **text, size_t *len)
{
	int fd = input->pipe >= 0 ? input->pipe : open_input(input), err;
	struct stat st;

	*text = NULL;
	*len = 0;
	input->pipe = -1;
	if (fd < 0)
		return cannot_read(input, errno);
	if (!fstat(fd, &st) && st.st_size > (off_t)MAX_FILE_SIZE)
		err = too_large(input);
	else
		err = read_all(input, fd, text, len);
	close(fd);
	if (err) {
		free(*text);
		*text = NULL;
	}
	return err;
}

void profile_input__close(struct profile_input *input)
{
	if (input->pipe >= 0)
		close(input->pipe);
	input->pipe = -1;
}
