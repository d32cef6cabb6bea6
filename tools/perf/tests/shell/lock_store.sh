#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention says when its store of stacks and names is full (exclusive)

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

files=12000
loads=(hold=0 waiters=1)
for ((i = 0; i < files; i++)); do
	loads+=(fpos "file=$i")
done
named='count(.key.object | test("^[0-9]+$"))'
told='.notes // [] | map(select(test("store of stacks and names was full"))) | length'

lockwait=(env -C "$tmp" "${lockwait[@]}")
trace "more names than there is room for" -L file.f_pos_lock --group-by object -- "${loads[@]}"
check_profile "a note says so" "$told" 1
check_profile "no wait is lost" "$named + count(.key.object == \"(other)\")" $files

advice=$(sed -nE 's/.* raise -M to ([0-9]+) .*/\1/p' "$err")
trace "-M as advised" -M "$advice" -L file.f_pos_lock --group-by object -- "${loads[@]}"
check_profile "no note" "$told" 0
check_profile "every object has its name" "$named" $files

finish
