#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork single events: the log, open waits, the flight recorder (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

pipe=(perf test -w lockwait pipe)
events='[.[] | .event // empty | select(.key.type == "mutex" and caller == "pipe_ioctl")]'
ended="$events | map(select(.open | not))"

# check_waits WHAT FILE: the log has each of the load's waits, with its time and owner.
check_waits()
{
	check_jq "$1: each wait and its owner" "$2" "$ended | map(.key.owner_tid)" \
		"$(jq -c '[range(.count) as $_ | .owners[0].tid]' "$tmp/answer")" --slurp
	check_near "$1: their time" "$(query "$2" "$ended | sum(.duration_ns)" --slurp)" \
		"$(jq .total_ns "$tmp/answer")" 2
}

test_log()
{
	local log=$tmp/log.json before=${EPOCHREALTIME/./}

	check_ok "trace" perf lock con -b --events --output "$log" -- "${pipe[@]}" hold=450
	cp "$out" "$tmp/answer"
	check_waits "live" "$log"
	check_jq "each is open once before it ends" "$log" \
		"$events | group_by(.key.tid) | map(map(.open))" \
		"$(jq -c '[range(.count) | [true, false]]' "$tmp/answer")" --slurp
	check_range "the time of day" \
		"$(query "$log" "$events | .[0].time_ns / 1e3 | floor" --slurp)" \
		"$before" "${EPOCHREALTIME/./}"

	check_ok "a table of the log" perf lock con -i "$log" --group-by type,caller --format json
	check_jq "has each wait once" "$out" \
		'rows(.key.type == "mutex" and caller == "pipe_ioctl") | map([.count, .pending])' \
		"[[$(jq .count "$tmp/answer"),0]]"
	run perf lock con -i "$log" --events --min-time 400ms --where caller=pipe_ioctl
	check_match "as text" "$err" '^[0-9:.]{15} +4[0-9.]+ ms +ended .*pipe_inode_info\.mutex'
	check_error "sums have no events" 1 'holds only sums' \
		perf lock con --events -i "$(dirname "$0")/profiles/lock-v1.json"
}

test_full_log()
{
	check_ok "a storm" perf lock con -b --events --min-time 0 -M 10 --output "$tmp/full.json" \
		-- perf test -w lockwait mutexstorm ms=200
	check_jq "the rest is counted" "$tmp/full.json" 'sum(.lost.log_full) > 0' true --slurp
}

# check_sums WHAT KEYS COMMAND...: the log of a recording adds up to its table.
check_sums()
{
	local sums='rows(.count > 0) | map([.key, .count, .total_ns]) | sort'

	check_ok "$1: a log" "${@:3}" -i "$tmp/data" --events --min-time 0 --group-by "$2" \
		--output "$tmp/data.json"
	run "${@:3}" -i "$tmp/data" --group-by "$2" --format json
	cp "$out" "$tmp/table.json"
	run "${@:3:3}" -i "$tmp/data.json" --format json
	check_jq "$1: it has what the table has" "$out" "$sums | if . == [] then null else . end" \
		"$(query "$tmp/table.json" "$sums")"
}

