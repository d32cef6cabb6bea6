#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: hidden kernel addresses, and a kernel without BTF (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

# without_btf COMMAND...
without_btf()
{
	unshare --mount sh -c 'mount -t tmpfs none /sys/kernel/btf && exec "$@"' sh "$@"
}

for command in "lock con -ab" "kwork report -b"; do
	# shellcheck disable=SC2086 # the words of the command
	check_error "$command points to the way without BTF" error "perf ${command%% *} record" \
		without_btf perf $command -- true
	check_no_match "$command keeps libbpf quiet" "${err:?}" libbpf
done

sysctl=/proc/sys/kernel/kptr_restrict
at_exit eval "echo $(< $sysctl) > $sysctl"
echo 2 > $sysctl
# On PREEMPT_RT the thread's brief waits for spinlocks have the type of its mutex.
trace threads perf lock con -ab --group-by thread,type --min-time 90ms
trace callers perf lock con -ab
trace runtime perf kwork report -b
load globals tasklet
stop_traces

verify threads 'answer("threads need no symbols";
	.key.thread == "wait-global" and (.key.type | test("mutex")); "global")'
verify callers '
	expect("no caller is made up";
	       keys_of(.key.type | test("mutex"); .caller | select(test("^[a-z_]"))); []),
	between("no time is lost"; total(.key.type | test("mutex"));
		known("global").low_ns + known("member").low_ns; infinite)
'
verify runtime 'answer("softirqs need no symbols"; .key.name == "HI"; "tasklet run")'
for name in callers runtime; do
	check_match "$name: the sysctl is named" "$tmp/$name.log" kptr_restrict
done
finish
