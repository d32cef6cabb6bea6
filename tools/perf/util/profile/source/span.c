// SPDX-License-Identifier: GPL-2.0
/* The span of time that --time names. */
#include <errno.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/source/span.h"
#include "util/time-utils.h"

#define DAY_NS	(86400ULL * NSEC_PER_SEC)

static u64 since_midnight(const struct tm *tm)
{
	return (u64)(tm->tm_hour * 3600 + tm->tm_min * 60 + tm->tm_sec) * NSEC_PER_SEC;
}

/* "14:05", "14:05:30" or "14:05:30.25"; an empty text leaves *@ns as it is. */
static bool parse_time_of_day(const char *text, u64 *ns)
{
	struct tm tm = {};
	const char *rest;
	u64 seconds_ns = 0;

	if (!*text)
		return true;
	rest = strptime(text, "%H:%M", &tm);
	if (!rest || (*rest && (*rest != ':' || !rest[1])))
		return false;
	if (*rest && parse_nsec_time(rest + 1, &seconds_ns))
		return false;
	*ns = since_midnight(&tm) + seconds_ns;
	return seconds_ns < 60ULL * NSEC_PER_SEC;
}

static bool parse_times_of_day(struct profile_span *span)
{
	char text[64], *stop = text;
	char *start;

	if (strlen(span->text) >= sizeof(text))
		return false;
	scnprintf(text, sizeof(text), "%s", span->text);
	start = strsep(&stop, ",");
	span->to_ns = DAY_NS;
	if (!parse_time_of_day(strim(start), &span->from_ns) ||
	    (stop && !parse_time_of_day(strim(stop), &span->to_ns)))
		return false;
	if (span->to_ns < span->from_ns)
		span->to_ns += DAY_NS;
	return span->to_ns;
}

int profile_span__parse(struct profile_span *span)
{
	struct perf_time_interval seconds = {};

	if (!span->text)
		return 0;

	span->time_of_day = strchr(span->text, ':');
	if (span->time_of_day ? !parse_times_of_day(span) :
				perf_time__parse_str(&seconds, span->text)) {
		pr_err("--time: '%s' is not START,STOP. Write seconds, as in 12.5,14, or times of day, as in 9:05,9:05:30.\n",
		       span->text);
		return -EINVAL;
	}
	if (!span->time_of_day) {
		span->from_ns = seconds.start;
		span->to_ns = seconds.end;
	}
	return 0;
}

/* Intervals are never quite even, so a sliver of one in the span does not select it. */
static bool overlaps(const struct profile_span *span, u64 start_ns, u64 duration_ns)
{
	u64 to_ns = span->to_ns ?: ~0ULL;
	u64 first = max(start_ns, span->from_ns), last = min(start_ns + duration_ns, to_ns);

	return first <= last && last - first >= min(duration_ns, to_ns - span->from_ns) / 2;
}

bool profile_span__has_interval(const struct profile_span *span, u64 wall_ns, u64 elapsed_ns,
				u64 duration_ns)
{
	time_t seconds = wall_ns / NSEC_PER_SEC;
	struct profile_span tomorrow = {
		.from_ns	= span->from_ns + DAY_NS,
		.to_ns		= span->to_ns + DAY_NS,
	};
	struct tm tm;
	u64 start_ns;

	if (!span->time_of_day)
		return overlaps(span, elapsed_ns, duration_ns);
	if (!localtime_r(&seconds, &tm))
		return false;

	/* Either the span or the interval may last past midnight. */
	start_ns = since_midnight(&tm) + wall_ns % NSEC_PER_SEC;
	return overlaps(span, start_ns, duration_ns) ||
	       overlaps(span, start_ns + DAY_NS, duration_ns) ||
	       overlaps(&tomorrow, start_ns, duration_ns);
}
