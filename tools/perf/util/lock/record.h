/* SPDX-License-Identifier: GPL-2.0 */
/* The options of perf lock record that perf record does not have. */
#ifndef PERF_UTIL_LOCK_RECORD_H
#define PERF_UTIL_LOCK_RECORD_H

/*
 * Turn perf lock record's own options, --release and -Y, into those of perf record.
 * Returns 0, or a negative errno after saying why.
 */
int lock_record__args(int *argc, const char ***argv);

#endif /* PERF_UTIL_LOCK_RECORD_H */
