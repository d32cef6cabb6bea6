#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork names and selects queuers by cgroup and process (exclusive)

# shellcheck disable=SC2016 # the inner shells expand them
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

make_cgroups "" /kid -not || skip "a cgroup2 mount"

# The process for -p.  It queues nothing itself, but forks a load once it is told to.  It has an
# older child too, which then becomes a load.
mkfifo "$tmp/go" "$tmp/go-child" "$tmp/done" "$tmp/child"
spawn sh -c '(read -r _ < "$0/go-child"; exec "$@" aio 40) & echo $! > "$0/child"
	read -r _ < "$0/go"; "$@" aio 70; echo > "$0/go-child"; wait; echo > "$0/done"' \
	"$tmp" "${load[@]}"
forker=$pid
read -r child < "$tmp/child"
at_exit sh -c 'echo 1<> "$0"' "$tmp/go-child"

# Which container floods this CPU with TLB flushes?  Some architectures flush without a call.
flushes=(-C 1 -n flush_tlb_func --group-by queuer-cgroup --format json --output)
flush_tracer=() flush_load=''
if has_tracepoint csd_queue_cpu && has_symbol flush_tlb_func && [ "$(nproc)" -gt 1 ]; then
	flush_tracer=(perf kwork -k ipi report -b "${flushes[@]}" "$tmp/flushes" --)
	flush_load='flushes 2000'
else
	skip_part "TLB flushes" "the tracepoints of cross-CPU calls, such calls, or a second CPU"
fi

by=(--group-by "name,queuer-cgroup" --format json --output)
check_ok "trace" perf kwork -k all,sched record -m 16M --all-cgroups -o "$tmp/data" -- \
	"${flush_tracer[@]}" \
	perf kwork latency -ab "${by[@]}" "$tmp/all" -- \
	perf kwork report -b -G "$parent" "${by[@]}" "$tmp/cgroup" -- \
	perf kwork latency -b -p $forker --format json --output "$tmp/process" -- \
	perf kwork report -b -p $forker --children --format json --output "$tmp/children" -- \
	perf kwork latency -b --tid "$forker,$child" --format json --output "$tmp/threads" -- \
	sh -c 'at=$1 tmp=$2 flushes=$3; shift 3
		echo > "$tmp/go"; read -r _ < "$tmp/done"
		echo $$ > "$at/cgroup.procs"; "$@" aio 100
		echo $$ > "$at-not/cgroup.procs"; "$@" aio 200
		echo $$ > "$at/kid/cgroup.procs"; "$@" $flushes aio 300' \
	sh "$root$parent" "$tmp" "$flush_load" "${load[@]}"
reap $forker

check_ok "read" perf kwork latency -i "$tmp/data" "${by[@]}" "$tmp/recorded-all"
check_ok "read with -G" perf kwork report -i "$tmp/data" -G "$parent" "${by[@]}" \
	"$tmp/recorded-cgroup"

ours='rows(.key.name == "aio_fsync_work" and (.key.queuer_cgroup | startswith($parent))) |
	map("\(.key.queuer_cgroup | ltrimstr($parent)):\(.count)") | sort | join(" ")'
for source in "" recorded-; do
	check_jq "${source}all: each cgroup has its items" "$tmp/${source}all" "$ours" \
		"-not:200 /kid:300 :100" --arg parent "$parent"
	check_jq "${source}all: a tick is in no cgroup" "$tmp/${source}all" \
		'count(.key.class == "softirq" and .key.queuer_cgroup == "(interrupt)") > 0' true
	check_jq "${source}cgroup: -G takes in descendants" "$tmp/${source}cgroup" "$ours" \
		"/kid:300 :100" --arg parent "$parent"
	check_jq "${source}cgroup: and nothing else" "$tmp/${source}cgroup" \
		'.rows | map(.key.queuer_cgroup | ltrimstr($parent)) | unique' '["","/kid"]' \
		--arg parent "$parent"
done

check_jq "-p takes in what the process forks" "$tmp/process" \
	'count(.key.name == "aio_fsync_work")' 70
check_jq "--children adds the older child" "$tmp/children" \
	'count(.key.name == "aio_fsync_work")' 110
check_jq "--tid takes in nothing that is forked" "$tmp/threads" \
	'count(.key.name == "aio_fsync_work")' 40
check_ok "read with --tid" perf kwork report -i "$tmp/data" --tid "$child" --format json
check_jq "--tid in a recording" "$out" 'count(.key.name == "aio_fsync_work")' 40
check_ok "read with -p" perf kwork latency -i "$tmp/data" -p "$(answer aio pid)" --format json
check_jq "-p in a recording" "$out" 'count(.key.name == "aio_fsync_work")' 300

if [ -n "$flush_load" ]; then
	check_ok "read flushes" perf kwork -k ipi report -i "$tmp/data" "${flushes[@]}" \
		"$tmp/recorded-flushes"
	# Starting and ending the load flush too.
	for source in "" recorded-; do
		check_range "${source}flushes: they are the container's" \
			"$(query "$tmp/${source}flushes" 'count(.key.queuer_cgroup == $kid)' \
				--arg kid "$parent/kid")" 1000 2200
	done
fi

check_ok "top reads a file with all classes" perf kwork top -i "$tmp/data"
check_match "and has the load" "$out" "^ *$(answer aio pid) .* [0-9.]+ ms "
check_ok "so does timehist" perf kwork timehist -i "$tmp/data" -n aio_fsync_work
check_eq "with a line for each item" "$(grep -c '(w)aio_fsync_work' "$out")" 710

check_ok "a class without a queuer" perf kwork -k irq report -i "$tmp/data" -G /
check_match "is noted" "$err" 'The class irq has no queuer'
check_error "an unknown cgroup" 1 "no cgroup '$parent/kit'" perf kwork report -b -G "$parent/kit"
check_error "a process that is gone" 1 "no such process" perf kwork report -b -p $forker
check_error "-a with -p" 1 "only one" perf kwork report -ab -p $$
check_error "a saved profile" 1 "-G needs single events" perf kwork latency -i "$tmp/all" -G /
finish
