#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock names under mixed loads: rq_lock, mmap_lock, globals (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

profile=$tmp/profile.json

check_ok "trace" env "TMPDIR=$tmp" perf lock con -b --group-by addr,lock,object,caller \
	--format json --output "$profile" -- perf test -w lockmix 400 writer mmap fork futex sched

# A function says which lock it takes, and naming does not ask it: all of these go by the
# lock's address.
# agree WHAT CALLERS SYMBOL LOCK OBJECT [true]: there are waits in those functions, and all match
# these regular expressions.  Spinlocks count only with "true": a sleeping lock takes some too.
agree()
{
	# shellcheck disable=SC2016 # these are jq's variables
	check_jq "$1" "$profile" 'rows(caller | test($callers)) | map(.key |
		select(.kind != "spinlock" or $spins) |
		if (.symbol | test($symbol)) and (.lock | test($lock)) and
		   (.object | test($object)) then "agree" else . end) | unique' '["agree"]' \
		--arg callers "^($2)\$" --arg symbol "^($3)\$" --arg lock "^($4)\$" \
		--arg object "^($5)\$" --argjson spins "${6:-false}"
}

# The first waiter for a native spinlock fires no event, so it takes three CPUs.  A paravirtual
# one reports every waiter, and an x86 guest that has neither reports none.
spins=$(query "$profile" 'count(.key.kind == "spinlock")')
if [ "$spins" -gt 1000 ] || { [ "$(nproc)" -ge 3 ] && ! grep -q virt_spin_lock "$err"; }; then
	agree "run queues" 'raw_spin_rq_lock_nested' rq_lock 'rq\.__lock' 'cpu [0-9]+' true
	check_jq "one address for each CPU's run queue" "$profile" \
		'rows(.key.symbol == "rq_lock") | map([.key.addr, .key.object]) | unique |
		 length > 0 and length == (map(.[0]) | unique | length) and
		 length == (map(.[1]) | unique | length)' true
else
	skip_part "run queues" "spinlocks that fire events on $(nproc) CPUs"
fi
agree "address spaces" 'vm_mmap_pgoff|__vm_munmap|do_mprotect_pkey' mmap_lock \
	'mm_struct\.mmap_lock' '.+ \([0-9]+\)'
agree "file positions" '(__)?fdget_pos' '&.*' 'file\.f_pos_lock' '.*'

check_jq "the writers' file has its name" "$profile" \
	'count(.key.lock == "file.f_pos_lock" and
	       (.key.object | test("^lockmix\\.[0-9]+$"))) > 0' true
check_jq "no name from the linker" "$profile" 'count(.key.lock | test("^__(start|stop)_"))' 0

finish
