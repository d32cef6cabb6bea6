// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/* The least that timing anything can cost at one event: read the clock, and keep it. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} last_ns SEC(".maps");

SEC("raw_tp")
int read_clock(void *ctx)
{
	__u32 zero = 0;
	__u64 *ns = bpf_map_lookup_elem(&last_ns, &zero);

	if (ns)
		*ns = bpf_ktime_get_ns();
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
