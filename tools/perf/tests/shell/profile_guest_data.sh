#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: perf.data of the module, by this perf and by stock ones (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# KWAIT_RECORDERS lists other perf programs whose files must be read right.
for recorder in perf ${KWAIT_RECORDERS:-}; do
	name=${recorder##*/}
	hold "$name-waits" "$recorder" lock record -a -N -B --synth=no -o "$tmp/$name-waits.data" \
		-e 'workqueue:workqueue_execute_*,irq:softirq_e*,irq:irq_handler_*'
	hold "$name-work" "$recorder" kwork record -N -B --synth=no -o "$tmp/$name-work.data"
	names+=("$name")
done
load globals nested work tasklet cascade
stop_traces

# read_data NAME DATA COMMAND...: read DATA into the profile NAME, in the background.
read_data()
{
	spawn "${@:3}" -i "$tmp/$2.data" --format json --output "$tmp/$1.json" > "$tmp/$1.log" 2>&1
	tracers[$1]=$pid
}

for name in "${names[@]}"; do
	read_data "$name-waits" "$name-waits" perf lock con --group-by caller,type,work
	read_data "$name-runtime" "$name-work" perf kwork report
	read_data "$name-delay" "$name-work" perf kwork latency
done
reap_traces

for name in "${names[@]}"; do
	verify "$name-waits" '
		waits_in_handlers,
		(("global", "member", "outer", "inner") as $name |
		 answer($name; waiter($name); $name))'
	verify "$name-runtime" '
		nested_handlers,
		answer("work"; .key.name == "kwait_work_throttled"; "throttled run"),
		answer("tasklets"; .key.name == "HI"; "tasklet run")'
	verify "$name-delay" '
		answer("work"; .key.name == "kwait_work_late"; "late delay"),
		answer("tasklets"; .key.name == "HI"; "tasklet delay")'
	if [ "$name" = perf ]; then
		verify "$name-delay" '
			answer("throttling"; .key.name == "kwait_work_throttled";
			       "throttled delay")'
	else
		check_match "$name: the missing event is named" "$tmp/$name-delay.log" queue_work
	fi
done
finish
