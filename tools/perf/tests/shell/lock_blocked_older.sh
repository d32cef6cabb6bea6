#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -Y with older sleeps, intervals, saved budgets and filters (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

## Threads that sleep from before the trace until after it

start_blocked first mutex
load=$pid
threads=("/proc/$load/task/"*)
intervals=$tmp/intervals.json
check_ok "trace a sleeping process" perf lock contention -b -p "$load" -Y all -I 100 \
	--duration 0.35 --group-by thread,type --format json --output "$intervals"
check_jq "until the last interval, the waits are pending and have no time" "$intervals" \
	'.[:-1] | map(rows(.key.type == "futex:mutex") | [sum(.pending), sum(.total_ns)]) |
	 unique' '[[3,0]]' --slurp
check_jq "each interval has a budget" "$intervals" 'map(.budget.stall_ns > 0) | unique' '[true]' \
	--slurp

check_ok "merge the intervals" perf lock contention -i "$intervals" --format json \
	--output "$profile"
read -r ns count waited wall stall < <(ask '[.duration_ns, count(.key.type == "futex:mutex"),
	total(.key.type == "futex:mutex"), .budget.wall_ns, .budget.stall_ns] | @tsv')
check_eq "each sleep is counted once" "$count" 3
check_near "from the trace's start to its end" "$waited" $((3 * ns)) 1
check_near "the budget has all time of all threads" "$wall" $((${#threads[@]} * ns)) 1
check_range "the waiters were stalled" "$stall" "$waited" "$wall"

jq -c 'del(.budget)' "$profile" > "$tmp/without.json"
check_ok "merge two profiles" perf lock contention -i "$profile" -i "$profile" --format json
check_jq "their budgets add up" "$out" .budget.wall_ns $((2 * wall))
check_ok "merge with a profile that has no budget" perf lock contention -i "$profile" \
	-i "$tmp/without.json" --format json
check_jq "a part of a budget is none" "$out" 'has("budget")' false
jq -c '.budget.cpu_ns = "x"' "$profile" > "$tmp/bad.json"
check_error "a budget that is no number" error cpu_ns perf lock contention -i "$tmp/bad.json"

## The same sleeps end in the trace; an uninterruptible one too

start_blocked second sock
sock=$pid
start_tracer -p "$load,$sock" -Y futex:mutex,sock --group-by type,owner --format json \
	--output "$profile"
touch "$tmp/first.go" "$tmp/second.go"
reap "$load"
reap "$sock"
stop_tracer
check_profile "an older sleep has its type and its waker" \
	'rows(.key.type == "sock") | map([.count, .pending // 0, .key.owner])' '[[1,0,"lw-owner"]]'
check_profile "it is no longer than the trace" \
	'([.rows[].max_ns] | max) <= .duration_ns and count(.key.type == "futex:mutex") >= 3' true
check_profile "only -Y all has a budget" 'has("budget")' false

## Filters

trace "-Y sleep" -Y sleep --group-by thread,type,caller -- hold=20 child=1 pipe rcu vfork
check_profile "it has no other type" '[.rows[].key.type] | unique' '["sleep"]'
check_profile "nor the sleep inside a mutex, nor a grace period" \
	'count(.key.tid | among(answer("pipe").tids)) == count(caller != "pipe_ioctl" and
	 (.key.tid | among(answer("pipe").tids))) and count(caller | test("membarrier")) == 0' true
check_profile "but the wait for a vfork" \
	'count((.key.tid | among(answer("vfork").tids)) and caller == "kernel_clone")' 1

switches=(taskset -c 0 perf bench sched pipe -l 500)
check_ok "short sleeps" perf lock contention -b -Y all --group-by type,thread,caller,owner \
	--format json --output "$profile" -- sh -c 'sleep 0.02; "$@"' sh "${switches[@]}"
check_range "they are counted without a stack" "$(ask 'count(caller == "(short sleeps)")')" 1 ''
check_profile "and with all their time" \
	'total(.key.type | among(["idle", "futex:wait"])) - .budget.idle_ns' 0
check_profile "a timeout's owner is its timer" \
	'rows(caller | test("nanosleep")) | map(.key | [.owner, .owner_tid])' \
	'[["(hrtimer)hrtimer_wakeup",-1]]'

check_ok "--min-time" perf lock contention -b -Y idle --min-time 1ns --format json \
	--output "$profile" -- "${switches[@]}"
check_profile "it gives every sleep a stack" \
	'[count(caller == "(short sleeps)"), count(caller | test("pipe_read")) > 100]' '[0,true]'

## A wait queue's name.  To change its block size, the kernel drains a device's queue.

truncate -s 1M "$tmp/disk"
if device=$(losetup --find --show "$tmp/disk" 2> /dev/null); then
	at_exit losetup --detach "$device"
	check_ok "freeze a queue" perf lock contention -b -Y sleep --group-by lock,caller,object \
		--min-time 1ns --format json --output "$profile" \
		-- losetup --sector-size 1024 "$device"
	check_profile "the wait queue is named" \
		'rows(caller | test("freeze_queue")) | map(.key.lock) | unique' \
		'["request_queue.mq_freeze_wq"]'
else
	skip_part "a wait queue's name" "loop devices"
fi

start_tracer -a --output /dev/null
check_no_match "without such a type, no program is on the scheduler's events" \
	<(cat "/proc/$tracer/fdinfo/"*) '^tp_name:.*sched_'
stop_tracer

## -G, -C, -S and --sample, with a tracer for each around the same loads

if ! make_cgroups "" /kid; then
	skip_part "-G, -C, -S and --sample" "a cgroup2 mount"
	finish
fi
cpu=$(($(nproc) > 1))
locks=(perf lock contention -ab -Y "futex:mutex,flock" --group-by "thread,type" --format json)
reads=(perf lock contention -ab -Y idle --group-by thread --format json)
: > "$answers"
check_ok "filter" "${locks[@]}" -G "$parent" --output "$tmp/cgroup" -- \
	"${locks[@]}" -C $cpu --output "$tmp/cpu" -- \
	"${locks[@]}" -S futex --output "$tmp/function" -- \
	"${reads[@]}" --output "$tmp/every" -- \
	"${reads[@]}" --sample 8 --output "$tmp/sampled" -- \
	sh -c 'taskset -c 0 perf bench sched pipe -l 20000
		"$@" mutex waiters=1 cpu=0 flock waiters=2 cpu=0
		echo $$ > "$0/cgroup.procs"
		"$@" mutex waiters=3 cpu=0 flock waiters=4 '"cpu=$cpu" \
	"$root$parent/kid" "${lockwait[@]}" hold=20

counts='[$answers[] as $a | count(.key.tid | among($a.tids))]'
check_jq "-G selects by the waiter's cgroup" "$tmp/cgroup" "$counts" "[0,0,3,4]"
check_jq "-S by its stack" "$tmp/function" "$counts" "[1,0,3,0]"
if ((cpu)); then
	check_jq "-C by the CPU that it leaves" "$tmp/cpu" "$counts" "[0,0,0,4]"
else
	skip_part -C "a second CPU"
fi

# Of 20,000 sleeps or more, one in 8 has a standard deviation of under 2%.
sleeps='count(.key.thread == "sched-pipe")'
every=$(query "$tmp/every" "$sleeps")
check_range "the ends of a pipe sleep in turn" "$every" 19000 41000
check_near "--sample estimates their count" "$(query "$tmp/sampled" "$sleeps")" "$every" 15
check_jq "in steps of its period" "$tmp/sampled" '[.sample_period, any(.rows[]; .count % 8 > 0)]' \
	'[8,false]'

finish
