#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: CPUs that come and go during a trace (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# set_online CPU 0|1
set_online()
{
	echo "$2" > "/sys/devices/system/cpu/cpu$1/online" || die "cannot switch CPU $1"
}

# The module waits and works on CPU 1, which is away at the start and at the end.
at_exit set_online 1 1
set_online 1 0
trace waits perf lock con -ab --group-by caller,type,cpu
trace delay perf kwork latency -b
await_traces
for _ in 1 2; do
	set_online 1 1
	load globals nested tasklet
	set_online 1 0
done
stop_traces

verify waits '
	(("global", "outer", "inner") as $name |
	 answer($name; waiter($name) and .key.cpu == 1; $name)),
	expect("no wait is left open on the CPU"; rows(.key.cpu == 1) | sum(.pending); 0)
'
verify delay 'answer("tasklets"; .key.name == "HI" and .key.cpu == 1; "tasklet delay")'
finish
