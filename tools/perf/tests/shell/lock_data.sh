#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention reads whole, cut and lossy perf.data (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

data=$tmp/perf.data

# record OPTION... -- LOAD...
record()
{
	local options=()

	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	: > "$answers"
	check_ok "record ${options[*]}" \
		perf lock record -o "$data" "${options[@]}" -- "${lockwait[@]}" "${@:2}"
}

read_data()
{
	check_ok "$1" perf lock contention -i "$data" --format json --output "$profile" "${@:2}"
}

record -- pipe inode
read_data "user stacks" --group-by thread,type,caller,ustack
check_answers "a whole file"
check_profile "user stacks reach the workload" \
	'rows(of(answer("pipe"))) | map(.key.ustack | through("^lockwait_actor$")) | unique' \
	'[true]'
check_error "-G needs cgroups" error 'cgroup|-b' perf lock contention -i "$data" -G /
check_error "-S with no such function" error "no function .*'pipe_ioctk'" \
	perf lock contention -i "$data" -S pipe_ioctk
check_error "--hidden-spin needs BPF" error 'hidden-spin' \
	perf lock contention -i "$data" --hidden-spin

size=$(stat -c %s "$data")
for keep in 0 50 1000 $((size / 3)) $((size * 2 / 3)) $((size - 100)); do
	head -c "$keep" "$data" > "$tmp/cut.data"
	run timeout 20 perf lock contention -i "$tmp/cut.data"
	check "cut after $keep bytes: no crash or hang" test "$status" -lt 124 -o "$status" -gt 143
	check_match "cut after $keep bytes: it says so" "$err" 'cut\.data|[Tt]runcated|cut short'
done

check_ok "record other events" perf record -o "$tmp/other.data" -e cpu-clock -- true
check_error "a recording without lock events" error 'perf lock record' \
	perf lock contention -i "$tmp/other.data"

# Two pages cannot keep up with a storm.
record -m 2 -- mutexstorm ms=300
read_data "lost events"
check_range "are counted" "$(ask .lost.total)" 1 ""
check_match "and stated" "$err" '[Ll]ost'

finish
