/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What all headers of this directory need.  Their code runs inside the kernel's
 * locks, so it takes none: every map that it writes is an array.
 *
 * Functions with loops are global, because the verifier checks a global function
 * once instead of at each call.  Before Linux 6.8 it checks one even if it is never
 * reached, so each must itself test the constant that tells whether its maps exist.
 * Where returns are mitigated, a call costs as much as the rest of a short program,
 * so the common case is always inline, and only the rare case makes a call.
 *
 * Give no local struct a constant initializer other than {}: clang 14 drops the
 * stores that come before it.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_BASE_BPF_H
#define UTIL_BPF_SKEL_PROFILE_BASE_BPF_H

#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <bpf/bpf_core_read.h>
#include "kernel.bpf.h"
#include "maps.h"

/* READ_ONCE() and WRITE_ONCE(), which BPF programs have no header for */
#define PEEK(x)		(*(const __volatile__ typeof(x) *)&(x))
#define POKE(x, value)	(*(__volatile__ typeof(x) *)&(x) = (value))

/* An array that user space sizes, and reads through mmap. */
#define PROFILE_ARRAY(name, value_type)			\
	struct {					\
		__uint(type, BPF_MAP_TYPE_ARRAY);	\
		__uint(map_flags, BPF_F_MMAPABLE);	\
		__uint(max_entries, 1);			\
		__uint(key_size, sizeof(__u32));	\
		__uint(value_size, sizeof(value_type));	\
	} name SEC(".maps")

#define PROFILE_PERCPU_ARRAY(name, value_type, entries)		\
	struct {						\
		__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);	\
		__uint(max_entries, entries);			\
		__uint(key_size, sizeof(__u32));		\
		__uint(value_size, sizeof(value_type));		\
	} name SEC(".maps")

/* Set before loading.  It is volatile to keep the compiler from folding in the zeros. */
const __volatile__ struct profile_config profile_config;
struct profile_control profile_control;

/* Element @index of @array, or NULL if it is out of range. */
static __always_inline void *profile_at(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

/* Does -C select @cpu? */
static __always_inline bool profile_cpu__selected(__u64 cpu)
{
	if (!profile_config.has_cpus)
		return true;
	barrier_var(cpu);
	return profile_cpu_mask__has(profile_config.cpus, cpu);
}

/*
 * The kernel's word at @addr, or 0.  bpf_rdonly_cast(), from commit a35b9af4ec2c
 * ("bpf: Add a kfunc for generic type cast"), makes that a load with an
 * exception fixup, which is cheaper than calling a helper.
 */
static __always_inline __u64 profile_read_word(__u64 addr)
{
	__u64 word;

	if (profile_config.word_type)
		return PEEK(*(__u64 *)bpf_rdonly_cast((void *)addr, profile_config.word_type));

	bpf_probe_read_kernel(&word, sizeof(word), (void *)addr);
	return word;
}

static __always_inline __u32 profile_read_u32(__u64 addr)
{
	__u32 value;

	if (profile_config.word_type)
		return PEEK(*(__u32 *)bpf_rdonly_cast((void *)addr, profile_config.word_type));

	bpf_probe_read_kernel(&value, sizeof(value), (void *)addr);
	return value;
}

/* A cheaper BPF_CORE_READ(), for one member of four or eight bytes */
#define profile_read(pointer, member) ({						\
	__u64 __at = (__u64)__builtin_preserve_access_index(&(pointer)->member);	\
											\
	_Static_assert(sizeof((pointer)->member) % 4 == 0, "a narrow member");		\
	(typeof((pointer)->member))(sizeof((pointer)->member) == 4 ?			\
				    profile_read_u32(__at) : profile_read_word(__at));	\
})

/* Store @value in *@word, after all accesses that come before. */
static __always_inline void profile_store_release(__u64 *word, __u64 value)
{
	if (profile_config.ordered_stores) {
		barrier();
		POKE(*word, value);
	} else {
		__sync_lock_test_and_set(word, value);
	}
}

#endif /* UTIL_BPF_SKEL_PROFILE_BASE_BPF_H */
