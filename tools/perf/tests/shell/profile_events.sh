#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork single events: the log, open waits, the flight recorder (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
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

test_recorded()
{
	local release=()

	! has_tracepoint contended_release || release=(--release)
	check_ok "record" perf lock record "${release[@]}" -o "$tmp/data" -- "${pipe[@]}"
	cp "$out" "$tmp/answer"
	check_ok "read" perf lock con -i "$tmp/data" --events --output "$tmp/data.json"
	check_jq "perf.data has each wait" "$tmp/data.json" "$ended | length" \
		"$(jq .count "$tmp/answer")" --slurp
}

test_kwork()
{
	local command

	for command in report latency; do
		check_ok "kwork $command" perf kwork -k workqueue "$command" -b --events \
			--min-time 0 -n aio_fsync_work --output "$tmp/work.json" \
			-- perf test -w kworkload aio 100
		check_jq "logs each item" "$tmp/work.json" \
			'map(select(.event.open == false)) | length' "$(jq .count "$out")" --slurp
	done
}

# Two traces, joined: every slice ends, on a track that was described, and every arrow arrives.
test_perfetto()
{
	check_ok "waits" perf lock con -b --where caller=pipe_ioctl,type=mutex \
		--output "$tmp/lock.pftrace" -- "${pipe[@]}" waiters=1
	cp "$out" "$tmp/answer"
	check_ok "work" perf kwork -k workqueue latency -b -n aio_fsync_work \
		--output "$tmp/work.pftrace" -- perf test -w kworkload aio 100
	cat "$tmp"/{lock,work}.pftrace | python3 "$(dirname "$0")/lib/kwait_perfetto.py" > "$out"

	check_jq "the wait, on its thread's track" "$out" \
		'[.slices[] | select(.name == "pipe_inode_info.mutex") | .tid]' \
		"$(jq -c .tids "$tmp/answer")"
	check_near "its length" "$(query "$out" '[.slices[] | select(.tid)] | sum(.ns)')" \
		"$(jq .total_ns "$tmp/answer")" 2
	check_jq "an arrow from its owner" "$out" \
		'[.arrows[] | select(.from | startswith("owner")) | .from] | unique' \
		"$(jq -c '["owner: lw-owner \(.owners[0].tid)"]' "$tmp/answer")"
	check_jq "each item, with an arrow from its queuer" "$out" \
		'[(.slices[] | select(.name == "aio_fsync_work")),
		  (.arrows[] | select(.from | startswith("queuer")))] | length' 200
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

test_log
test_full_log
test_recorded
test_kwork
test_perfetto
test_trigger
test_age
finish
