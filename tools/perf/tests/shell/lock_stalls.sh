#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention says when the tasks were stalled outside its table (exclusive)

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

closing='^# Tasks were stalled for about ([0-9]+)\.[0-9]+ s outside this table\. -Y stall shows'
declare -A tracers loads

# watch NAME LOAD OPTION...: trace that load for a second, in the background.
watch()
{
	spawn perf lock contention -b -p "${loads[$2]}" --children --duration 1 "${@:3}" \
		2> "$tmp/$1.txt"
	tracers[$1]=$pid
}

# All of them stand still from before the traces until after them.
for load in mutex rdlock flock condvar; do
	start_blocked $load $load waiters=3
	loads[$load]=$pid
	watch $load $load
done
start_blocked writers inode waiters=3
loads[writers]=$pid
watch older writers
watch file mutex --output "$tmp/output"
watch quiet mutex -q
watch csv mutex -x,
watch typed mutex -Y mutex
for name in "${!tracers[@]}"; do
	reap "${tracers[$name]}"
	check_eq "$name: status" "$status" 0
done
touch "$tmp"/{mutex,rdlock,flock,condvar,writers}.go
wait

for file in {mutex,rdlock,flock,older}.txt output; do
	[[ $(tail -n 1 "$tmp/$file") =~ $closing ]]
	check_range "$file ends with the seconds of three waiters" "${BASH_REMATCH[1]:-}" 3 8
done
for name in condvar file quiet csv typed; do
	check_no_match "$name: no such line" "$tmp/$name.txt" 'stalled|-Y stall'
done

check_ok "waits for a kernel lock" perf lock contention -b -- "${lockwait[@]}" inode hold=500
check_no_match "are in the table" "$err" 'stalled|-Y stall'
finish
