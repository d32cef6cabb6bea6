#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: queued items that find no slot are counted as lost (exclusive)

# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

trace flood perf kwork -k workqueue latency -b -n kwait_work_flood
load flood
stop_traces

verify flood '
	between("queue_full"; .lost.queue_full; 1; known("flood").count - 8 * 16384),
	expect("each item is counted or lost"; count(true) + .lost.queue_full;
	       known("flood").count)
'
check_match "the warning says what to raise" "$tmp/flood.log" 'queue_full.* -M'
finish
