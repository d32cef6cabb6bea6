#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention --stuck follows old and new waits to the root blocker (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

hostile=$'a\e[2J,"b\nc'
kwait_jq+='
def stuck($tids): [.stuck[] | select(.tid | among($tids))];
def story: {thread, lock, type, before_trace, owner, owner_state};
'

mutex=mutex rwsem=rwsem:W
! is_preempt_rt || mutex=rt-mutex rwsem=rt-mutex

# check_chain WHEN FILE BEFORE: waiters -> middle -> owner, with the tids in FILE.
check_chain()
{
	local with=(--slurpfile c "$2")

	check_profile "$1: the waiters wait for the middle" 'stuck($c[0].tids) |
		map([.thread, .lock, .type, .before_trace, .owner,
		.owner_tid == $c[0].middles[0].tid,
		     .owner_state] | map(tostring)) | [length, unique[][]] | join(" ")' \
		"3 lw-waiter task_struct.perf_event_mutex $mutex $3 lw-middle true waiting" \
		"${with[@]}"
	check_profile "$1: the middle waits for the owner" 'stuck([$c[0].middles[0].tid])[] |
		[.before_trace, .owner, .owner_tid == $c[0].owners[0].tid, .owner_state]' \
		"[$3,\"lw-owner\",true,\"sleeping\"]" "${with[@]}"
	check_profile "$1: stacks" '[
		(stuck($c[0].tids)[] | .stack[0] |
		test("^perf_(remove_from_owner|event_release_kernel)")),
		(stuck($c[0].tids)[] | .stack | through("^perf_release$")),
		(stuck($c[0].tids)[] | .owner_stack | through("sys_prctl")),
		(stuck([$c[0].middles[0].tid])[] | .owner_stack |
		 through("^handle_userfault$") and through("^perf_read$"))] | [length, all]' \
			'[10,true]' \
		"${with[@]}"
	check_profile "$1: the owner is not stuck" \
		'stuck([$c[0].owners[0].tid]) | length' 0 "${with[@]}"
}

start_blocked old task
start_blocked writers inode waiters=2 "name=$hostile"
start_blocked shared readers
sleep 0.5

start_tracer -a --stuck --format json --output "$profile"
start_blocked new task
stop_tracer
check_eq "status" "$status" 0
uptime_ns=$(($(cut -d . -f 1 /proc/uptime) + 1))000000000

check_chain "before the trace" "$tmp/old" true
check_chain "during the trace" "$tmp/new" false
check_profile "a rwsem's writers" 'stuck($c[0].tids) |
	map([.thread == $name, .lock, .type, .owner_tid == $c[0].owners[0].tid]) |
	[length, unique[]]' \
	"[2,[true,\"inode.i_rwsem\",\"$rwsem\",true]]" \
	--slurpfile c "$tmp/writers" --arg name "$hostile"
check_profile "a writer behind readers blames none of them" \
	'stuck($c[0].tids) | map([.owner_tid, (.stack[0] | fn)])' '[[-1,"chmod_common"]]' \
	--slurpfile c "$tmp/shared"
check_profile "an old wait is older than the trace, but no older than it can be" '
	.duration_ns as $trace | stuck($c[0].tids) |
	map(.age_is_bound and .age_ns >= $trace and
	.age_ns < $now - $c[0].waiters[0].begin_ns) | unique' \
	'[true]' --slurpfile c "$tmp/old" --argjson now "$uptime_ns"
check_profile "a new wait is younger than the trace" '.duration_ns as $trace | stuck($c[0].tids) |
	map((.age_is_bound | not) and .age_ns > 0 and .age_ns < $trace) | unique' '[true]' \
	--slurpfile c "$tmp/new"
check_profile "no deadlock" .deadlocks '[]'

# The saved profile draws the tree, root blocker first.
check_ok "as text" perf lock contention -i "$profile"
read -r owner middle < <(jq -r '"\(.owners[0].tid) \(.middles[0].tid)"' "$tmp/old")
check_eq "the tree" "$(sed -n "/^lw-owner ($owner) is the root blocker, sleeping\$/,/^\$/p" "$err" |
	sed -nE 's/^( *)`- ([a-z-]+) .* waits at least .*/\1\2/p')" \
	$'lw-middle\n   lw-waiter\n   lw-waiter\n   lw-waiter'
check_match "a wait's line" "$err" \
	"^\`- lw-middle \($middle\) waits at least [0-9.]+ m?s for .* \($mutex\)"
check_no_match "a thread's name cannot steer the terminal" "$err" $'\e|^c \\('

touch "$tmp"/{old,writers,shared,new}.go
wait
finish
