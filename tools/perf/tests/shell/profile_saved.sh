#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork profile files: read, regroup, merge, diff (exclusive)

# The files in profiles/ stand for what users have saved.  They must never change.

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"

lock=$(dirname "$0")/profiles/lock-v1.json
kwork=$(dirname "$0")/profiles/kwork-latency-v1.json

# check_text WHAT FILE: it holds what standard input does.
check_text()
{
	if diff -u - "$2" > "$tmp/diff"; then pass "$1"; else fail "$1" "differs" "$tmp/diff"; fi
}

test_version_1()
{
	local whole='def bare: del(.rows[] | .p50_ns, .p90_ns, .p99_ns, .p999_ns) | .rows |= sort;'
	local newer='del(.stuck[] | .inferred, .owner_is_likely, .likely_readers,
			 .likely_reader_tids)'

	check_ok "read version 1" perf lock con -i "$lock" --format json --output "$tmp/same.json"
	check_match "its losses are told" "$err" 'lost 2 events \(recursion\)'
	check_jq "nothing of it is lost" "$tmp/same.json" \
		"$whole $newer | bare == (\$old[0] | bare)" true --slurpfile old "$lock"
	check_ok "read kwork's version 1" perf kwork lat -i "$kwork" --format json
	check_jq "nothing of that is lost" "$out" "$whole bare == (\$old[0] | bare)" true \
		--slurpfile old "$kwork"

	run perf kwork lat -i "$kwork"
	head -n 7 "$out" > "$tmp/table"
	check_text "kwork's columns, on stdout" "$tmp/table" < "${kwork%.json}.txt"
	check_match "its pending item" "$out" '7\.000 ms +queued +\(w\)wb_workfn'
}

