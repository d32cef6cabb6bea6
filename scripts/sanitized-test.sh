#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sanitized-test.sh PERF REGEX: run the matching tests of a perf built with ASan
# and UBSan. Reports go to files, since a test that expects an error would take
# a sanitizer's exit status for it.
set -uo pipefail

here=$(dirname "$0")
perf=$(realpath "$1")
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
chmod 1777 "$reports"

# The base leaves much to exit(), so only leaks through our code are ours to report.
export ASAN_OPTIONS=log_path=$reports/report:detect_leaks=1 LSAN_OPTIONS=exitcode=0
export UBSAN_OPTIONS=log_path=$reports/report:print_stacktrace=1
mapfile -t tests < <(cd / && "$perf" test list 2>&1 | sed -nE "s/^ *([0-9]+): $2.*/\1/p")
"$here/perf-test.sh" "$perf" "${tests[@]:-$2}"
status=$?

found=$(find "$reports" -type f -exec awk -v RS= '
	/^Direct leak/ { if (ours_allocated($0)) print $0 "\n"; next }
	/^Indirect leak|ERROR: LeakSanitizer|^SUMMARY: .* leaked/ { next }
	/Sanitizer|runtime error/ { print }
	function ours_allocated(stack) { return stack ~ /#[123] [^\n]* util\/(profile|lock|kwork)\// }
	' {} +)
if [ -n "$found" ]; then
	head -n 100 <<<"$found"
	echo "FAILED no report from ASan or UBSan"
	exit 1
fi
echo "ok no report from ASan or UBSan"
exit $status
