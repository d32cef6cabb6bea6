// SPDX-License-Identifier: GPL-2.0
/* The flight recorder of --trigger: the last seconds of the log, and a file for each spike. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/array.h"
#include "util/profile/cmd/recorder.h"
#include "util/profile/table.h"

#define MAX_FILES	100
/* Before a spike, and once more after it */
#define MAX_MIB		32UL

struct profile_recorder_part {
	char	*data;
	size_t	len;
	u64	end_ns;
};

static void drop_oldest(struct profile_recorder *recorder)
{
	recorder->bytes -= recorder->parts[0].len;
	free(recorder->parts[0].data);
	memmove(recorder->parts, recorder->parts + 1,
		--recorder->nr_parts * sizeof(*recorder->parts));
}

static int keep(struct profile_recorder *recorder, char *data, size_t len, u64 end_ns)
{
	struct profile_recorder_part *part;

	while (recorder->nr_parts && recorder->parts[0].end_ns + recorder->keep_ns < end_ns) {
		drop_oldest(recorder);
		recorder->overflowed = false;
	}
	while (recorder->nr_parts && recorder->bytes + len > MAX_MIB << 20) {
		drop_oldest(recorder);
		recorder->overflowed = true;
	}

	part = profile_array__add(recorder->parts, recorder->nr_parts);
	if (!part) {
		free(data);
		return profile__no_memory();
	}
	*part = (struct profile_recorder_part){ data, len, end_ns };
	recorder->bytes += len;
	return 0;
}

static int cannot_write(const char *path)
{
	char buf[STRERR_BUFSIZE];
	int err = errno;

	pr_err("--trigger cannot write beside %s: %s.\n", path, str_error_r(err, buf, sizeof(buf)));
	return -err;
}

/* "spike.json" gives "spike-20261225-140503.120.json", with "-2" after the time if that exists. */
static int create_file(struct profile_recorder *recorder, u64 now_ns)
{
	const char *output = recorder->output, *name = strrchr(output, '/') ?: output;
	const char *suffix = strrchr(name + 1, '.') ?: strchr(name, '\0');
	char path[PATH_MAX], date[32] = "", serial[16] = "";
	time_t seconds = now_ns / NSEC_PER_SEC;
	struct tm tm;

	if (localtime_r(&seconds, &tm))
		strftime(date, sizeof(date), "%Y%m%d-%H%M%S", &tm);
	for (int i = 2; recorder->fd < 0; i++) {
		scnprintf(path, sizeof(path), "%.*s-%s.%03u%s%s", (int)(suffix - output), output,
			  date, (unsigned int)(now_ns % NSEC_PER_SEC / NSEC_PER_MSEC), serial,
			  suffix);
		recorder->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (recorder->fd < 0 && (errno != EEXIST || i > MAX_FILES))
			return cannot_write(output);
		scnprintf(serial, sizeof(serial), "-%d", i);
	}

	recorder->until_ns = now_ns + recorder->keep_ns;
	pr_warning("A spike: writing %s\n", path);
	if (recorder->overflowed)
		pr_warning("Warning: it has only the last %lu MiB before the spike. Raise --min-time.\n",
			   MAX_MIB);
	return 0;
}

static int write_parts(struct profile_recorder *recorder)
{
	for (; recorder->nr_parts; drop_oldest(recorder)) {
		if (writen(recorder->fd, recorder->parts[0].data, recorder->parts[0].len) < 0)
			return cannot_write(recorder->output);
	}
	recorder->overflowed = false;
	return 0;
}

static void close_file(struct profile_recorder *recorder)
{
	if (recorder->fd >= 0)
		close(recorder->fd);
	recorder->fd = -1;
}

int profile_recorder__add(struct profile_recorder *recorder, char *data, size_t len, u64 end_ns,
			  bool spike)
{
	int err = 0;

	if (recorder->fd >= 0 && (end_ns > recorder->until_ns ||
				  lseek(recorder->fd, 0, SEEK_CUR) + len > 2 * MAX_MIB << 20))
		close_file(recorder);

	if (len)
		err = keep(recorder, data, len, end_ns);
	else
		free(data);

	if (!err && spike && recorder->fd < 0) {
		if (recorder->nr_files++ < MAX_FILES)
			err = create_file(recorder, end_ns);
		else
			pr_warning("Warning: spike %u is not saved, as %d files have been written.\n",
				   recorder->nr_files, MAX_FILES);
	}
	return err || recorder->fd < 0 ? err : write_parts(recorder);
}

void profile_recorder__exit(struct profile_recorder *recorder)
{
	close_file(recorder);
	while (recorder->nr_parts)
		drop_oldest(recorder);
	zfree(&recorder->parts);
}