test_regroup()
{
	TZ=UTC run perf lock con -i "$lock" --group-by ' Lock' -x , \
		-F contended,wait_total,percent,spin,pending,max_thread,max_time -k p999
	grep -v '^#' "$err" > "$tmp/table"
	check_text "by lock, on stderr" "$tmp/table" <<- 'END'
	103, 500000000, 83.19, 23000000, 1, db/701, 1798156800100123000, 100000000, file.f_pos_lock
	2, 100000000, 16.64, 0, 0,"'=a,""b""
	\x1b[2J/703", 1798156800300123000, 50000000, inode.i_rwsem
	500, 1000000, 0.17, 1000000, 0, db/701, 1798156800400123000, 2000, rq.__lock
	END
	check_match "what is stuck follows as a comment" "$err" '^# .*backup \(9\)'

	run perf lock con -t -i "$lock"
	check_match "-t regroups, and escapes" "$err" ' 703   =a,"b"\\x0a\\x1b\[2J$'

	run perf lock con -i "$lock" --format folded --group-by stack
	check_text "folded stacks" "$out" <<- 'END'
	entry_SYSCALL_64_after_hwframe;do_syscall_64;ksys_lseek;fdget_pos 500000000
	entry_SYSCALL_64_after_hwframe;do_syscall_64;vfs_write;ext4_buffered_write_iter 100000000
	entry_SYSCALL_64_after_hwframe;do_syscall_64;try_to_wake_up;raw_spin_rq_lock_nested 1000000
	END
	run perf lock con --format folded --group-by type,stack \
		-i <(jq '.rows[].key.stack = []' "$lock")
	check_match "a profile without stacks has its keys alone" "$out" '^mutex 500000000$'
	run perf lock con --format folded --group-by type,stack \
		-i <(jq '.rows[0].key.stack = []' "$lock")
	check_match "but a single row without one says so" "$out" '^mutex;\(no stack\) [0-9]+$'
	run perf kwork lat -i "$kwork" --format folded -E 2
	check_text "keys as frames, and the rest of -E" "$out" <<- 'END'
	wb_workfn;cpu_1 40000000
	wb_workfn;cpu_0 5000000
	(other) 20000000
	END
	run perf kwork lat --format folded --group-by name \
		-i <(jq 'del(.rows[2]) | .rows[].key.name = "job 1.5"' "$kwork")
	check_text "no line ends in two numbers" "$out" <<< "job_1.5 45000000"
}

test_added_fields()
{
	local usual='contended, total wait, max wait, avg wait'

	jq -c '.interval = 1 | del(.stuck) | .rows[].hidden_spin_ns = 0 |
	       .rows += [{key: (.rows[0].key | .lock = "only_open"), pending: 3,
			  count: 0, total_ns: 0, min_ns: 0, max_ns: 0}]' "$lock" > "$tmp/open.json"
	run perf lock con -i "$tmp/open.json" -I 2s -x , --group-by lock -F +p99
	check_match "-F +FIELD keeps the columns that come unasked" "$err" \
		"^# output: $usual, p99, pending, est. spin, lock\$"
	check_match "and a row that is only pending" "$err" '^0, .*, 3, 0, only_open$'
	run perf lock con -i "$tmp/open.json" -I 2s -x , --group-by lock -F wait_total
	check_match "-F FIELD does not" "$err" '^# output: total wait, lock$'
}

test_sampled()
{
	local mark='estimate: 1 in 8 waits was timed' sampled=$tmp/sampled.json
	local base=(perf lock con -i "$lock" --diff "$sampled") format

	jq '.sample_period = 8' "$lock" > "$sampled"
	for format in text json folded html pprof openmetrics; do
		run perf lock con -i "$sampled" --format $format --output "$tmp/$format"
	done
	run perf lock con -i "$sampled" -x , --output "$tmp/csv"
	check_match "--sample is marked in text" "$tmp/text" "^# $mark\$"
	check_match "in CSV" "$tmp/csv" "^# $mark\$"
	check_jq "in JSON" "$tmp/json" .sample_period 8
	check_eq "in each folded line" "$(cut -d ';' -f 1 "$tmp/folded" | uniq)" "($mark)"
	check_match "in HTML" "$tmp/html" '"sample_period": 8'
	check_match "in pprof" <(gzip -dcf "$tmp/pprof") "$mark"
	check_match "in metrics" "$tmp/openmetrics" '^perf_lock_wait_sample_period 8$'

	run "${base[@]}" --format json
	check_jq "a sampled base, in JSON" "$out" '[.sample_period, .base.sample_period]' '[null,8]'
	run "${base[@]}" --format folded
	check_match "a sampled base, folded" "$out" '^\(estimate: the base timed 1 in 8\);'
}

test_merge()
{
	jq '.host = "db2" | del(.rows[].sleep_ns) | .group_by -= ["thread"]' "$lock" \
		> "$tmp/db2.json"
	check_ok "merge" perf lock con --format json -i "$lock" -i <(cat "$tmp/db2.json")
	check_jq "shared keys; twice the sums" "$out" \
		'[.group_by, .host, .duration_ns, .lost.total,
		  count(true), total(true), (.stuck | length)]' \
		'[["lock","type","caller","stack"],"(several)",4000000000,4,1210,1202000000,2]'
	check_jq "histograms merge; a part that one lacks goes" "$out" \
		'.rows[0] | [.hist, .p99_ns, .spin_ns, .sleep_ns]' \
		'[[[1048576,196],[2097152,2],[100663296,8]],96137344,46000000,null]'

	run perf lock con -i "$lock" -E 1 --format json --output "$tmp/cut.json"
	check_jq "-E cuts" "$tmp/cut.json" '[(.rows | length), .omitted.rows]' '[1,3]'
	run perf lock con -i - --format json < "$tmp/cut.json"
	check_jq "what was cut still counts" "$out" 'total(.key.lock == "(other)")' 301000000
	check_match "and is told of" "$err" 'cut with -E'

	jq -c '. as $p | range(4) as $i | $p | .interval = $i + 1 | .start_ns += $i * 2e9' "$lock" \
		> "$tmp/intervals.json"
	run perf lock con -i "$tmp/intervals.json" --format json
	check_jq "intervals add up, but a wait is pending once" "$out" \
		'[count(true), (.rows | sum(.pending)), (.stuck | length), .interval]' \
		'[2420,1,1,null]'
	run perf lock con -t --format json -i <(jq -c '.interval as $i |
		.rows[].key.tid += $i % 2 * 10 | .rows[].pending = $i' "$tmp/intervals.json")
	check_jq "in the row that had it last" "$out" \
		'[(rows(.key.tid < 710) | sum(.pending)), (rows(.key.tid > 710) | sum(.pending))]' \
		'[16,0]'
	run perf lock con -i "$tmp/intervals.json" --format html -I 2s
	check_match "a sum of intervals keeps the last one's lists" "$out" \
		'"stuck": \[\{[^}]*"backup"[^}]*\}\]'
	run perf lock con -i "$tmp/intervals.json" --format json -I 4s
	check_jq "-I joins intervals" "$out" \
		'map([.interval, count(true)])' '[[1,1210],[2,1210]]' -s
}

# Half as long, another build: the position lock got better, and the run queue's is gone.
test_diff()
{
	sed 's/+0x7c/+0x91/g; s/\.isra\.0+0x4d/+0x55/g' "$lock" |
		jq '.duration_ns /= 2 | del(.rows[0, 1]) | .rows[0].total_ns = 50e6 |
		    .rows[1].key.caller = "new_code+0x1"' > "$tmp/after.json"

	check_ok "diff" perf lock con -i "$tmp/after.json" --diff "$lock" --group-by caller \
		--format json
	check_jq "by change in rate, and by function" "$out" \
		'.rows | map([.key.caller, .total_ns, .base.total_ns, .change_ns])' \
		"$(jq -c . <<< '[["fdget_pos", 0, 500000000, -250000000],
				 ["new_code", 1000000, 0, 1000000],
				 ["raw_spin_rq_lock_nested", 0, 1000000, -500000],
				 ["ext4_buffered_write_iter", 50000000, 100000000, 0]]')"
	run perf lock con -i "$tmp/after.json" --diff "$lock" --group-by caller -F wait_total
	check_match "as text" "$err" '^ +0 ns +52 +250.00 ms +-250.00 ms +-100.0%   fdget_pos$'
	check_match "a new row" "$err" '\+1.00 ms +new   new_code$'
	run perf lock con -i "$tmp/after.json" --diff "$lock" --group-by caller --format folded
	check_match "folded, before and after" "$out" '^fdget_pos 250000000 0$'
}

