#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention traces its target, and only that (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

json=(--format json --output "$profile")
pipes='count(at("pipe_ioctl"))'

# A bystander that waits at the same caller all the time.
spawn perf test -w lockwait pipe waiters=1 hold=2 times=100000 name=bystander out=/dev/null
bystander=$pid

trace "a command" --group-by thread,type,caller -- pipe hold=50 fpos hold=50 child=1
check_answers "a command and its children"
check_profile "and nothing else" 'count(.key.thread == "bystander")' 0
trace "-a" -a --group-by thread,type,caller -- pipe hold=200
check_range "-a sees the bystander" "$(ask 'count(.key.thread == "bystander")')" 1 ""

: > "$answers"
spawn "${lockwait[@]}" hold=50 pipe "start=$tmp/go" fpos child=1
spawn perf lock contention -b -p "$pid" --group-by thread,type,caller "${json[@]}"
wait_for "the tracer" is_tracing "$pid"
touch "$tmp/go"
reap "$pid"
check_eq "-p ends with its target" "$status" 0
check_answers "-p follows later threads and children"
check_profile "and nothing else" 'count(.key.thread == "bystander")' 0

: > "$answers"
spawn env "BORN=$tmp/born" sh -c 'sh -c "$0" - "$@"; :' '"$@" & : > "$BORN"; wait' \
	"${lockwait[@]}" hold=50 pipe "start=$tmp/family"
parent=$pid
wait_for "the grandchild" test -e "$tmp/born"
check_error "-p says that it leaves children out" 0 'leaves out 2 child processes.*--children' \
	perf lock contention -b -p "$parent" --duration 0.01
spawn perf lock contention -b -p "$parent" --children --group-by thread,type,caller "${json[@]}"
wait_for "the tracer" is_tracing "$pid"
touch "$tmp/family"
reap "$pid"
check_answers "--children takes in a grandchild"
check_profile "and no bystander, and has no such note" \
	'[count(.key.thread == "bystander"), any(.notes[]?; test("--children"))]' '[0,false]'
check_error "--children with --tid" error 'use -p' perf lock contention -b --children --tid $$
reap "$bystander" KILL

: > "$answers"
start_blocked first exits
tid=$(jq '.tids[1]' "$tmp/first")
start_tracer --tid "$tid" --group-by thread,type,caller "${json[@]}"
touch "$tmp/first.go"
wait_for "the load" test -s "$answers"
stop_tracer
check_profile "--tid sees that thread's second wait" \
	'rows(at("pipe_ioctl")) | map([.key.tid, .count])' \
	"[[$tid,1]]"

trace "-C" -C 1 --group-by cpu,type,caller -- hold=5 pipe waiters=2 cpu=0 pipe waiters=3 cpu=1
check_profile "only that CPU" 'rows(at("pipe_ioctl")) | map([.key.cpu, .count])' '[[1,3]]'

: > "$answers"
check_ok "in a PID namespace" unshare --pid --fork --mount-proc sh -c '
	perf test -w lockwait out="$1" pipe start="$0/ns" &
	perf lock contention -b -p $! --group-by thread,type,caller --format json --output "$2" -- \
		sh -c "touch $0/ns; until [ -s $1 ]; do sleep 0.05; done"' \
		"$tmp" "$answers" "$profile"
check_answers "-p with the namespace's ids"

# A wait that outlasts the trace counts with its time so far; one that precedes it does not.
start_blocked before pipe waiters=2
start_tracer -a --group-by thread,type,caller "${json[@]}"
start_blocked after fpos
touch "$tmp/before.go"
sleep 0.3
stop_tracer
touch "$tmp/after.go"
check_profile "open waits are counted, as pending" \
	'rows(of($c[0])) | [sum(.count), sum(.pending)]' \
	'[3,3]' --slurpfile c "$tmp/after"
check_profile "with their time so far" '.duration_ns as $trace |
	rows(of($c[0])) | map(.total_ns >= 3e8 and .total_ns < $trace) | unique' '[true]' \
	--slurpfile c "$tmp/after"
check_profile "no wait is made up from an end alone" \
	'.duration_ns as $trace | rows(.max_ns > $trace)' '[]'

for signal in INT TERM; do
	: > "$answers"
	spawn perf lock contention -ab --group-by thread,type,caller "${json[@]}"
	wait_for "the tracer" is_tracing "$pid"
	"${lockwait[@]}" pipe hold=50
	rm -f "$profile"
	reap "$pid" "$signal"
	check_answers "SIG$signal prints the report"
done

run perf lock contention -b -- sh -c 'exit 7'
check_eq "the command's status" "$status" 7
check_match "comes with the table" "$err" contended
check_error "a command that does not exist" error 'nosuch.*No such file' \
	perf lock contention -b -- "$tmp/nosuch"
check_ok "a command that exits at once" perf lock contention -b -- true
check_error "a process that does not exist" error 4194000 perf lock contention -b -p 4194000
check_error "a CPU that does not exist" error 4000 perf lock contention -b -C 4000 -- true
for delay in 0.01 0.05 0.1 0.2; do
	sleep "$delay" &
	run timeout 20 perf lock contention -b -p $!
	[ "$status" = 0 ] || check_match "a target that is gone after $delay s is named" "$err" $!
	check "a target that exits after $delay s ends the trace" test "$status" != 124
done
check_ok "--duration" perf lock contention -ab --duration 0.3 "${json[@]}"
check_range "is kept" "$(ask .duration_ns)" 300000000 5000000000
trace "-Y mutex:spin" -Y mutex:spin --group-by thread,type,caller -- pipe hold=200 running hold=100
check_profile "leaves out the sleeping" \
	'answer("pipe") as $a | total(of($a)) < $a.total_ns / 10' true
check_profile "has only spinning" '.rows | sum(.total_ns) - sum(.spin_ns)' 0
check_profile "and has that" "total(of(answer(\"running\"))) > 0 and $pipes <= 3" true

finish
