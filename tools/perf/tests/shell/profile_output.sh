#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork profile output: full disks, closed pipes, metrics (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"

lock=$(dirname "$0")/profiles/lock-v1.json
json=(perf lock con -q --format json)
mkdir "$tmp/dir"
good=$tmp/dir/good.json

# limited KILOBYTES COMMAND...: no file can grow past that, as on a full disk.
# shellcheck disable=SC2317 # check_error calls it
limited()
(
	ulimit -f "$1"
	exec "${@:2}"
)

test_replacing()
{
	echo old > "$good"
	chmod 640 "$good"
	check_error "a full disk" 1 "Cannot write $good: File too large. It is left as it was" \
		limited 1 "${json[@]}" -i "$lock" --output "$good"
	check_error "bad input" 1 "is empty" "${json[@]}" -i /dev/null --output "$good"
	check_eq "the old file outlives both, alone" \
		"$(< "$good") $(ls -A "$tmp/dir")" "old good.json"

	ln -s dir/good.json "$tmp/link"
	check_ok "through a link" "${json[@]}" -i "$lock" --output "$tmp/link"
	check_jq "its target is replaced" "$good" 'count(true)' 605
	check_eq "and keeps its mode" "$(stat -c %a "$good")" 640

	check_error "over its own input" 1 "which is being read" \
		"${json[@]}" -i "$good" --output "$tmp/link"
	check_error "no such directory" 1 "$tmp/no/p: .*No such file" \
		"${json[@]}" -i "$lock" --output "$tmp/no/p"
	check_error "a full device" 1 "No space left" "${json[@]}" -i "$lock" --output /dev/full
}

test_links()
{
	ln -s later.json "$tmp/dir/dangling"
	ln -s dir/dangling "$tmp/chain"
	check_ok "links to a file that is yet to be" "${json[@]}" -i "$lock" --output "$tmp/chain"
	check_jq "make that file" "$tmp/dir/later.json" 'count(true)' 605
	check "and stay links" test -L "$tmp/chain" -a -L "$tmp/dir/dangling"

	ln -s /dev/fd/3 "$tmp/fd3"
	{ echo 1 >&3; run "${json[@]}" -i "$lock" --output "$tmp/fd3"; echo 2 >&3; } 3>> "$tmp/log"
	check_jq "a link to a descriptor is written, not replaced" "$tmp/log" \
		'[.[0], .[1].tool, .[2]]' '[1,"lock",2]' -s

	[ "$EUID" = 0 ] || return
	mkdir -m 1777 "$tmp/shared"
	ln -s "$tmp/dir/none" "$tmp/shared/link"
	chown -h 65534 "$tmp/shared/link"
	check_error "another user's link in a shared directory" 1 "Permission denied" \
		"${json[@]}" -i "$lock" --output "$tmp/shared/link"
	check "is not followed" test ! -e "$tmp/dir/none"
}

# closed FD COMMAND...
# shellcheck disable=SC2317 # check_error calls it
closed()
{
	local fd=$1

	"${@:2}" {fd}>&-
}

test_closed()
{
	check_error "no standard input" 1 "standard input: Bad file" closed 0 "${json[@]}" -i -
	check_error "no standard output" 1 "standard output: it is closed" \
		closed 1 "${json[@]}" -i "$lock"
	ln -s /proc/self/fd/1 "$tmp/fd1"
	check_error "nor through a link like /dev/stdout" 1 "standard output: it is closed" \
		closed 1 "${json[@]}" -i "$lock" --output "$tmp/fd1"
	check "which stays a link" test -L "$tmp/fd1"

	perf lock con --format json -i "$lock" --output "$good" <&- >&- 2>&-
	check_eq "a file needs none of the three" $? 0
	check_jq "and gets no warning into it" "$good" 'map(count(true))' '[605]' -s
}

# 200 intervals, each with a new thread.
test_intervals()
{
	jq -c 'del(.stuck) | . as $p | range(200) as $i | $p | .interval = $i + 1 |
	       .rows[1].key.tid += $i * 10' "$lock" > "$tmp/intervals.json"

	check_error "the disk fills between intervals" 1 "File too large" \
		limited 16 "${json[@]}" -I 2000 -i "$tmp/intervals.json" --output "$good"
	check_jq "whole intervals remain" "$good" \
		'[length > 2, all(count(true) == 605)]' '[true,true]' -s

	"${json[@]}" -I 2000 -i "$tmp/intervals.json" 2> "$err" | head -c 1 > "$out"
	check_eq "a closed pipe ends it, in silence" "${PIPESTATUS[0]} $(< "$err")" "141 "
}

test_metrics()
{
	local prom=$tmp/dir/lock.prom

	check_ok "metrics" perf lock con --format openmetrics --max-series 200 -t -I 2000 \
		-i "$tmp/intervals.json" --output "$prom"
	check_match "a warning names the bound" "$err" 'in \(other\)\. Raise --max-series'
	check_range "series" "$(grep -vc '^#' "$prom")" 150 200
	check_eq "counters add up over intervals and (other)" \
		"$(awk '/^perf_lock_wait_events_total/ { n += $NF } END { print n }' "$prom")" \
		121000
	check_match "time, in seconds" "$prom" \
		'^perf_lock_wait_seconds_total\{thread="db",tid="701"\} 60.200000000$'
	check_match "buckets are cumulative" "$prom" \
		'_bucket\{thread="db",tid="701",le="0.067108864"\} 100000$'
	check_match "a hostile label" "$prom" '\{thread="=a,\\"b\\"\\\\x0a\\\\x1b\[2J",tid="703"\}'
	check_eq "the end" "$(tail -n 1 "$prom")" "# EOF"

	run perf lock con --format openmetrics --max-series 200 -t -I 2000 -i "$tmp/intervals.json"
	check "a file's intervals make one exposition on stdout too" cmp "$out" "$prom"
}

test_replacing
test_links
test_closed
test_intervals
test_metrics
finish
