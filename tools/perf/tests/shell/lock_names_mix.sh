#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock names under mixed loads: rq_lock, mmap_lock, globals (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

profile=$tmp/profile.json

check_ok "trace" env "TMPDIR=$tmp" perf lock con -b --group-by addr,lock,object,caller,stack \
	--format json --output "$profile" -- \
	perf test -w lockmix 400 writer mmap fork futex sched socket rtnl uring

# A function says which lock it takes, and naming does not ask it: all of these go by the
# lock's address.
# agree WHAT TAKERS SYMBOL LOCK OBJECT [true]: there are waits in those functions, and all match
# these regular expressions.  Spinlocks count only with "true": a sleeping lock takes some too.
agree()
{
	# shellcheck disable=SC2016 # these are jq's variables
	check_jq "$1" "$profile" 'rows(.key.stack[0] | fn | test($callers)) | map(.key |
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
	agree "sockets" 'lock_sock_nested|release_sock' '&.*' 'sock\.sk_lock\.(slock|wq\.lock)' \
		'127\.0\.0\.1:(?<port>[0-9]+)->127\.0\.0\.2:\k<port>' true
else
	skip_part "run queues and sockets" "spinlocks that fire events on $(nproc) CPUs"
fi
agree "address spaces" 'vm_mmap_pgoff|__vm_munmap|do_mprotect_pkey' mmap_lock \
	'mm_struct\.mmap_lock' '.+ \([0-9]+\)'
agree "file positions" '(__)?fdget_pos' '&.*' 'file\.f_pos_lock' '.*'
agree "the routing mutex" 'dev_ifconf' rtnl_mutex rtnl_mutex ''
if grep -q "no io_uring" "$err"; then
	skip_part "rings" io_uring
else
	agree "rings" '.*sys_io_uring_register' '&.*' 'io_ring_ctx\.uring_lock' ''
fi

check_jq "the writers' file has its name" "$profile" \
	'count(.key.lock == "file.f_pos_lock" and
	       (.key.object | test("^lockmix\\.[0-9]+$"))) > 0' true
check_jq "no name from the linker" "$profile" 'count(.key.lock | test("^__(start|stop)_"))' 0
check_jq "a lock without a name says who takes it" "$profile" \
	'count(.key.lock == "(unnamed)" and (.key.object | startswith("taken by ") | not))' 0
check_jq "and has one object" "$profile" \
	'rows(.key.lock == "(unnamed)") | group_by(.key.addr) |
	 map(map(.key.object) | unique | select(length > 1))' '[]'

# Wrappers are in the stack, and the caller is the frame after them.
wrappers='^_*(raw_spin_rq_lock|task_rq_lock|mmap_(read|write)_lock|lock_sock)'
# shellcheck disable=SC2016 # this is jq's variable
no_wrapper='[(.rows | length > 0), count(caller | test($wrappers))]'
check_jq "no wrapper is a caller" "$profile" "$no_wrapper" '[true,0]' --arg wrappers "$wrappers"
jq -c '.group_by -= ["caller"] | del(.rows[].key.caller)' "$profile" > "$tmp/stacks.json"
check_ok "callers from stacks" perf lock con -i "$tmp/stacks.json" --group-by caller \
	--format json --output "$tmp/callers.json"
# shellcheck disable=SC2016
by_caller='.rows | group_by(.key.caller) | map([.[0].key.caller, sum(.count)])'
check_jq "are the same" "$tmp/callers.json" "$by_caller" "$(query "$profile" "$by_caller")"

# Without stacks, it is BPF that passes over the wrappers.
check_ok "trace callers" perf lock con -b --format json --output "$tmp/callers.json" -- \
	perf test -w lockmix 200 mmap sched socket
check_jq "no wrapper is a caller" "$tmp/callers.json" "$no_wrapper" '[true,0]' \
	--arg wrappers "$wrappers"
check_jq "and each wait has one" "$tmp/callers.json" 'count(caller | startswith("("))' 0

if [ "$(query "$profile" 'count(.key.stack[0] | fn == "lock_sock_nested")')" -gt 100 ]; then
	check_ok "-S and -L" perf lock con -b -S lock_sock_nested -L udp_sock.inet.sk.sk_lock \
		--group-by lock,caller --format json --output "$profile" -- \
		perf test -w lockmix 200 socket
	check_jq "-S sees a wrapper, and -L takes a longer path" "$profile" \
		'[.rows[].key.lock] | unique' '["sock.sk_lock.slock"]'
fi

finish