test_resaved()
{
	local form

	jq -S . "$lock" > "$tmp/jq"
	jq -s 'map(.new = {a: [1]} | .rows[].key.new = 1)' "$lock" > "$tmp/array"
	{ printf '\xef\xbb\xbf'; sed 's/$/\r/' "$tmp/jq"; } > "$tmp/notepad"
	{ printf '\xff\xfe'; sed 's/$/\r/; s/./&\x00/g' "$lock" | sed -z 's/\n/\n\x00/g'; } \
		> "$tmp/powershell"
	for form in jq array notepad powershell; do
		run perf lock con -i "$tmp/$form" --format json
		check "saved again: $form" cmp "$out" "$tmp/same.json"
	done
}

test_compressed()
{
	local tool packed=$tmp/packed

	# Larger than the first buffer, and in two parts, as cat joins them.
	head -c 700 "$lock" > "$tmp/1"
	{ tail -c +701 "$lock"; printf '%300000s' ''; } > "$tmp/2"
	for tool in gzip zstd; do
		"$tool" -qc "$tmp/1" "$tmp/2" > "$packed" || die "$tool is not installed"
		run perf lock con -i "$packed" --format json
		check "$tool: a file" cmp "$out" "$tmp/same.json"
		run perf lock con -i <(cat "$packed") --diff "$packed" --format json
		check_jq "$tool: a pipe, and --diff" "$out" \
			'[count(true), (.rows | map(.change_ns) | unique)]' '[605,[0]]'
		refuses "$tool that is cut" "as $tool: it is cut short" -i <(head -c -5 "$packed")
		refuses "$tool with rubbish after it" "Cannot decompress .* as $tool" \
			-i <(cat "$packed" "$tmp/1")
	done
	head -c 1M /dev/zero | zstd -q > "$packed"
	for _ in {1..513}; do echo "$packed"; done | xargs cat > "$tmp/large"
	refuses "too much, once decompressed" "limit is 512 MiB" -i "$tmp/large"
	refuses "compressed perf.data" "is a compressed perf.data" -i <(gzip <<< PERFILE2)
	refuses "another compression" "compressed with xz" -i <(printf '\xfd7zXZ\0')
}

