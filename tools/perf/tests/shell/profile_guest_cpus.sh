#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: the name of each run queue and zone, and memory per CPU (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# bpf_memory NAME: the bytes in all maps of that trace.
bpf_memory()
{
	cat /proc/"${tracers[$1]}"/fdinfo/* 2>/dev/null | awk '
		$1 == "memlock:" { bytes = $2 }
		$1 == "map_id:" && !seen[$2]++ { sum += bytes }
		END { printf "%d\n", sum }'
}

cpus=$(nproc)
tell_runqueues
trace names perf lock con -ab -L rq_lock,zone_lock --group-by addr,lock,object
trace callers perf lock con -ab
trace runtime perf kwork report -b
trace delay perf kwork latency -b
load core-locks
for name in callers runtime delay; do
	check_range "$name: bytes of BPF maps on $cpus CPUs" "$(bpf_memory $name)" \
		65536 $(((16 + cpus - 2) << 20))
done
stop_traces

nodes=(/sys/devices/system/node/node[0-9]*)
verify names '
	($answers[0] | keys | map(split(" "))) as $locks |
	expect("every CPU and node is tried";
	       [("rq", "zone") as $kind | $locks | map(select(.[0] == $kind)[1]) | unique | length];
	       [$cpus, $nodes]),
	($locks[] as [$kind, $number, $zone] |
	 ([$kind, $number, $zone // empty] | join(" ")) as $name |
	 expect($name; keys_of(.key.addr == known($name).addr; [.lock, .object]);
		[if $zone then ["zone.lock", "node \($number) \($zone)"]
		 else ["rq.__lock", "cpu \($number)"] end]))
' --argjson cpus "$cpus" --argjson nodes "$(is_preempt_rt && echo 0 || echo ${#nodes[@]})"
finish
