// SPDX-License-Identifier: GPL-2.0
/*
 * A perf.data file keeps the formats of its tracepoints at the very end, so a
 * cut one cannot be read at all.  perf's own errors do not say that it is cut.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/bitmap.h>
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

int replay_file__check(const char *path, const char *recorder)
{
	struct perf_file_header header = {};
	struct stat st;
	int fd, err = 0;
	ssize_t got;

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;

	got = pread(fd, &header, sizeof(header), 0);
	/* A saved pipe, or a file of the other byte order, has another size here. */
	if (!is_perf_magic(header.magic) || header.size != sizeof(header))
		goto out;

	if (got == sizeof(header) && !header.data.size) {
		pr_err("%s is unfinished: '%s' is still running, or was killed. Stop it with Ctrl-C or SIGTERM.\n",
		       path, recorder);
		err = -EINVAL;
	} else if (got != sizeof(header) || !replay_file__is_whole(fd, &header, st.st_size)) {
		pr_err("%s is truncated at %" PRIu64 " bytes, and its event formats were at the end: copy or record it again\n",
		       path, (u64)st.st_size);
		err = -EINVAL;
	}
out:
	close(fd);
	return err;
}
