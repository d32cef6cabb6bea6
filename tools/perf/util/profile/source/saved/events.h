/* SPDX-License-Identifier: GPL-2.0 */
/* A saved log of single events, which is read a line at a time.  These say why they fail. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SAVED_EVENTS_H
#define PERF_UTIL_PROFILE_SOURCE_SAVED_EVENTS_H

struct profile;
struct profile_source_opts;

/* Add @line to *@log, which may be NULL, and delete it.  @name is that of its file. */
int profile_saved__add_line(struct profile **log, struct profile *line, const char *name);

/* Apply --time and --min-time. */
int profile_saved__end_log(struct profile *log, const struct profile_source_opts *opts);

/* Replace *@log by the table of its events.  The caller deletes it, also after an error. */
int profile_saved__sum_log(struct profile **log);

#endif /* PERF_UTIL_PROFILE_SOURCE_SAVED_EVENTS_H */
