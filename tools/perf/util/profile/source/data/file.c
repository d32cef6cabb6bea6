// SPDX-License-Identifier: GPL-2.0
/*
 * Checks of a perf.data file before a session opens it.  The file keeps the
 * formats of its tracepoints at the very end, so a cut one cannot be read at
 * all, and perf's own errors do not say that it is cut.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/profile/source/data/file.h"
#include "util/profile/source/data/tool.h"
#include "util/session.h"

/* A sound header takes milliseconds. */
#define HEADER_CPU_SECONDS	10

static bool section_fits(const struct perf_file_section *section, u64 size)
{
	return section->offset <= size && section->size <= size - section->offset;
}

static bool data_file__is_whole(int fd, const struct perf_file_header *header, u64 size)
{
	unsigned int nr = bitmap_weight(header->adds_features, HEADER_FEAT_BITS);
	u64 table = header->data.offset + header->data.size;
	struct perf_file_section section;

	if (!section_fits(&header->data, size))
		return false;

	for (unsigned int i = 0; i < nr; i++, table += sizeof(section)) {
		if (pread(fd, &section, sizeof(section), table) != sizeof(section) ||
		    !section_fits(&section, size))
			return false;
	}
	return true;
}

/* Open @path, if it is a file with a header that we can check; else return -1. */
static int data_file__open(const char *path, struct perf_file_header *header, u64 *size)
{
	struct stat st;
	int fd;

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return -1;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;

	*size = st.st_size;
	memset(header, 0, sizeof(*header));
	/* A saved pipe, or a file of the other byte order, has another size here. */
	if (pread(fd, header, sizeof(*header), 0) > 0 && is_perf_magic(header->magic) &&
	    header->size == sizeof(*header))
		return fd;
	close(fd);
	return -1;
}

bool data_file__has_header(const char *path, bool force)
{
	struct perf_file_header header;
	struct stat st;
	bool accepted;
	u64 size;
	int fd = data_file__open(path, &header, &size);

	if (fd < 0)
		return false;
	accepted = force || (!fstat(fd, &st) && (!st.st_uid || st.st_uid == geteuid()));
	close(fd);
	return accepted;
}

static int data_file__check_end(const char *path, const char *recorder)
{
	struct perf_file_header header;
	u64 size;
	int fd = data_file__open(path, &header, &size);
	int err = -EINVAL;

	if (fd < 0)
		return 0;

	if (size >= sizeof(header) && !header.data.size)
		pr_err("%s is unfinished: '%s' is still running, or was killed. Stop it with Ctrl-C or SIGTERM.\n",
		       path, recorder);
	else if (size < sizeof(header) || !data_file__is_whole(fd, &header, size))
		pr_err("%s is truncated at %llu bytes, and its event formats were at the end: copy or record it again\n",
		       path, (unsigned long long)size);
	else
		err = 0;
	close(fd);
	return err;
}

static void trial__fail(int signo __maybe_unused)
{
	_exit(1);
}

static int trial__sample(struct data_tool *tool __maybe_unused,
			 struct evsel *evsel __maybe_unused,
			 struct perf_sample *sample __maybe_unused)
{
	session_done = 1;
	return 0;
}

/* In a child: read the header, or a saved stream up to its first sample.  Errors do not count. */
static void trial__run(const char *path, bool force)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGXCPU };
	const struct rlimit cpu = { HEADER_CPU_SECONDS, HEADER_CPU_SECONDS + 1 };
	struct perf_data data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = force };
	int null = open("/dev/null", O_WRONLY);
	struct perf_session *session;
	struct data_tool tool = {};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		signal(faults[i], trial__fail);
	setrlimit(RLIMIT_CPU, &cpu);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);

	data_tool__init(&tool);
	tool.sample = trial__sample;
	session = perf_session__new(&data, &tool.tool);
	if (IS_ERR(session))
		return;
	if (perf_data__is_pipe(&data) && zstd_init(&session->zstd_data, 0) >= 0)
		perf_session__process_events(session);
	perf_session__delete(session);
}

/*
 * libtraceevent's parser of formats trusts its input, and so do many of perf's
 * parsers of header features: one wrong byte can make them crash or spin.  So a
 * child runs them first.  A pipe cannot be read twice, and goes without.
 */
static int data_file__try_header(const char *path, bool force)
{
	struct stat st;
	int status;
	pid_t child;

	if (!strcmp(path, "-") || stat(path, &st) || !(S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
		return 0;

	child = fork();
	if (!child) {
		trial__run(path, force);
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || !status)
		return 0;

	pr_err("The header of %s is damaged: copy or record it again\n", path);
	return -EINVAL;
}

int data_file__check(const char *path, const char *recorder, bool force)
{
	return data_file__check_end(path, recorder) ?: data_file__try_header(path, force);
}
