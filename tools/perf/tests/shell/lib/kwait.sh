# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the shell tests of perf lock contention and perf kwork share.  After its
# "#!/bin/bash" and its licence line, a test is
#
#	# kwait: lock ... (exclusive)
#
#	# shellcheck source=lib/kwait.sh
#	. "$(dirname "$0")/lib/kwait.sh"
#	need_root
#
#	check_ok "trace" perf lock con -ab --format json --output "$tmp/p.json" -- ...
#	check_jq "one row" "$tmp/p.json" '.rows | length' 1
#	finish
#
# A check that fails says so, returns 1 and lets the test go on.  Checks must not
# run in a subshell or a pipeline.  A test that never reaches finish fails.
# Forking is slow under emulation, so the checks use the shell's builtins.

set -u
export LC_ALL=C PERF_PAGER=cat PERF_CONFIG=/dev/null

tmp=$(mktemp -d "${TMPDIR:-/tmp}/perf-kwait.XXXXXX") || exit 1
export PERF_BUILDID_DIR=$tmp/buildid
out=$tmp/stdout		# the output and status of the last command given to run
err=$tmp/stderr
status=0
pid=			# the last process given to spawn

kwait_checks=0
kwait_failures=0
kwait_verdict=
kwait_pids=()
kwait_undo=()

