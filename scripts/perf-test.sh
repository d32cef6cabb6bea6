#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf-test.sh PERF [-s SKIPLIST] PATTERN...: run "perf test", whose own status
# says nothing on some bases. Prints "ok NAME", "FAILED NAME" or "skipped NAME"
# for each test, and the log of those that did not pass. Fails if one failed,
# or if none ran.
set -uo pipefail

perf=$(realpath "$1")
shift
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Elsewhere than in /, perf would take a tools/perf/tests there for its own.
cd / || exit
PATH=$(dirname "$perf"):$PATH "$perf" test -v "$@" 2>&1 </dev/null | tee "$log" |
	awk '
	/^ *[0-9]+(\.[0-9]+)?: .*: (Ok|FAILED!|Skip( \(.*\))?)$/ {
		if (/: Skip \(user override\)$/) { held = ""; next }
		verdict = /: Ok$/ ? "ok" : /: FAILED!$/ ? "FAILED" : "skipped"
		why = match($0, / \([^()]*\)$/) ? substr($0, RSTART) : ""
		sub(/^ *[0-9.]+: */, ""); sub(/ *: (Ok|FAILED!|Skip( \(.*\))?)$/, "")
		if (verdict != "ok")
			printf "%s", held
		print verdict, $0 why
		fflush()
		held = ""; ran++; failed += verdict == "FAILED"
		next
	}
	{ held = held "    " $0 "\n" }
	END {
		if (!ran)
			printf "%sFAILED no test ran\n", held
		exit !ran || failed
	}'
