#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -Y finds each type of wait in perf.data (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_blocked.sh
. "$(dirname "$0")/lib/kwait_blocked.sh"
need_tracefs

data=$tmp/perf.data
record=(perf lock record --no-bpf-event --no-buildid -o "$data")
loads=(mutex pi condvar flock posix ofd semop sock vfork idle rcu flush runqueue direct folio
	writeback buffer dirty journal frozen vma)

# replay WHAT OPTION...
replay()
{
	check_ok "$1" perf lock contention -i "$data" --format json --output "$profile" "${@:2}"
}

check_ok record "${record[@]}" -Y all -- \
	"${lockwait[@]}" hold=60 child=1 "${loads[@]}" crowd hold=300 || die "there is no recording"
check_loads_ran "${loads[@]}" crowd

# Without the system call, a mutex cannot be told from any other futex.
if [ ! -d /sys/kernel/tracing/events/syscalls ]; then
	skip_part "futex:mutex, and a semaphore's id" CONFIG_FTRACE_SYSCALLS
	loads=("${loads[@]/#mutex}")
	loads=("${loads[@]/#semop}")
fi

# Some hosted machines fire no events while the host's agents run.
lacks_events='any(.notes[]; contains("wakings or switches are missing"))'
delayed=(runqueue crowd)
tids=$(jq -rs 'map(select(.load == "runqueue" or .load == "crowd").tids[]) | join(",")' "$answers")
replay "the threads that wait for a CPU" -Y runqueue --tid "$tids"
if [ "$(ask "$lacks_events")" = true ]; then
	skip_part "${delayed[*]}" "events for some wakings or context switches"
	loads=("${loads[@]/#runqueue}")
	delayed=()
fi
of_loads='answers("'"${loads[*]}"'")'

replay "every type" -Y all --group-by "$keys"
check_budget
keep_waiters
check_waits "recorded waits" "$of_loads"' as $a |
	if $a.load == "runqueue" then known_delay($a) else known_wait($a) end'
check_each '
	('"$of_loads"' as $a |
	 select($a.load | among(["mutex", "pi", "flock", "semop", "sock", "idle"])) |
	 ["the first waker", $a.load,
	  (made($a) | map(select(.key.tid == $a.tids[0]).key.owner_tid)), [$a.owners[0].tid]]),
	('"$of_loads"' as $a | select($a.type | among(["flock", "sysv-sem"])) |
	 ["the lock", $a.load, (made($a) | map(.key.lock) | unique),
	  [if $a.load == "semop" then "semid \($a.object)" else $a.lock end]]),
	(answers("flush") as $a |
	 ["the waker", $a.load, (made($a) | max_by(.total_ns).key.owner), "(w)wq_barrier_func"]),
	(answers("journal") as $a |
	 ["the caller", $a.load, (made($a) | map(caller) | unique), ["jbd2_log_wait_commit"]])'
[ ${#delayed[@]} = 0 ] || check_crowd
check_profile "what the recording lacks is noted" \
	'[("no names of futexes", "is its waker", "quota is part", "began before") as $note |
	  any(.notes[]; contains($note))] | unique' '[true]'

sock_pid=$(ask 'answer("sock").pid')
replay "one type and one process" -Y sock -p "$sock_pid" --group-by type,thread
check_profile "only that wait is left" '.rows | map([.key.type, .key.tid, .count])' \
	"$(ask '[["sock", answer("sock").tids[0], 1]]')"

replay "intervals" -Y sock -p "$sock_pid" --group-by type -I 20
check_jq "each sleep is counted in one of them, and pending in those before" "$profile" '
	[.[].rows[]] | [sum(.count), sum(.pending) > 0]' '[1,true]' -s

replay "without -Y" --group-by type
check_profile "only kernel locks are reported" \
	'[count(.key.type == "pcpu-sem:R") > 0, count(.key.type | test("futex|idle|runqueue"))]' \
	'[true,0]'

check_error "-Y with a process to record" error 'drop -p' "${record[@]}" -Y stall -p $$
check_error "-Y with a type that is none" error "'stal'" "${record[@]}" -Ystal true

# check_without WHAT WAKINGS SWITCHES: record only the events that pass these two filters.
check_without()
{
	: > "$answers"
	check_ok "record without $1" perf record -q -a -g -o "$data" \
		--no-bpf-event --no-buildid -e lock:contention_begin,lock:contention_end \
		-e sched:sched_wakeup_new -e sched:sched_waking --filter "$2" \
		-e sched:sched_switch --filter "$3" -- "${lockwait[@]}" hold=60 "${@:4}"
	replay "read that" -Y all --group-by "$keys"
	check_profile "it is noted" "$lacks_events" true
	keep_waiters
}

check_without "the switches from idle CPUs" 'pid >= 0' 'prev_pid != 0' flock
check_waits "a sleep ends at its waking" 'known_wait(answer("flock"))'

check_without "the wakings of waiters" 'comm != "lw-waiter"' 'prev_pid >= 0' \
	flock waiters=1 times=10
check_range "without its waking, a sleep ends where an idle CPU switches to it" \
	"$(ask 'made(answer("flock")) | map(select(.key.owner_tid == -1)) | sum(.count)')" 1 10

check_ok "record kernel locks" "${record[@]}" -- true
check_error "a recording without the scheduler" error "sched_switch.*perf lock record -Y" \
	perf lock contention -i "$data" -Y stall

check_ok "record one task" "${record[@]}" \
	-e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new -- true
check_error "a recording of one task" error "all tasks on all CPUs" \
	perf lock contention -i "$data" -Y stall

finish
