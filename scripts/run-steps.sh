#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run-steps.sh TARGET...: make each target, whatever became of the others, and
# add up their "ok", "FAILED" and "skipped" lines. A step that fails without
# saying so, or that reports nothing, counts as one failure.
set -uo pipefail

logs=build/test-logs
rm -rf $logs
mkdir -p $logs

for step; do
	log=$logs/$step.log began=$SECONDS
	echo "== $step"
	make --assume-old=all "$step" 2>&1 | tee "$log"
	status=${PIPESTATUS[0]}
	if [ "$status" != 0 ] && ! grep -qa '^FAILED ' "$log"; then
		echo "FAILED the step ended with status $status" | tee -a "$log"
	elif ! grep -qaE '^(ok|FAILED|skipped) ' "$log"; then
		echo "FAILED the step ran no test" | tee -a "$log"
	fi
	echo "== $step: $((SECONDS - began)) s"
done

count() {
	cat $logs/*.log | grep -ca "^$1 "
}

echo
(cd $logs && grep -aHE '^(FAILED|skipped) ' -- *.log | sed 's/\.log:/: /')
echo "$(count ok) passed, $(count FAILED) failed, $(count skipped) skipped"
[ "$(count FAILED)" = 0 ]
