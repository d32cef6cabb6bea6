#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: kwork refuses bad options and perf.data that is none (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
# shellcheck source=lib/kwait_kwork.sh
. "$(dirname "$0")/lib/kwait_kwork.sh"

refuses()
{
	check_error "${*:2}" 1 "$1" perf kwork "${@:2}"
}

refuses "softirq" -k softriq report -b
refuses "'x' is not a CPU" latency -b -C 0,x
refuses "not a CPU below 8192" report -b -C 0-2000000000
refuses "START,STOP" report -b --time yesterday
refuses "needs a name" report -b -n '(w)'
refuses "127" latency -b --max-stack 100000
check_error "-M 0, with the usage" 129 4194304 perf kwork report -b -M 0
refuses "queuer" report -b --group-by queur
refuses "throttled" report -b -F throttled
refuses "$tmp/none" report -i "$tmp/none"
refuses "vmlinux: cannot read $tmp/none" report -b --vmlinux "$tmp/none"

echo "not a recording, but long enough to be taken for the start of one" > "$tmp/text"
refuses "$tmp/text" latency -i "$tmp/text"
finish
