// SPDX-License-Identifier: GPL-2.0
/*
 * A perf.data file keeps the formats of its tracepoints at the very end, so a
 * cut one cannot be read at all.  perf's own errors do not say that it is cut.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/perf_event.h>
#include "util/collect/replay-file.h"
#include "util/debug.h"
#include "util/header.h"

static bool section_fits(const struct perf_file_section *section, u64 size)
{
	return section->offset <= size && section->size <= size - section->offset;
}

static bool replay_file__is_whole(int fd, const struct perf_file_header *header, u64 size)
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
static int replay_file__open(const char *path, struct perf_file_header *header, u64 *size)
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

bool replay_file__is_newer(const char *path)
{
	struct perf_file_header header;
	u64 size;
	int fd = replay_file__open(path, &header, &size);

	if (fd < 0)
		return false;
	close(fd);
	return header.attr_size > sizeof(struct perf_event_attr) + sizeof(struct perf_file_section);
}

int replay_file__check(const char *path, const char *recorder)
{
	struct perf_file_header header;
	u64 size;
	int fd = replay_file__open(path, &header, &size);
	int err = -EINVAL;

	if (fd < 0)
		return 0;

	if (size >= sizeof(header) && !header.data.size)
		pr_err("%s is unfinished: '%s' is still running, or was killed. Stop it with Ctrl-C or SIGTERM.\n",
		       path, recorder);
	else if (size < sizeof(header) || !replay_file__is_whole(fd, &header, size))
		pr_err("%s is truncated at %llu bytes, and its event formats were at the end: copy or record it again\n",
		       path, (unsigned long long)size);
	else
		err = 0;
	close(fd);
	return err;
}
