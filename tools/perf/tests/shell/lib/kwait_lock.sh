# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # jq's variables; variables for the tests
#
# Comparing what perf lock contention reports with the answers of the lockwait workload.

# shellcheck source-path=SCRIPTDIR/.. source=lib/kwait.sh
. "$(dirname "${BASH_SOURCE[0]}")/kwait.sh"

profile=$tmp/profile.json
answers=$tmp/answers.json
lockwait=(perf test -w lockwait "out=$answers")
kwait_jq_options=(--slurpfile answers "$answers")
: > "$answers"

# A waiter reads its clock a little outside its wait.  So much is allowed for each wait,
# beyond the percentage.
slack_ns=500000

# On a virtual CPU that can take any time, so a wait may also be shorter by the doubt that its
# load has measured.  Under emulation, a waiter that was not seen to wait gets a guess.
if in_guest; then
	kwait_jq+='def doubt: .doubt_ns + .unseen * 20000000;'
else
	kwait_jq+='def doubt: .doubt_ns;'
fi

# $answers are the loads' answers.  of(answer) is true for the rows of its waiters, and at
# its caller: those threads also wait elsewhere, when they start and end, and for the
# spinlocks inside the lock.
kwait_jq+='
def callers: {
	pipe: "pipe_ioctl", exits: "pipe_ioctl", handover: "(anon_)?pipe_read",
	inode: "(shmem|generic)_file_write_iter", readers: "chmod_common", killed: "chmod_common",
	task: "perf_remove_from_owner|perf_event_release_kernel",
};
def at($regex): .key.type != "spinlock" and (caller | test("^(" + $regex + ")$"));
def at_load($load): at(callers[$load] // "(__)?fdget_pos");
def answer($load): first($answers[] | select(.load == $load));
def of($answer): (.key.tid | among($answer.tids)) and at_load($answer.load);
def all_rows: .rows | [sum(.count), sum(.total_ns)];
'

# ask FILTER: query the profile, with the answers at hand.
ask()
{
	query "$profile" "$@"
}

# check_profile WHAT FILTER WANT
check_profile()
{
	check_jq "$1" "$profile" "${@:2}"
}

# trace WHAT OPTION... -- LOAD...: profile the loads live, and keep their answers.
trace()
{
	local what=$1 options=()

	while shift && [ "$1" != -- ]; do
		options+=("$1")
	done
	: > "$answers"
	rm -f "$profile"
	check_ok "$what" perf lock contention -b --format json --output "$profile" "${options[@]}" \
		-- "${lockwait[@]}" "${@:2}" || die "there is no profile to check"
}

# check_waits WHAT FILTER: the filter gives lines of [name, [rows], count, ns, doubt].  The
# rows have that count, and that time within 2%.  The doubt may be left out.
check_waits()
{
	local name count ns want_count want_ns doubt margin lines=0

	while IFS=$'\t' read -r name count ns want_count want_ns doubt; do
		check_eq "$1: $name: count" "$count" "$want_count"
		margin=$((want_ns * 2 / 100 + want_count * slack_ns))
		check_range "$1: $name: time" "$ns" $((want_ns - margin - doubt)) \
			$((want_ns + margin))
		lines=$((lines + 1))
	done < <(ask "($2) | [.[0], (.[1] | sum(.count), sum(.total_ns)), .[2], .[3], .[4] // 0] |
		      @tsv")
	[ "$lines" != 0 ] || fail "$1" "nothing to compare" "$profile"
}

# check_answers WHAT: a profile by thread, type and caller agrees with every answer.
check_answers()
{
	check_waits "$1" '$answers[] as $a |
		[$a.load, rows(of($a)), $a.count, $a.total_ns, ($a | doubt)]'
}

# check_caused WHAT LOAD: each actor is charged the waiting that it caused, within 5%.
check_caused()
{
	local line lines tid got want waits doubt

	mapfile -t lines < <(ask 'answer($load) as $a | ($a.owners[], $a.waiters[]) as $actor |
		[$actor.tid, total(of($a) and .key.owner_tid == $actor.tid),
		$actor.caused_ns, $a.count, ($a | doubt)] |
		@tsv' --arg load "$2")
	check_range "$1: actors" "${#lines[@]}" 4 5
	for line in "${lines[@]}"; do
		read -r tid got want waits doubt <<< "$line"
		check_near "$1: $tid" "$got" "$want" 5 $((waits * (slack_ns + 2000000) + doubt))
	done
}

# has_made PID FILE: does the file exist?  If the process is gone, it never will.
has_made()
{
	[ -e "$2" ] && return
	[ -d "/proc/$1" ] || [ -e "$2" ] || die "process $1 ended without making $2"
	return 1
}

# start_tracer OPTION...: trace in the background, and return once it is tracing.  Its
# command lasts until stop_tracer.
start_tracer()
{
	rm -f "$tmp/tracing" "$tmp/stop"
	mkfifo "$tmp/stop"
	spawn perf lock contention -b "$@" -- sh -c ': > "$0/tracing"; read -r _ < "$0/stop"' "$tmp"
	tracer=$pid
	wait_for "the tracer" has_made "$tracer" "$tmp/tracing"
}

stop_tracer()
{
	echo > "$tmp/stop"
	reap "$tracer"
}

# start_blocked NAME LOAD [SETTING...]: return once its waiters wait.  They go on when
# $tmp/NAME.go exists.  Its tids are in $tmp/NAME.
start_blocked()
{
	spawn "${lockwait[@]}" "${@:2}" hold=0 "ready=$tmp/$1" "until=$tmp/$1.go"
	wait_for "the waiters of $1" has_made "$pid" "$tmp/$1"
}

# is_tracing PID: has that perf attached its programs, and gone to sleep?
is_tracing()
{
	[ -d "/proc/$1" ] || die "the tracer has ended"
	grep -qs '^tp_name:.*contention_end' "/proc/$1/fdinfo/"* &&
		[[ $(< "/proc/$1/wchan") == *sigtimedwait* ]]
}
