#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: delay and runtime of the module's timers, calls, polls and threads (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

trace live-report perf kwork -k all report -b -F +net --group-by name,cpu,queuer,queue-stack
trace live-latency perf kwork -k all latency -b
hold record perf kwork -k all record -o "$tmp/data"
load callbacks tasklet
stop_traces

readers=()
for what in report latency; do
	spawn perf kwork $what -i "$tmp/data" --group-by name,cpu,queuer --format json \
		--output "$tmp/recorded-$what.json" 2> "$tmp/recorded-$what.log"
	readers+=("$pid")
done

absent=()
kernel_has btf_trace_tasklet_entry || absent+=(tasklet)
kernel_has btf_trace_csd_function_entry || absent+=(ipi)
kernel_has btf_trace_local_timer_entry || absent+=(vector)
for class in "${absent[@]}"; do
	skip_part "the class $class" "its tracepoints"
	check_match "-k all notes $class" "$tmp/live-report.log" "The class $class is left out"
	check_match "and so does record" "$tmp/record.log" "The class $class is left out"
done
[ ${#absent[@]} = 0 ] || check_error "a class that is named must be there" error \
	"lacks the class ${absent[0]}" perf kwork -k "timer,${absent[0]}" report -b
for reader in "${readers[@]}"; do
	reap "$reader"
	check_eq "perf.data is read" "$status" 0
done

defs='
	def live: $source == "live";
	def if_kernel_has($class): select($absent | contains($class) | not);
	def is($class; $name): .key.class == $class and .key.name == "kwait_\($name)";
	def irq_thread: .key.class == "irq-thread" and
		(.key.name | test(if live then "^kwait_irq_thread_fn$" else "^irq/[0-9]+$" end));
	def if_by_queuer: select(.rows[0].key | has("queuer"));
	# perf.data may lack the name of a kernel thread that is younger than the recording.
	def queuer: if (live | not) and .queuer == ":\(.queuer_pid)" then "queue-callback"
		else .queuer end;
	def queued($class; $name; $what):
		answer($name; is($class; "\($name)_fn"); "\($name) \($what)"),
		(if_by_queuer |
		 expect("\($name): queuer"; keys_of(is($class; "\($name)_fn"); queuer);
			["queue-callback"]));
	def delayed: is("workqueue"; "delayed_work") or is("kthread"; "delayed_kthread");
	def common($what):
		queued("timer"; "timer"; $what), queued("hrtimer"; "hrtimer"; $what),
		queued("hrtimer"; "overdue"; $what), queued("kthread"; "kthread"; $what),
		(if_kernel_has("ipi") | queued("ipi"; "call"; $what)),
		answer("an irq thread"; irq_thread; "irq thread \($what)"),
		(if_by_queuer | expect("delayed work is from who armed its timer";
		 rows(delayed) | map([(.key | queuer), .count]);
		 [range(2) | ["queue-callback", 1]]));
	def holds($name; $ns): between("\($name) is net of what ran in it";
		rows(.key.name == $name) | sum(.total_ns - .net_ns);
		$ns; total(.key.name == $name));
'
for source in live recorded; do
	args=(--arg absent "${absent[*]}" --arg source "$source")

	verify $source-report "$defs"'
		common("run"),
		(select(live) | expect("and has the stack that did";
		 keys_of(delayed; .queue_stack | through("^kwait_queue_delayed")); [true])),
		(if live then answer("a poll"; is("napi"; "poll_fn:kwait0"); "poll run") else
		 expect("polls"; count(.key.name == "(unknown):kwait0"); 2) end),
		between("the irq thread sleeps"; rows(irq_thread) | sum(.cpu_ns); 1;
			total(irq_thread) - 1000000),
		holds("NET_RX"; known("poll run").low_ns),
		holds("TIMER"; known("timer run").low_ns),
		(if_kernel_has("tasklet") | known("tasklet run") as $known |
		 expect("tasklets"; count(is("tasklet"; "tasklet_run")); 2 * $known.count),
		 between("their time"; total(is("tasklet"; "tasklet_run"));
			 $known.count * 100000000; $known.high_ns),
		 holds("HI"; total(is("tasklet"; "tasklet_run")))),
		(if_kernel_has("vector") | holds("local_timer"; known("hrtimer run").low_ns)),
		(if_kernel_has("vector") | if_kernel_has("ipi") |
		 holds("call_function_single"; known("call run").low_ns)),
		between("the net times of the busiest CPU";
			.rows | group_by(.key.cpu) | map(sum(.net_ns)) | max;
			known("tasklet run").low_ns; .duration_ns)
	' "${args[@]}"
	verify $source-latency "$defs"'common("delay")' "${args[@]}"
done
finish
