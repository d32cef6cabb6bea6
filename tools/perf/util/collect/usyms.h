/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of user programs, on this host or in a recording. */
#ifndef PERF_UTIL_COLLECT_USYMS_H
#define PERF_UTIL_COLLECT_USYMS_H

#include <linux/types.h>

struct machine;
struct profile;
struct profile_stack;
struct usyms;

/*
 * @machine is a session's.  If it is NULL, the mappings of all processes are
 * followed from now on, so that those which exit keep their symbols.  Functions
 * that fail say why, and return NULL or a negative errno.
 */
struct usyms *usyms__new(struct machine *machine);
void usyms__delete(struct usyms *usyms);

/* Take in the mappings made since the last call: ten times a second, and before naming. */
int usyms__poll(struct usyms *usyms);

/*
 * The frames of the process @pid: "main+0x1c", else "libc.so.6+0x2724a", else the
 * address.  The one frame "(no stack)" if @nr is 0.  NULL if out of memory.
 */
const struct profile_stack *usyms__stack(struct usyms *usyms, struct profile *profile, s32 pid,
					 const u64 *ips, unsigned int nr);

#endif /* PERF_UTIL_COLLECT_USYMS_H */
