// SPDX-License-Identifier: GPL-2.0
/* Look up the kernel's functions by which BPF recognizes a waiter. */
#include <linux/kernel.h>
#include "util/lock/blocked/symbols.h"
#include "util/profile/source/bpf/load.h"

bool lock_blocked__symbols(struct blocked_symbols *symbols)
{
	static const char *const names[] = {
		"wake_page_function", "wake_bit_function", "wq_barrier_func", "var_wake_function",
	};
	u64 addrs[ARRAY_SIZE(names)];

	profile_bpf__kallsyms(names, addrs, ARRAY_SIZE(names));
	symbols->wake_page_function = addrs[0];
	symbols->wake_bit_function = addrs[1];
	symbols->wq_barrier_func = addrs[2];
	symbols->var_wake_function = addrs[3];
	return addrs[0];
}
