#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock names and objects of loads with a known answer (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

profile=$tmp/profile.json
answers=$tmp/answers

# One trace for all: each load's waiters have a thread name of their own.  The files of the
# reuse loads are freed one after the other, so that their addresses tend to come back.
reuse=()
for i in {1..12}; do
	reuse+=(fpos hold=0 waiters=1 "file=$tmp/reuse-$i" "name=reuse-$i")
done
long=$(printf 'x%.0s' {1..200})

check_ok "trace" perf lock con -b --group-by lock,object,thread,addr --format json \
	--output "$profile" -- perf test -w lockwait hold=20 "out=$answers" \
	pipe name=w-pipe \
	fpos name=w-fpos "file=$tmp/hot.log" \
	inode name=w-inode "file=$tmp/table, \"one\".db" \
	task name=w-task \
	fpos name=w-long "file=$tmp/$long-1" \
	fpos name=w-long "file=$tmp/$long-2" \
	"${reuse[@]}"

# waits THREAD LOCK OBJECT WANT: how often those threads waited for that lock of that object.
waits()
{
	# shellcheck disable=SC2016 # these are jq's variables
	check_jq "$1 waits for $2 of '${3:0:30}'" "$profile" \
		'count(.key.thread == $thread and .key.lock == $lock and .key.object == $object)' \
		"$4" --arg thread "$1" --arg lock "$2" --arg object "$3"
}

waits w-pipe pipe_inode_info.mutex "" 3
waits w-fpos file.f_pos_lock hot.log 3
waits w-long file.f_pos_lock "$long-1" 3
waits w-long file.f_pos_lock "$long-2" 3

# With PREEMPT_RT a writer may wait twice: for the lock inside, and then for the readers.
check_jq "w-inode waits for inode.i_rwsem of its file" "$profile" \
	'count(.key.thread == "w-inode" and .key.lock == "inode.i_rwsem" and
	       .key.object == "table, \"one\".db") | . >= 3 and . <= 6' true

owner=$(jq -rs 'map(select(.load == "task"))[0].pid' "$answers")
check_jq "w-task waits for task_struct.perf_event_mutex of its process" "$profile" \
	"count(.key.thread == \"w-task\" and .key.lock == \"task_struct.perf_event_mutex\" and
	       (.key.object | endswith(\" ($owner)\")))" 3

check_jq "a reused address inherits no name" "$profile" \
	'count((.key.thread | startswith("reuse-")) and .key.lock == "file.f_pos_lock" and
	       .key.object == .key.thread)' 12

for keys in lock thread; do
	check_ok "regroup by $keys" perf lock con -i "$profile" --group-by $keys --format json \
		--output "$tmp/$keys.json"
done
check_jq "regrouping keeps the mark of an inferred name" "$tmp/lock.json" \
	'[("pipe_inode_info.mutex", "inode.i_rwsem") as $lock |
	  rows(.key.lock == $lock)[].inferred]' '[true,null]'
check_jq "and drops it with the name" "$tmp/thread.json" 'count(.inferred)' 0

# Without the address in the key, instances add up, although they are long freed.
check_ok "trace by lock" perf lock con -b --group-by lock --format json --output "$profile" -- \
	perf test -w lockwait distinct locks=50 pipe hold=0 times=2
check_jq "one row for all files" "$profile" '[rows(.key.lock == "file.f_pos_lock")[].count]' "[50]"
check_jq "one row for all pipes" "$profile" \
	'[rows(.key.lock == "pipe_inode_info.mutex")[].count]' "[6]"

# Only the stack tells a pipe's type.  The mark lasts for as long as the name, and is no key.
marks='.rows | map(select(.key.lock == "pipe_inode_info.mutex" and .inferred) | .count)'
check_jq "an inferred name is marked" "$profile" "$marks" "[6]"
jq -c 'del(.rows[].inferred)' "$profile" > "$tmp/unmarked.json"
check_ok "merge" perf lock con -i "$tmp/unmarked.json" -i "$profile" --format json \
	--output "$tmp/merged.json"
check_jq "so is a row that it is a part of" "$tmp/merged.json" "$marks" "[12]"
check_ok "--diff" perf lock con -i "$profile" --diff "$tmp/unmarked.json" --format json \
	--output "$tmp/diff.json"
check_jq "a base without marks has the same rows" "$tmp/diff.json" \
	"[($marks), (.rows | map(.change_ns) | unique)]" "[[6],[0]]"

check_ok "-l" perf lock con -bl -- perf test -w lockwait hold=20 task fpos "file=$tmp/hot.log"
check_match "upstream's columns, then the name and the object" "$err" \
	'^ +3 .* [0-9a-f]{16} +&[a-z_]+ \((mutex|rt-?mutex)\) +file\.f_pos_lock +hot\.log$'
check_match "a task's lock" "$err" ' &task_struct \([a-z-]+\) +task_struct\.perf_event_mutex '

finish
