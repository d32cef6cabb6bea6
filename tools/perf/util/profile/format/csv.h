/* SPDX-License-Identifier: GPL-2.0 */
/* The table of the text format, with -x. */
#ifndef PERF_UTIL_PROFILE_FORMAT_CSV_H
#define PERF_UTIL_PROFILE_FORMAT_CSV_H

#include "util/profile/format/view.h"

void profile_csv__header(FILE *out, const struct profile_view *view);
void profile_csv__rows(FILE *out, const struct profile_view *view);

#endif /* PERF_UTIL_PROFILE_FORMAT_CSV_H */
