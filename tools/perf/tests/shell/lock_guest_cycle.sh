#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: two threads stuck on each other's mutex (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

! is_preempt_rt || skip "mutexes that can form a cycle: an rtmutex warns instead"

stuck='
	def task($name): first(.stuck[] | select(.thread == "dead-" + $name)) // {};
	def cycle: expect("the cycle"; .deadlocks | map(sort);
			  [[task("ab").tid, task("ba").tid] | sort]),
		   expect("who waits for which mutex and whom";
			  [task("ab", "ba", "victim") | [.lock, .owner]];
			  [["kwait_lock_b", "dead-ba"], ["kwait_lock_a", "dead-ab"],
			   ["kwait_lock_a", "dead-ab"]]);
	def listed($before): expect("all four are listed, with their stacks";
		[task("ab", "ba", "victim", "last") |
		 [.before_trace, (.stack | through("_wait_abba$"))]];
		[range(4) | [$before, true]]);
'

trace during perf lock con -ab --stuck
at_exit eval 'echo deadlock-end > /proc/kwait'
load deadlock
stop_traces
verify during "$stuck listed(false), cycle"

trace after perf lock con -ab --stuck
stop_traces
verify after "$stuck listed(true)"
if kernel_has btf_trace_contended_release; then
	verify after "$stuck cycle"
else
	# The locks are found from words on the stacks, which are not followed into vmalloc space.
	verify after "$stuck"' expect("a lock in vmalloc space is not read";
		task("last") | [.lock, .owner]; ["(unknown)", "(unknown)"])'
	# On arm64, modules lie in vmalloc space too.
	[ "$HOSTTYPE" != x86_64 ] || verify after "$stuck cycle"
fi
finish
