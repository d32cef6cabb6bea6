/* SPDX-License-Identifier: GPL-2.0 */
/* The skeleton of lock_contention.bpf.c, after the types of its variables. */
#ifndef PERF_UTIL_LOCK_SKEL_H
#define PERF_UTIL_LOCK_SKEL_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/blocked/wait.h"
#include "util/bpf_skel/lock/work.h"
#include "util/bpf_skel/lock_data.h"
#include "util/bpf_skel/profile/maps.h"
#include "bpf_skel/lock_contention.skel.h"

#endif /* PERF_UTIL_LOCK_SKEL_H */
