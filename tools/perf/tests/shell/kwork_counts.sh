#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork counts every item, live and recorded alike (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

items=100000
in_guest && items=1000
by=(--format json --group-by "name,workqueue,queuer")

# Two instances and perf stat watch one run of the loads.
check_ok "trace" perf stat -a -x, -o "$tmp/stat" -e workqueue:workqueue_execute_start -- \
	perf kwork report -b "${by[@]}" --output "$tmp/report" -- \
	perf kwork latency -b "${by[@]}" --output "$tmp/latency" -- \
	"${load[@]}" aio $items maps $items pty $items killed 40
for what in report latency; do
	check_counts $what "$tmp/$what" aio maps pty killed
	check_bystander $what "$tmp/$what"
	check_jq "$what: the queue has its name" "$tmp/$what" \
		'rows(.key.name == "aio_fsync_work") | map(.key.workqueue) | unique' '["events"]'
done
check_range "perf stat sees the events too" \
	"$(awk -F, '/execute_start/ { print $1 }' "$tmp/stat")" $((3 * items)) ""
check_jq "barriers run" "$tmp/report" 'count(.key.name == "wq_barrier_func") > 0' true
check_jq "but have no latency" "$tmp/latency" 'count(.key.name == "wq_barrier_func")' 0

# Nor does perf add work of its own.  Only in a guest does no other program free a map.
if in_guest; then
	check_ok "trace one function" perf kwork latency -b -n bpf_map_free_deferred \
		--format json --output "$tmp/own" -- "${load[@]}" maps 1000
	check_jq "the count needs no filter by queuer" "$tmp/own" 'count(true)' 1000
fi

# In a flood, the item is often queued again before its start event.
rm "$answers"
check_ok "record and trace" perf kwork record -m 32M -o "$tmp/data" -- \
	perf kwork latency -b "${by[@]}" --output "$tmp/live" -- \
	"${load[@]}" aio 1000 maps 1000 flood $((items / 5)) udp 200 killed 40
for what in report latency; do
	check_ok "read for $what" perf kwork $what -i "$tmp/data" "${by[@]}" --output "$tmp/$what"
	check_counts "recorded $what" "$tmp/$what" aio maps killed
	check_bystander "recorded $what" "$tmp/$what"
done
check_counts "live latency" "$tmp/live" aio maps

mine=".key.queuer_pid == $(answer flood pid)"
flood="count(.key.name == \"flush_to_ldisc\" and $mine)"
runs=$(query "$tmp/report" "$flood")
check_range "the flood has run" "$runs" 1 $((items / 5))
check_jq "each of its runs has a latency, recorded" "$tmp/latency" "$flood" "$runs"
check_jq "and live" "$tmp/live" "$flood" "$runs"

# A packet from elsewhere may raise the softirq first.
for what in report latency live; do
	check_range "$what: a softirq for each datagram" \
		"$(query "$tmp/$what" "count(.key.name == \"NET_RX\" and $mine)")" 195 200
done
finish
