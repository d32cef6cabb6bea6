/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that --why suggests. */
#ifndef PERF_UTIL_LOCK_WHY_COMMAND_H
#define PERF_UTIL_LOCK_WHY_COMMAND_H

#include <stddef.h>

#define WHY_COMMAND_LEN	1024

struct profile_row;

/* Append a blank and @word to the string in @buf, in quotes if a shell needs them. */
void why_command__add_word(char *buf, size_t size, const char *word);

/* These write the command to @buf, of WHY_COMMAND_LEN, and return that.  @target is its end. */
const char *why_command__dig(char *buf, const char *target, const struct profile_row *row);
const char *why_command__futex_waits(char *buf, const char *target);

#endif /* PERF_UTIL_LOCK_WHY_COMMAND_H */
