#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork share their words: suffixes, aliases, columns, warnings (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"

lock=$(dirname "$0")/profiles/lock-v1.json
kwork=$(dirname "$0")/profiles/kwork-latency-v1.json

# check_same COMMAND ARGUMENTS OTHER_ARGUMENTS: both succeed, and print the same.
check_same()
{
	local -a one other

	read -ra one <<< "$1 $2"
	read -ra other <<< "$1 $3"
	check_ok "$2" "${one[@]}" --output "$tmp/one"
	run "${other[@]}" --output "$tmp/other"
	check "is $3" cmp "$tmp/one" "$tmp/other"
}

test_suffixes()
{
	local pair name

	for pair in 'json --format json' 'HTML --format html' 'folded --format folded' \
		    'pb.gz --format pprof' 'prom --format openmetrics' 'csv -x ,' \
		    'txt --format text'; do
		read -ra name <<< "$pair"
		run perf lock con -i "$lock" --output "$tmp/p.${name[0]}"
		run perf lock con -i "$lock" --output "$tmp/want" "${name[@]:1}"
		check "the suffix $pair" cmp "$tmp/p.${name[0]}" "$tmp/want"
	done
	run perf lock con -i "$lock" --format text --output "$tmp/p.json"
	check "--format overrides it" cmp "$tmp/p.json" "$tmp/p.txt"
	run perf kwork lat -i "$kwork" --output "$tmp/p.json"
	check_jq "kwork's too" "$tmp/p.json" .tool kwork-latency
}

test_aliases()
{
	check_same "perf lock con -i $lock" "--sort count -F count,total,max,min,avg" \
		"-k contended -F contended,wait_total,wait_max,wait_min,avg_wait"
	check_same "perf kwork lat -i $kwork" "--key contended -F contended,wait_total,avg_wait" \
		"-s count -F count,total,avg"
	check_same "perf lock con -i $lock" "--group-by comm,tid" "--group-by thread"
	check_error "pid is process" 1 "not grouped by process" \
		perf lock con -i "$lock" --group-by pid
}

test_keys()
{
	run perf lock con -i "$lock" --group-by thread,lock,type
	check_match "columns follow --group-by" "$err" 'avg wait +pid +comm +lock +type$'
	run perf lock con -i "$lock" --group-by thread,lock,type -x ,
	check_match "but not those of CSV" "$err" 'avg wait, type, lock, pid, comm$'

	run perf lock con -i "$lock" --group-by stack --output "$tmp/stacks.json"
	run perf lock con -i "$tmp/stacks.json" --group-by caller --format json
	check_jq "a stack gives the caller" "$out" '.rows[0] | [.key, .count]' \
		'[{"caller":"fdget_pos+0x7c"},103]'
	jq '.rows[].key.caller |= sub("^raw_spin_rq_lock.*"; "try_to_wake_up+0x1f2")' "$lock" \
		> "$tmp/callers.json"
	run perf lock con -i "$tmp/callers.json" --diff "$tmp/stacks.json" --group-by caller \
		--format json
	check_jq "in the base too, and not a wrapper" "$out" '[.rows[].change_ns]' '[0,0,0]'
}

test_warnings()
{
	jq '.notes = ["The owners of spinlocks are inexact: ...", "Another."]' "$lock" \
		> "$tmp/n.json"
	run perf lock con -i "$tmp/n.json"
	check_match "a warning about a row that is shown" "$err" "spinlocks are inexact"
	run perf lock con -i "$tmp/n.json" -E 2
	check_no_match "goes with the row" "$err" "spinlocks are inexact"
	check_match "and leaves the others" "$err" "Another"

	[ "$EUID" = 0 ] || return
	check_error "no work" 0 'No runs were found with -k irq --min-time 1.00 h\.$' \
		perf kwork report -b -k irq --min-time 1h --duration 0.01
}

test_suffixes
test_aliases
test_keys
test_warnings
check_ok "a short time" perf kwork latency -F avg,max \
	-i <(jq '.rows |= [.[2] | .total_ns = 400 * .count | .min_ns = 1]' \
		"$(dirname "$0")/profiles/kwork-latency-v1.json")
check_match "is not zero" "$out" '\| +0\.000400 ms \| +0\.020 ms \|$'

finish
