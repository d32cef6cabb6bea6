#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: names in a module that another version replaces (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

busybox=/run/guest/busybox

# shellcheck disable=SC2317 # wait_for calls it
has_lines()
{
	local lines

	mapfile lines < "$1" && [ ${#lines[@]} -ge "$2" ]
}

# Return when an interval that begins after now has been printed.
await_intervals()
{
	local name lines

	for name in lock-intervals kwork-intervals; do
		mapfile lines < "$tmp/$name.json"
		wait_for "$name" has_lines "$tmp/$name.json" $((${#lines[@]} + 3))
	done
}

visit()
{
	await_intervals
	echo 1 > /sys/module/visitor/parameters/run
	await_intervals
}

# These two never see the first version at the start or the end of an interval.
trace lock perf lock con -ab -Y mutex --group-by caller,lock
trace kwork perf kwork report -b -k workqueue
await_traces
$busybox insmod /run/guest/visitor-first.ko || die "cannot load the first version"
at_exit $busybox rmmod visitor

touch "$tmp"/{lock,kwork}-intervals.json
trace lock-intervals perf lock con -ab -Y mutex -I 300 --group-by caller,lock
trace kwork-intervals perf kwork report -b -k workqueue -I 300
await_traces
visit
$busybox rmmod visitor
$busybox insmod /run/guest/visitor-later.ko || die "cannot load the later version"
visit
stop_traces

for name in lock-intervals kwork-intervals; do
	jq -s '{rows: map(.rows[]), notes: map(.notes[]?)}' "$tmp/$name.json" \
		> "$tmp/$name-sum.json"
done
told='expect("one note names the module"; [.notes[]? | select(test("visitor was"))] | length; 1)'

verify lock-intervals-sum "$told"',
	(("kwait_first", "kwait_later") as $name | ("\($name)_lock", "\($name).lock") as $lock |
	 expect("\($name)_wait waits for \($lock)";
		count(caller == "\($name)_wait" and .key.lock == $lock); 1))'
verify kwork-intervals-sum "$told"',
	(("kwait_first_work", "kwait_later_work") as $name |
	 expect("\($name) runs"; count(.key.name == $name); 1))'

# Where the later version lies is the kernel's choice.  If it is the same place, neither has names.
verify lock "$told"',
	between("no caller has the waits of another"; count(caller == "kwait_later_wait"); 0; 2),
	expect("nor has a lock"; count(.key.lock | test("kwait_")); 0),
	expect("all waits are there"; count(caller | test("^(0x|kwait_later_wait)")); 4)'
verify kwork "$told"',
	between("no item has the runs of another"; count(.key.name == "kwait_later_work"); 0; 1),
	expect("all runs are there"; count(.key.name | test("^(0x|kwait_later_work)")); 2)'
finish
