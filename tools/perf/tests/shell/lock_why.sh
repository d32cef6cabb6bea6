#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention --why follows chains to their known root (exclusive)
# shellcheck disable=SC2016 # jq's variables

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

# On a busy machine any thread also waits for a CPU, so the checks look past that.
kwait_jq+='
def heaviest: first(.[] | select(.type != "runqueue"));
def chain: if any(.[]; .type != "runqueue") then heaviest | ., (.because | chain) else empty end;
def links: [.causes | chain];
'

# explain LOAD SETTING...: returns 1 if the kernel cannot run the load.
explain()
{
	: > "$answers"
	run perf lock contention --why -E 3 --output "$profile" -- "${lockwait[@]}" "$@"
	[ "$status" != 2 ] || { skip_part "$1" "what the load needs"; return 1; }
	check_eq "$1: status" "$status" 0 || die "$(< "$err")"
}

test_kernel_locks()
{
	explain task hold=300 name=$'a\e[2J</pre>'
	check_profile "a mutex, its owner's mutex, and the sleep of that one's owner" \
		'links[:3] | map([.type, .owner])[:2] + [.[2].type]' \
		'[["mutex","lw-middle"],["mutex","lw-owner"],"idle"]'
	check_profile "the root is the load's" \
		'links[1].owner_tid | among(answer("task").owners | map(.tid))' true
	check_near "the first cause has the waiters' time" "$(ask 'links[0].total_ns')" \
		"$(ask 'answer("task").total_ns')" 5 "$(ask 'answer("task") | doubt')"
	check_profile "the budget adds up, and is that of the rows" \
		'[(.budget | .wall_ns == .cpu_ns + .stall_ns + .idle_ns),
		  .budget.stall_ns + .budget.idle_ns + .targets[0].spin_ns == total(true)]' \
		'[true,true]'
}

test_saved()
{
	local text=$tmp/text command

	check_ok "a saved profile" perf lock contention -i "$profile" --output "$text"
	check_match "has the budget" "$text" '^ +[0-9]+% +[0-9.]+ m?s  blocked$'
	check_match "the cause" "$text" \
		'^[1-3]\. [0-9]+%, .* waits for task_struct.perf_event_mutex'
	check_match "what its owner did" "$text" '^   `- [0-9]+%: lw-middle waits for '
	check_no_match "in 100 columns, with no control character" "$text" $'.{101}|\e'
	check_range "on one screen" "$(wc -l < "$text")" 10 50
	run perf lock contention --why -i "$profile" --format json
	check_jq "JSON comes back the same" "$out" \
		'[.causes, .targets, .budget] == ($old[0] | [.causes, .targets, .budget])' true \
		--slurpfile old "$profile"
	run perf lock contention -i "$profile" --format html
	check_match "HTML has the same words" "$out" '"lead": ".*lw-middle waits for '
	run perf lock contention -i "$profile" --group-by type
	check_match "its rows can be regrouped" "$err" '^ +[0-9]+ .* mutex$'

	command=$(ask 'links[0].command')
	check_ok "the command that digs deeper" bash -c "${command/--duration 5/--duration 0}"
}

# The owners are outside the target, and all sleeps are older than the trace.
test_outside()
{
	local waiters

	: > "$answers"
	start_blocked held chain
	waiters=$(grep -lx lw-waiter "/proc/$pid/task/"*/comm | cut -d / -f 5 | paste -sd ,)
	check_ok "chain" perf lock contention --why --tid "$waiters" --duration 0.3 \
		--output "$profile"
	touch "$tmp/held.go"
	reap "$pid"
	check_profile "a futex, a file lock, and its sleeping owner" \
		'links[:3] | map([.type, .owner])[:2] + [.[2].thread]' \
		'[["futex:mutex","lw-middle"],["flock","lw-owner"],"lw-owner"]'
	check_profile "the rows are the target's" '[.rows[].key.thread] | unique' '["lw-waiter"]'
	check_near "and so is the budget" "$(ask .budget.stall_ns)" "$(ask '3 * .duration_ns')" 10

	start_blocked cycle abba
	check_ok "deadlock" perf lock contention --why -p "$pid" --duration 0.1 --output "$profile"
	touch "$tmp/cycle.go"
	reap "$pid"
	check_profile "it ends at its cycle" 'links | map(.cycle)' '[false,false,true]'
}

test_devices()
{
	if explain journal hold=300; then
		check_profile "the journal, its thread, and that thread's disk" \
			'answer("journal").object as $disk |
			 [first(.causes[] | select(.type == "journal")) |
			 .object == $disk, .owner == "jbd2/\($disk)-8",
			 (.because | heaviest | .type | among(["io", "buffer"]))]' \
			'[true,true,true]'
	fi
	if explain quota hold=400; then
		check_profile "a quota ends the chain" \
			'links[0] |
			 [.type, (.object | endswith($answers[0].object[1:])), .because]' \
			'["quota",true,[]]'
	fi
}

test_errors()
{
	local old

	old=$(dirname "$0")/profiles/lock-v1.json
	check_error "a filter" 1 "needs every wait, so it does not go with -Y" \
		perf lock contention --why -Y mutex
	check_error "a format" 1 "folded cannot hold the causes" \
		perf lock contention --why --format folded
	check_error "another profile" 1 "saved without --why" perf lock contention --why -i "$old"
}

test_kernel_locks
in_guest || test_saved
test_outside
test_devices
in_guest || test_errors
finish
