/* SPDX-License-Identifier: GPL-2.0 */
/* Names of threads, files and cgroups are hostile text.  These keep them text. */
#ifndef PERF_UTIL_PROFILE_ESCAPE_H
#define PERF_UTIL_PROFILE_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <linux/types.h>

#define PROFILE_TIME_LEN	24

/*
 * For a terminal: control characters, marks that reorder text and bytes that
 * are not UTF-8 become \xNN.  Returns @buf; what does not fit is cut.
 */
const char *profile_escape__text(char *buf, size_t size, const char *text);
/* The same, to @out.  Returns the number of characters; a NULL @out only counts them. */
int profile_escape__print(FILE *out, const char *text);
/* A CSV field: quoted where needed, and never a spreadsheet's formula. */
void profile_escape__csv(FILE *out, const char *text, const char *sep);
bool profile_escape__csv_quotes(const char *text, const char *sep);
/* A JSON string, with its quotes; safe inside an HTML script element too. */
void profile_escape__json(FILE *out, const char *text);

/* "12.34 ms", in the unit that suits @ns.  Returns @buf, of PROFILE_TIME_LEN bytes. */
const char *profile_time__text(char *buf, u64 ns);

#endif /* PERF_UTIL_PROFILE_ESCAPE_H */
