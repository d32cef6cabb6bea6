/* SPDX-License-Identifier: GPL-2.0 */
/* The process's file descriptors.  These functions say why they fail, and return -errno. */
#ifndef PERF_UTIL_PROFILE_DESCRIPTORS_H
#define PERF_UTIL_PROFILE_DESCRIPTORS_H

#include <stdbool.h>

/* Enough for what is open only for a moment: symbols, BTF, the output's temporary file. */
#define PROFILE_SPARE_FDS	16

/* Keep other files from getting the number of a closed standard descriptor. */
int profile_fds__hold_standard(void);
/* Whether @fd is closed, or only held. */
bool profile_fds__is_closed(int fd);
/* Make sure that @needed more files can be opened, and if the limit can be raised, @wanted. */
int profile_fds__reserve(unsigned int needed, unsigned int wanted);

#endif /* PERF_UTIL_PROFILE_DESCRIPTORS_H */
