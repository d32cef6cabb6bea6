/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_FILE_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_FILE_H

#include <stdbool.h>

struct machine;
struct usyms;

/* Whether @path begins as a perf.data file does, and perf accepts its owner. */
bool data_file__has_header(const char *path, bool force);
/* Refuse, saying why, a file that lacks its end or whose header crashes perf.  Others pass. */
int data_file__check(const char *path, const char *recorder, bool force);

/* For the session that reads @path into @machine.  Returns 0 or -ENOMEM. */
int data_usyms__open(struct usyms **usyms, struct machine *machine, const char *path);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_FILE_H */
