#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wait profiles in their consumers: timelines in Perfetto's trace processor (exclusive)
# shellcheck disable=SC2016 # jq has variables too

# shellcheck source=lib/kwait_consumers.sh
. "$(dirname "$0")/lib/kwait_consumers.sh"
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_programs node
# KWAIT_PERFETTO is the directory of Perfetto's web UI that has the trace processor.
need_programs "${KWAIT_PERFETTO:-Perfetto}/trace_processor.wasm"

seen=$tmp/seen.json
kwait_jq_options=(--slurpfile answers "$tmp/answers")
kwait_jq+='
def answer($load): first($answers[] | select(.load == $load));
def stop: .ts + .ns;
def waits($a): [.slices[] |
	select((.tid | among($a.tids)) and .key.type == ($a.type // "mutex") and .ns > 1e7)];
def arrows_to($slice):
	[.flows[] | select(.to | .tid == $slice.tid and .ts == ($slice | stop)).from];
def items($time):
	[.slices[] | select(.key.name == "aio_fsync_work" and (.track | endswith($time)))];
'

# All three commands at once.  The waits span several parts of each log.
check_ok "trace" perf kwork -k workqueue,hrtimer report -b --output "$tmp/report.pftrace" -- \
	perf kwork -k workqueue latency -b --output "$tmp/latency.pftrace" -- \
	perf lock con -b -Y stall --output "$tmp/lock.pftrace" -- sh -ec '
		perf test -w lockwait out="$0" pipe hold=450 handover flock
		perf test -w kworkload out="$0" aio 100' "$tmp/answers"
cat "$tmp"/{lock,report,latency}.pftrace > "$tmp/all.pftrace"
check_ok "load them as one" node "$(dirname "$0")/lib/kwait_perfetto.js" "$KWAIT_PERFETTO" \
	"$tmp/all.pftrace" || die "there is nothing to check"
cp "$out" "$seen"

check_jq "no import errors" "$seen" .errors '{}'
check_jq "every slice ends" "$seen" '[.slices[] | select(.ns < 0)]' '[]'

for load in pipe handover flock; do
	a="answer(\"$load\") as \$a"
	check_jq "$load: each wait is on its thread's track" "$seen" \
		"$a"' | waits($a) | (map(.tid) | sort) == ($a.tids | sort),
			(map(.thread) | unique)' \
		$'true\n["lw-waiter"]'
	check_near "$load: their length" "$(query "$seen" "$a"' | waits($a) | sum(.ns)')" \
		"$(query "$seen" "$a"' | $a.total_ns')" 2
done
check_jq "a wait is named after its lock" "$seen" 'waits(answer("pipe")) | map(.name) | unique' \
	'["pipe_inode_info.mutex"]'
check_jq "the holder's slice spans each wait for the file, and its arrow ends it" "$seen" '
	answer("flock") as $a | "owner: lw-owner \($a.owners[0].tid)" as $track |
	[waits($a)[] as $wait | (arrows_to($wait) | map(.track) | unique) == [$track] and
	 any(.slices[]; [.track, .name, .ts, .ns] == [$track, "owns flock", $wait.ts, $wait.ns])]' \
	'[true,true,true]'
check_jq "the last waiter has an arrow from each owner in turn" "$seen" '
	(waits(answer("handover")) | max_by(.ns)) as $wait |
	[.flows[] | select(.to | .tid == $wait.tid and .ts > $wait.ts and .ts <= ($wait | stop)) |
	 .from.track | select(startswith("owner: lw-"))] | unique | length' 3

check_jq "each item waits and runs on its CPU's tracks" "$seen" '
	[items("delay"), items("runtime") | map(select(.track | test("^CPU [0-9]+ "))) | length]' \
	'[100,100]'
check_jq "with arrows from its queuer" "$seen" '
	"queuer: perf \(answer("aio").pid)" as $track |
	[.flows[] | select(.from | [.track, .name] == [$track, "queued aio_fsync_work"]).to.track |
	 sub("CPU [0-9]+ "; "")] | group_by(.) | map([.[0], length])' \
	'[["delay",100],["runtime",100]]'

# A timer ends the hold of the file, which ends the waits; the items come after that.
check_jq "the traces have one clock" "$seen" '
	(waits(answer("flock")) | map(stop) | min) as $freed |
	(items("runtime") | map(.ts) | min) > $freed and
	any(.slices[]; .key.name == "hrtimer_wakeup" and .ts < $freed and .ts > $freed - 1e8)' true
finish
