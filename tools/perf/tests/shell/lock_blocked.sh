#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -Y counts, times, names and blames each type of wait (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_blocked.sh
. "$(dirname "$0")/lib/kwait_blocked.sh"
need_root

loads=("${steady_loads[@]}" quota smaps migrate)

trace "every type" -Y all --group-by "$keys" -- hold=100 child=1 "${loads[@]}" crowd hold=300
check_loads_ran "${loads[@]}" crowd
check_profile "nothing is lost" '.lost.total' 0

check_waits "known waits" 'answers("'"${steady_loads[*]}"'") as $a | known_wait($a)'

check_each "the owner is the holder or the waker" '
	answers("mutex shared pi rdlock wrlock flock posix ofd semop sock idle abba crossed chain")
	as $a | [$a.load, (rows(made($a)) | map(.key.owner_tid) | unique),
	[($a.middles + $a.owners)[0].tid]]'

check_each "a waker that is no actor" '
	def completion: "^\\((s|w|irq)\\)";
	def wakers: {
		direct: completion, folio: completion, writeback: completion, buffer: completion,
		dirty: "^\\(s\\)TIMER$", flush: "^\\(w\\)wq_barrier_func$",
		journal: "^jbd2/loop", vfork: "^lw-waiter$",
	};
	answers(wakers | keys | join(" ")) as $a |
	[$a.load, (rows(made($a)) | max_by(.total_ns).key.owner |
		   if test(wakers[$a.load]) then "as expected" else . end), "as expected"]'

check_each "the lock" '
	answers("flock posix ofd sock semop") as $a |
	[$a.load, (rows(made($a)) | map(.key.lock) | unique),
	 [if $a.load == "semop" then "semid \($a.object)" else $a.lock end]]'

check_each "the object" '
	def object($a):
		if $a.type | test("futex|vma") then "perf (\($a.pid))"
		elif $a.type == "flock" then "memfd:lockwait"
		elif $a.type == "sock" then $a.object | sub(" "; "->")
		else $a.object end;
	answers("mutex pi rdlock wrlock condvar flock posix ofd sock runqueue quota memhigh " +
		"direct folio writeback buffer dirty journal vma") as $a |
	select(kernel_types[$a.load] // $a.type | test("^rw") | not) |
	[$a.load, (rows(made($a)) | map(.key.object | ltrimstr("/")) | unique),
	 [object($a) | ltrimstr("/")]]'

check_profile "a shared futex is one lock, at whatever address" \
	'rows(made(answer("shared"))) | map(.key | [.lock, .object]) | unique | length' 1

# The kernel counts a period's throttling when it ends, and the thread's own wait for the CPU
# may hide some of it.
if read -r got want < <(ask 'answers("quota") as $a | [total(made($a)), $a.kernel_ns] | @tsv'); then
	check_range "the cgroup was throttled, by cpu.stat" "$want" 10000000 ''
	check_near "quota agrees with cpu.stat" "$got" "$want" 5 "$slack_ns"
fi

# Linux 6.1 counts the grace period as a part of the wait for the percpu-rwsem.
check_waits "writes to cgroup.procs" 'answers("migrate") as $a |
	rows(by_waiter($a) and (.key.type | among(["rcu", "pcpu-sem:W"]))) as $rows |
	[$a.load, $rows, ([$rows | sum(.count), 1] | max), $a.total_ns,
	 ($a | doubt) + $a.queued_ns]'

check_profile "a reader of smaps is blamed for the waits of a writer of its VMA" '
	answer("smaps") as $a | total(made($a) and .key.owner_tid == $a.owners[0].tid) >
	0.5 * total(by_waiter($a) and is_sleep and .key.type != "futex:wait")' true

check_crowd
check_budget

finish
