#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock names of run queues, each with its CPU (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

profile=$tmp/profile.json

check_ok "trace" perf lock con -b --group-by addr,lock,object,stack --format json \
	--output "$profile" -- perf test -w lockmix 200 sched
check_no_match "the run queues are found" "$err" 'run queues were not found'

# The first waiter for a native spinlock fires no event, so it takes three CPUs.
waits='rows(.key.stack[0] | fn == "raw_spin_rq_lock_nested")'
if [ "$(query "$profile" "$waits | length")" = 0 ]; then
	skip_part "their names" "run queue locks that fire events on $(nproc) CPUs"
	finish
fi
check_jq "their names" "$profile" \
	"$waits | map(.key | [.symbol, .lock, (.object | test(\"^cpu [0-9]+$\"))]) | unique" \
	'[["rq_lock","rq.__lock",true]]'
check_jq "one address for each CPU" "$profile" \
	"$waits | map([.key.addr, .key.object]) | unique |
	 length == (map(.[0]) | unique | length) and length == (map(.[1]) | unique | length)" true
finish
