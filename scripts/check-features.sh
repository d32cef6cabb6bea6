#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-features.sh OBJ FEATURE...: perf's build only warns when it turns a
# feature off. Fail instead.
set -euo pipefail

obj=$1
shift
for feature; do
	grep -qx "CONFIG_$feature=y" "$obj/.config-detected" && continue
	rm -f "$obj/perf"
	grep -s '^Makefile.config:' "${obj%/*}/build.log" >&2 || true
	echo "error: perf's build turned $feature off. ${obj%/*}/build.log and" \
		"$obj/feature/*.make.output say why; after fixing it, run 'make clean'." >&2
	exit 1
done

# Each make repeats the probes that failed, which takes longer than compiling a
# file. Keep the answers, in the form that perf's FEATURES_DUMP takes.
[ -d "$obj/feature" ] && [ ! -e "$obj/features" ] || exit 0
for probe in "$obj"/feature/test-*.make.output; do
	name=$(basename "$probe" .make.output)
	echo "feature-${name#test-}=$([ -e "$obj/feature/$name.bin" ] && echo 1 || echo 0)"
done | cat - "$obj/FEATURE-DUMP" >"$obj/features"
