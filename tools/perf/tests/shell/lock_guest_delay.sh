#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: -J delays the winner of one mutex and no other (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

trace delay perf lock con -ab -J 10ms@kwait_global_lock
for _ in 1 2 3; do
	load globals
done
stop_traces

# The quickest of six hand-overs is hardly ever disturbed.
verify delay '
	between("the chosen mutex is 10 ms late"; known("global").wake_ns; 10e6; 19e6),
	between("another is not"; known("member").wake_ns; 0; 9e6),
	(("global", "member") as $name | answer($name; waiter($name); $name))
'
finish
