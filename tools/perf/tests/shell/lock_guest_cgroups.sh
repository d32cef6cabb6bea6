#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# QEMU guest: cgroup v1, v2 and both at once (exclusive)

# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=lib/kwait_guest.sh
. "${0%/*}/lib/kwait_guest.sh"

root=/sys/fs/cgroup
v1="mkdir $root/perf_event && mount -t cgroup -o perf_event none $root/perf_event"
v2="mkdir $root/unified && mount -t cgroup2 none $root/unified"

# trace_with NAME MOUNTS: a trace that sees only the hierarchies that MOUNTS sets up.
trace_with()
{
	trace "$1" unshare --mount sh -c \
		"umount -l $tmp/v? $root && mount -t tmpfs none $root && $2 && exec \"\$@\"" sh \
		perf lock con -ab -G /parent -Y mutex,rt-mutex --group-by cgroup,caller
}

# waits_in CGROUP COUNT: that many waits for a pipe, by tasks in CGROUP of each hierarchy.
waits_in()
{
	(
		for hierarchy in "$tmp"/v?; do
			echo $BASHPID > "$hierarchy$1/cgroup.procs"
		done
		exec perf test -w lockwait pipe "waiters=$2" > /dev/null
	) || die "the load failed in $1"
}

# add_hierarchy v1|v2 MOUNT-OPTION...
add_hierarchy()
{
	mkdir "$tmp/$1"
	mount "${@:2}" none "$tmp/$1" || die "cannot mount cgroup $1"
	at_exit umount "$tmp/$1"
	mkdir -p "$tmp/$1"/{parent/kid,other}
	at_exit rmdir "$tmp/$1"/{parent/kid,parent,other}
}

check_traces()
{
	local name

	await_traces
	waits_in /parent/kid 3
	waits_in /other 2
	stop_traces
	for name; do
		verify "$name" 'expect("-G /parent has the waits of its child, and no others";
			rows(caller == "pipe_ioctl") | group_by(.key.cgroup) |
			map([.[0].key.cgroup, sum(.count)]); [["/parent/kid", 3]])'
	done
}

add_hierarchy v2 -t cgroup2
trace v2 perf lock con -ab -G /parent -Y mutex,rt-mutex \
	--group-by cgroup,caller,owner,owner-cgroup,owner-ustack
check_traces v2
verify v2 'expect("the owner has a cgroup, and a user stack without a release event too";
	rows(caller == "pipe_ioctl" and .key.owner == "lw-owner") | max_by(.total_ns).key |
	[.owner_cgroup, (.owner_ustack | through("^lockwait_call$"))]; ["/parent/kid", true])'

add_hierarchy v1 -t cgroup -o perf_event
trace_with v1 "$v1"
trace_with hybrid "$v1 && $v2"
check_traces v1 hybrid
finish
