#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: spinning that fires no event (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

trace plain perf lock con -ab
trace sampled perf lock con -ab --hidden-spin
load lone-spinner globals lone-spinner
stop_traces

if grep -qw hypervisor /proc/cpuinfo; then
	check_match "the warning names virt_spin_lock" "$tmp/plain.log" virt_spin_lock
else
	check_no_match "no warning with native spinlocks" "$tmp/plain.log" virt_spin_lock
fi
verify plain '
	expect("the events miss the spinner"; count(waiter("lone")); 0),
	answer("sleeping waits are still seen"; waiter("global"); "global")
'
# Samples are missed while the host keeps the emulated CPU from running, so the module counts
# the milliseconds in which its own timer got through.  A few samples hit a softirq instead,
# and each wait can gain one.
verify sampled '
	between("sampling finds the spinner"; rows(waiter("lone")) | sum(.hidden_spin_ns);
		known("lone ticks").low_ns * 0.9; known("lone") | .high_ns + .count * 1.01e6),
	between("the timer got through"; known("lone ticks").low_ns; 20e6; known("lone").high_ns)
'
finish
