#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention with symbols that lack or resemble a section's bounds (exclusive)

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

check_ok "record" perf lock record -o "$tmp/perf.data" -- "${lockwait[@]}" pipe hold=20

# report WHAT SCRIPT: read the recording with the symbols that this script of sed's leaves.
report()
{
	sed "$2" /proc/kallsyms > "$tmp/kallsyms"
	check_ok "$1" perf lock contention -i "$tmp/perf.data" --kallsyms "$tmp/kallsyms" \
		--group-by thread,type,caller --format json --output "$profile"
}

waiting='rows(.key.thread == "lw-waiter" and .total_ns > 1e7) | map(caller) | unique'

for name in __start_piping __stop_piping __end_piping; do
	report "a function called $name" "s/ pipe_ioctl\$/ $name/"
	check_profile "is a caller like any other" "$waiting" "[\"$name\"]"
done

for bound in __{sched,lock}_text_{start,end}; do
	report "without $bound" "/ $bound\$/d"
	check_match "a warning names it" "$err" "lack $bound"
	check_profile "the locking code is not taken for the caller" "$waiting" '["(unknown)"]'
done

finish
