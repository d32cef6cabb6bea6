/* SPDX-License-Identifier: GPL-2.0 */
/* The text beside the table, which the schema words: its lists and its summary. */
#ifndef PERF_UTIL_PROFILE_FORMAT_LINES_H
#define PERF_UTIL_PROFILE_FORMAT_LINES_H

#include "util/profile/format/view.h"

/* Print the lists that replace the table, or those that follow it. */
int profile_lines__print_lists(FILE *out, const struct profile_view *view, bool replacing);
int profile_lines__print_summary(FILE *out, const struct profile_view *view);

#endif /* PERF_UTIL_PROFILE_FORMAT_LINES_H */
