#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf-test.sh PERF [-s SKIPLIST] PATTERN...: run "perf test", whose own status
# says nothing on some bases. Prints "ok NAME", "FAILED NAME" or "skipped NAME"
# for each test, after its log if it failed, and a "skipped" line for each part
# that it left out. Fails if one failed, or if none ran.
# shellcheck disable=SC2016 # the quoted text is for awk
set -u

perf=$(realpath "$1")
shift

# mawk would hold its input back until the end.
awk=(awk)
[[ $(awk -W version 2>&1 </dev/null) != mawk* ]] || awk+=(-W interactive)

# Elsewhere than in /, perf would take a tools/perf/tests there for its own.
cd / || exit
PATH=$(dirname "$perf"):$PATH "$perf" test -vv "$@" 2>&1 </dev/null |
	"${awk[@]}" '
	/^ *[0-9]+(\.[0-9]+)?: .*: (Ok|FAILED!|Skip( \(.*\))?)$/ {
		suite = ""
		if (/: Skip \(user override\)$/) { held = ""; skips = 0; next }
		verdict = /: Ok$/ ? "ok" : /: FAILED!$/ ? "FAILED" : "skipped"
		why = match($0, / \([^()]*\)$/) ? substr($0, RSTART) : ""
		sub(/^ *[0-9.]+: */, ""); sub(/ *: (Ok|FAILED!|Skip( \(.*\))?)$/, "")
		if (verdict == "FAILED")
			printf "%s", held
		# The last thing that a skipped test says is its reason.
		if (verdict == "skipped" && skips)
			why = why ": " skip[--skips]
		print verdict, $0 why
		for (i = 0; i < skips; i++)
			print "skipped", $0 ", in part: " skip[i]
		fflush()
		held = ""; skips = 0; ran++; failed += verdict == "FAILED"
		next
	}
	# A pattern can match a suite and none of its cases.
	function unfinished() { if (suite != "") { print "FAILED", suite, "ran no case"; failed++ } }
	/^ *[0-9]+: .*:$/ { if ($1 != number) unfinished(); number = $1; suite = $0 }
	/^(SKIP:|skip:|\[Skip\])/ { skip[skips++] = substr($0, length($1) + 2) }
	{ held = held "    " $0 "\n" }
	END {
		unfinished()
		if (!ran)
			printf "%sFAILED no test ran\n", held
		exit !ran || failed
	}'
