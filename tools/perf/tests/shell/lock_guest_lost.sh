#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: waits without an end, or nested too deeply, are lost and not invented (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# Only a kernel that preempts programs skips the end of a wait that sleeps.  After
# that, a waiter that has woken up in vain needs task_struct.blocker to vouch for it.
skips=false open='["wait-open", "wait-woken"]'
if kernel_has srcu_reader_flavor; then
	skips=true
	kernel_has blocker || open='["wait-open"]'
fi

trace lost perf lock con -ab -Y semaphore,rwlock:R --group-by thread,type --stuck
at_exit eval 'echo lost-end > /proc/kwait'
load lost
stop_traces

verify lost '
	def thread($name): .key.thread == "wait-" + $name;
	(known("skipped").count - count(thread("skipped"))) as $skipped |
	expect("six nested waits are timed"; count(thread("deep")); 6),
	expect("the two inside those are too_deep"; .lost.too_deep; 2),
	expect("of three waits, the one with an end is timed"; count(thread("omitted")); 1),
	between("ends that the kernel has skipped"; $skipped;
		if $skips then 1 else 0 end; if $skips then known("skipped").count else 0 end),
	expect("each wait without an end is no_end"; .lost.no_end;
	       2 + $skipped + 2 - ($open | length)),
	between("and adds no time"; total(thread("skipped")); 0; known("skipped").high_ns),
	expect("only those that still wait are pending"; keys_of(.pending > 0; .thread); $open),
	expect("and stuck"; [.stuck[].thread | select(. != "wait-woken")]; ["wait-open"])
' --argjson skips $skips --argjson open "$open"
finish
