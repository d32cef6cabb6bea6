#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention filters and names cgroups (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

make_cgroups "" /kid -not || skip "a cgroup2 mount"

# in_cgroup PATH COMMAND...
in_cgroup=(sh -c 'echo $$ > "$0/cgroup.procs" && exec "$@"')
by_cgroup='rows(at("pipe_ioctl")) | map("\(.key.cgroup) \(.count)") | sort | join(", ")'

start_tracer -a -G "$parent" --group-by cgroup,type,caller --format json --output "$profile"
mkdir "$root$parent/new" "$root$parent/gone"
at_exit rmdir "$root$parent/new"
waiters=0
for cgroup in "$parent"{,/kid,/new,/gone,-not}; do
	"${in_cgroup[@]}" "$root$cgroup" "${lockwait[@]}" pipe hold=2 waiters=$((++waiters))
done
sleep 0.3
rmdir "$root$parent/gone"
stop_tracer
check_profile "-G takes in descendants, those made meanwhile too, by their paths" "$by_cgroup" \
	"$parent 1, $parent/gone 4, $parent/kid 2, $parent/new 3"

start_tracer -G "$parent" --group-by cgroup,type,caller --format json --output "$profile"
"${in_cgroup[@]}" "$root$parent" "${lockwait[@]}" pipe hold=2
stop_tracer
check_profile "without -a too, -G chooses the tasks, and the command does not" "$by_cgroup" \
	"$parent 3"

check_error "an empty table names the filters" 0 "No waits were found with -G $parent -Y mutex\.$" \
	perf lock contention -b -G "$parent" -Y mutex -- true
check_error "and says if only the command was traced" 0 'with -Y semaphore\. .* use -a' \
	perf lock contention -b -Y semaphore -- true

check_error "-G with an unknown cgroup" error "$parent/kit" \
	perf lock contention -ab -G "$parent/kit" -- true
check_match "names near matches" "$err" "'kid'"

check_ok "in a cgroup namespace" "${in_cgroup[@]}" "$root$parent" unshare --cgroup --mount sh -c '
	umount -R /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup && exec "$@"' - \
	perf lock contention -ab -G /kid --group-by cgroup,type,caller \
	--format json --output "$profile" -- \
	"${in_cgroup[@]}" /sys/fs/cgroup/kid "${lockwait[@]}" pipe hold=2
check_profile "paths are the namespace's" "$by_cgroup" "/kid 3"

# with_mounts FSTYPE COMMAND...: only that is mounted at /sys/fs/cgroup.
with_mounts=(unshare --mount sh -c
	'umount -R /sys/fs/cgroup && mount -t "$0" none /sys/fs/cgroup && exec "$@"')
pipe_by_cgroup=(perf lock contention -b --group-by "cgroup,type,caller"
	--format json --output "$profile"
		-- "${lockwait[@]}" pipe hold=2)

check_error "-G with no cgroup file system" error 'cgroup.*mount|mount.*cgroup' \
	"${with_mounts[@]}" tmpfs perf lock contention -ab -G / -- true
for mounted in tmpfs cgroup2; do
	check_ok "with $mounted at /sys/fs/cgroup" \
		"${in_cgroup[@]}" "$root$parent" "${with_mounts[@]}" "$mounted" \
		"${pipe_by_cgroup[@]}"
	check_profile "the path is right" "$by_cgroup" "$parent 3"
done

finish
