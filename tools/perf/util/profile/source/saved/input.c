// SPDX-License-Identifier: GPL-2.0
/* Tells perf.data from a saved profile, and reads a saved profile into memory. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/descriptors.h"
#include "util/profile/source/saved/input.h"

#define MAX_FILE_SIZE	((size_t)PROFILE_MAX_FILE_MB << 20)
#define MAGIC_LEN	8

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

static int open_input(const struct profile_input *input)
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
	char head[MAGIC_LEN];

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
		profile_input__error(input, errno);
		return NULL;
	}
	return "-";
}

static int too_large(const struct profile_input *input)
{
	pr_err("%s is too large for a profile: the limit is %d MiB. If it is a compressed perf.data, decompress it.\n",
	       profile_input__name(input), PROFILE_MAX_FILE_MB);
	return -EFBIG;
}

int profile_input__make_room(const struct profile_input *input, struct profile_bytes *bytes)
{
	size_t size = min(bytes->size ? 2 * bytes->size : 65536, MAX_FILE_SIZE + 1);
	char *grown;

	if (bytes->len > MAX_FILE_SIZE)
		return too_large(input);
	if (bytes->len < bytes->size)
		return 0;
	grown = realloc(bytes->data, size);
	if (!grown)
		return profile_input__error(input, ENOMEM);
	bytes->data = grown;
	bytes->size = size;
	return 0;
}

/* Whether the first bytes can be JSON, in UTF-8 or UTF-16: no need to read on if not. */
static bool may_be_profile(const struct profile_bytes *bytes)
{
	const char *text = bytes->data;

	return bytes->len < MAGIC_LEN || profile_bytes__are_compressed(bytes) ||
	       ((text[0] || text[1]) && strchr("{[ \t\r\n\xef\xfe\xff", text[0]));
}

static int read_all(const struct profile_input *input, int fd, struct profile_bytes *bytes)
{
	while (may_be_profile(bytes)) {
		int err = profile_input__make_room(input, bytes);
		ssize_t got;

		if (err)
			return err;
		got = read(fd, bytes->data + bytes->len, bytes->size - bytes->len);
		if (!got)
			break;
		if (got < 0 && errno != EINTR)
			return profile_input__error(input, errno);
		bytes->len += got > 0 ? got : 0;
	}
	return 0;
}

static int decompress(const struct profile_input *input, struct profile_bytes *bytes)
{
	struct profile_bytes plain = {};
	int err = profile_input__decompress(input, bytes, &plain);

	free(bytes->data);
	*bytes = plain;
	if (!err && plain.len >= MAGIC_LEN && starts_perf_data(plain.data, MAGIC_LEN)) {
		pr_err("%s is a compressed perf.data. Decompress it first.\n",
		       profile_input__name(input));
		err = -EINVAL;
	}
	return err;
}

int profile_input__slurp(struct profile_input *input, char **text, size_t *len)
{
	int fd = input->pipe >= 0 ? input->pipe : open_input(input), err;
	struct profile_bytes bytes = {};
	struct stat st;

	*text = NULL;
	*len = 0;
	input->pipe = -1;
	if (fd < 0)
		return profile_input__error(input, errno);
	if (!fstat(fd, &st) && st.st_size > (off_t)MAX_FILE_SIZE)
		err = too_large(input);
	else
		err = read_all(input, fd, &bytes);
	close(fd);
	if (!err && profile_bytes__are_compressed(&bytes))
		err = decompress(input, &bytes);
	if (err) {
		free(bytes.data);
		return err;
	}
	*text = bytes.data;
	*len = bytes.len;
	return 0;
}

void profile_input__close(struct profile_input *input)
{
	if (input->pipe >= 0)
		close(input->pipe);
	input->pipe = -1;
}
