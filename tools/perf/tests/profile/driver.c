// SPDX-License-Identifier: GPL-2.0
/* The intervals of a recording, with a source whose every event is known. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/cmd/run.h"
#include "util/profile/source/saved/input.h"
#include "command.h"

#define NR_EVENTS	400
#define FIRST_NS	(5ULL * NSEC_PER_SEC)
#define INTERVAL_NS	(10ULL * NSEC_PER_MSEC)

struct recording {
	struct profile_data_source	replayer;
	u64			times[NR_EVENTS];
};

static int replay(struct profile_data_source *replayer, const char *path __maybe_unused,
		  struct profile_run *run)
{
	struct recording *recording = container_of(replayer, struct recording, replayer);
	const struct rig_wait wait = { .ns = 1000 };
	int ret = 0;

	for (int i = 0; !ret && i < NR_EVENTS; i++) {
		ret = profile_run__advance(run, recording->times[i]);
		if (!ret)
			ret = rig__add_wait(profile_run__profile(run), &wait);
	}
	return min(ret, 0);
}

static u64 number_after(const char *line, const char *name)
{
	const char *found = strstr(line, name);

	return found ? strtoull(found + strlen(name), NULL, 10) : 0;
}

/* Each line has to hold the events from its start up to, but not at, its end. */
static void check_lines(struct rig *rig, const struct recording *recording, FILE *lines,
			u64 end_ns, bool end_is_open)
{
	u64 start = FIRST_NS, interval = 0;
	size_t size = 0;
	char *line = NULL;
	int next = 0;

	while (getline(&line, &size, lines) > 0) {
		u64 duration = number_after(line, "\"duration_ns\": "), count = 0;
		u64 end = start + INTERVAL_NS, limit = min(end, end_ns + !end_is_open);

		for (; next < NR_EVENTS && recording->times[next] < limit; next++)
			count++;
		CHECK(rig, number_after(line, "\"interval\": ") == ++interval);
		CHECK(rig, number_after(line, "\"count\": ") == count);
		CHECK(rig, duration == min_t(u64, INTERVAL_NS, end_ns - start));
		start += duration;
	}
	CHECK(rig, start == end_ns);
	CHECK(rig, end_is_open ? recording->times[next] >= end_ns : next == NR_EVENTS);
	free(line);
}

static void check_recording(struct rig *rig, const char *path, unsigned int duration_ms)
{
	struct recording recording = { .replayer.replay = replay, .times = { FIRST_NS } };
	struct profile_input input = { .path = "/", .pipe = -1 };
	struct rig_command command;
	FILE *lines;

	/* Whole milliseconds, so that many fall on a boundary; some gaps span intervals. */
	for (int i = 1; i < NR_EVENTS; i++)
		recording.times[i] = recording.times[i - 1] + NSEC_PER_MSEC *
				     rig__random(rig, rig__random(rig, 20) ? 3 : 45);

	CHECK(rig, !rig_command__init(&command, "--format json -I 10", KEY(TYPE)));
	command.plan.source.source = PROFILE_FROM_PERF_DATA;
	command.plan.inputs = &input;
	command.plan.output = path;
	command.plan.source.has_duration = duration_ms;
	command.plan.source.duration_ns = (u64)duration_ms * NSEC_PER_MSEC;
	CHECK(rig, !profile__run(&command.plan, NULL, &recording.replayer));

	lines = fopen(path, "r");
	if (!CHECK(rig, lines))
		return;
	check_lines(rig, &recording, lines,
		    duration_ms ? FIRST_NS + (u64)duration_ms * NSEC_PER_MSEC :
		    recording.times[NR_EVENTS - 1], duration_ms);
	fclose(lines);
}

int test__profile_intervals(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const unsigned int durations_ms[] = { 0, 0, 0, 0, 100, 105, 3 };
	char path[] = "/tmp/perf-test-profile-XXXXXX";
	struct rig rig = { .seed = 6 };
	int fd = mkstemp(path);

	if (!CHECK(&rig, fd >= 0))
		return TEST_FAIL;
	close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(durations_ms); i++)
		check_recording(&rig, path, durations_ms[i]);
	unlink(path);
	return rig__result(&rig);
}
