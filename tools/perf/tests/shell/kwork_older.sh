#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork lists items older than the trace (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_root

ours='.pending_items | map(select(.name == "delayed_fput"))'

# Before any trace, delayed_fput sleeps, and is queued behind itself.
spawn "${load[@]}" "ready=$tmp/ready" "until=$tmp/until" hold=1 blocked 2
blocked=$pid
wait_for "the item to sleep" test -e "$tmp/ready"

check_ok "a snapshot" perf kwork report -b --duration 0 --format json --output "$tmp/report"
check_ok "a trace" perf kwork latency -b --duration 0.1 --group-by name,workqueue --format json \
	--output "$tmp/latency"
spawn perf kwork latency -b -n delayed_fput -I 50 --format json > "$tmp/intervals"
wait_for "an interval that lists it" grep -qE '"before_trace": ?true' "$tmp/intervals"
touch "$tmp/until"
intervals=$pid
reap $blocked
reap $intervals INT

check_jq "report lists the running one" "$tmp/report" \
	"$ours | map([.state, .before_trace, .tid > 0])" '[["running",true,true]]'
check_jq "latency lists the queued one" "$tmp/latency" "$ours | map([.state, .before_trace])" \
	'[["queued",true]]'
check_jq "with its queue, and does not count it" "$tmp/latency" \
	'rows(.key.name == "delayed_fput") | map([.key.workqueue[:6], .pending, .count])' \
	'[["events",1,0]]'
check_jq "and says what holds it up" "$tmp/latency" \
	"$ours"' | map(.workers | test("kworker/[^ ]+ sleeps in delayed_fput"))' '[true]'
check_range "it has waited for the whole trace" "$(query "$tmp/latency" "$ours | .[0].age_ns")" \
	100000000 "$(answer blocked max_ns)"
# The load sleeps for 100 ms before it is ready.
check_range "a snapshot knows how long the worker has slept" \
	"$(query "$tmp/report" "$ours | .[0].age_ns")" 50000000 "$(answer blocked max_ns)"

tail -n 1 "$tmp/intervals" > "$tmp/last"
check_jq "once it has run, it is not listed" "$tmp/last" "$ours | map(select(.before_trace))" '[]'

check_ok "read the snapshot" perf kwork report -i "$tmp/report"
check_match "the text marks the item" "$out" ' ms +running +\(w\)delayed_fput, .*, older$'
check_match "and has the workers" "$out" '^ +workers: .*sleeps in delayed_fput'
finish
