# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # kwait.sh sets $tmp
#
# What the tests of perf kwork share.  Source it after kwait.sh.

answers=$tmp/answers
# shellcheck disable=SC2034 # the tests use it
load=(perf test -w kworkload "out=$answers")

# answer LOAD MEMBER: from the last run of that load.
answer()
{
	jq -rs "map(select(.load == \"$1\")) | last.$2" "$answers"
}

# check_counts WHAT PROFILE LOAD...: a profile by name and queuer has each load's own count.
check_counts()
{
	local what=$1 profile=$2

	shift 2
	# shellcheck disable=SC2016 # these are jq's variables
	check_jq "$what: each count is the load's own" "$profile" '. as $profile | [
		$answers[] | select(.load | among($loads | split(" "))) | . as $load |
		($profile | count(.key.name == $load.name and .key.queuer_pid == $load.pid)) |
		if . == $load.count then $load.load else "\($load.load): \(.) of \($load.count)" end
		] | join(" ")' "$*" --slurpfile answers "$answers" --arg loads "$*"
}

# check_bystander WHAT PROFILE: by name and queuer.  Ticks interrupt the load "killed" in user mode.
check_bystander()
{
	# shellcheck disable=SC2016 # this is jq's variable
	check_jq "$1: what a tick raises is not the process's" "$2" '
		rows(.key.name | among(["TIMER", "SCHED"])) | map(.key) |
		[any(.queuer == "(interrupt)"), any(.queuer_pid == $pid)]' \
		'[true,false]' --argjson pid "$(answer killed pid)"
}

# check_times WHAT PROFILE: a profile of the loads "late 3000 blocked 2" agrees with their clocks.
check_times()
{
	local late='rows(.key.name == "aio_fsync_work")' min max

	if [ "$(query "$2" .tool)" = kwork-report ]; then
		check_range "$1: runtime of an item that sleeps" \
			"$(query "$2" 'rows(.key.name == "delayed_fput") | map(.max_ns) | max')" \
			$(($(answer blocked min_ns) * 99 / 100)) "$(answer blocked max_ns)"
		check_jq "$1: net is most of the runtime, and never more" "$2" \
			'all(.rows[]; .net_ns <= .total_ns) and
			 (rows(.key.name == "delayed_fput") |
			  sum(.net_ns) > sum(.total_ns) / 2)' true
		return
	fi

	min=$(answer late min_ns) max=$(answer late max_ns)
	check_range "$1: shortest delay" "$(query "$2" "$late | map(.min_ns) | min")" "$min" "$max"
	check_range "$1: longest delay" "$(query "$2" "$late | map(.max_ns) | max")" "$min" "$max"
	# max_active is 256, or 1024 in newer kernels.
	check_range "$1: time behind max_active" "$(query "$2" "$late | sum(.throttled_ns)")" \
		$(((3000 - 1024) * min)) $(((3000 - 256) * max))
	check_jq "$1: an item that waits for its own last run is not throttled" "$2" \
		'rows(.key.name == "delayed_fput") | sum(.throttled_ns) < sum(.total_ns) / 2' true
}
