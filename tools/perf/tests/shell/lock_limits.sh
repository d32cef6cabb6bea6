#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention conserves count and time when tables are full (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

# The kernel skips a program that is interrupted by its own event, whatever the tables hold.
lost='.lost | .total - .recursion'

# conserved WHAT: all rows together have all waits.  Threads that start add a few.
conserved()
{
	check_range "$1: count" "$(ask 'all_rows[0] - ($answers | sum(.count))')" 0 "$2"
	check_near "$1: time" "$(ask 'all_rows[1]')" "$(ask '$answers | sum(.total_ns)')" 3
	check_profile "$1: nothing is lost" "$lost" 0
}

trace "-M 4" -M 4 -Y mutex,rwsem:W --group-by thread,type,caller,stack -- \
	hold=50 waiters=4 pipe fpos inode handover
conserved "-M 4" 30
check_match "the warning says what to raise" "$err" -M
check_range "the rest is in (other)" "$(ask 'count(.key.caller == "(other)")')" 1 ""
check_profile "no caller gets another's waits" '[$answers[] as $a |
	rows((.key.tid | among($a.tids)) and .total_ns > 4e7)[] | at_load($a.load)] | all' true

trace "10,000 waiters" -Y mutex -- pipe waiters=10000 hold=200
check_waits "10,000 waiters" \
	'answer("pipe") as $a | ["pipe", rows(at("pipe_ioctl")), 10000, $a.total_ns]'
check_profile "nothing is lost" "$lost" 0

trace "100,000 locks" -l -Y mutex -- distinct locks=100000
conserved "100,000 locks" 1000
check_match "the warning says what to raise" "$err" -M
check_range "the default holds 4,096 rows" "$(ask '.rows | length')" 4096 ""

trace "-M 30000" -M 30000 -l -Y mutex -S sys_lseek -- distinct locks=20000
check_profile "a row for each lock" \
	'[(.rows | length), (.rows | map(.count) | unique)]' '[20000,[1]]'
check_no_match "so much memory needs no warning" "$err" 'kernel memory'

# The command runs while the maps exist, and the kernel tells their size.
check_ok "-M 1000000" perf lock con -b -M 1000000 -x , -- \
	sh -c 'echo started >&2; cat /proc/$PPID/fdinfo/* 2> /dev/null; true'
check_near "a warning at the start gives the MiB of kernel memory" \
	"$(sed -n '1s/^# Warning: this trace takes \([0-9]*\) MiB .* -M .*/\1/p' "$err")" \
	"$(awk '$1 == "memlock:" { size = $2 } $1 == "map_id:" { maps[$2] = size }
		END { for (id in maps) sum += maps[id]; print int(sum / 2^20) }' "$out")" 2

# The second tracer also puts more frames on top of the first one's stacks.
start_tracer -a --group-by thread,type,caller --format json --output "$tmp/first.json"
trace "two instances" --group-by thread,type,caller -- pipe inode
stop_tracer
check_answers "the second instance"
mv "$tmp/first.json" "$profile"
check_answers "the first instance"

# Every boundary finds waits open, and others ending.
trace "-I" -I 20 --group-by thread,type,caller -- \
	pipe hold=150 distinct locks=5000 fpos hold=7 times=10
check_range "intervals" "$(jq -s length "$profile")" 10 ""
check_range "intervals in which a wait is only pending" \
	"$(ask 'rows(of(answer("pipe")) and .pending > 0 and .count == 0) |
	select(length > 0) | 1' | wc -l)" 1 ""
jq -s '{rows: map(.rows[])}' "$profile" > "$tmp/joined" && mv "$tmp/joined" "$profile"
check_waits "all intervals together" \
	'answer("pipe") as $a | ["pipe", rows(of($a)), $a.count, $a.total_ns, ($a | doubt)]'
check_profile "no wait is lost or repeated at a boundary" \
	'[$answers[] as $a | count(of($a)) - $a.count] | unique' '[0]'

trace "--min-time" --min-time 400ms --group-by thread,type,caller -- pipe hold=1 fpos hold=450
check_profile "drops the short waits" 'count(of(answer("pipe")))' 0
check_waits "keeps the long ones" \
	'answer("fpos") as $a | ["fpos", rows(of($a)), $a.count, $a.total_ns, ($a | doubt)]'
check_profile "the worst wait is the longest" \
	'answer("fpos") as $a | rows(of($a)) | map(.max_ns) | max / $a.max_ns |
	. > 0.98 and . < 1.001' true

trace "--sample" --sample 10 -S sys_lseek -Y mutex -- distinct locks=20000
check_near "scales the count" "$(ask 'all_rows[0]')" 20000 15
check_profile "in steps of ten" 'all_rows[0] % 10' 0
check_ok "as text" perf lock contention -i "$profile"
check_match "it is marked as an estimate" "$err" '[Ee]stimate'

finish
