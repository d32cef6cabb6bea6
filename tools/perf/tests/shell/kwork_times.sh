#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork times, pending items and intervals, live (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

check_ok "trace" perf kwork report -b --format json --output "$tmp/report" -- \
	perf kwork latency -b --format json --output "$tmp/latency" -- \
	"${load[@]}" late 3000 blocked 2
for what in report latency; do
	check_times $what "$tmp/$what"
	check_jq "$what: one row for each function and CPU" "$tmp/$what" \
		'rows(.key.name == "aio_fsync_work") | map([.key.class, .count])' \
		'[["workqueue",3000]]'
done

# Stop with Ctrl-C while delayed_fput sleeps, and is queued behind itself.
spawn perf kwork -k workqueue report -b -n '(w)delayed_fput' --min-time 50ms > "$tmp/text"
text=$pid
spawn perf kwork latency -b -n delayed_fput -I 100 --format json > "$tmp/intervals"
intervals=$pid
wait_for "the report to start" test -s "$tmp/text"
wait_for "the first interval" test -s "$tmp/intervals"

spawn "${load[@]}" "ready=$tmp/ready" "until=$tmp/until" hold=1 blocked 2
wait_for "the item to sleep" test -e "$tmp/ready"
wait_for "an interval with a queued item" grep -qE '"state": ?"queued"' "$tmp/intervals"
sleep 0.2
reap $text INT
check_eq "Ctrl-C is no error" "$status" 0
reap $intervals INT
touch "$tmp/until"
reap "$pid"

check_eq "the greeting comes first" "$(head -n 1 "$tmp/text")" \
	"Starting trace, Hit <Ctrl+C> to stop and report"
check_match "the running item is listed with its age" "$tmp/text" \
	'^ +[0-9]{3,}\.[0-9]{3} ms +running +\(w\)delayed_fput, CPU [0-9]+, thread [0-9]+, item 0xf'
check_no_match "and is not in the table" "$tmp/text" 'delayed_fput +\|'

tail -n 1 "$tmp/intervals" > "$tmp/last"
check_jq "the queued item is pending, and not counted" "$tmp/last" \
	'[(.pending_items | map([.name, .state])), (.rows | sum(.pending), sum(.count))]' \
	'[[["delayed_fput","queued"]],1,0]'
check_range "its age" "$(query "$tmp/last" '.pending_items[0].age_ns')" 200000000 \
	"$(answer blocked max_ns)"
finish
