// SPDX-License-Identifier: GPL-2.0
/* The kernel's monotonic clock, also from inside a time namespace. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/profile/source/clock.h"
#include "util/time-utils.h"

#define INIT_TIME_NS	0xEFFFFFFAU
#define CLOCK_NAME	"monotonic"

static s64 read_namespace_offset(void)
{
	char line[80], *end;
	s64 offset = 0;
	struct stat st;
	FILE *file;

	/* timens_offsets is about perf's children, and older kernels leave perf itself outside. */
	if (stat("/proc/self/ns/time", &st) || st.st_ino == INIT_TIME_NS)
		return 0;

	file = fopen("/proc/self/timens_offsets", "r");
	if (!file)
		return 0;

	while (fgets(line, sizeof(line), file)) {
		if (!strstarts(line, CLOCK_NAME))
			continue;
		offset = strtoll(line + sizeof(CLOCK_NAME), &end, 10) * (s64)NSEC_PER_SEC;
		offset += strtoll(end, NULL, 10);
	}
	fclose(file);
	return offset;
}

u64 profile_clock__now(void)
{
	static bool has_offset;
	static s64 offset;

	if (!has_offset) {
		offset = read_namespace_offset();
		has_offset = true;
	}
	return rdclock() - offset;
}
