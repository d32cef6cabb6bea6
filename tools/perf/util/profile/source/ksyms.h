/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel symbols, of this host or of a recording.  They are loaded on first use. */
#ifndef PERF_UTIL_PROFILE_SOURCE_KSYMS_H
#define PERF_UTIL_PROFILE_SOURCE_KSYMS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define KSYMS_NAME_LEN	256

struct ksyms;
struct machine;
struct profile;
struct profile_stack;

/* Refuse, saying why, a --vmlinux or --kallsyms file that cannot be read. */
int ksyms__check_files(void);

/* @machine is a session's, or NULL for the running kernel. */
struct ksyms *ksyms__new(struct machine *machine);
void ksyms__delete(struct ksyms *ksyms);

/* Load the symbols in a thread.  Await it before using the machine's kernel maps. */
void ksyms__read_ahead(struct ksyms *ksyms);
void ksyms__await(struct ksyms *ksyms);

/* While tracing, so that a module which comes and goes within an interval is noticed. */
void ksyms__poll(struct ksyms *ksyms);
/*
 * At the end of each interval.  If modules have come or gone, forget the symbols,
 * and with that the machine and all names that were handed out.
 */
void ksyms__refresh(struct ksyms *ksyms);
/* How often that has happened.  Whoever keeps names forgets them when this changes. */
unsigned int ksyms__generation(const struct ksyms *ksyms);
/* May the data of @module lie where another module had its own in this interval? */
bool ksyms__doubts_module(const struct ksyms *ksyms, const char *module);

/* The machine with its kernel symbols loaded, or NULL if there are none. */
struct machine *ksyms__machine(struct ksyms *ksyms);

/* The function or variable around @ip, or NULL.  ksyms__symbol() also says how far in @ip is. */
const char *ksyms__function(struct ksyms *ksyms, u64 ip);
const char *ksyms__symbol(struct ksyms *ksyms, u64 ip, u64 *offset);
/* Write "pipe_ioctl+0x3c", "pipe_ioctl" at offset 0, or else the address, and return @buf. */
const char *ksyms__name(struct ksyms *ksyms, u64 ip, char *buf, size_t size);
/* The address of a function or writable variable, or 0.  Each call walks all symbols. */
u64 ksyms__address(struct ksyms *ksyms, const char *name);
/* Static symbols can share a name: the lowest and the highest such address, if there is one. */
bool ksyms__range(struct ksyms *ksyms, const char *name, u64 range[2]);

/* Call @fn for each function of the kernel and its modules until it returns other than 0. */
typedef int (*ksyms_function_fn)(const char *name, u64 start, u64 size, void *arg);
int ksyms__visit_functions(struct ksyms *ksyms, ksyms_function_fn fn, void *arg);

/* The named frames; the one frame "(no stack)" if @nr is 0.  NULL if out of memory. */
const struct profile_stack *ksyms__stack(struct ksyms *ksyms, struct profile *profile,
					 const u64 *ips, unsigned int nr);

/* Why there are no symbols and what to do about it, or NULL if there are some. */
const char *ksyms__problem(struct ksyms *ksyms);
/* Do the symbols bound the locking code?  If not, machine__is_lock_function() is never true. */
bool ksyms__knows_locking(struct ksyms *ksyms);
/* Note in @profile what the symbols that were asked for lack, and any module that was unloaded. */
int ksyms__note(struct ksyms *ksyms, struct profile *profile);

/*
 * arm64's pointer authentication signs a return address in the bits above the address.
 * XPACLRI, hint 7, knows the kernel's address width; older CPUs ignore it.
 */
static inline u64 ksyms__strip_pac(u64 word)
{
#ifdef __aarch64__
	asm("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(word) : : "x30");
#endif
	return word;
}

#endif /* PERF_UTIL_PROFILE_SOURCE_KSYMS_H */
