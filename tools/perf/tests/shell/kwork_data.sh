#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork reads perf.data: whole, old, lossy and cut (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

json=(--format json --output "$tmp/json")

check_ok "record" perf kwork record -g -m 32M -o "$tmp/data" -- \
	"${load[@]}" late 3000 blocked 2 pty 1000
for what in report latency; do
	check_ok "$what" perf kwork $what -i "$tmp/data" \
		--group-by name,queuer,queue-stack "${json[@]}"
	check_counts $what "$tmp/json" late pty
	check_times $what "$tmp/json"
	check_jq "$what: the stack that queued them" "$tmp/json" \
		'count(.key.name == "aio_fsync_work" and (.key.queue_stack |
		       through("sys_io_submit$") and (.[0] | fn) == "__queue_work"))' 3000
done

check_ok "text" perf kwork report -i "$tmp/data" -S -s count -n aio_fsync_work
time=' +[0-9]+\.[0-9]{3} ms \|' stamp=' +[0-9]+\.[0-9]{6} s \|'
header='^  Kwork Name {20} \| Cpu  \| Total Runtime \| Count     \| Max runtime   \|'
header+=' Max runtime start   \| Max runtime end     \|$'
check_match "the header" "$out" "$header"
check_match "the row" "$out" \
	"^  \(w\)aio_fsync_work +\| [0-9]{4} \|$time +3000 \|$time$stamp$stamp\$"
check_match "the summary" "$out" '^  Total count +: +3000$'

# on_terminal ARGS...: what perf kwork report prints there.
# shellcheck disable=SC2317 # check_ok calls it
on_terminal()
{
	script -qec "perf --no-pager kwork report -i $tmp/data $* 2> /dev/null" /dev/null \
		< /dev/null | tr -d '\r'
}

check_ok "a field more" perf kwork report -i "$tmp/data" -F +net
check_match "costs a script no column" "$out" '\| Max runtime start +\| Max runtime end +\| Net '
check_ok "keys and fields" on_terminal -n aio_fsync_work \
	--group-by name,cpu,workqueue,queuer -F +net,p99
check_range "fit a screen" "$(wc -L < "$out")" 60 120
check_match "without the time stamps" "$out" '\| Max runtime +\| Net runtime +\| p99 +\|$'
check_ok "a time stamp that is named" on_terminal -F +net,max_end
check_match "stays" "$out" '\| Max runtime +\| Max runtime end +\| Net runtime +\|$'
check_error "CPU time needs the scheduler's events" 1 'no sched:sched_switch events' \
	perf kwork report -i "$tmp/data" -F cpu_time
check_error "-G needs cgroups" 1 'record --all-cgroups' perf kwork report -i "$tmp/data" -G /

# Read up to the middle of the time in which delayed_fput sleeps.
check_ok "CSV" perf kwork report -i "$tmp/data" -q -x, -n delayed_fput --min-time 100ms \
	-F max_start,max_end
IFS=', ' read -r _ _ began ended < "$out"
middle=$((ended - 50000000))
span=$(printf ',%d.%09d' $((middle / 1000000000)) $((middle % 1000000000)))
check_ok "--time" perf kwork latency -i "$tmp/data" --time "$span" -n delayed_fput "${json[@]}"
check_jq "a recording cannot tell whether it is still queued" "$tmp/json" \
	'.pending_items | map(.state)' '["queued or cancelled"]'
check_ok "--time" perf kwork report -i "$tmp/data" --time "$span" -n delayed_fput "${json[@]}"
check_range "the age of the running item" "$(query "$tmp/json" '.pending_items[0].age_ns')" 1 \
	$((middle - began))

check_ok "timehist reads the same file" perf kwork timehist -i "$tmp/data" -n aio_fsync_work
check_match "and shows the items" "$out" '\(w\)aio_fsync_work'

head -c 300000 "$tmp/data" > "$tmp/cut"
check_error "a cut file" error 'cut is truncated at 300000 bytes' perf kwork report -i "$tmp/cut"

# The events of perf kwork record before it took workqueue_queue_work, through a pipe.
rm "$answers"
perf record -q -a -R -c 1 -m 32M -o - -e workqueue:workqueue_activate_work \
	-e 'workqueue:workqueue_execute_*' -- "${load[@]}" aio 1000 late 1000 > "$tmp/old"
check_ok "an old file" perf kwork latency -i - "${json[@]}" < <(cat "$tmp/old")
check_match "says what it lacks" "$err" \
	'no workqueue_queue_work events, so delays count from activation'
check_jq "and has every item" "$tmp/json" \
	'[count(.key.name == "aio_fsync_work"), .lost.total]' '[2000,0]'
check_error "but no queuer" error 'no workqueue:workqueue_queue_work events' \
	perf kwork latency -i "$tmp/old" --group-by queuer
check_error "and no softirqs" error 'no irq:softirq_entry events' \
	perf kwork -k softirq report -i "$tmp/old"

head -c -50000 "$tmp/old" > "$tmp/cut"
run perf kwork report -i - "${json[@]}" < <(cat "$tmp/cut")
check_match "a cut stream" "$err" 'truncated'

# perf record sleeps through most of the first load.
# shellcheck disable=SC2016 # the inner shell expands them
check_ok "record with losses" perf kwork -k workqueue record -m 16 -o "$tmp/lossy" -- \
	sh -c 'kill -STOP $PPID; "$@" aio 5000; kill -CONT $PPID; sleep 0.2; "$@" late 10' \
	sh "${load[@]}"
check_ok "read it" perf kwork latency -i "$tmp/lossy" --group-by name,queuer "${json[@]}"
check_range "the loss is stated" "$(query "$tmp/json" .lost.samples)" 15000 ""
check_match "with advice" "$err" 'larger buffers'
late="rows(.key.queuer_pid == $(answer late pid) and .key.name == \"aio_fsync_work\")"
check_jq "the items after the gap are there" "$tmp/json" "$late | sum(.count)" 10
check_range "no delay spans the gap" "$(query "$tmp/json" "$late | map(.max_ns) | max")" \
	"$(answer late min_ns)" "$(answer late max_ns)"

# The load runs on the last CPU.  Its unbound items may run on any.
cpu=$(($(nproc) - 1))
if [ $cpu -gt 0 ]; then
	check_ok "record one CPU" perf kwork record -C $cpu -m 8M -o "$tmp/one" -- \
		taskset -c $cpu "${load[@]}" aio 300 maps 300
	for what in report latency; do
		check_ok "$what of one CPU" perf kwork $what -i "$tmp/one" "${json[@]}"
		check_match "warns" "$err" 'The recording lacks some CPUs'
		check_jq "has the bound items" "$tmp/json" \
			'count(.key.name == "aio_fsync_work")' 300
		check_jq "neither times nor lists unbound ones" "$tmp/json" \
			'any(.rows[].key, .pending_items[]; .name == "bpf_map_free_deferred")' false
	done
fi
finish
