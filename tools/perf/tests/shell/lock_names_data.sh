#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock names and -L from perf.data (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_tracefs

data=$tmp/perf.data
profile=$tmp/profile.json

check_ok "record" perf lock record -o "$data" -- \
	perf test -w lockwait hold=10 pipe name=w-pipe task name=w-task

check_ok "by address" perf lock con -i "$data" --group-by addr,lock,thread --format json \
	--output "$profile"
check_match "it says which names need tracing" "$err" 'perf.data has just the addresses.* -b'
check_jq "no name is made up" "$profile" '[rows(.key.thread == "w-pipe")[].key.lock] | unique' \
	'["(unnamed)"]'
addr=$(query "$profile" 'rows(.key.thread == "w-pipe") | max_by(.total_ns).key.addr')

check_ok "-L ADDRESS" perf lock con -i "$data" -L "$addr" --group-by addr,thread --format json \
	--output "$profile"
check_jq "only that lock" "$profile" '[.rows[].key.addr] | unique | join(" ")' "$addr"
check_jq "with its waits" "$profile" 'count(.key.thread == "w-pipe") >= 3' true

# Make that lock a member of a global variable.  Some kernels list variables as text.
grep -E ' (_text|_stext|_etext)$' /proc/kallsyms > "$tmp/kallsyms"
printf '%x T _sdata\n%x t made_up\n%x D tasklist_lock\n%x T _edata\n' $((addr - 64)) \
	$((addr - 16)) $((addr + 64)) $((addr + 128)) >> "$tmp/kallsyms"
check_ok "-L SYMBOL" perf lock con -i "$data" --kallsyms "$tmp/kallsyms" -L made_up \
	--group-by lock,thread --format json --output "$profile"
check_jq "symbol and offset" "$profile" \
	'count(.key.thread == "w-pipe" and .key.lock == "made_up+0x10") >= 3' true
check_jq "and no other lock" "$profile" 'count(.key.lock | startswith("made_up+") | not)' 0

check_error "a cache" error "'&filp' can be told .* -b" perf lock con -i "$data" -L '&filp'
check_error "mmap_lock" error "'mmap_lock' can be told .* -b" perf lock con -i "$data" -L mmap_lock
check_error "a member" error "STRUCT.MEMBER needs -b" perf lock con -i "$data" -L inode.i_rwsem

finish
