#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork profile selection: --where, --time, fixed jobs (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"

lock=$(dirname "$0")/profiles/lock-v1.json
kwork=$(dirname "$0")/profiles/kwork-latency-v1.json
export TZ=UTC

# selects WHAT WANT OPTION...: the rows of perf lock contention add up to WANT waits.
selects()
{
	run perf lock con --format json "${@:3}"
	check_jq "$1" "$out" 'count(true)' "$2"
}

test_where()
{
	selects "a glob" 103 -i "$lock" --where 'lock=file.*'
	selects "a key that is not shown" 103 -i "$lock" --where 'lock=file.*' --group-by type
	selects "negated" 502 -i "$lock" --where 'lock!=file.*'
	selects "either of two values" 105 -i "$lock" --where 'lock=file.*,lock=inode.i_rwsem'
	selects "both of two members" 500 -i "$lock" --where 'lock=r*' --where tid=701
	selects "a function, no offset" 2 -i "$lock" --where caller=ext4_buffered_write_iter
	selects "any frame of a stack" 500 -i "$lock" --where stack=try_to_wake_up
	selects "nothing" 0 -i "$lock" --where lock=nothing
	check_match "and it says so" "$err" 'No row matches --where'

	run perf lock con -i "$lock" --diff "$lock" --where 'lock=rq.*' --format json
	check_jq "the base too" "$out" '.rows | map([.count, .base.count])' '[[500,500]]'
	run perf kwork lat -i "$kwork" --where name!=wb_workfn --format json
	check_jq "kwork" "$out" 'count(true)' "$(query "$kwork" 'count(.key.name != "wb_workfn")')"

	check_error "no glob" error 'is not KEY=GLOB' perf lock con -i "$lock" --where lock
	check_error "a mistyped member" error "mean 'lock'" perf lock con -i "$lock" --where lokc=x
	check_error "a key that the file lacks" 1 'not grouped by cgroup' \
		perf lock con -i "$lock" --where cgroup=/
}

# Four intervals of a second from 23:59:58, with 1, 10, 100 and 1000 waits.
test_time()
{
	local series=$tmp/series.json

	jq -c 'range(4) as $i | del(.stuck, .deadlocks) | .interval = $i + 1 | .duration_ns = 1e9 |
		.start_ns = "START" + (1798156798 + $i | tostring) + "000300000" |
		.rows = [.rows[0] | del(.hist, .shares) | .count = pow(10; $i)]' "$lock" |
		sed -E 's/"START([0-9]+)"/\1/' > "$series"

	selects "seconds from the start" 110 -i "$series" --time 1,3
	selects "no stop" 1100 -i "$series" --time 2,
	selects "a moment" 10 -i "$series" --time 1.2,1.3
	selects "times of day" 1 -i "$series" --time 23:59,23:59:59
	selects "across midnight" 110 -i "$series" --time 23:59:59,0:00:01
	check_error "outside the file" 1 'No interval .* --time' \
		perf lock con -i "$series" --time 12:00,13:00
	check_error "no intervals" 1 'Save it with -I' perf lock con -i "$lock" --time 0,1
	check_error "no time" 1 'is not START,STOP' perf lock con -i "$series" --time 25:00,
	check_error "a time of day when tracing" 1 'saved intervals' \
		perf kwork report -b --time 9:00,
}

# The second run takes twice as long, and waits a tenth less.
test_fixed_job()
{
	local before=$tmp/before.json after=$tmp/after.json
	local diff=(perf lock con -i "$after" --diff "$before" --group-by lock)
	local change='.rows | sum(.change_ns)'

	jq '.command = ["lock", "con", "-b", "job\u001b"] | .cpus = 8' "$lock" > "$before"
	jq '.duration_ns *= 2 | .start_ns += 1e12 | .rows[].total_ns *= 0.9' "$before" > "$after"

	run "${diff[@]}" --format json
	check_jq "rates" "$out" "[.base.scale, ($change)]" '[2,-661100000]'
	run "${diff[@]}" --format json --no-scale
	check_jq "--no-scale" "$out" "[.base.scale, ($change)]" '[1,-60100000]'
	check_jq "small rows" "$out" 'rows(.small) | map(.key.lock)' '["rq.__lock"]'
	check_no_match "names can be compared" "$err" 'rarely match'

	sed -i 's/"cpus":/"workload": ["job"], &/' "$before" "$after"
	run "${diff[@]}" -F wait_total,p99
	check_match "the same command is not scaled" "$err" \
		'^# total: 540.90 ms against 601.00 ms, -60.10 ms \(-10.0%\)$'
	check_match "a small row is marked" "$err" ' ~-10.0% .* rq.__lock$'
	check_match "the base's percentile" "$err" 'change % +base p99 '
	check_match "how the base was made" "$err" '^# base: perf lock con -b job\\x1b, on 8 CPUs$'

	run perf lock con -i "$after" --diff "$before" -t
	check_match "tids cannot be compared" "$err" 'thread .*rarely match'
	check_error "nothing to scale" 1 'needs --diff' perf lock con -i "$after" --no-scale
}

test_traced()
{
	local job=(perf test -w lockwait pipe) from to

	check_ok "trace" perf lock con -b --group-by type --where 'caller=pipe_ioctl,type=mutex' \
		--format json --output "$tmp/live.json" -- "${job[@]}"
	check_jq "--where when tracing" "$tmp/live.json" '.rows | map([.key, .count])' \
		"[[{\"type\":\"mutex\"},$(jq .count "$out")]]"
	run perf lock con -i "$tmp/live.json" --format json
	check_jq "how it was made, read back" "$out" '[.command[:3], .workload, .cpus]' \
		"[[\"lock\",\"con\",\"-b\"],$(printf '%s\n' "${job[@]}" | jq -Rnc '[inputs]'),$(
			getconf _NPROCESSORS_CONF)]"

	check_ok "record" perf lock record -o "$tmp/data" -- "${job[@]}" waiters=1 times=3
	run perf lock con -i "$tmp/data" --where caller=pipe_ioctl,type=mutex --format json
	read -r from to < <(query "$out" '.rows[0] | [.worst.clock_ns | . - 1000] +
		[.worst.clock_ns + .max_ns + 1000] | map(. / 1000 | floor / 1e6) | join(" ")')
	run perf lock con -i "$tmp/data" --where caller=pipe_ioctl,type=mutex --format json \
		--time "$from,$to"
	check_jq "--time around the longest recorded wait" "$out" \
		'.rows | sum(.count) - sum(.pending)' 1
}

[ "$EUID" != 0 ] || need_tracefs
test_where
test_time
test_fixed_job
need_root
test_traced
finish