# As a script would write it: no optional member.
test_minimal()
{
	local least=$tmp/least.json

	cat > "$least" <<- 'END'
	{"version": 1, "tool": "lock", "group_by": ["addr"],
	 "rows": [{"key": {"addr": "0xffff888000001000"}, "count": 3, "total_ns": 301000000,
		   "min_ns": 100200000, "max_ns": 100500000, "hist": [[100663296, 3]]}]}
	END
	run perf lock con -i "$least" -l -x , -q -E 0
	check_text "-l needs no names" "$err" <<< \
		"3, 301000000, 100500000, 100333333, ffff888000001000, , "
	jq '.group_by += ["lock", "object"] | .rows[].key += {lock: "a.b", object: "c"}' "$least" \
		> "$tmp/named.json"
	run perf lock con -l -i "$tmp/named.json" --format json
	check_jq "but keeps them" "$out" '.rows[0].key | [.lock, .object]' '["a.b","c"]'
	check_no_match "perf's own bounds get no warning" "$err" Warning
	run perf lock con -l -i "$tmp/named.json" -i "$least" --format json
	check_jq "unless one file lacks them" "$out" '[.group_by, count(true)]' '[["addr"],6]'
	run perf lock con -l -i "$tmp/named.json" --diff "$least" --format json
	check_jq "or the base does" "$out" '.rows | map([.count, .base.count])' '[[3,3]]'
	refuses "names that --group-by asks for" "not grouped by lock" \
		-i "$least" --group-by addr,lock

	run perf lock con --format json -i <(jq '.rows[0].hist = [[101e6, 3]]' "$least")
	check_jq "other bounds move up to perf's" "$out" '.rows[0].hist' '[[109051904,3]]'
	check_match "with a warning" "$err" 'percentiles may be too high'
	run perf lock con --hist -i <(jq 'del(.rows[0].hist)' "$least")
	check_match "a missing histogram is told of" "$err" 'saved without "hist"'

	run perf kwork report -q -x , -i <(jq '.tool = "kwork-report" | .group_by = ["name"] |
		.rows[0].key = {name: "f", class: "workqueue"}' "$least")
	check_text "an unknown time is not 0" "$out" <<< "(w)f, 301000000, 3, 100500000, , "
}

# refuses WHAT REGEX ARGUMENT...
refuses()
{
	check_error "refuses $1" error "$2" perf lock con "${@:3}"
}

test_refusals()
{
	head -c 700 "$lock" > "$tmp/cut"
	jq '.version = 2' "$lock" > "$tmp/newer"
	echo '{"name": "x"}' > "$tmp/foreign"
	printf '{"a": %s' "$(printf '[%.0s' {1..100})" > "$tmp/deep"
	truncate -s 1G "$tmp/huge"

	refuses "a cut file" "$tmp/cut:.*cut short" -i "$tmp/cut"
	refuses "a newer version" "$tmp/newer:.*version 2.*newer perf" -i "$tmp/newer"
	refuses "other JSON" "$tmp/foreign:.*not a profile" -i "$tmp/foreign"
	refuses "another command's" "'kwork-latency' profile" -i "$kwork"
	refuses "an endless file" "/dev/zero is neither" -i /dev/zero
	refuses "deep nesting" "$tmp/deep:.*limit is 32" -i "$tmp/deep"
	refuses "a huge file" "$tmp/huge .*limit is 512 MiB" -i "$tmp/huge"
	refuses "a key that is not there" "not grouped by cpu.*: caller,type" \
		-i "$lock" --group-by cpu
	refuses "a filter" "min-time needs single events" -i "$lock" --min-time 1ms
	refuses "a field that is not there" "'hold' was not measured" -i "$lock" -F hold
	refuses "to split sums" "cannot be split" -i "$lock" -I 100
	refuses "a mistyped key" "Did you mean 'caller'" -i "$lock" --group-by calller
	refuses "an absurd size" "from 1 to 4194304" -b -M 99999999999
}

test_version_1
test_regroup
test_added_fields
test_sampled
test_merge
test_diff
test_resaved
test_compressed
test_minimal
test_refusals
finish
