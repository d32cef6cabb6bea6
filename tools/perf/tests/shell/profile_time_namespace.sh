#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork times in a time namespace (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root
[ -e /proc/self/ns/time ] || skip "time namespaces"

# The command of both traces: it leaves two waits and a work item open for 0.3 s.
open_waits='
	perf test -w lockwait pipe waiters=2 hold=0 out="$0/waits" ready="$0/a" until="$0/go" &
	perf test -w kworkload out="$0/item" ready="$0/b" until="$0/go" hold=1 blocked 1 &
	until [ -e "$0/a" ] && [ -e "$0/b" ]; do sleep 0.02; done
	sleep 0.3'

# The clock may not be set back to before the boot.
for offset in 86400 "-$(($(cut -d. -f1 /proc/uptime) / 2))"; do
	mkdir "$tmp/$offset"
	at_exit touch "$tmp/$offset/go"
	check_ok "offset $offset" unshare --time --monotonic "$offset" --fork \
		perf kwork report -b -n delayed_fput --format json --output "$tmp/work" -- \
		perf lock contention -b --stuck --group-by type,caller --format json \
			--output "$profile" -- sh -c "$open_waits" "$tmp/$offset" ||
		die "there is no profile to check"
	touch "$tmp/$offset/go"

	check_profile "open waits have their time so far" '.duration_ns as $trace |
		rows(at("pipe_ioctl")) | map(.min_ns, .max_ns | . >= 3e8 and . < $trace)' \
		'[true,true]'
	check_profile "and their age" '.duration_ns as $trace |
		[.stuck[] | select(.thread == "lw-waiter").age_ns | . >= 3e8 and . < $trace]' \
		'[true,true]'
	check_jq "so has a running item" "$tmp/work" '.duration_ns as $trace |
		[.pending_items[].age_ns | . >= 3e8 and . < $trace]' '[true]'
	wait_for "the waits to end" test -s "$tmp/$offset/waits"
	wait_for "the item to end" test -s "$tmp/$offset/item"
done
finish
