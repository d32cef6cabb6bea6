#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention --hidden-spin agrees with perf record (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root

spinners='rwsem_(optimistic_spin|spin_on_owner|down_write_slowpath)|osq_(un)?lock'
writers='(.key.type == "rwsem:W" and (caller | test("write")))'

# perf record samples the same run: its samples in the spinning functions are the answer.
check_ok "trace" perf record -q -a -e cpu-clock:k -c 997000 -o "$tmp/perf.data" -- \
	perf lock contention -ab --hidden-spin --format json --output "$profile" -- \
	"${lockwait[@]}" writers ms=1500 "file=$tmp/hot.log"
spinning=$(perf script -i "$tmp/perf.data" -F comm,ip,sym 2>/dev/null |
	grep -cE "^ *lw-waiter .* ($spinners)")
check_range "the writers spin (ms)" "$spinning" 100 ""
check_near "the writers' rows have that time" \
	"$(ask "rows($writers) | sum(.hidden_spin_ns)")" $((spinning * 997000)) 20
check_profile "it is part of the total" '[.rows[] | (.hidden_spin_ns // 0) <= .total_ns] | all' true
check_ok "as text" perf lock contention -i "$profile"
check_match "it is marked as an estimate" "$err" 'est\. spin'

# A mutex is spun on between its tracepoints: that is in the table already.
trace "a traced spinner" --hidden-spin --group-by thread,type,caller -- running hold=200
check_answers "it is not counted twice"

trace "without the option" -- writers ms=100 "file=$tmp/hot.log"
check_profile "nothing is estimated" '.rows | sum(.hidden_spin_ns)' 0

finish
