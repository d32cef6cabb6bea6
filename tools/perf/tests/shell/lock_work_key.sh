#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork as a key of lock contention (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

by=(--group-by "work,caller" --format json)

check_ok "record and trace" perf lock record -q -a -m 32M -o "$tmp/data" \
	-e 'workqueue:workqueue_execute_*,irq:softirq_e*,irq:irq_handler_*' -- \
	perf lock contention -ab "${by[@]}" --output "$tmp/live" -- \
	sh -c '"$@" blocked 1 && perf test -w lockwait pipe' sh "${load[@]}"
check_ok "read" perf lock contention -i "$tmp/data" "${by[@]}" --output "$tmp/recorded"

for what in live recorded; do
	waits='rows(caller == "pipe_release" and .key.work == "delayed_fput")'
	check_jq "$what: the item waits once" "$tmp/$what" "$waits | sum(.count)" 1
	check_range "$what: for as long as the load holds the lock" \
		"$(query "$tmp/$what" "$waits | sum(.total_ns)")" \
		$(($(answer blocked min_ns) * 99 / 100)) "$(answer blocked max_ns)"
	check_jq "$what: a thread is in no work" "$tmp/$what" \
		'rows(caller == "pipe_ioctl") | map(.key.work) | unique' '[""]'
done
finish
