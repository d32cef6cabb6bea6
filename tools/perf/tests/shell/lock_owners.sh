#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention charges waits to their owners (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

# check_owner WHAT LOAD ROLE FUNCTION [PERCENT]: that actor gets 90% of the waiting, in there.
check_owner()
{
	check_range "$1 (%)" "$(ask 'answer($load) as $a | $a[$role][0].tid as $tid |
		total(of($a) and .key.owner_tid == $tid and (.key.owner_stack | through($call))) *
		100 / total(of($a)) | floor' \
			--arg load "$2" --arg role "$3" --arg call "$4")" "${5:-90}" 100
}

trace live --group-by thread,type,caller,owner,owner-stack,owner-process,owner-ustack -- \
	pipe inode task handover readers exits killed hold=100 \
	running hold=200 runsleep hold=200 sleeprun hold=200
# The owners' rows add up to what the waiters measured.
check_answers "all owners together"
check_caused "hand-over" handover
check_caused "an owner that is killed, and the next one" exits
check_profile "histograms hold every share" \
	'[any(.rows[]; .shares), all(.rows[]; (.hist | sum(.[1])) == .count + .shares)]' \
	'[true,true]'
check_profile "the owner's name" \
	'rows(of(answer("pipe"))) | max_by(.total_ns).key.owner' lw-owner
check_profile "its process, and a user stack" 'answer("pipe") as $a |
	rows(of($a)) | max_by(.total_ns).key | [.owner_process, .owner_pid < $a.owners[0].tid,
	(.owner_ustack[0] | test("^[(0]"))]' '["perf",true,false]'
check_owner "a sleeping owner" pipe owners 'sys_write'
check_owner "the writer of a rwsem" inode owners 'sys_pwrite'
check_owner "an owner that waits itself" task middles 'sys_prctl'
check_owner "a running owner" running owners 'readv'
check_owner "an owner that runs, then sleeps" runsleep owners 'readv'
check_owner "an owner that sleeps, then runs" sleeprun owners 'readv'
check_profile "the reader that leaves early is charged little" 'answer("readers") as $a |
	total(of($a) and .key.owner_tid == $a.owners[1].tid) < $a.total_ns / 3' true
if has_tracepoint contended_release; then
	check_profile "the reader that stays is charged" 'answer("readers") as $a |
		total(of($a) and .key.owner_tid == $a.owners[0].tid) > $a.total_ns * 0.7' true
	check_owner "a reader is shown where it slept" readers owners '^handle_userfault$' 70
	check_profile "a killed waiter leaves the owner as it was" 'answer("killed") as $a |
		total(of($a) and .key.owner_tid == $a.owners[0].tid) > $a.total_ns * 0.9' true
else
	skip_part "which reader holds a rwsem" lock:contended_release
fi
check_profile "a killed waiter never owned the lock" 'answer("killed") as $a |
	total(of($a) and .key.owner_tid == $a.victims[0].tid)' 0
check_near "the hold time counts once for three waiters" \
	"$(ask 'rows(of(answer("pipe"))) | sum(.hold_ns)')" \
	"$(ask 'answer("pipe").max_ns')" 5 "$slack_ns"

# Each end finds the history lock taken, and leaves its wait to another program.
PERF_LOCK_PARK=1 trace parked --group-by thread,type,caller,owner -- pipe handover exits hold=100
check_answers "parked waits"
check_caused "parked waits at a hand-over" handover
check_caused "parked waits behind an owner that is killed" exits
check_profile "the worst of a parked wait is its waiter's" 'answer("handover") as $a |
	[rows(of($a))[] | .worst.tid == .key.tid] | unique' '[true]'
check_profile "no owner is unknown" '[.notes[]? | select(test("owners of .* unknown"))]' '[]'

finish
