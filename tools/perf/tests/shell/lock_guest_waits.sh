#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: count, time, type and name of the module's waits (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

rt=false
! is_preempt_rt || rt=true

trace callers perf lock con -ab --group-by caller,type
trace names perf lock con -ab --group-by caller,lock,object
trace filter perf lock con -ab -L '&kwait_object,kwait_global_lock,kwait_typed.lock'
load locks nested idle globals names
stop_traces

# On PREEMPT_RT a reader waits inside its wait, for the rtmutex in the lock: a row of its own.
verify callers '
	({raw: "spinlock", sem: "semaphore", rtmutex: "rt-mutex",
	  percpu_r: "pcpu-sem:R", percpu_w: "pcpu-sem:W",
	  outer: "spinlock", inner: "spinlock", idle: "spinlock"} +
	 if $rt then
		{spin: "rt-mutex", mutex: "rt-mutex", signal: "rt-mutex", rwsem_w: "rt-mutex",
		 rwsem_r: "rwlock-rt:R", rwlock_r: "rwlock-rt:R", rwlock_w: "rwlock-rt:W"}
	 else
		{spin: "spinlock", mutex: "mutex", signal: "mutex", rwsem_w: "rwsem:W",
		 rwsem_r: "rwsem:R", rwlock_r: "rwlock:R", rwlock_w: "rwlock:W"}
	 end | to_entries[]) as {key: $name, value: $type} |
	answer("\($name) is a \($type)"; waiter($name) and .key.type == $type; $name)
' --argjson rt $rt
verify callers 'answer("a mutex after prepare_to_wait"; waiter("prepared"); "prepared")'
check_no_match "native spinlocks get no warning" "$tmp/callers.log" virt_spin_lock

# A waiter may also meet the scheduler's locks, for a moment.
verify names '
	def long($name): waiter($name) and .total_ns >= known($name).low_ns / 2;
	(({raw: "kwait_object.raw", spin: "kwait_object.spin", mutex: "kwait_object.mutex",
	   rwlock_r: "kwait_object.rwlock", rwlock_w: "kwait_object.rwlock",
	   rwsem_r: "kwait_object.rwsem", rwsem_w: "kwait_object.rwsem",
	   percpu_r: "kwait_object.percpu", percpu_w: "kwait_object.percpu",
	   sem: "kwait_object.sem", rtmutex: "kwait_object.rtmutex", signal: "kwait_slot.lock",
	   typed: "kwait_typed.lock", twin: "&kmalloc-1k+0x288", blind: "&kmalloc-1k+0x288",
	   global: "kwait_global_lock", member: "kwait_global_pair+0x10"} |
	  to_entries[]) as {key: $name, value: $lock} |
	 expect("\($name) waits for \($lock)"; keys_of(long($name); .lock); [$lock])),
	expect("a proof"; keys_of(long("proven"); .lock); ["super_block.s_sync_lock"]),
	expect("no proof through vmalloc memory";
	       keys_of(long("mapped"); .lock[:9]); ["&kmalloc-"]),
	expect("only the name that the stack gave is marked";
	       [("typed", "proven", "twin", "mutex", "global") as $name |
		rows(long($name)) | any(.inferred)]; [true, false, false, false, false]),
	expect("a per-CPU lock of a module"; keys_of(long("cpu"); [.lock, .object]);
	       [["kwait_percpu_lock", "cpu 1"]])
'

verify filter '
	(("raw", "sem", "rtmutex", "signal", "global", "typed") as $name |
	 answer("-L selects \($name)"; waiter($name); $name)),
	(("member", "twin", "cpu", "outer", "idle") as $name |
	 expect("-L leaves out \($name)"; count(called($name)); 0))
'
finish
