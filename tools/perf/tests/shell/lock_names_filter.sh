#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock filter -L by cache, member and address (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

profile=$tmp/profile.json
load=(perf test -w lockwait hold=10 pipe name=w-pipe fpos name=w-fpos task name=w-task)

# The waits of each load, of which there are three.
# shellcheck disable=SC2016 # this is jq's variable
counts='[("w-pipe", "w-fpos", "w-task") as $thread | count(.key.thread == $thread)]'

trace()
{
	check_ok "trace with $*" perf lock con -b --format json --output "$profile" "$@"
}

trace -l -M 64 -L '&task_struct' -- "${load[@]}"
check_jq "a cache's locks" "$profile" 'count(.key.lock == "task_struct.perf_event_mutex")' 3
check_jq "and no others" "$profile" 'count(.key.symbol != "&task_struct")' 0

# The pipe's type is known only from the stack, even where no name is shown.
trace -t -L 'pipe_inode_info.mutex, file.f_pos_lock' -- "${load[@]}"
check_jq "members, as a union" "$profile" "$counts" "[3,3,0]"

# This mutex is at the same offset in objects of the same size as the pipe's.
trace --group-by thread,lock -L eventpoll.mtx -L task_struct.perf_event_mutex \
	-L 'RQ_LOCK zone_lock,siglock,mmap_lock' -- "${load[@]}"
check_jq "a look-alike is left out" "$profile" \
	'count(.key.lock | among(["task_struct.perf_event_mutex", "rq.__lock", "zone.lock",
				  "sighand_struct.siglock", "mm_struct.mmap_lock"]) | not)' 0
check_jq "-L given several times" "$profile" \
	'count(.key.lock == "task_struct.perf_event_mutex")' 3

# An inode keeps its address while it is open, so one trace can find it for the next.
exec 3> "$tmp/pinned"
load=(perf test -w lockwait hold=10 inode name=w-pinned "file=$tmp/pinned"
      inode name=w-other "file=$tmp/other" fpos name=w-fpos pipe name=w-pipe)
trace --group-by addr,object,type -L inode.i_rwsem -- "${load[@]}"
addr=$(query "$profile" 'rows(.key.object == "pinned") | max_by(.total_ns).key.addr')

trace -t -L "${addr^^}" -- "${load[@]}"
check_jq "an address" "$profile" '[.rows[].key.thread | select(startswith("w-"))] | unique' \
	'["w-pinned"]'
trace -t -L "${addr#0x} , &filp" -- "${load[@]}"
check_jq "an address or a cache" "$profile" \
	'[.rows[].key.thread | select(startswith("w-"))] | unique' '["w-fpos","w-pinned"]'

# Global locks with or without their symbols, and each path to a member
trace -L 'rtnl_mutex cgroup_mutex tasklist_lock rename_lock runqueues.__lock' \
	-L 'sock.sk_lock.slock tcp_sock.inet_conn.icsk_inet.sk.sk_lock' \
	-L 'Qdisc.q.lock qdisc_skb_head.lock ipc_ids.rwsem init_ipc_ns.ids.rwsem' -- true
check_error "a path that no struct has" error "no lock 'tcp_sock.sk_lock.slock'" \
	perf lock con -ab -L tcp_sock.sk_lock.slock -- true

check_error "an unknown cache" error "no slab cache '&task_strcut'.*'&task_struct'" \
	perf lock con -ab -L '&task_strcut' -- true
check_error "an unknown member" error "no lock 'inode.i_rwsen'.*'inode.i_rwsem'" \
	perf lock con -ab -L 'rq_lock,inode.i_rwsen' -- true
check_error "a member that is no lock" error "no lock 'inode.i_size'" \
	perf lock con -ab -L inode.i_size -- true
check_error "an unknown symbol" error "no lock 'mmap_lcok'.*'mmap_lock'" \
	perf lock con -ab -L mmap_lcok -- true
check_error "a bad address" error "'0xffffg' is not a lock's address" \
	perf lock con -ab -L 0xffffg -- true

finish
