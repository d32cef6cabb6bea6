#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# progress.sh LABEL LOG COMMAND...: run COMMAND with its output in LOG. A terminal
# shows the latest step on one line; anything else gets a line every minute. If
# COMMAND fails, print the end of LOG. With V=1, just run COMMAND.
set -uo pipefail

label=$1 log=$2
shift 2
[ "${V:-0}" = 0 ] || exec "$@"

# How Kbuild and dpkg announce a step.
step='^(  [A-Z_]+ +[^ ]|(Unpacking|Setting up) )'

on_terminal() {
	local line text columns

	columns=$(stty size <&2 2>/dev/null | cut -d' ' -f2)
	((columns > 0)) || columns=80
	while IFS= read -r line; do
		[[ $line =~ $step ]] || continue
		printf -v text '  %-7s %d s  %s' "$label" "$SECONDS" "${line//$PWD\//}"
		printf '\r%s\e[K' "${text:0:columns-1}"
	done
	printf '\r\e[K'
}

elsewhere() {
	local next=5

	while read -r _; do
		((SECONDS >= next)) || continue
		printf '  %-7s %d s so far; the log is %s\n' "$label" "$SECONDS" "$log"
		next=$((SECONDS + 60))
	done
}

show() {
	if [[ -t 2 && ${TERM:-dumb} != dumb ]]; then on_terminal; else elsewhere; fi
}

mkdir -p "$(dirname "$log")" || exit
"$@" 2>&1 | tee "$log" | show >&2
status=${PIPESTATUS[0]}
if [ "$status" != 0 ]; then
	grep -avE "$step" "$log" | tail -n 60
	printf '  %-7s failed with status %d; the whole log is %s\n' "$label" "$status" "$log"
fi >&2
exit "$status"
