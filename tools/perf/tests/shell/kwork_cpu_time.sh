#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork measures CPU time, live and recorded alike (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"
need_tracefs

# The time that the hypervisor has taken, in ns.  The scheduler may leave it out; sched_switch not.
stolen()
{
	awk '$1 == "cpu" { printf "%.0f", $9 * 1e7 }' /proc/stat
}

# A spinning process for each CPU of a small machine preempts the items.
spinners=()
for _ in 1 2; do
	spawn sh -c 'while :; do :; done'
	spinners+=("$pid")
done
before=$(stolen)
check_ok "record and trace" perf kwork -k workqueue,sched record -m 16M -o "$tmp/data" -- \
	perf kwork report -b --group-by name,queuer --format json --output "$tmp/live" -- \
	perf kwork -k all report -b --format json --output "$tmp/all" -- \
	"${load[@]}" bigmaps 32 blocked 1
# /proc/stat counts in steps of 10 ms.
slack=$(($(stolen) - before + (before ? 10000000 : 0)))
for spinner in "${spinners[@]}"; do
	reap "$spinner" TERM
done
check_ok "read" perf kwork report -i "$tmp/data" --group-by name,queuer --format json \
	--output "$tmp/recorded"

for source in live recorded; do
	check_jq "$source: an item that sleeps uses little CPU" "$tmp/$source" \
		'rows(.key.name == "delayed_fput") | sum(.cpu_ns) < sum(.total_ns) / 2' true
	check_jq "$source: no item uses more than its runtime" "$tmp/$source" \
		'all(.rows[]; .cpu_ns != null and .cpu_ns <= .total_ns)' true
done
check_jq "under -k all, the sleep of an item is not in its net time" "$tmp/all" \
	'rows(.key.name == "delayed_fput") | sum(.net_ns) < sum(.total_ns) / 2' true
check_jq "a softirq stays on its CPU" "$tmp/live" \
	'rows(.key.class == "softirq") | sum(.cpu_ns) > sum(.total_ns) / 2' true

burnt="rows(.key.name == \"bpf_map_free_deferred\" and
	    .key.queuer_pid == $(answer bigmaps pid)) | sum(.cpu_ns)"
check_range "freeing 2 GiB takes CPU time" "$(query "$tmp/recorded" "$burnt")" 1000000 ""
check_near "the scheduler's accounting agrees with sched_switch" "$(query "$tmp/live" "$burnt")" \
	"$(query "$tmp/recorded" "$burnt")" 5 $slack

check_ok "sort by it" perf kwork report -i "$tmp/live" -s cpu_time
check_match "which adds its column" "$out" '\| CPU time +\|$'
finish
