#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention --stuck says why tasks sleep, on a kernel lock or not (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

kwait_jq+='
def stuck($tids): [.stuck[] | select(.tid | among($tids))];
def waiters: stuck($c[0].tids);
def all_are(what): [length, (map(what) | unique[])];
def named: .owner_tid == $c[0].owners[0].tid;
'
loads=()

start()
{
	start_blocked "$1" "$@"
	loads+=("$tmp/$1.go")
}

# check_load WHAT LOAD FILTER WANT: $c[0] is what the load has announced.
check_load()
{
	check_profile "$1" "$3" "$4" --slurpfile c "$tmp/$2"
}

snapshot()
{
	check_ok "$1" perf lock contention -ab --stuck --duration 0 --format json --output "${@:2}"
}

start folio waiters=5
start frozen waiters=2
start crossed
# Each load takes seconds to start in a guest.
if ! in_guest; then
	for load in vfork readers killed abba chain rdlock pi posix condvar journal sock; do
		start $load
	done
	start flock waiters=20
	snapshot "a snapshot with filters" "$tmp/filtered.json" -Y futex,flock -L posix
fi
snapshot "a snapshot" "$profile"
touch "${loads[@]}"
wait

cycle='([$c[0].tids[], $c[0].middles[].tid] | sort) as $both | .deadlocks | any(sort == $both)'
check_load "a folio" folio 'waiters | all_are([.type, .object == $c[0].object])' \
	'[5,["folio:lock",true]]'
check_load "a frozen file system" frozen \
	'waiters | all_are([.type, .lock, .object == $c[0].object, .owner_state])' \
	'[2,["pcpu-sem:R","sb_writers.rw_sem",true,"frozen"]]'
check_load "a mutex and a flock deadlock" crossed "$cycle" true
in_guest && finish

check_load "so do two mutexes" abba "$cycle" true
check_load "and nothing else" abba '.deadlocks | length' 2
check_load "a chain from a mutex to a flock" chain '$c[0].middles[0].tid as $middle |
	(waiters | all_are([.type, .lock, .owner_tid == $middle, .owner_state])) +
	(stuck([$middle]) | map([.type, named]))' \
	'[3,["futex:mutex","lockwait_mutex",true,"waiting"],["flock",true]]'
for load in rdlock pi posix flock; do
	check_load "$load: the type, the lock and its holder" $load \
		'waiters | all_are([.type, .lock, named])' \
		"$(jq -c '[(.tids | length), [.type, .lock, true]]' "$tmp/$load")"
done
check_load "a condition variable is no lock" condvar 'waiters | length' 0
check_load "a journal" journal 'waiters | all_are([.type, .object == $c[0].object])' \
	'[3,["journal",true]]'
check_load "a socket" sock \
	'($c[0].object | sub(" "; "->")) as $ends | waiters | all_are([.lock, .object == $ends])' \
	'[1,["sock.sk_lock",true]]'
check_load "any other uninterruptible sleep" vfork \
	'waiters | all_are([.type, .owner_state, (.stack | through("clone|vfork"))])' \
	'[1,["sleep","unrecorded",true]]'
check_load "two readers are both named, and neither is the owner" readers \
	'([$c[0].owners[].tid] | sort) as $both | waiters |
	 all_are([.owner_tid, (.likely_reader_tids | sort) == $both])' '[1,[-1,true]]'
check_load "a lone reader is the likely owner" killed \
	'waiters | map(select(.stack | through("^chmod_common"))) |
	 all_are([named, .owner_is_likely])' '[1,[true,true]]'
check_jq "-Y and -L choose among them" "$tmp/filtered.json" \
	'([.stuck[].tid] | sort) == ($c[0].tids | sort)' true --slurpfile c "$tmp/posix"

check_ok "as text" perf lock contention -i "$profile"
check_match "frozen" "$err" "^The file system on $(jq -r .object "$tmp/frozen") is frozen\$"
check_match "readers" "$err" '^Readers, likely lw-owner \([0-9]+\), lw-owner \([0-9]+\)$'
check_match "a reader" "$err" '^lw-owner \([0-9]+\) is likely the root blocker, sleeping$'
check_match "equal stacks fold" "$err" '^`- 19 more lw-waiter with the same stack$'

start again
snapshot "a snapshot of second waits" "$profile"
touch "$tmp/again.go"
wait
check_load "what an earlier wait has left on the stack hides no lock" again \
	'waiters | all_are([.lock, .owner_is_likely])' '[150,["inode.i_rwsem",true]]'
finish