test_types()
{
	local record=(perf lock record -Y all -o "$tmp/data" --) logs=(live data) log
	local loads=(hold=20 pipe hold=450 inode mutex rdlock flock semop vfork idle)

	! in_guest || record=() logs=(live)
	check_ok "each kind of wait" "${record[@]}" perf lock con -b -Y all --events \
		--output "$tmp/live.json" -- perf test -w lockwait out="$tmp/answers" "${loads[@]}"
	in_guest || check_sums "recorded waits" type,thread \
		perf lock con -Y all --where 'thread=lw-*'
	for log in "${logs[@]}"; do
		# A recording does not tell a reader of an rwlock from other waiters for a futex.
		check_jq "$log: each is in the log" "$tmp/$log.json" '
			map(.event // empty | select(.duration_ns >= 1e7 and (.open | not)).key)
				as $keys |
			[$answers[] | select(.load != "rdlock" or $log == "live") | . as $a |
			 (.type // {pipe: "mutex", inode: "rwsem:W"}[.load]) as $type |
			 ($keys | map(select(.type == $type and (.tid | among($a.tids))).tid) |
			  unique) |
			 select(. != ($a.tids | sort)) | $a.load]' '[]' \
			--slurp --slurpfile answers "$tmp/answers" --arg log "$log"
	done
}

# This reads the recording of test_types, in which one wait spans several parts of the log.
test_recorded()
{
	local read=(perf lock con -i "$tmp/data" -Y all) files

	run "${read[@]}" --events --format json
	check_jq "a recorded wait is open once before it ends" "$out" \
		"$events | group_by(.key.tid) | map(map(.open)) | unique" '[[true,false]]' --slurp
	check_jq "the log has each note of its parts" "$out" '[.[].notes[]?] | unique | length' \
		"$(grep -vc '^Warning: lost ' "$err")" --slurp

	run "${read[@]}" --events --where thread=lw-waiter
	check_eq "as text, each line is under its header" "$(awk '
		/^ +start / { column = match($0, /[a-z]+$/) }
		/ lw-waiter$/ { seen[index($0, "lw-waiter") - column] }
		END { for (offset in seen) print offset }' "$err")" 0

	check_ok "a recorded spike" "${read[@]}" --where caller=pipe_ioctl,type=mutex \
		--trigger 400ms --output "$tmp/recorded.json"
	files=("$tmp"/recorded-*.json)
	check_jq "has a file" "${files[0]}" "[${#files[@]}, ($ended | length)]" '[1,3]' --slurp
}

test_classes()
{
	local record=(perf kwork -k all record -m 8M -o "$tmp/data" --) command
	local log=(-b --events --min-time 0 --output)

	! in_guest || record=()
	: > "$answers"
	check_ok "each class" "${record[@]}" \
		perf kwork -k all report "${log[@]}" "$tmp/report.json" \
		-- perf kwork -k all latency "${log[@]}" "$tmp/latency.json" \
		-- "${load[@]}" aio 100 timerfds 20 timeouts 2 udp 20
	for command in report latency; do
		run perf kwork "$command" -i "$tmp/$command.json" --format json
		check_counts "kwork $command's log" "$out" aio timerfds
		check_jq "it has timers and softirqs too" "$out" \
			'[count(.key.name == "process_timeout") >= 2,
			  count(.key.name == "NET_RX") >= 20]' \
			'[true,true]'
		in_guest || check_sums "recorded kwork $command" name,cpu perf kwork "$command"
	done
}

test_trigger()
{
	local files

	mkdir "$tmp/spikes"
	check_ok "no spike" perf lock con -b --trigger 5s --output "$tmp/spikes/s.json" \
		-- "${pipe[@]}"
	check_eq "no file" "$(ls "$tmp/spikes")" ""

	check_ok "spikes" perf lock con -b --trigger 200ms --output "$tmp/spikes/s.json" \
		-- "${pipe[@]}" hold=700 waiters=1
	cp "$out" "$tmp/answer"
	files=("$tmp"/spikes/s-*.json)
	check_eq "one file" "${#files[@]}" 1
	check_waits "the spike" "${files[0]}"
	check_jq "a snapshot while it lasts" "${files[0]}" \
		'[.[] | .stuck[]? | select(.type == "mutex") | .owner_tid]' \
		"$(jq -c '[.owners[0].tid]' "$tmp/answer")" --slurp
	check_error "no name for its files" 1 'needs --output' perf lock con -b --trigger 1s
}

test_age()
{
	check_ok "intervals" perf lock con -b -I 200 --output "$tmp/series.json" \
		-- "${pipe[@]}" hold=900 waiters=1
	check_jq "an open wait grows older, and comes first" "$tmp/series.json" \
		'[.[].rows[0] // empty | select(.pending > 0 and caller == "pipe_ioctl") |
		 .age_ns] | length >= 2 and . == unique and .[-1] >= 400e6' true --slurp
	run perf lock con -i "$tmp/series.json" -I 200
	check_match "its age is a column" "$err" 'pending +age '
}

test_types
# The rest does not depend on the kernel.
if ! in_guest; then
	test_recorded
	test_log
	test_full_log
	test_trigger
	test_age
fi
test_classes
finish
