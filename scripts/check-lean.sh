#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-lean.sh NOBPF_PERF NOTRACEEVENT_PERF: each has to say what it lacks.
set -uo pipefail

failed=0

# refuses REGEX COMMAND...
refuses() {
	local said

	if ! said=$("${@:2}" 2>&1 </dev/null) && [[ $said =~ $1 ]]; then
		echo "ok ${*:2}: names $1"
	else
		echo "    $said"
		echo "FAILED ${*:2}: has to fail and name $1"
		failed=1
	fi
}

for command in 'lock contention' 'kwork report' 'kwork latency'; do
	read -ra words <<<"$command"
	refuses 'BPF skeletons' "$1" "${words[@]}" -b --duration 0.1
	refuses libtraceevent "$2" "${words[@]}"
done
exit $failed
