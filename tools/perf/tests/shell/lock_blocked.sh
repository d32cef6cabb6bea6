#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -Y counts, times, names and blames each type of wait (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_blocked.sh
. "$(dirname "$0")/lib/kwait_blocked.sh"
need_root

loads=("${steady_loads[@]}" runqueue smaps migrate)

trace "every type" -Y all --group-by "$keys" -- hold=100 child=1 "${loads[@]}" \
	quota hold=200 crowd hold=300
check_loads_ran "${loads[@]}" quota crowd
check_budget
keep_waiters

# A write to cgroup.procs may sleep several times for one grace period, and Linux 6.1 counts
# those sleeps as one wait for the percpu-rwsem.
check_waits "known waits" '
	(answers("'"${steady_loads[*]}"'") as $a | known_wait($a)),
	(answers("runqueue") as $a | known_delay($a)),
	(answers("migrate") as $a |
	 (waits($a) | map(select(.key.type == "rcu" or .key.type == "pcpu-sem:W"))) as $rows |
	 ["cgroup.procs", $rows, ([($rows | sum(.count)), 1] | max), known_time($a; 0)])'

owners='
	answers("mutex shared pi rdlock wrlock flock posix ofd semop sock idle abba crossed chain")
	as $a | ["the holder or waker", $a.load, (made($a) | map(.key.owner_tid) | unique),
		 [($a.middles + $a.owners)[0].tid]]'

locks='
	answers("mutex pi rdlock wrlock condvar abba chain flock posix ofd sock semop") as $a |
	["the lock", $a.load, (made($a) | map(.key.lock) | unique),
	 [if $a.load == "semop" then "semid \($a.object)" else $a.lock end]]'

# A cgroup of another hierarchy than perf's has no slash.
objects='
	def object($a):
		if $a.type | test("futex|vma") then "perf (\($a.pid))"
		elif $a.type == "flock" then "memfd:lockwait"
		elif $a.type == "sock" then $a.object | sub(" "; "->")
		else $a.object end;
	answers("mutex pi rdlock wrlock condvar flock posix ofd sock runqueue quota memhigh " +
		"direct folio writeback buffer dirty journal vma") as $a |
	select(type_of($a) | startswith("rw") | not) |
	["the object", $a.load, (made($a) | map(.key.object | ltrimstr("/")) | unique),
	 [object($a) | ltrimstr("/")]]'

patterns='
	def completion: "^\\((s|w|irq)\\)";
	{
		owner: {
			direct: completion, folio: completion, writeback: completion,
			buffer: completion, journal: "^jbd2/loop", vfork: "^lw-waiter$",
			dirty: "^\\(s\\)TIMER$", flush: "^\\(w\\)wq_barrier_func$",
		},
		caller: {
			vfork: "kernel_clone|vfork", idle: "pipe_read", rcu: "membarrier",
			journal: "jbd2_log_wait_commit", dirty: "balance_dirty_pages",
		},
	} as $want | ($want | keys[]) as $key | answers($want[$key] | keys | join(" ")) as $a |
	$want[$key][$a.load] as $regex | (made($a) | max_by(.total_ns).key[$key]) as $got |
	["the \($key)", $a.load, (if $got | test($regex) then $regex else $got end), $regex]'

shared='["one futex at several addresses", "shared",
	 (made(answer("shared")) | map(.key | [.lock, .object]) | unique | length), 1]'

# Where the lock is an rwsem, the kernel does not record its readers.
smaps='
	answer("smaps") as $a |
	(made($a) | map(select(.key | .type != "vma" or .owner_tid == $a.owners[0].tid)))
	as $rows |
	["most sleep is behind the reader", "smaps",
	 ($rows | sum(.total_ns)) > (sleeps($a) | sum(.total_ns)) / 2, true]'

check_each "($owners), ($locks), ($objects), ($patterns), ($shared), ($smaps)"

# cpu.stat times the cgroup, not its task, and the two can differ by whole periods.
if read -r got want < <(ask 'answers("quota") as $a |
			     [(made($a) | sum(.total_ns)), $a.kernel_ns] | @tsv'); then
	check_range "the cgroup was throttled, by cpu.stat" "$want" 10000000 ''
	check_range "quota has that time" "$got" $((want / 2)) $((want * 105 / 100 + slack_ns))
fi

check_crowd
in_guest && finish

# Some hosted machines fire no events while the host's agents run.  A second waiter might
# sleep for less than the clocks differ, and only the events show such a sleep.
for missed in PERF_LOCK_MISS_WAKING PERF_LOCK_MISS_SWITCH_IN; do
	export "$missed=1"
	trace "$missed" -Y all --group-by "$keys" -- hold=100 waiters=1 mutex flock
	unset "$missed"
	keep_waiters
	check_waits "$missed" 'answers("mutex flock") as $a | known_wait($a)'
done

finish
