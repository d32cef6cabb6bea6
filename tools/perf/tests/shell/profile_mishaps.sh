#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock and kwork traces outlast hangups, full disks and rotation (exclusive)
# shellcheck disable=SC2317 # wait_for and the checks call functions

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_tracefs

file=$tmp/out.json

# has_lines FILE N
has_lines()
{
	[ -s "$1" ] && [ "$(wc -l < "$1")" -ge "$2" ]
}

# sleeps_in PID REGEX
sleeps_in()
{
	[ -d "/proc/$1" ] || die "the tracer has ended"
	[[ $(< "/proc/$1/wchan") =~ $2 ]]
}

has_ended()
{
	! kill -0 "$1" 2> /dev/null
}

test_hangup()
{
	spawn env --default-signal=HUP perf lock con -b -q --format json -- sleep 600 > "$file"
	wait_for "the tracer" sleeps_in "$pid" sigtimedwait
	reap "$pid" HUP
	check_eq "SIGHUP ends the trace well" "$status" 0
	check_jq "with its report" "$file" .tool lock
}

# It runs as under nohup.
test_rotation()
{
	local before

	rm -f "$file"
	spawn env --ignore-signal=HUP perf kwork lat -b -q -I 20 --format json --output "$file"
	wait_for "the first intervals" has_lines "$file" 2
	kill -HUP "$pid"
	before=$(wc -l < "$file")
	wait_for "intervals after an ignored SIGHUP" has_lines "$file" $((before + 3))

	chmod 600 "$file"
	mv "$file" "$file.1"
	wait_for "a new file after a rename" has_lines "$file" 2
	check_eq "a rotated file keeps its mode" "$(stat -c %a "$file")" 600
	echo '"header"' > "$tmp/new"
	ln "$file" "$file.2" && mv "$tmp/new" "$file"
	wait_for "intervals in a file that was made for them" has_lines "$file" 3
	reap "$pid" TERM
	check_eq "which keeps what it held" "$status $(head -n 1 "$file")" '0 "header"'
	check_jq "the three files have each interval once" <(cat "$file".[12] "$file") \
		'map(.interval?) | . == [range(1; length + 1)]' true -s
}

# Standard output and standard error are the same full pipe.
test_stall()
{
	mkfifo "$tmp/pipe"
	exec 3<> "$tmp/pipe"
	dd if=/dev/zero of="$tmp/pipe" bs=4096 oflag=nonblock 2> /dev/null
	spawn perf lock con -ab -I 10 >&3 2>&3
	wait_for "the tracer to stall" sleeps_in "$pid" 'pipe_write'
	kill -TERM "$pid"
	wait_for "one SIGTERM to end a stalled trace" has_ended "$pid"
	reap "$pid"
	check_eq "a report that nobody took is a failure" "$status" 1
	exec 3>&-
}

traced_ms()
{
	awk '/^perf.*_traced_seconds_total/ { printf "%d", $2 * 1000 }' "$1"
}

test_full_disk()
{
	local prom=$tmp/disk/lock.prom before

	mkdir "$tmp/disk"
	mount -t tmpfs -o size=4m none "$tmp/disk" || die "no tmpfs"
	at_exit umount "$tmp/disk"
	spawn perf lock con -ab --group-by type -I 20 --format openmetrics --output "$prom" \
		2> "$tmp/log"
	wait_for "the first metrics" test -s "$prom"
	wait_for "the disk to be full" fills_disk
	before=$(traced_ms "$prom")
	check_eq "a full disk leaves the last metrics whole" "$(tail -n 1 "$prom")" "# EOF"

	rm "$tmp/disk/rest"
	wait_for "the collector to recover" grep -q "up to date again" "$tmp/log"
	reap "$pid" TERM
	check_eq "the collector outlives it" "$status" 0
	check_range "and its counters go on" "$(traced_ms "$prom")" $((before + 1)) ""
}

# Each refresh frees the pages of the file before it, so this may take several turns.
fills_disk()
{
	cat /dev/zero >> "$tmp/disk/rest" 2> /dev/null
	grep -q "No space left" "$tmp/log"
}

# limited SOFT:HARD COMMAND...: without the capability to raise the hard limit.
limited()
{
	prlimit "--nofile=$1" setpriv --inh-caps -sys_resource --bounding-set -sys_resource "${@:2}"
}

test_descriptors()
{
	local advice='Too many open files: the limit is 30. Raise it to ([0-9]+)' enough
	local hungry=(perf lock con -ab -q --group-by 'lock,ustack,owner-stack' --output "$file")

	check_error "kwork names the limit on open files" 1 "$advice" \
		limited 30:30 perf kwork report -b -- true
	check_error "so does lock" 1 "$advice" limited 30:30 "${hungry[@]}" -- true
	[[ $(< "$err") =~ $advice ]] && enough=${BASH_REMATCH[1]}
	check_ok "what it asks for is enough, as a hard limit" \
		limited "30:${enough:-0}" "${hungry[@]}" -- sh -c 'ulimit -n'
	check_eq "the command keeps its own limit" "$(< "$out")" 30

	perf kwork report -b -I 20 --duration 0.1 --format json --output "$file" <&- >&- 2>&-
	check_eq "a trace needs no standard descriptor" $? 0
	check_jq "and writes only intervals" "$file" 'map(.tool) | unique' '["kwork-report"]' -s
}

test_cpus()
{
	local command words source

	check_ok "record" perf lock record -o "$tmp/data" -C 0 \
		-e irq:softirq_entry,irq:softirq_exit -- taskset -c 0 sleep 0.05
	for command in 'lock con' 'kwork -k softirq report'; do
		read -ra words <<< "$command"
		for source in "-b --duration=0.01" "-i $tmp/data"; do
			# shellcheck disable=SC2086 # two words
			check_error "$command $source: an absent CPU" 1 "there is no CPU 8191" \
				perf "${words[@]}" $source -C 8191
		done
		check_error "$command: a huge range" 1 "not a CPU below 8192" \
			timeout 60 perf "${words[@]}" -b -C 0-2000000000
		check_error "$command: a range that is partly absent" 0 "Warning: -C: .* CPU 8191" \
			perf "${words[@]}" -i "$tmp/data" -C 0-8191
		[ "$(nproc --all)" = 1 ] ||
			check_error "$command: an unrecorded CPU" 0 "no event from CPU 1" \
				perf "${words[@]}" -i "$tmp/data" -C 1
	done
}

test_hangup
test_rotation
test_stall
test_full_disk
test_descriptors
test_cpus
finish
