// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/*
 * Reading kernel memory and symbols for lock naming.  User space runs these programs with
 * BPF_PROG_TEST_RUN and never attaches them.  They use no kernel type, so loading them
 * needs no CO-RE relocation and is quick.
 */
#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include "lock/names/maps.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} percpu_anchor SEC(".maps");

__u64 argument;
__u64 answer;
__u32 length;
char bytes[LOCK_PROBE_BYTES];

SEC("raw_tp")
int lock_probe_read(void *ctx)
{
	__u64 size = length;

	if (size > sizeof(bytes))
		return 1;
	return bpf_probe_read_kernel(bytes, size, (void *)argument) != 0;
}

SEC("raw_tp")
int lock_probe_task(void *ctx)
{
	answer = bpf_get_current_task();
	return 0;
}

/*
 * The address of one per-CPU variable on a given CPU.  Between two CPUs, all per-CPU
 * variables are the same distance apart.
 */
SEC("raw_tp")
int lock_probe_cpu(void *ctx)
{
	__u32 zero = 0;

	answer = (__u64)bpf_map_lookup_percpu_elem(&percpu_anchor, &zero, argument);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
