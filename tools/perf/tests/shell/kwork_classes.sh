#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork counts timers, cross-CPU calls and polls (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

events=/sys/kernel/tracing/events
by=(--format json --group-by "name,cpu,queuer,queue-stack")
loads=(timerfds 200 timeouts 20 udp 1000)
calls='' tap=''
if [ -d $events/csd ] && [ "$(nproc)" -gt 1 ]; then
	calls=2000
	loads+=(calls "$calls")
else
	skip_part "cross-CPU calls" "their tracepoints, or a second CPU"
fi
if [ -c /dev/net/tun ]; then
	tap=1000
	loads+=(tap "$tap")
else
	skip_part "the polls of a device" /dev/net/tun
fi

check_ok "record and trace" perf kwork -k all record -g -m 32M -o "$tmp/data" -- \
	perf kwork -k all report -b -F +net "${by[@]}" --output "$tmp/live-report" -- \
	perf kwork -k all latency -b "${by[@]}" --output "$tmp/live-latency" -- \
	perf kwork -k all latency -b --format json --output "$tmp/anyone" -- \
	perf kwork report -b --format json --output "$tmp/default" -- \
	"${load[@]}" "${loads[@]}"
for what in report latency; do
	check_ok "read for $what" perf kwork $what -i "$tmp/data" "${by[@]}" \
		--output "$tmp/recorded-$what"
done
check_jq "without -k, the classes are the three" "$tmp/default" \
	'[.rows[].key.class] | unique - ["irq", "workqueue"]' '["softirq"]'

mine=".key.queuer_pid == $(answer timerfds pid)"
for what in {live,recorded}-{report,latency}; do
	check_counts "$what" "$tmp/$what" timerfds
	check_jq "$what: timers, by who armed them" "$tmp/$what" \
		"count(.key.class == \"timer\" and .key.name == \"process_timeout\" and $mine and
		       (.key.queue_stack | through(\"udp_recvmsg|sys_recvfrom\")))" 20
	[ -z "$calls" ] || check_jq "$what: calls, by who sent them" "$tmp/$what" \
		"count(.key.class == \"ipi\" and .key.name == \"remote_function\" and $mine and
		       (.key.queue_stack | through(\"perf_ioctl\")))" "$calls"
done

check_jq "without a queuer, none of them is missed either" "$tmp/anyone" \
	"[count(.key.name == \"timerfd_tmrproc\") >= 200,
	  count(.key.name == \"remote_function\") >= ${calls:-0}]" '[true,true]'

for what in {live,recorded}-report; do
	[ -z "$tap" ] || check_jq "$what: a poll for each frame" "$tmp/$what" \
		'count(.key.class == "napi" and (.key.name | endswith(":kw-tap")))' "$tap"
	check_range "$what: and for each datagram" \
		"$(query "$tmp/$what" 'count(.key.name == "process_backlog")')" 1000 ""
	check_jq "$what: the polls are not in the net time of NET_RX" "$tmp/$what" '
		(rows(.key.class == "napi") | sum(.net_ns)) as $polls | $polls > 0 and
		(rows(.key.name == "NET_RX") | sum(.total_ns - .net_ns)) >= $polls' true
done
[ -z "$tap" ] || check_jq "BPF names the poll function too" "$tmp/live-report" \
	'count(.key.name == "tun_napi_poll:kw-tap")' "$tap"

if [ -n "$calls" ]; then
	check_ok "-p, and -n with a prefix" perf kwork report -i "$tmp/data" -q -F count \
		-p "$(answer calls pid)" -n '(ipi)remote_function' --group-by name
	# Opening and closing the event take a call each.
	check_match "select the sender's calls" "$out" '^ *\(ipi\)remote_function +\| +200[0-2] '
fi

check_ok "a class without a latency" perf kwork -k timer,napi latency -i "$tmp/data"
check_match "is noted" "$err" 'NAPI polls have no latency'
check_ok "timehist reads the same file" perf kwork timehist -i "$tmp/data" -n NET_RX
check_match "and shows the softirqs" "$out" '\(s\)NET_RX'
check_ok "so does top" perf kwork top -i "$tmp/data"

check_ok "record one class" perf kwork -k hrtimer record -o "$tmp/one" -- sleep 0.01
check_error "a class that the file lacks" error 'no timer:timer_expire_entry events' \
	perf kwork -k timer report -i "$tmp/one"
check_ok "-k all" perf kwork -k all report -i "$tmp/one"
check_match "shows what there is" "$out" '^  \(ht\)hrtimer_wakeup '
check_match "and notes the rest" "$err" 'The class timer is left out'
finish
