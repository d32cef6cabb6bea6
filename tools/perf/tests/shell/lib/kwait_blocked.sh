# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # jq's variables; variables for the tests
#
# Comparing the waits that the scheduler sees with the answers of the lockwait workload.

# shellcheck source-path=SCRIPTDIR/.. source=lib/kwait_lock.sh
. "$(dirname "${BASH_SOURCE[0]}")/kwait_lock.sh"

keys=thread,type,lock,object,owner,caller

# Each load makes one kind of wait, whose count and time are known.
steady_loads=(mutex shared pi rdlock wrlock condvar flock posix ofd semop abba crossed chain sock
	      vfork idle rcu flush memhigh direct folio writeback buffer dirty journal
	      frozen vma)

# Older kernels lock a VMA with an rwsem.
vma_type=vma
if ! has_symbol '(__vma_start_write|__vma_enter_locked|__vma_start_exclude_readers)'; then
	vma_type=rwsem:W
	! is_preempt_rt || vma_type=rwlock-rt:W
fi

# waits($a) are the rows of a load's waiters, once keep_waiters has run.
kwait_jq+='
def kernel_types: {vma: "'$vma_type'", smaps: "'$vma_type'"};
def type_of($a): kernel_types[$a.load] // $a.type;
def answers($loads): ($loads | split(" ")[]) as $load | $answers[] | select(.load == $load);
def waits($a): .waits[$a.load];
def sleeps($a): waits($a) | map(select(.key.type |
	. != "runqueue" and . != "quota" and . != "spinlock" and . != "futex:wait"));
'

# made($a) are the rows of the wait that a load makes.  Its waiters also wait for their cue, on
# a futex and then for a CPU; the director ends those waits.
kwait_jq+='
def made($a): type_of($a) as $type | waits($a) | map(select(.key.type == $type)) |
	if $type == "futex:wait" or $type == "runqueue"
	then map(select(.key.owner_tid == $a.owners[0].tid)) else . end;
'

# A waiter counts all sleeps of its call, and may have one that the load has not asked for, in
# a page fault.  It has a row of its own, by which the answer is corrected.  The scheduler may
# count the end of a wakeup as CPU time, so that time is in doubt too.
kwait_jq+='
def known_time($a; $more): $a.total_ns + $a.cpu_ns, ($a | doubt) + $a.queued_ns + $a.cpu_ns + $more;
def known_wait($a):
	made($a) as $rows | (sleeps($a) - $rows) as $strays |
	([$a.count - ($rows | sum(.count)), ($strays | sum(.count))] | [min, 0] | max) as $extra |
	[$a.load, $rows, $a.count - $extra,
	 known_time($a; if $extra > 0 then $strays | sum(.total_ns) else 0 end)];
'

# Its waiter may meet the owner on that CPU again, briefly, when they start and exit.
kwait_jq+='
def known_delay($a):
	["the longest runqueue", [{count: 1, total_ns: (made($a) | map(.max_ns) | max)}], 1,
	 known_time($a; 0)];
'

# keep_waiters: sort the profile's rows by load, and drop the others.  jq is slow in a guest.
keep_waiters()
{
	ask '(reduce $answers[] as $a ({}; .[$a.tids[] | tostring] = $a.load)) as $loads |
		{notes, waits: (reduce (.rows[] | {key, count, total_ns, max_ns}) as $row ({};
			$loads[$row.key.tid | tostring] as $load |
			if $load then .[$load] += [$row] else . end))}' > "$profile.new"
	mv "$profile.new" "$profile"
}

# check_loads_ran LOAD...: each has an answer, or has said what the kernel lacks.
check_loads_ran()
{
	local skips answered

	mapfile -t skips < <(sed -n 's/^.*lockwait: /skip: /p' "$err")
	mapfile -t answered < "$answers"
	[ ${#skips[@]} = 0 ] || printf '%s\n' "${skips[@]}"
	check_eq "loads that have run or were skipped" $((${#answered[@]} + ${#skips[@]})) $#
}

# check_each FILTER: the filter gives lines of [what, load, got, want].
check_each()
{
	local what load got want compared=0

	while IFS=$'\x1f' read -r what load got want; do
		check_eq "$what: $load" "$got" "$want"
		compared=1
	done < <(ask "($1)"' | map(tostring) | join("\u001f")' || echo $'jq\x1f\x1ffailed')
	[ "$compared" = 1 ] || fail "names and owners" "nothing to compare" "$profile"
}

# check_crowd: the threads of that load against their own clocks and the scheduler's statistics.
check_crowd()
{
	local tid got want life doubt queued

	while read -r tid got want life doubt; do
		check_near "thread $tid: its rows are its life less its CPU time" "$got" "$want" 0 \
			$((life * 2 / 100 + doubt))
	done < <(ask 'answer("crowd") as $a | $a.waiters[] as $w |
		[$w.tid, (waits($a) | map(select(.key.tid == $w.tid)) | sum(.total_ns)),
		 $w.wait_ns, $a.end_ns - $a.start_ns, $w.doubt_ns] | @tsv')

	read -r got want queued < <(ask 'answer("crowd") as $a |
		[(waits($a) | map(select(.key.type == "runqueue")) | sum(.total_ns)),
		 $a.kernel_ns, $a.queued_ns] | @tsv')
	if [ "$want" = 0 ]; then
		skip_part "runqueue against schedstat" CONFIG_SCHED_INFO
	else
		check_range "runqueue agrees with schedstat" "$got" $((want * 95 / 100)) \
			$((want * 105 / 100 + queued))
	fi
}

# check_budget: nothing is lost, and the budget is that of the rows.  Spinning is CPU time.
check_budget()
{
	local lost rest idle idle_rows stall stall_rows

	read -r lost rest idle idle_rows stall stall_rows < <(ask '
		def idle: .key.type == "idle" or .key.type == "futex:wait";
		[.lost.total, (.budget | .cpu_ns + .stall_ns + .idle_ns - .wall_ns),
		 .budget.idle_ns, total(idle), .budget.stall_ns,
		 (rows(idle | not) | sum(.total_ns - (.spin_ns // 0)))] | @tsv')
	check_eq "nothing is lost" "$lost" 0
	check_eq "the budget adds up" "$rest" 0
	check_near "its idle time is that of the rows" "$idle" "$idle_rows" 2
	check_near "its stall time too" "$stall" "$stall_rows" 2
}
