#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# KWAIT_PORTABLE works in a root without libraries, /etc, /dev, /tmp or other programs.
# KWAIT_CART is cart.cc, linked statically.
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source-path=SCRIPTDIR/../../tools/perf/tests/shell source=lib/kwait_lock.sh
. "$(dirname "$0")/../../tools/perf/tests/shell/lib/kwait_lock.sh"
need_tracefs

root=$tmp/root
profile=$root/profile.json
answers=$root/answers.json
kwait_jq_options=(--slurpfile answers "$answers")
bare=(env -i "$(command -v chroot)" "$root" /perf-portable)
lockwait=(/perf-portable test -w lockwait out=/answers.json)
json=(--output /profile.json)

mkdir "$root"
: > "$answers"
cp "${KWAIT_PORTABLE:?run this with make test-portable}" "$root/perf-portable"
cp "${KWAIT_CART:?}" "$root/cart"

test_saved()
{
	gzip < "$(dirname "$0")/../../tools/perf/tests/shell/profiles/lock-v1.json" > "$root/saved.gz"
	check_ok "a compressed profile as HTML" "${bare[@]}" lock con -i /saved.gz --format html
	check_match "the page has its locks" "$out" 'file\.f_pos_lock'
	check_ok "as pprof" "${bare[@]}" lock con -i /saved.gz --format pprof
	gzip -d < "$out" > "$tmp/pprof"
	check_match "pprof has its functions" "$tmp/pprof" 'ext4_buffered_write_iter'
	check_error "tracing asks for /sys" error '/sys' "${bare[@]}" lock con -ab --duration 0
}

mount_kernel()
{
	local dir

	for dir in proc sys; do
		mkdir "$root/$dir"
		mount --rbind "/$dir" "$root/$dir" || die "cannot mount /$dir"
		at_exit umount -l "$root/$dir"
	done
}

test_locks()
{
	local cgroups here

	cgroups=$(findmnt -n -t cgroup2 -o TARGET | head -1)
	here=$(sed -n 's/^0:://p' /proc/self/cgroup)
	here=${here%/}/kwait.$$
	mkdir "${cgroups:?}$here" || die "cannot make a cgroup"
	at_exit rmdir "$cgroups$here"

	check_ok "trace kernel locks" sh -c 'echo $$ > "$0/cgroup.procs" && exec "$@"' "$cgroups$here" \
		"${bare[@]}" lock con -b -G "$here" "${json[@]}" \
		--group-by thread,type,caller,lock,owner,cgroup,ustack -- "${lockwait[@]}" pipe
	check_profile "their count, name, cgroup and user stack" 'rows(of(answer("pipe"))) |
		[sum(.count), (map(.key | [.lock, .cgroup, (.ustack | through("^lockwait_actor$"))]) |
			       unique[][])] | join(" ")' "3 pipe_inode_info.mutex $here true"

	check_ok "ask why" "${bare[@]}" lock con --why "${json[@]}" -- /cart
	check_profile "a C++ name is demangled" \
		'rows(.key.type == "futex:mutex" and .key.lock == "shop::cart_lock") | sum(.count)' 1
}

test_recording()
{
	: > "$answers"
	check_ok "record, compressed" "${bare[@]}" lock record -z -o /lock.data -- "${lockwait[@]}" pipe
	check_match "it is compressed" "$err" 'compressed \(original'
	check_ok "read it" "${bare[@]}" lock con -i /lock.data "${json[@]}" --group-by thread,type,caller
	check_answers "recorded"
	check_ok "perf lock report" "${bare[@]}" lock report -i /lock.data -t
	check_match "it has the waiters" "$err" 'lw-waiter'
}

test_work()
{
	local mine='count(.key.name == "aio_fsync_work" and .key.queuer == "perf-portable")'

	check_ok "record and trace work" "${bare[@]}" kwork -k workqueue,sched record -o /kwork.data -- \
		/perf-portable kwork latency -b "${json[@]}" --group-by name,queuer -- \
		/perf-portable test -w kworkload aio 100
	check_profile "traced items" "$mine" 100
	check_ok "read it" "${bare[@]}" kwork report -i /kwork.data "${json[@]}" --group-by name,queuer
	check_profile "recorded items" "$mine" 100
	check_ok "perf kwork timehist" "${bare[@]}" kwork -k workqueue timehist -i /kwork.data
	check_match "it has the items" "$out" '\(w\)'
}

# The service "broken" stands for a module that needs another libc.so.
test_users()
{
	check_error "a user without /etc/passwd" error 'Invalid User: kwait' \
		"${bare[@]}" lock record -u kwait -o /user.data -- /perf-portable version
	mkdir "$root/etc"
	echo 'passwd: broken' > "$root/etc/nsswitch.conf"
	echo 'kwait:x:54321:54321::/:' > "$root/etc/passwd"
	spawn setpriv --reuid=54321 sleep 600
	wait_for "a process of that user" grep -qx sleep "/proc/$pid/comm"
	check_ok "a user in /etc/passwd, whatever nsswitch.conf says" \
		"${bare[@]}" lock record -u kwait -o /user.data -- /perf-portable version
}

test_saved
mount_kernel
test_locks
test_recording
test_work
test_users
finish
