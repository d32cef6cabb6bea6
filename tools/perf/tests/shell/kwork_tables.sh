#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork full tables, filters and stacks, live (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

items=100000
in_guest && items=2000
cpu=$(($(nproc) - 1))

# The same load goes into a table of four rows, and through each filter.
check_ok "trace" \
	perf kwork latency -b -C "$cpu" -I 20 --format json --output "$tmp/cpu" -- \
	perf kwork report -b -M 4 -n aio_fsync_work --group-by item --format json \
		--output "$tmp/small" -- \
	perf kwork latency -b -n '(w)aio_fsync_work' --format folded --output "$tmp/folded" -- \
	taskset -c "$cpu" "${load[@]}" maps 1000 aio $items

check_jq "a full table keeps the count" "$tmp/small" '.rows | sum(.count)' $items
check_jq "in its rows and (other)" "$tmp/small" '.rows | length' 5
check_match "the warning says what to raise" "$err" ' -M'

jq -s '{ rows: map(.rows[]) }' "$tmp/cpu" > "$tmp/sum"
check_range "there are intervals" "$(wc -l < "$tmp/cpu")" 2 ""
check_jq "which lose and repeat nothing" "$tmp/sum" 'count(.key.name == "aio_fsync_work")' $items
check_jq "-C keeps one CPU" "$tmp/sum" '.rows | map(.key.cpu) | unique' "[$cpu]"

check_match "a picture has the stack that queued the item" "$tmp/folded" \
	'sys_io_submit.*;__queue_work;.*aio_fsync_work.* [0-9]+$'
check_no_match "without the tracer's frames" "$tmp/folded" 'bpf_|traceiter'
finish
