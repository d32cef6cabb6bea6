#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention -o as text, and owners from perf.data (exclusive)
# shellcheck disable=SC2016 # jq expands these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

data=$tmp/perf.data

con()
{
	check_ok "$*" perf lock contention -b -Y mutex -S pipe_ioctl "$@" \
		-- "${lockwait[@]}" pipe hold=30
}

con -o -t
check_match "the header" "$err" \
	'^ contended   total wait     max wait     avg wait          pid   owner$'
check_match "the owner" "$err" " $(jq '.owners[0].tid' "$answers")   lw-owner\$"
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

check_ok "record" perf lock record -o "$data" -- "${lockwait[@]}" pipe hold=1
check_error "owners need the release event" error 'record --release' \
	perf lock contention -i "$data" -ot

if ! has_tracepoint contended_release; then
	skip_part "owners from a recording" lock:contended_release
	finish
fi
: > "$answers"
check_ok "record --release" \
	perf lock record --release -o "$data" -- "${lockwait[@]}" handover running
check_ok "replay" perf lock contention -i "$data" --format json --output "$profile" \
	--group-by thread,type,caller,owner,owner-stack
check_answers "all owners together"
check_caused "hand-over" handover

finish
