#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention --stuck as a snapshot, with filters, and of a deadlock (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

snapshot()
{
	check_ok "$1" perf lock contention -b --stuck --duration 0 \
		--format json --output "$profile" "${@:2}"
}

names='[.stuck[].thread | select(startswith("lw-") or . == "piper")] | sort | join(" ")'

start_blocked chain task waiters=2
chain=$pid
start_blocked lone pipe waiters=1 name=piper
sleep 0.6

snapshot "a snapshot" -a
check_profile "it has all waits" "$names" "lw-middle lw-waiter lw-waiter piper"
check_range "and knows that they are old" "$(ask '.stuck[] | select(.thread == "piper").age_ns')" \
	300000000 120000000000
snapshot "-p" -p "$chain"
check_profile "only that process" "$names" "lw-middle lw-waiter lw-waiter"
snapshot "--tid" --tid "$(jq '.tids[0]' "$tmp/chain")"
check_profile "that thread, and whom it waits for" "$names" "lw-middle lw-waiter"
snapshot "-S" -a -S pipe_ioctl
check_profile "only that caller" "$names" piper
snapshot "-L" -a -L "$(ask '.stuck[] | select(.thread == "piper").addr')"
check_profile "only that lock" "$names" piper
snapshot "-Y" -a -Y rwsem
check_profile "only that type" "$names" ""

check_ok "CSV" perf lock contention -ab --stuck --duration 0 -x,
check_match "the tree is there" "$err" '^# `- piper '
check_no_match "as comments" "$err" '^[^#].*(piper|lw-|pipe_ioctl)'

touch "$tmp"/{chain,lone}.go
wait
snapshot "afterwards" -a
check_profile "nothing is stuck" "$names" ""

start_blocked crowd inode waiters=2000
snapshot "a crowd" -p "$pid"
check_profile "all wait for one lock and its owner" \
	'[(.stuck | length), (.stuck | map([.lock, .owner]) | unique)]' \
	'[2000,[["inode.i_rwsem","lw-owner"]]]'
touch "$tmp/crowd.go"
wait

check_ok "in a PID namespace" unshare --pid --fork --mount-proc sh -c '
	perf test -w lockwait pipe waiters=1 ready="$0/ns" until="$0/never" &
	until [ -e "$0/ns" ]; do sleep 0.05; done
	perf lock contention -ab --stuck --duration 0 --format json --output "$1"' "$tmp" "$profile"
check_profile "the ids are the namespace's" \
	'[.stuck[] | [.tid, .owner_tid]] == [[$c[0].tids[0], $c[0].owners[0].tid]]' true \
	--slurpfile c "$tmp/ns"

# 1 and 2 wait for each other, 3 waits for 2, and 4 for itself.
jq '.stuck = [[1, 2], [2, 1], [3, 2], [4, 4] | {thread: "t\(.[0])", tid: .[0], lock: "l\(.[1])",
	type: "mutex", age_ns: 1000, before_trace: false, stack: [],
	owner: "t\(.[1])", owner_tid: .[1]}] |
	.deadlocks = [[1, 2], [4]]' "$profile" > "$tmp/deadlock.json"
check_ok "a profile with deadlocks" perf lock contention -i "$tmp/deadlock.json"
check_eq "names them" "$(sed -n '/^DEADLOCK/,$ { s/ waits .* for / /; p }' "$err")" \
'DEADLOCK: t1 (1) -> t2 (2) -> t1 (1)
`- t1 (1) l2 (mutex)
   `- t2 (2) l1 (mutex)
      `- t3 (3) l2 (mutex)

DEADLOCK: t4 (4) -> t4 (4)
`- t4 (4) l4 (mutex)'
check_error "a saved profile cannot be asked what is stuck" error 'stuck' \
	perf lock contention -i "$profile" --stuck

finish
