#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: global variables found without their symbols, against the true ones (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root
has_symbol tasklist_lock || skip CONFIG_KALLSYMS_ALL

# Leave perf the symbols of a kernel without CONFIG_KALLSYMS_ALL.
sed '/ _etext$/q' /proc/kallsyms > "$tmp/text"
check_ok "-L takes their names" perf lock con -ab -vv --kallsyms "$tmp/text" -t \
	-L rtnl_mutex,cgroup_mutex,rename_lock,init_ipc_ns.ids.rwsem --duration 0
sed -n 's/^Lock names: \([^ ]*\) is at \([0-9a-f]*\), \([0-9]*\) bytes$/\1 \2 \3/p
	s/^Lock names: \([^ ]*\) is not found$/\1/p' "$err" > "$tmp/list"

# The true symbols, and the one that follows each at a higher address
declare -A ends=() exists=() found=()
open=()
while read -r addr _ name; do
	for last in "${open[@]}"; do
		[ "${last#*@}" = "$addr" ] || ends[$last]=$addr
	done
	[ "$addr" = "${previous:-}" ] || open=()
	open+=("$name@$addr")
	previous=$addr
	exists[$name]=1
done < <(cut -d ' ' -f 1 "$tmp/list" | grep -wF -A 3 --no-group-separator -f - /proc/kallsyms)

wrong=()
while read -r name addr size; do
	[ -n "$addr" ] || continue
	found[$name]=1
	end=${ends[$name@$addr]:-$addr}
	((0x$end - 0x$addr >= size)) || wrong+=("$name")
done < "$tmp/list"
check_eq "each address is the symbol's, and no size covers the next one" "${wrong[*]}" ""
check_range "how many are found" "${#found[@]}" 140 ""

missed=()
while read -r name _; do
	[ -n "${found[$name]:-}" ] || [ -z "${exists[$name]:-}" ] || missed+=("$name")
done < "$tmp/list"
echo "not found: ${missed[*]}"
check_range "how many of this kernel's are not" "${#missed[@]}" 0 12

finish
