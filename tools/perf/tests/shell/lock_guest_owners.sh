#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: the owner for each type of the module's waits (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# Without the release event, only some locks tell who holds them.
owned='["mutex", "signal", "rwsem_r", "rwsem_w", "rtmutex"]'
lacks='["lock:contended_release"]'
if kernel_has btf_trace_contended_release; then
	lacks='[]'
	owned+='+ ["raw", "spin", "sem", "percpu_r", "percpu_w"]'
elif is_preempt_rt; then
	owned+='+ ["spin", "rwlock_r"]'
fi

trace owners perf lock con -ab --group-by caller,type,owner,owner-stack
load locks
# The verifier gives up at a million instructions, and each 100,000 delay the start.
insns=$(cat /proc/"${tracers[owners]}"/fdinfo/* 2>/dev/null |
	awk '$1 == "verified_insns:" && $2 > most { most = $2 } END { print most }')
check_range "instructions verified for the largest program" "$insns" 1 300000
stop_traces

verify owners "($owned)"' as $owned |
	($answers[0] | keys[]) as $name | "hold-\($name)" as $holder |
	(rows(waiter($name)) | group_by(.key.type) | max_by(sum(.total_ns))) as $rows |
	($rows | sum(.total_ns)) as $all |
	($rows | map(select(.key.owner == $holder))) as $right |
	timed("\($name): the owners add up to the wait"; $all; $name),
	expect("\($name): no bystander is blamed";
	       $rows | map(.key.owner) - [$holder, "(unknown)"]; []),
	(select($name | among($owned)) |
	 between("\($name): time charged to its holder";
		 $right | sum(.total_ns); known($name).low_ns * 0.9; $all),
	 between("\($name): time with the stack of its holder";
		 $right | map(select(.key.owner_stack | through("^kwait_holder$"))) |
		 sum(.total_ns); known($name).low_ns * 0.9; $all))
'
verify owners 'expect("what the owners of spinlocks are said to lack";
	[.notes[]? | capture("spinlocks are inexact: the kernel lacks (?<what>[^,]*)").what];
	$lacks)' --argjson lacks "$lacks"
finish
