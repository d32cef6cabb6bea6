// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/* The least that timing a wait can cost: two clock reads, and state in an array. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define SLOTS	4096

/* A cache line each.  Threads that collide are not told apart, which no real tool can afford. */
struct slot {
	__u64	begin_ns;
	__u64	total_ns;
	__u64	unused[6];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, struct slot);
} slots SEC(".maps");

static __always_inline struct slot *own_slot(void)
{
	__u32 index = bpf_get_current_pid_tgid() % SLOTS;

	return bpf_map_lookup_elem(&slots, &index);
}

SEC("tp_btf/contention_begin")
int floor_begin(void *ctx)
{
	struct slot *slot = own_slot();

	if (slot && !slot->begin_ns)
		slot->begin_ns = bpf_ktime_get_ns();
	return 0;
}

SEC("tp_btf/contention_end")
int floor_end(void *ctx)
{
	struct slot *slot = own_slot();

	if (slot && slot->begin_ns) {
		slot->total_ns += bpf_ktime_get_ns() - slot->begin_ns;
		slot->begin_ns = 0;
	}
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