kwait_exit()
{
	local p i

	trap - EXIT
	for p in "${kwait_pids[@]}"; do
		kill -KILL "$p" && wait "$p"
	done 2>/dev/null
	for ((i = ${#kwait_undo[@]} - 1; i >= 0; i--)); do
		eval "${kwait_undo[i]}"
	done
	cd / && rm -rf --one-file-system "$tmp"
	[ -n "$kwait_verdict" ] || echo "FAIL: the test stopped before its end"
	exit "${kwait_verdict:-1}"
}
trap kwait_exit EXIT
trap 'exit 1' HUP INT TERM

# at_exit COMMAND...: run it when the test ends, last in first out.
at_exit()
{
	kwait_undo+=("${*@Q}")
}

# finish: the last line of every test.
finish()
{
	echo "$kwait_checks checks, $kwait_failures failed"
	kwait_verdict=$((kwait_failures > 0 || kwait_checks == 0))
	exit
}

# skip WHAT: end the test because the kernel lacks WHAT.
skip()
{
	echo "SKIP: the kernel lacks $*"
	kwait_verdict=$((kwait_failures ? 1 : 2))
	exit
}

# skip_part PART WHAT: say that one part is left out, and go on.
skip_part()
{
	echo "skip: $1: the kernel lacks $2"
}

# die WHY: end the test because it cannot go on.
die()
{
	echo "FAIL: $*"
	kwait_verdict=1
	exit
}

## The machine

need_root()
{
	[ "$EUID" = 0 ] && return
	echo "SKIP: tracing the kernel needs root"
	kwait_verdict=2
	exit
}

# in_guest: is this a throw-away machine, where modules and sysctls are fair game?
in_guest()
{
	[ "${KWAIT_GUEST:-}" = 1 ]
}

is_preempt_rt()
{
	[[ $(< /proc/sys/kernel/version) == *PREEMPT_RT* ]]
}

# has_symbol NAME: is it in /proc/kallsyms?
has_symbol()
{
	grep -qE " $1(\$|[[:space:]])" /proc/kallsyms
}

# has_tracepoint NAME, such as contended_release.  It needs no tracefs.
has_tracepoint()
{
	has_symbol "__traceiter_$1"
}

# private_mounts: start the test again in a mount namespace of its own.  Call it first.
private_mounts()
{
	[ "${KWAIT_MOUNTS:-}" = $$ ] && return
	need_root
	rm -rf "$tmp"
	KWAIT_MOUNTS=$$ exec unshare --mount --propagation private "$BASH" "$0"
}

# need_tracefs: mount it, for this test alone.  Call it, or private_mounts, first.
need_tracefs()
{
	private_mounts
	[ -d /sys/kernel/tracing/events ] || mount -t tracefs nodev /sys/kernel/tracing ||
		skip tracefs
}

# make_cgroups SUFFIX...: make the cgroup $parent followed by each, for this test alone.  Its
# directory is $root$parent.  This fails if there is no cgroup2 mount.
make_cgroups()
{
	local suffix

	root=$(findmnt -n -t cgroup2 -o TARGET | head -1)
	[ -n "$root" ] || return
	parent=$(sed -n 's/^0:://p' /proc/self/cgroup)
	parent=${parent%/}/kwait.$$
	for suffix; do
		mkdir "$root$parent$suffix" || die "cannot make cgroups"
		at_exit rmdir "$root$parent$suffix"
	done
}

## Commands

# run COMMAND...: leave its output in the files $out and $err, and set $status.
run()
{
	"$@" > "$out" 2> "$err"
	status=$?
}

# spawn COMMAND...: start it in the background, with SIGINT not ignored, and set $pid.
spawn()
{
	env --default-signal=INT,QUIT "$@" <&0 &
	pid=$!
	kwait_pids+=("$pid")
}

# reap PID [SIGNAL]: wait for the end of a spawned process, and set $status.
reap()
{
	local i

	[ $# -lt 2 ] || kill "-$2" "$1"
	wait "$1" 2>/dev/null
	status=$?
	for i in "${!kwait_pids[@]}"; do
		[ "${kwait_pids[i]}" != "$1" ] || unset 'kwait_pids[i]'
	done
}

# wait_for WHAT COMMAND...: repeat it until it succeeds; die after two minutes.
wait_for()
{
	local what=$1 deadline=$((SECONDS + 120))

	shift
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || die "gave up waiting for $what"
		sleep 0.05
	done
}

## Checks.  The first argument of each says what is being checked.

pass()
{
	kwait_checks=$((kwait_checks + 1))
	echo "ok: $1"
}

# fail WHAT WHY [FILE...]: also show how the files begin.
fail()
{
	kwait_checks=$((kwait_checks + 1))
	kwait_failures=$((kwait_failures + 1))
	echo "FAIL: $1: $2"
	shift 2
	[ $# = 0 ] || head -q -n 20 "$@" | cut -c 1-1000 | sed 's/^/	| /'
	return 1
}

# check WHAT COMMAND...: it succeeds.  For [ ... ], cmp and the like.
check()
{
	if "${@:2}"; then pass "$1"; else fail "$1" "not true: ${*:2}"; fi
}

# check_eq WHAT GOT WANT
check_eq()
{
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "got '$2', want '$3'"; fi
}

# check_range WHAT GOT MIN MAX: integers.  An empty MAX is no limit.
check_range()
{
	if [[ $2 =~ ^-?[0-9]+$ ]] && [ "$2" -ge "$3" ] && [ "$2" -le "${4:-$2}" ]; then
		pass "$1 ($2)"
	else
		fail "$1" "got '$2', want $3 to ${4:-any}"
	fi
}

# check_near WHAT GOT WANT PERCENT [SLACK]: integers, within PERCENT of WANT plus SLACK.
check_near()
{
	local margin

	if ! [[ $3 =~ ^[0-9]+$ ]]; then
		fail "$1" "the known answer '$3' is not a number"
		return
	fi
	margin=$(($3 * $4 / 100 + ${5:-0}))
	check_range "$1" "$2" $(($3 - margin)) $(($3 + margin))
}

# check_match WHAT FILE REGEX: some line matches the extended regular expression.
check_match()
{
	if grep -aqE -e "$3" "$2"; then pass "$1"; else fail "$1" "no line matches '$3'" "$2"; fi
}

# check_no_match WHAT FILE REGEX
check_no_match()
{
	grep -aE -e "$3" "$2" > "$tmp/matches"
	if [ $? = 1 ]; then pass "$1"; else fail "$1" "'$3' must not match" "$tmp/matches"; fi
}

# check_ok WHAT COMMAND...: run it; the status is 0.
check_ok()
{
	run "${@:2}"
	if [ "$status" = 0 ]; then pass "$1"; else fail "$1" "status $status: ${*:2}" "$err"; fi
}

# check_error WHAT STATUS REGEX COMMAND...: run it; it ends with STATUS and stderr matches.
# The STATUS "error" is any but those of success and of a crash: perf returns -errno.
check_error()
{
	local good=$2

	run "${@:4}"
	if [ "$2" = error ] && ((status > 0 && (status < 130 || status > 143))); then
		good=$status
	fi
	if [ "$status" = "$good" ]; then
		check_match "$1" "$err" "$3"
	else
		fail "$1" "status $status, want $2: ${*:4}" "$err"
	fi
}

## JSON

kwait_jq_options=()
# shellcheck disable=SC2016 # these are jq's variables
kwait_jq='
def rows(condition): [.rows[] | select(condition)];
def sum(value): map(value // 0) | add // 0;
def count(condition): rows(condition) | sum(.count);
def total(condition): rows(condition) | sum(.total_ns);
def fn: sub("\\+0x[0-9a-f]+$"; "") | sub("\\.(isra|constprop|part|cold|llvm).*$"; "");
def caller: .key.caller // "" | fn;
def through($regex): any((. // [])[]; fn | test($regex));
def among($list): . as $x | any($list[]; . == $x);
'

# query FILE FILTER [JQ OPTION...]: jq -rc, with the definitions above.  For example
#	query p.json 'total(caller == "pipe_ioctl")'
#	query p.json 'count(.key.stack | through("sys_ioctl"))'
query()
{
	jq -rc "${kwait_jq_options[@]}" "${@:3}" "$kwait_jq $2" "$1"
}

# check_jq WHAT FILE FILTER WANT [JQ OPTION...]
check_jq()
{
	local got

	if got=$(query "$2" "$3" "${@:5}" 2>&1) && [ "$got" = "$4" ]; then
		pass "$1"
	else
		fail "$1" "'$3' gives '$got', want '$4'" "$2"
	fi
}
