#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wait profiles in their consumers: pprof, flamegraph.pl, Prometheus, systemd (exclusive)

# shellcheck source=lib/kwait_consumers.sh
. "$(dirname "$0")/lib/kwait_consumers.sh"
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
export HOME=$tmp
need_programs go promtool prometheus prometheus-node-exporter curl ip setpriv systemd-analyze
need_programs flamegraph.pl

lock=$(dirname "$0")/profiles/lock-v1.json
kwork=$(dirname "$0")/profiles/kwork-latency-v1.json
units=${KWAIT_UNITS:-/etc/systemd/system}
metrics=$tmp/metrics

test_pprof()
{
	local pprof=(go tool pprof -nodefraction=0)

	check_ok "pprof" perf lock con -i "$lock" --format pprof --output "$tmp/lock.pb.gz"
	check_ok "pprof reads it" "${pprof[@]}" -top -unit=ms "$tmp/lock.pb.gz"
	check_match "delay, by function" "$out" '^ *500ms .* fdget_pos$'
	check_match "and through the stack" "$out" ' 601ms +100% +do_syscall_64$'
	run "${pprof[@]}" -top -sample_index=contentions -tagfocus=lock=rq.__lock "$tmp/lock.pb.gz"
	check_match "counts, by label" "$out" 'accounting for 500, .* of 605 total'
	run "${pprof[@]}" -tags "$tmp/lock.pb.gz"
	check_match "a hostile label" "$out" ': </script><b>$'

	check_ok "kwork's pprof" perf kwork lat -i "$kwork" --format pprof \
		--output "$tmp/kwork.pb.gz"
	run "${pprof[@]}" -top -unit=ms "$tmp/kwork.pb.gz"
	check_match "keys as frames" "$out" '^ *45ms .* wb_workfn$'
}

test_flamegraph()
{
	perf kwork lat -q -i "$kwork" --format folded > "$tmp/folded"
	check_ok "flamegraph.pl" flamegraph.pl "$tmp/folded"
	check_match "takes no frame for a value" "$out" '>cpu_1 \(40,000,000 samples, 61.54%\)<'

	perf kwork lat -q -i "$kwork" --diff "$kwork" --format folded > "$tmp/folded"
	run flamegraph.pl "$tmp/folded"
	check_match "but sees a real comparison" "$out" \
		'>cpu_1 \(40,000,000 samples, 61.54%; 0.00%\)<'

	perf lock con -q -i <(jq '.sample_period = 8' "$lock") --format folded > "$tmp/folded"
	run flamegraph.pl "$tmp/folded"
	check_match "and shows an estimate as one" "$out" \
		'>\(estimate: 1 in 8 waits was timed\) \(601,000,000 samples, 100.00%\)<'
}

test_promtool()
{
	perf lock con -q -i <(jq '.sample_period = 8' "$lock") --format openmetrics \
		> "$tmp/lock.prom"
	check_ok "promtool takes the locks" promtool check metrics < "$tmp/lock.prom"
	perf kwork lat -i "$kwork" --format openmetrics > "$tmp/kwork.prom" 2> /dev/null
	check_ok "promtool takes the work" promtool check metrics < "$tmp/kwork.prom"
}

# start_unit NAME: run its command with its capabilities, but ten times a second and into $metrics.
start_unit()
{
	local command capabilities

	sed "s|^ExecStart=perf|ExecStart=$(command -v perf)|" "$units/$1" > "$tmp/$1"
	check_ok "systemd accepts $1" systemd-analyze verify --man=no "$tmp/$1"
	check_no_match "without a warning" "$err" "$1"
	read -ra command < <(sed -n "s|-I [0-9]*|-I 100|; s|/var/[^ ]*/|$metrics/|
				     s/^ExecStart=//p" "$units/$1")
	capabilities=$(sed -n 's/ *CAP_/,+/g; s/^CapabilityBoundingSet=//p' "$units/$1")
	spawn setpriv --no-new-privs --bounding-set "-all${capabilities,,}" "${command[@]}"
	wait_for "the metrics of $1" has_begun "$pid" "${command[-1]}"
}

# shellcheck disable=SC2317 # wait_for calls it
has_begun()
{
	kill -0 "$1" || die "the unit's command has ended"
	[ -s "$2" ]
}

# ask QUERY: Prometheus's answer, rounded.
ask()
{
	curl -sf http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1" |
		jq -r '.data.result[0].value[1] // empty | tonumber | round'
}

# shellcheck disable=SC2317 # wait_for calls it
reaches()
{
	local value

	value=$(ask "$1")
	[ "${value:-0}" -ge "$2" ]
}

test_prometheus()
{
	local ours='{lock="file.f_pos_lock"}' histogram=perf_lock_wait_duration_seconds tracer

	mkdir "$metrics"
	ip link set lo up || die "no loopback"
	cat > "$tmp/prometheus.yml" <<- END
	scrape_configs:
	- {job_name: node, scrape_interval: 250ms, static_configs: [{targets: ["127.0.0.1:9100"]}]}
	END
	spawn prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.textfile \
		--collector.textfile.directory="$metrics" 2> "$tmp/exporter.log"
	spawn prometheus --web.listen-address=127.0.0.1:9090 --config.file="$tmp/prometheus.yml" \
		--storage.tsdb.path="$tmp/tsdb" 2> "$tmp/prometheus.log"
	start_unit perf-kwork-metrics.service
	start_unit perf-lock-metrics.service
	tracer=$pid

	# Others on this machine may wait for such a lock too, but not for a whole 0.3 s.
	perf test -w lockwait fpos waiters=3 hold=400 > "$tmp/answer"
	wait_for "Prometheus to see the waits" \
		reaches "sum(perf_lock_wait_seconds_total$ours) * 1000" 1000
	check_near "the known wait" "$(ask "sum(perf_lock_wait_seconds_total$ours) * 1e9")" \
		"$(query "$tmp/answer" .total_ns)" 5
	check_eq "three waits in the bucket above 268 ms" \
		"$(ask "sum(${histogram}_count$ours) -
			sum(${histogram}_bucket{le=\"0.268435456\",${ours#\{})")" 3
	wait_for "Prometheus to see kwork" \
		reaches 'perf_kwork_latency_traced_seconds_total * 1000' 100
	check_eq "node_exporter never met a bad file" \
		"$(ask 'max_over_time(node_textfile_scrape_error[5m])')" 0

	reap "$tracer" TERM
	check_eq "the unit stops cleanly" "$status" 0
}

test_pprof
test_flamegraph
test_promtool
test_prometheus
finish
