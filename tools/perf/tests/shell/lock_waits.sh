#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention counts and times known waits, live and recorded (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

loads=(hold=100 pipe fpos inode task handover readers exits killed running runsleep sleeprun)

check_known_waits()
{
	check_answers "$1"
	check_waits "$1" '
		(answer("task").middles[0] as $m | ["the middle of the chain",
		 rows(.key.tid == $m.tid and at("perf_event_(ctx_lock.*|task_disable)")),
		1, $m.wait_ns, ($m | doubt)])'
	# Its own clock stops at the kill; the kernel goes on until it has woken up.
	check_profile "$1: the killed waiter ends with the kill" '
		answer("killed") as $a | rows(.key.tid == $a.victims[0].tid and at("iterate_dir")) |
		map(.total_ns) | max |
		. >= $a.victims[0].wait_ns * 0.75 and . < $a.total_ns * 0.9' true
	check_profile "$1: stacks begin at the caller and reach the system call" '
		rows(of(answer("pipe"))) |
		map(.key.stack[0] == .key.caller and (.key.stack | through("sys_ioctl"))) |
		unique' '[true]'
	check_profile "$1: thread names" 'rows(of(answer("pipe"))) | map(.key.thread) | unique' \
		'["lw-waiter"]'
	check_profile "$1: none is left open" \
		'[$answers[] as $a | rows(of($a))[]] | sum(.pending)' 0
	check_profile "$1: types" \
		'[("pipe", "fpos", "inode", "task", "readers", "running") as $load |
		rows(of(answer($load))) | map(.key.type) | unique[]] | join(" ")' "$types"
}

types="mutex mutex rwsem:W mutex rwsem:W mutex"
! is_preempt_rt || types="rt-mutex rt-mutex rt-mutex rt-mutex rwlock-rt:W rt-mutex"

trace live --group-by thread,type,caller,stack,ustack -- "${loads[@]}"
check_known_waits live
check_profile "the user stacks of a process that has exited" \
	'rows(of(answer("pipe"))) | map(.key.ustack | through("^lockwait_actor$")) | unique' \
	'[true]'
if ! is_preempt_rt; then
	check_profile "a sleeping owner is waited for asleep" \
		'rows(of(answer("pipe"))) | sum(.sleep_ns) / sum(.total_ns) > 0.9' true
	check_profile "spinning and sleeping add up" \
		'[rows(.key.type == "mutex")[] | .spin_ns + .sleep_ns - .total_ns] | unique' '[0]'
fi

: > "$answers"
check_ok record perf lock record -o "$tmp/perf.data" -- "${lockwait[@]}" "${loads[@]}"
check_ok replay perf lock contention -i "$tmp/perf.data" --format json --output "$profile" \
	--group-by thread,type,caller,stack
check_known_waits recorded

finish
