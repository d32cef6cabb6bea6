#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock tails, intervals and the course of a live trace (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

ours='caller == "pipe_ioctl"'

# Three waits that span many intervals, and 2,000 short ones that land on their edges.
test_intervals()
{
	# The load has waits of its own besides, so the exact count comes from a trace in one piece.
	spawn perf lock con -b --format json --output "$tmp/whole.json" -- \
		perf lock con -b -I 10 --format json --output "$tmp/i.json" -- \
		perf test -w lockwait out="$tmp/answer" pipe until="$tmp/go" \
		pipe waiters=20 hold=1 times=100
	wait_for "an interval with three open waits" \
		grep -qsE '"pipe_ioctl[^}]*}[^}]*"pending": 3,' "$tmp/i.json"
	touch "$tmp/go"
	reap "$pid"
	check_eq "both traces end well" "$status" 0

	run perf lock con -i "$tmp/i.json" --format json
	check_near "each wait is counted once" "$(query "$out" "count($ours)")" \
		"$(query "$tmp/whole.json" "count($ours)")" 0 \
		"$(cat "$out" "$tmp/whole.json" | jq -s 'map(.lost.total) | add')"
	check_jq "the default keys" "$out" .group_by '["caller","type"]'
	check_range "none of the load's is missing" "$(query "$out" "count($ours) + .lost.total")" \
		"$(query "$tmp/answer" 'sum(.count)' -s)" ""
	# shellcheck disable=SC2016 # these are jq's variables
	check_jq "they are numbered, and leave no gap" "$tmp/i.json" \
		'[range(1; length) as $i | .[$i - 1] as $p | .[$i] |
		  .interval == $i + 1 and (.start_ns - $p.start_ns - $p.duration_ns | fabs) < 5e6] |
		 length > 2 and all' true -s
	check_jq "an open wait is only pending" "$tmp/i.json" \
		"any(.[].rows[]; $ours and .pending == 3 and .count == 0 and .total_ns == 0)" \
		true -s
}

test_tail()
{
	local before=${EPOCHREALTIME/./}000 row="rows($ours and .key.thread == \"slowest\")[0]"

	rm -f "$tmp/answer"
	run perf lock con -b --format json --group-by thread,caller --min-time '150 MS' -- \
		sh -c "echo noise; perf test -w \
		lockwait out=$tmp/answer pipe hold=1 pipe name=slowest waiters=1 hold=400; exit 7"
	check_eq "the command's status" "$status" 7
	check_jq "the keys as they were typed" "$out" .group_by '["thread","caller"]'
	check_match "its output stays out of the document" "$err" '^noise$'
	check_jq "--min-time leaves only long waits" "$out" \
		"[all(.rows[]; .min_ns >= 150e6), $row.count, $row.worst.thread]" \
		'[true,1,"slowest"]'
	check_near "p99" "$(query "$out" "$row.p99_ns")" \
		"$(query "$tmp/answer" 'last.max_ns' -s)" 10
	check_range "when it began" "$(query "$out" "$row.worst.time_ns / 1e6 | floor")" \
		$((before / 1000000)) $((${EPOCHREALTIME/./} / 1000 - 400))
}

# shellcheck disable=SC2317 # wait_for calls it
has_lines()
{
	[ -s "$1" ] && [ "$(wc -l < "$1")" -ge "$2" ]
}

resident_kb()
{
	awk '/^RssAnon/ { print $2 }' "/proc/$1/status"
}

# Ever new threads and locks.  A guest is too slow for thousands of intervals.
test_memory()
{
	local tracer early

	spawn perf lock con -ab -q -I 1 -M 256 --group-by thread,addr \
		--format json --output "$tmp/m.json"
	tracer=$pid
	spawn sh -c 'while perf test -w lockwait pipe waiters=40 hold=1 times=10; do :; done' \
		> /dev/null
	wait_for "the first intervals" has_lines "$tmp/m.json" 500
	early=$(resident_kb "$tracer")
	wait_for "thousands of intervals" has_lines "$tmp/m.json" 2500
	check_range "memory stays flat, in KB" $(($(resident_kb "$tracer") - early)) -100000 1024
	reap "$pid" TERM

	reap "$tracer" KILL
	check_jq "kill -9 leaves whole intervals of many threads" <(head -n -1 "$tmp/m.json") \
		'[.[].rows[].key.tid] | unique | length > 200' true -s
}

test_terminal()
{
	local progress='Tracing: [0-9.]+ s, [0-9]+ waits'

	mkfifo "$tmp/keys"
	exec 3<> "$tmp/keys"
	spawn script -qefc "exec perf lock con -ab" /dev/null <&3 > "$tmp/screen"
	wait_for "the progress line" grep -qE "$progress" "$tmp/screen"
	printf '\003' >&3
	wait_for "the report after Ctrl-C" grep -q "total wait" "$tmp/screen"
	reap "$pid"
	check_eq "a terminal shows progress, and Ctrl-C ends it well" "$status" 0

	run script -qec "perf lock con -ab -q --duration 0.7" /dev/null < /dev/null
	check_no_match "but not with -q" "$out" "$progress"
	check_ok "--duration ends a command" perf lock con -b --duration 0.7 -- sleep 600
	check_no_match "and a file gets no progress" "$err" "$progress"
}

test_intervals
test_tail
if ! in_guest; then
	test_memory
	test_terminal
fi
finish
