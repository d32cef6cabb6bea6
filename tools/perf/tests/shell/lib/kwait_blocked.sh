# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # jq's variables; variables for the tests
#
# Comparing the waits that the scheduler sees with the answers of the lockwait workload.

# shellcheck source-path=SCRIPTDIR/.. source=lib/kwait_lock.sh
. "$(dirname "${BASH_SOURCE[0]}")/kwait_lock.sh"

keys=thread,type,lock,object,owner,caller

# Each load makes one kind of wait, whose count and time are known.
steady_loads=(mutex shared pi rdlock wrlock condvar flock posix ofd semop abba crossed chain sock
	      vfork idle rcu flush runqueue memhigh direct folio writeback buffer dirty journal
	      frozen vma)

# Older kernels lock a VMA with an rwsem.
vma_type=vma
if ! has_symbol '(__vma_start_write|__vma_enter_locked|__vma_start_exclude_readers)'; then
	vma_type=rwsem:W
	! is_preempt_rt || vma_type=rwlock-rt:W
fi

kwait_jq+='
def kernel_types: {vma: "'$vma_type'", smaps: "'$vma_type'"};
def answers($loads): $answers[] | select(.load | among($loads | split(" ")));
def by_waiter($a): .key.tid | among($a.tids);
def is_sleep: .key.type | test("^(runqueue|quota|spinlock|rwlock:.)$") | not;
'

# made($a) is true for the rows of the wait that a load makes.  Its waiters also wait for their
# cue, on a futex and then for a CPU; the director ends those waits.
kwait_jq+='
def made($a): by_waiter($a) and .key.type == (kernel_types[$a.load] // $a.type) and
	(($a.type | among(["futex:wait", "runqueue"]) | not) or .key.owner_tid == $a.owners[0].tid);
'

# A waiter counts all sleeps of its call, and may have one that the load has not asked for, in
# a page fault.  It has a row of its own, by which the answer is corrected.
kwait_jq+='
def known_wait($a):
	rows(made($a)) as $rows |
	(rows(by_waiter($a) and is_sleep and .key.type != "futex:wait") - $rows) as $strays |
	([$a.count - ($rows | sum(.count)), ($strays | sum(.count))] | [min, 0] | max) as $extra |
	[$a.load, $rows, $a.count - $extra, $a.total_ns,
	 ($a | doubt) + $a.queued_ns + (if $extra > 0 then $strays | sum(.total_ns) else 0 end)];
'

# check_loads_ran LOAD...: each has an answer, unless it has said what the kernel lacks.
check_loads_ran()
{
	local load answered messages

	answered=" $(jq -rs 'map(.load) | join(" ")' "$answers") "
	messages=$(< "$err")
	for load; do
		[[ $answered != *" $load "* ]] || continue
		if [[ $messages =~ lockwait:\ $load:\ ([^$'\n']*) ]]; then
			echo "skip: $load: ${BASH_REMATCH[1]}"
		elif [[ $messages =~ lockwait:\ (/dev/loop-control|this\ load)[^$'\n']* ]]; then
			echo "skip: $load: ${BASH_REMATCH[0]}"
		else
			fail "$load" "it has no answer" "$err"
		fi
	done
}

# check_each WHAT FILTER: the filter gives lines of [load, got, want].
check_each()
{
	local load got want compared=0

	while IFS=$'\x1f' read -r load got want; do
		check_eq "$1: $load" "$got" "$want"
		compared=1
	done < <(ask "($2)"' | map(tostring) | join("\u001f")')
	[ "$compared" = 1 ] || fail "$1" "nothing to compare" "$profile"
}

# check_crowd: the threads of that load against their own clocks and the scheduler's statistics.
check_crowd()
{
	local tid got want life doubt queued

	while read -r tid got want life doubt; do
		check_near "thread $tid: its rows are its life less its CPU time" "$got" "$want" 0 \
			$((life * 2 / 100 + doubt))
	done < <(ask 'answer("crowd") as $a | $a.waiters[] as $w |
		[$w.tid, total(.key.tid == $w.tid), $w.wait_ns, $a.end_ns - $a.start_ns,
		 $w.doubt_ns] | @tsv')

	read -r got want queued < <(ask 'answer("crowd") as $a |
		[total(by_waiter($a) and .key.type == "runqueue"), $a.kernel_ns, $a.queued_ns] |
		@tsv')
	if [ "$want" = 0 ]; then
		skip_part "runqueue against schedstat" CONFIG_SCHED_INFO
	else
		check_range "runqueue agrees with schedstat" "$got" $((want * 95 / 100)) \
			$((want * 105 / 100 + queued))
	fi
}

# check_budget: its parts add up, and are those of the rows.  A spinning wait is CPU time.
check_budget()
{
	local idle idle_rows stall stall_rows

	check_profile "the budget adds up" '.budget | .cpu_ns + .stall_ns + .idle_ns - .wall_ns' 0
	read -r idle idle_rows stall stall_rows < <(ask '
		def idle: .key.type | among(["idle", "futex:wait"]);
		[.budget.idle_ns, total(idle), .budget.stall_ns,
		 (rows(idle | not) | sum(.total_ns - (.spin_ns // 0)))] | @tsv')
	check_near "the budget's idle time is that of the rows" "$idle" "$idle_rows" 2
	check_near "its stall time too" "$stall" "$stall_rows" 2
}
