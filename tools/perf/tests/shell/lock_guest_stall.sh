#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: what is stuck is shown while no RCU grace period ends (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

! is_preempt_rt || skip "mutexes that can form a cycle: an rtmutex warns instead"

stuck='
	def listed: expect("all four are listed";
		[.stuck[].thread | select(startswith("dead-"))] | sort;
		["dead-ab", "dead-ba", "dead-last", "dead-victim"]);
	def notes: [.notes[]? | select(test("grace period")) | sub(".*dmesg. "; "")];
'

# snapshot NAME OPTION...: the pipe closes only if nothing that perf leaves behind holds it.
snapshot()
{
	perf lock con -ab --stuck --format json "${@:2}" 2>&1 > "$tmp/$1.json" | cat > "$tmp/$1.log"
	check_eq "$1: status" "${PIPESTATUS[0]}" 0
}

suppress=/sys/module/rcupdate/parameters/rcu_cpu_stall_suppress
at_exit eval "echo $(< $suppress) > $suppress"
echo 1 > $suppress
taskset -pc 0,1 $$ > /dev/null

trace during perf lock con -ab --stuck
at_exit eval 'echo deadlock-end > /proc/kwait'
at_exit eval 'echo stall-end > /proc/kwait'
load deadlock stall
stop_traces
verify during "$stuck"' listed, expect("the deadlock"; .deadlocks | length; 1),
	expect("the warning"; notes; ["Events still in progress on a CPU are missing."])'

snapshot now --duration 0 -o
verify now "$stuck"' listed, expect("no grace period is needed"; notes; [])'

snapshot later --duration 0.1
verify later "$stuck"' listed,
	expect("the warning"; notes; ["Nothing was traced, as attaching could have hung."])'
finish
