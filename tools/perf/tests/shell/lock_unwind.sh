#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention finds the same stacks as the kernel, under a mixed load (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

has_fast_unwinder()
{
	[ "$HOSTTYPE" = aarch64 ] || has_symbol orc_find || has_symbol __start_orc_unwind
}

groups=4 loops=100
! in_guest || groups=1 loops=10

check_ok "trace" env PERF_LOCK_CHECK_UNWIND=1 \
	perf lock contention -ab --format json --output "$profile" -- sh -c '
		perf bench sched messaging -g "$0" -l "$1" &
		perf bench sched messaging -g "$0" -l "$1" -p -t &
		perf test -w lockwait ms=150 hold=5 mutexstorm spinstorm writers waiters=4 \
			pipe times=5 task inode handover distinct locks=200
		wait' "$groups" "$loops"
read -r _ _ fast _ recalled _ _ _ different _ < <(grep '^unwind check: ' "$err")
check_eq "no stack differs" "$different" 0
if has_fast_unwinder; then
	check_range "stacks that took the short cut" "$fast" 100 ""
	check_range "stacks that were recalled" "$recalled" 100 ""
else
	skip_part "the short cut" "the ORC unwinder"
fi
check_profile "one row for each caller and type" \
	'[.rows[].key | [.caller, .type]] | length - (unique | length)' 0
check_range "callers" "$(ask '.rows | length')" 5 ""

if ! in_guest && has_fast_unwinder; then
	PERF_LOCK_CHECK_UNWIND=1 trace "whole stacks" --group-by stack -Y mutex -- \
		distinct locks=600
	read -r _ _ _ _ recalled _ _ _ different _ < <(grep '^unwind check: ' "$err")
	check_eq "no whole stack differs" "$different" 0
	check_range "a stack that ends within --max-stack is recalled" "$recalled" 300 ""
fi
locking='^(__)?(bpf_|traceiter_|mutex_lock|rwsem_down|down_(read|write)|rt_spin_lock)'
check_profile "no caller is part of the locking code or of the tracer" \
	'[.rows[] | caller | select(test($locking + "|_raw_spin_lock|queued_spin"))]' '[]' \
	--arg locking "$locking"

# The kernel refuses while it still has the last trace's buffers.
# shellcheck disable=SC2317 # wait_for calls it
set_max_stack()
{
	echo "$1" 2> /dev/null > "$max_stack"
}

if in_guest; then
	# Cut short, the kernel's stacks cannot confirm a walk.
	max_stack=/proc/sys/kernel/perf_event_max_stack
	at_exit wait_for "$max_stack" set_max_stack "$(< $max_stack)"
	wait_for "$max_stack" set_max_stack 3
	check_ok "trace with short stacks" perf lock contention -abv -- \
		perf test -w lockwait distinct locks=100
	check_match "-v says why it is off" "$err" 'fast unwinder is off.*(never agreed|ORC tables)'
	finish
fi

check_ok "trace with --stack-skip" perf lock contention -abv --stack-skip 3 -- true
check_match "-v says why it is off" "$err" 'fast unwinder is off.*--stack-skip'

check_ok "trace a storm" perf lock contention -ab -vv --group-by caller --format json \
	--output "$profile" -- perf test -w lockwait ms=200 mutexstorm distinct locks=200
if [ "$fast" != 0 ]; then
	read -r _ _ fast _ _ _ fallback _ _ _ kernel _ < <(grep '^unwind check: ' "$err")
	waits=$(ask 'count(true)')
	check_range "the kernel unwinds a tenth at most" "$kernel" 16 $((waits / 10 + 64))
	# Each CPU counts by itself, and leaves a remainder.
	check_range "one stack in 8192 is still compared" $((fast + fallback)) \
		$((waits / 8192 / 2 - 2)) $((waits / 8000 + 1))
	check_no_match "it stays on" "$err" 'fast unwinder is off'
fi

finish
