#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: the fast unwinder takes a storm, and sees through return probes (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

tracing=/sys/kernel/tracing
if [ ! -d $tracing/events ]; then
	mount -t tracefs nodev $tracing || skip tracefs
	at_exit umount $tracing
fi
# So many stacks may come from the kernel before the fast unwinder is trusted.
learning=64

# score NAME: read how the unwinder of that trace has fared.
score()
{
	read -r _ _ _ _ _ _ _ _ different _ kernel _ < <(grep '^unwind check: ' "$tmp/$1.log")
	check_eq "$1: no sampled stack differs" "$different" 0
	check_no_match "$1: it stays on" "$tmp/$1.log" 'fast unwinder is off'
}

# set_tracing FILE TEXT
set_tracing()
{
	echo "$2" > "$tracing/$1" || die "$1 refuses '$2'"
}

trace callers perf lock con -ab -vv --group-by caller
trace tasks perf lock con -abl -vv -L '&task_struct'
trace probed perf lock con -ab -vv --group-by caller,type
await_traces
# A busy host can leave a storm with few waits; those of "distinct" are certain.
check_ok "a storm" perf test -w lockwait ms=500 mutexstorm distinct locks=200 task
for name in callers tasks; do
	reap "${tracers[$name]}" INT
	unset "tracers[$name]"
done

score callers
waits=$(query "$tmp/callers.json" 'count(true)')
check_range "waits" "$waits" 200 ""
check_range "the kernel unwinds a tenth at most" "$kernel" 16 $((waits / 10 + learning))
score tasks
check_range "-L: the kernel unwinds no storm" "$kernel" 0 "$learning"
check_range "-L: waits" "$(query "$tmp/tasks.json" 'count(true)')" 1 ""

# By now the third trace trusts the fast unwinder, and remembers the storm's stack.
set_tracing kprobe_events 'r64:kwait/returns mutex_lock'
at_exit set_tracing kprobe_events ''
set_tracing events/kwait/enable 1
check_ok "a storm under a kretprobe" perf test -w lockwait ms=100 mutexstorm
load globals
set_tracing events/kwait/enable 0
check_match "the kretprobe has fired" "$tracing/kprobe_profile" 'returns +[1-9]'

set_tracing set_ftrace_filter mutex_lock
at_exit set_tracing set_ftrace_filter ''
set_tracing current_tracer function_graph
load globals
check "function_graph has fired" grep -q -m1 'mutex_lock.*(' "$tracing/trace"
set_tracing current_tracer nop
stop_traces

score probed
verify probed '
	expect("no trampoline is a caller";
	       keys_of(caller | test("rethook|kretprobe|return_to_handler"); .caller); []),
	(("global", "member") as $name | answer($name; waiter($name); $name))
'

# --stack-skip takes the path of an x86 kernel without ORC.
check_ok "the verifier accepts the deepest stacks without the fast unwinder" \
	perf lock con -abq --stack-skip 1 --max-stack 127 --group-by stack --duration 0
check_ok "and with it" perf lock con -abq --max-stack 127 --group-by stack --duration 0
finish
