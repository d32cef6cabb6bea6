#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -o as text, and owners from perf.data (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

data=$tmp/perf.data
owner_keys=owner,owner-stack,owner-process,owner-cgroup,owner-ustack

con()
{
	check_ok "$*" perf lock contention -b -Y mutex -S pipe_ioctl "$@" \
		-- "${lockwait[@]}" pipe hold=30
}

con -o -t
check_match "the header" "$err" \
	'^ contended   total wait     max wait     avg wait          pid   owner$'
check_match "the owner" "$err" " $(jq '.owners[0].tid' "$answers")   lw-owner\$"
awk '/lw-owner$/ { getline; print }' "$err" > "$tmp/shares"
check_match "and its shares of the later waiters' waits" "$tmp/shares" $'^\t\\(\\+[23] shares\\)$'
con -o --lock-cgroup -F +shares
check_match "the header says whose each column is" "$err" \
	' shares   waiter cgroup +owner tid   owner$'
check_no_match "shares are shown once" "$err" '\(\+'
con -o -v
check_match "the waiters" "$err" '^ +3 .* mutex   pipe_ioctl\+'
check_match "the owner's stack" <(sed -n '/^=== owner stack trace ===$/,$p' "$err") \
	$'^\t\t\t0x[0-9a-f]+  .*sys_write'
con -o -v -x,
check_near "both tables have the same time" \
	"$(awk -F , '/owner stack/ { second = 1 } second && /^[0-9]/ { ns += $2 }
	END { printf "%.0f", ns }' "$err")" \
	"$(awk -F , '/^3,/ { print $2 + 0; exit }' "$err")" 0 100
con -o -l
check_match "-o goes with -l" "$err" ' \(mutex\).* lw-owner'

# check_shares WHAT: the histograms and percentiles of $profile describe all shares.
check_shares()
{
	check_profile "$1: histograms hold every share" '[any(.rows[]; .shares), all(.rows[];
		(.hist | sum(.[1])) == .count + .shares and .min_ns <= .p50_ns and
		.p999_ns <= .max_ns and .max_ns < .hist[-1][0])]' '[true,true]'
	check_ok "$1: read again" perf lock contention -i "$profile" -F +p99
	check_no_match "$1: nothing is missing" "$err" '"hist"'
}

trace "hand-over" -o -t -Y mutex -- handover hold=5
check_shares "hand-over"

cat > "$tmp/old.json" << 'END'
{"version": 1, "tool": "lock", "group_by": ["owner"], "rows": [
 {"key": {"owner": "a", "owner_tid": 1}, "count": 0, "shares": 2, "total_ns": 9000,
  "min_ns": 4000, "max_ns": 5000, "p50_ns": 0, "hist": []},
 {"key": {"owner": "b", "owner_tid": 2}, "count": 2, "total_ns": 2000,
  "min_ns": 1000, "max_ns": 1000, "hist": [[1024, 2]]}]}
END
check_ok "a profile whose histograms lack shares" \
	perf lock contention -i "$tmp/old.json" --format json
check_match "is said to" "$err" "leave out the other owners' shares"
check_no_match "and not to lack them" "$err" 'saved without'
check_jq "and keeps its figures" "$out" '[.rows[] | [.shares, .total_ns, .p50_ns, .hist]]' \
	'[[2,9000,null,[]],[null,2000,1000,[[1024,2]]]]'

# There is room for about 1,500 histories.
PERF_LOCK_MISS_GUARD=1 trace "missed guards" --group-by owner-process -Y mutex -- \
	distinct locks=2700
check_profile "are counted, and leak no history" '[.notes[] | select(test("owners of")) |
	(capture("of (?<n>[0-9]+) waits .* busy").n | tonumber >= 2700) // .]' '[true]'

# Holders whose tids are 4,096 apart share the hint that leads to their locks.
start_tracer -a -Y mutex --group-by thread,type,caller,owner-stack --format json --output "$profile"
start_blocked long pipe
blocked=$pid
owner=$(jq '.owners[0].tid' "$tmp/long")
until : & wait $!; (((owner - $! + (1 << 22)) % 4096 < 60)); do :; done
check_ok "other holders come and go" "${lockwait[@]}" distinct locks=900
touch "$tmp/long.go"
reap "$blocked"
stop_tracer
check_profile "a long hold keeps its stack" 'rows(of($long[0])) | max_by(.total_ns) |
	.key.owner_stack | through("^handle_userfault$")' true --slurpfile long "$tmp/long"

check_ok "record" perf lock record -o "$data" -- "${lockwait[@]}" pipe hold=1
check_error "owners need the release event" error 'record --release' \
	perf lock contention -i "$data" -ot

if ! has_tracepoint contended_release; then
	skip_part "owners from a recording" lock:contended_release
	finish
fi
: > "$answers"
check_ok "record --release" \
	perf lock record --release --all-cgroups -o "$data" -- "${lockwait[@]}" handover running
check_ok "replay" perf lock contention -i "$data" --format json --output "$profile" \
	--group-by "thread,type,caller,cgroup,$owner_keys"
check_profile "the owner's process, cgroup and user stack" 'answer("handover") as $a |
	rows(of($a) and .key.owner_tid == $a.owners[0].tid) | map(.key |
	[.owner_process, .owner_cgroup == .cgroup, (.owner_ustack[0] | test("^[(0]"))]) | unique' \
	'[["perf",true,false]]'
check_answers "all owners together"
check_caused "hand-over" handover
check_shares "replay"

# check_spinlocks WHAT INEXACT OPTION...: if the storm made waits, is their owners' warning there?
check_spinlocks()
{
	check_ok "$1: record" perf record -a -o "$data" -e lock:contention_begin \
		-e lock:contention_end -e lock:contended_release "${@:3}" \
		-- "${lockwait[@]}" spinstorm ms=50
	check_ok "$1: replay" perf lock contention -i "$data" -o -t -Y spinlock \
		--format json --output "$profile"
	if [ "$(ask '.rows | sum(.count - .pending) < 10')" = true ]; then
		skip_part "$1" "events for spinlocks"
		return
	fi
	check_profile "$1" 'any(.notes[]?; test("spinlocks are inexact.*CONTENDED_RELEASE"))' "$2"
}

check_spinlocks "a recording without their releases" true --filter 'lock_addr == 0'
if has_symbol '(queued_spin_release|native_queued_spin_unlock)_traced'; then
	check_spinlocks "a recording with them" false
fi

finish
