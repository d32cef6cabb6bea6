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

start vfork
start folio waiters=5
start frozen waiters=2
start readers
start killed

check_ok "a snapshot" perf lock contention -ab --stuck --duration 0 --format json \
	--output "$profile"
touch "${loads[@]}"
wait

check_load "any uninterruptible sleep" vfork \
	'waiters | all_are([.type, .owner_state, (.stack | through("clone|vfork"))])' \
	'[1,["sleep","unrecorded",true]]'
check_load "a frozen file system" frozen \
	'waiters | all_are([.type, .lock, .object == $c[0].object, .owner_state])' \
	'[2,["pcpu-sem:R","sb_writers.rw_sem",true,"frozen"]]'
check_load "two readers are both named, and neither is the owner" readers \
	'([$c[0].owners[].tid] | sort) as $both | waiters |
	 all_are([.owner_tid, (.likely_reader_tids | sort) == $both])' '[1,[-1,true]]'
check_load "a lone reader is the likely owner" killed \
	'[.stuck[] | select(.owner_tid == $c[0].owners[0].tid)] |
	 map(select(.stack | through("^chmod_common"))) | all_are(.owner_is_likely)' '[1,true]'

check_ok "as text" perf lock contention -i "$profile"
check_match "frozen" "$err" "^The file system on $(jq -r .object "$tmp/frozen") is frozen\$"
check_match "readers" "$err" '^Readers, likely lw-owner \([0-9]+\), lw-owner \([0-9]+\)$'
check_match "a reader" "$err" '^lw-owner \([0-9]+\) is likely the root blocker, sleeping$'
check_match "equal stacks fold" "$err" '^`- [34] more lw-waiter with the same stack$'
finish
