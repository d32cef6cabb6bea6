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
	echo "error: perf's build turned $feature off. The warnings above and" \
		"$obj/feature/*.make.output say why; after fixing it, run 'make clean'." >&2
	exit 1
done
