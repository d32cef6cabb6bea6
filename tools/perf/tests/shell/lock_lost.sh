#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention counts the waits that have no slot or no recorded end (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

json=(--format json --output "$profile")

# The threads meet a few other mutexes while the slots are full.
waiters=22000
trace "more waiters than slots" -Y mutex -- pipe waiters=$waiters hold=0
check_range "no_slot" "$(ask .lost.no_slot)" 1 $((waiters - 16384))
check_range "each wait is counted or lost" "$(ask 'count(at("pipe_ioctl")) + .lost.no_slot')" \
	$waiters $((waiters + 30))
check_match "the warning says what to raise" "$err" 'no_slot.* -M'

[ "$(nproc)" -gt 1 ] || skip "a second CPU"

# Of three waiters that go to sleep on CPU 0, one wakes up on CPU 1.
migrate=(sh -c '
	rm -f "$0/ready" "$0/go"
	perf test -w lockwait pipe cpu=0 hold=0 out=/dev/null ready="$0/ready" until="$0/go" &
	until [ -e "$0/ready" ]; do sleep 0.02; done
	taskset -pc 1 "$(jq ".tids[0]" "$0/ready")" > /dev/null
	touch "$0/go"
	wait' "$tmp")
outcome='[(rows(at("pipe_ioctl")) | sum(.count), sum(.pending)), .lost.no_end // 0,
	  any(.notes[]?; test("lacks some CPUs"))]'

# replayed WHAT WANT FILE
replayed()
{
	check_ok "$1" perf lock contention -i "$3" -Y mutex "${json[@]}" \
		--tid "$(jq -r '.tids | join(",")' "$tmp/ready")"
	check_profile "$1: counted, pending, lost, warned" "$outcome" "$2"
}

check_ok "record CPU 0" perf lock record -C 0 -o "$tmp/data" -- "${migrate[@]}"
replayed "one CPU" '[2,0,1,true]' "$tmp/data"
check_ok "record CPU 0 to a pipe" perf lock record -C 0 -o - -- "${migrate[@]}"
mv "$out" "$tmp/stream"
replayed "one CPU from a pipe" '[2,0,1,true]' - < "$tmp/stream"
check_ok "record all CPUs" perf lock record -a -o "$tmp/data" -- "${migrate[@]}"
replayed "all CPUs" '[3,0,0,false]' "$tmp/data"

check_ok "record one thread" perf lock record --per-thread -o "$tmp/data" -- true
check_ok "one thread" perf lock contention -i "$tmp/data"
check_no_match "which is followed to any CPU" "$err" 'lacks some CPUs'
finish
