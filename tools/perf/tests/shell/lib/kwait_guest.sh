# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests that need a throw-away machine and the kwait test module.
# Their descriptions avoid the words that select the other tests by name.
#
# perf starts slowly under emulation, so a test starts all its traces at once,
# runs its loads under all of them, and then checks each against the module:
#
#	trace callers perf lock con -ab
#	trace threads perf lock con -abt
#	load locks nested
#	stop_traces
#	verify callers 'answer("a mutex"; waiter("mutex"); "mutex")'

# shellcheck source=kwait.sh
. "${BASH_SOURCE[0]%/*}/kwait.sh"

if ! in_guest || [ ! -e /proc/kwait ]; then
	skip "the kwait test module, which only a guest loads"
fi

declare -A tracers=()
mkfifo "$tmp/silent" "$tmp/stop"
exec 7<> "$tmp/silent" 8<> "$tmp/stop"

# hold NAME COMMAND...: start a perf command, and give it a workload that lasts
# until stop_traces.  Its messages go to $tmp/NAME.log.
hold()
{
	[ ${#tracers[@]} != 0 ] || echo reset > /proc/kwait
	spawn "${@:2}" -- sh -c 'echo >&9; read -r line <&8' > "$tmp/$1.log" 2>&1 \
		9> "$tmp/$1.started"
	tracers[$1]=$pid
}

# trace NAME COMMAND...: the same, with the profile in $tmp/NAME.json.
trace()
{
	hold "$@" --format json --output "$tmp/$1.json"
}

# await_traces: return when all are tracing.
await_traces()
{
	local name

	for name in "${!tracers[@]}"; do
		until [ -s "$tmp/$name.started" ]; do
			kill -0 "${tracers[$name]}" 2>/dev/null ||
				die "the trace '$name' did not start: $(< "$tmp/$name.log")"
			# Only a pause.  bash can lose a line that comes just as read times out.
			read -r -t 0.1 -u 7
		done
	done
}

# load COMMAND...: have the module run these loads.
load()
{
	local command

	await_traces
	for command; do
		echo "$command" > /proc/kwait || die "the module refuses '$command'"
	done
}

# reap_traces: wait for their ends, which must be good ones.
reap_traces()
{
	local name

	for name in "${!tracers[@]}"; do
		reap "${tracers[$name]}"
		[ "$status" = 0 ] || fail "the trace '$name'" "status $status" "$tmp/$name.log"
	done
	tracers=()
}

# stop_traces: end them, and put the module's answers in $tmp/answers.json.
stop_traces()
{
	await_traces
	printf '%.0s\n' "${!tracers[@]}" >&8
	reap_traces
	printf '%s\n' "$(< /proc/kwait)" > "$tmp/answers.json"
}

# The clocks of the module and of BPF are the same, but are read in different ways.
# shellcheck disable=SC2016 # these are jq's variables
guest_jq='
def called($name): .key.caller // "" | startswith("kwait_wait_\($name)+");
# Any other lock has a spinlock inside, which the same caller may wait for as well.
def spins: among(["raw", "spin", "outer", "inner", "idle", "lone", "child", "parent"]);
def waiter($name): called($name) and (.key.type != "spinlock" or ($name | spins));
def expect($what; $got; $want):
	if $got == $want then "ok \($what)"
	else "bad \($what): got \($got | tojson), want \($want | tojson)" end;
def between($what; $got; $low; $high):
	if $got >= $low and $got <= $high then "ok \($what) (\($got) in \($low)..\($high))"
	else "bad \($what): got \($got), want \($low) to \($high)" end;
def known($name): $answers[0][$name] // error("the module has no answer for \($name)");
def timed($what; $ns; $name): known($name) as $known |
	between($what; $ns; $known.low_ns - 100000; $known.high_ns + 100000);
def answer($what; condition; $name):
	expect("\($what): count"; count(condition); known($name).count),
	timed("\($what): time"; total(condition); $name);
def keys_of(condition; value): rows(condition) | map(.key | value) | unique;
# The load "cascade", in a kwork report and in a lock profile by work.
def nested_handlers:
	def handler($name): .key.name | startswith("kwait_\($name):");
	(("child", "parent") as $name |
	 answer("the \($name) handler"; handler($name); "\($name) run")),
	timed("the parent without its child"; rows(handler("parent")) | sum(.net_ns); "parent net");
def waits_in_handlers: ("child", "parent") as $name |
	answer("a wait in the \($name) handler";
	       waiter($name) and (.key.work | startswith("kwait_\($name):")); $name);
'

# verify NAME PROGRAM [JQ OPTION...]: one run of jq on $tmp/NAME.json, of which
# each expect(), between(), timed() and answer() is a check.
verify()
{
	local verdict text

	if ! query "$tmp/$1.json" "$guest_jq $2" --slurpfile answers "$tmp/answers.json" \
		"${@:3}" > "$tmp/verdicts" 2>&1 || [ ! -s "$tmp/verdicts" ]; then
		fail "$1" "cannot be checked" "$tmp/verdicts" "$tmp/$1.log"
		return
	fi
	while read -r verdict text; do
		if [ "$verdict" = ok ]; then pass "$1: $text"; else fail "$1" "$text"; fi
	done < "$tmp/verdicts"
}

# kernel_has TYPE: does the kernel's BTF hold this name?  Quicker than kallsyms.
kernel_has()
{
	grep -qzxF "$1" /sys/kernel/btf/vmlinux
}

# tell_runqueues: give the module the address that "core-locks" needs.
tell_runqueues()
{
	local line

	line=$(grep -m1 ' runqueues$' /proc/kallsyms) || die "kallsyms lacks runqueues"
	echo "0x${line%% *}" > /sys/module/kwait/parameters/runqueues
}
