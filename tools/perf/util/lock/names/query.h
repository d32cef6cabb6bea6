/* SPDX-License-Identifier: GPL-2.0 */
/* What a caller tells lock naming about a lock, and the names that it gets back. */
#ifndef PERF_UTIL_LOCK_NAMES_QUERY_H
#define PERF_UTIL_LOCK_NAMES_QUERY_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/names/maps.h"

#define LOCK_NAME_LEN		256

struct strlist;

struct lock_names_opts {
	const char	*filter;	/* all -L arguments, joined with commas, or NULL */
	struct strlist	**unknown;	/* if not NULL, takes the words that are no kernel lock */
	bool		bpf;		/* BPF, not perf.data */
	bool		symbol;		/* which members of struct lock_name are wanted */
	bool		name;
	bool		object;
};

/* The lock to be named: that of one wait, or of one row of waits. */
struct lock_name_query {
	u64			addr;		/* 0 unless rows are by address */
	u32			flags;		/* of lock:contention_begin */
	struct lock_ident	ident;		/* zero in perf.data */
	const u64		*stack;		/* after the locking code; may be empty */
	unsigned int		nr_frames;
	unsigned int		nr_locking;	/* frames of the locking code, just before @stack */
};

struct lock_name {
	char	symbol[LOCK_NAME_LEN];	/* "&task_struct", "rq_lock", "tasklist_lock" or "" */
	char	name[LOCK_NAME_LEN];	/* "file.f_pos_lock", "&kmalloc-64+0x18", "(unnamed)" */
	char	object[LOCK_NAME_LEN];	/* "hot.log" or "" */
	bool	inferred;		/* @name rests on a waiter's stack */
};

#endif /* PERF_UTIL_LOCK_NAMES_QUERY_H */
