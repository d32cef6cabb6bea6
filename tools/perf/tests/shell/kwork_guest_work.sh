#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: delay and runtime of the module's work, tasklets and irqs (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"
# shellcheck source=lib/kwait_kwork.sh
. "${0%/*}/lib/kwait_kwork.sh"

items='["late", "throttled", "requeued"]'
if kernel_has WQ_BH; then
	items+='+ ["bh"]'
else
	skip_part "items that run in a softirq" "BH workqueues"
fi
defs='
	def item($name): .key.name == "kwait_work_" + $name;
	def items: ('"$items"')[];
	def pending: [.pending_items[] | select(.name | test("^kwait")) | [.name, .state]];
'

trace runtime perf kwork report -b -F +net --group-by name
trace delay perf kwork latency -b -F +throttled --group-by name,workqueue,queuer,queuer-cgroup
trace waits perf lock con -ab --group-by caller,type,work
at_exit eval 'echo backlog-end > /proc/kwait'
await_traces
check_ok "a process is killed" "${load[@]}" killed 40
load work requeue tasklet irq cascade backlog
stop_traces

verify runtime "$defs"'
	(items as $name | answer($name; item($name); "\($name) run")),
	answer("tasklets"; .key.name == "HI"; "tasklet run"),
	answer("a handler on a shared line"; .key.name | test("^kwait_mine"); "irq run"),
	expect("the other handler is apart, and marked";
	       rows(.key.name | test("^kwait_other")) |
	       map([(.key.name | test("IRQ_NONE")), .count]);
	       [[true, known("irq run").count]]),
	between("net time leaves out the interrupt"; rows(item("host")) | sum(.total_ns - .net_ns);
		known("irq run").low_ns; total(item("host"))),
	between("an item that spins has CPU time"; rows(item("host")) | sum(.cpu_ns); 1;
		total(item("host"))),
	between("one that sleeps has little"; rows(item("blocker")) | sum(.cpu_ns); 1;
		total(item("blocker")) / 2),
	nested_handlers,
	expect("a running item is listed"; pending; [["kwait_work_running", "running"]]),
	expect("and not counted"; rows(item("running")) | sum(.count + .total_ns); 0)
'

verify delay "$defs"'
	(items as $name | answer($name; item($name); "\($name) delay")),
	answer("queued again by a CPU that then stalls"; item("overtaken"); "overtaken delay"),
	answer("cancelled, queued, and armed again"; item("rearmed"); "rearmed delay"),
	answer("a softirq, from its first raise"; .key.name == "HI"; "tasklet delay"),
	(("throttled", "requeued") as $name |
	 timed("\($name): behind max_active"; rows(item($name)) | sum(.throttled_ns);
	       "\($name) delay")),
	between("late: not behind max_active"; rows(item("late")) | sum(.throttled_ns); 0; 0),
	expect("queue and queuer"; keys_of(item("late"); [.workqueue, .queuer, .queuer_cgroup]);
	       [["kwait_queue", "queue-work", "/"]]),
	expect("a queued item is listed, a cancelled one not";
	       pending; [["kwait_work_queued", "throttled"]]),
	expect("neither is counted";
	       rows(item("queued") or item("cancelled")) | sum(.count + .total_ns); 0)
'
# Where the preempt count is, and what its bits mean, depends on the kernel.
check_counts delay "$tmp/delay.json" killed
check_bystander delay "$tmp/delay.json"

verify waits waits_in_handlers

# The backlog is still there, and older than these.
spawn perf kwork report -b --duration 0 --format json --output "$tmp/running.json"
check_ok "a snapshot of what is queued" \
	perf kwork latency -b --duration 0 --format json --output "$tmp/queued.json"
reap "$pid"
older='[.pending_items[] | select(.name | test("^kwait")) |
	[.name, .state, .before_trace, (.workers | test("sleeps in kwait_work_running"))]]'
check_jq "an older item that is queued" "$tmp/queued.json" "$older" \
	'[["kwait_work_queued","throttled",true,true]]'
check_jq "and one that is running" "$tmp/running.json" "$older" \
	'[["kwait_work_running","running",true,true]]'
finish
