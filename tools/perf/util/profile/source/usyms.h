/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of user programs, on this host or in a recording.  A name is right or absent. */
#ifndef PERF_UTIL_PROFILE_SOURCE_USYMS_H
#define PERF_UTIL_PROFILE_SOURCE_USYMS_H

#include <stdbool.h>
#include <linux/types.h>

struct machine;
struct profile;
struct profile_stack;
struct usyms;
union perf_event;

/*
 * Functions that fail say why, and return NULL or a negative errno.
 *
 * A user stack is @nr @words: its frames, innermost first, and then a time at
 * which the process had that stack.
 */

/* Follow the mappings of this host's processes from now on. */
struct usyms *usyms__new_host(void);
/*
 * For usyms__variable() alone, and only for the processes that usyms__read_process() has read.
 * It opens no event and reads no other process, either of which can hang on a stuck machine.
 */
struct usyms *usyms__new_snapshot(void);
void usyms__read_process(struct usyms *usyms, s32 pid, s32 tid);
/* @machine is a session's, and @recorded_ns the wall-clock time of its end, or 0. */
struct usyms *usyms__new_data(struct machine *machine, u64 recorded_ns);
void usyms__delete(struct usyms *usyms);

/* BPF: take in the mappings made since the last call.  Call it ten times a second. */
int usyms__poll(struct usyms *usyms);
/*
 * BPF: this stack will be named in the next report.  Read the symbols of its
 * files now, while they can be reached, and keep the mappings of @pid until then.
 */
void usyms__expect(struct usyms *usyms, s32 pid, const u64 *words, unsigned int nr);
/* BPF: call these before and after naming the stacks of a report. */
int usyms__begin_report(struct usyms *usyms);
void usyms__end_report(struct usyms *usyms);

/* perf.data: take in a side-band record. */
int usyms__process(struct usyms *usyms, const union perf_event *event, u64 time);
/* perf.data: the time for a stack of @pid.  It stays the same as long as the mappings do. */
u64 usyms__time(struct usyms *usyms, s32 pid);

/*
 * Up to @depth frames of the process @pid: "main+0x1c", else "libc.so.6+0x2724a",
 * else the address.  The one frame "(no stack)" if there are none.  @profile is
 * told why names are missing.  NULL if out of memory.
 */
const struct profile_stack *usyms__stack(struct usyms *usyms, struct profile *profile, s32 pid,
					 const u64 *words, unsigned int nr, unsigned int depth);

struct usyms_variable {
	const char	*name;		/* NULL if there is none; valid until the report ends */
	u64		offset;
	u64		size;
	bool		unreachable;	/* the file that might tell could not be read */
};

/*
 * BPF: the static variable at @addr in the process @pid at @time, or as it is now if @time
 * is 0.  Like usyms__expect(), this reads the file's symbols and keeps the mappings.
 */
struct usyms_variable usyms__variable(struct usyms *usyms, s32 pid, u64 time, u64 addr);

#endif /* PERF_UTIL_PROFILE_SOURCE_USYMS_H */
