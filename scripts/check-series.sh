#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-series.sh SERIES PRISTINE SRC WORK [COMMAND...]: apply the patches to a
# copy of the base in WORK/src with "git am", and compare the result with SRC.
# With a COMMAND that builds there, also run it and checkpatch for each patch.
# shellcheck disable=SC2317 # check() calls the functions
set -uo pipefail

series=$(realpath "$1") pristine=$2 src=$3 work=$(realpath -m "$4")
shift 4
log=$work/log
failed=0

# The repository stands apart, or perf would take its version from it.
in_copy() {
	GIT_CONFIG_GLOBAL=/dev/null git -C "$work/src" --git-dir="$work/git" --work-tree=. \
		-c user.name=check -c user.email=check@localhost -c gc.auto=0 "$@"
}

# check NAME COMMAND...
check() {
	"${@:2}" >"$log" 2>&1 && echo "ok $1" && return
	tail -n 40 "$log" | sed 's/^/    /'
	echo "FAILED $1"
	failed=1
	return 1
}

# New files need no entry in MAINTAINERS: its patterns cover tools/perf.
style() {
	"$pristine/scripts/checkpatch.pl" --no-tree --no-signoff --quiet --terse --show-types \
		--ignore FILE_PATH_CHANGES "$1"
}

# A plain build of perf makes warnings errors; ours lets the base's pass.
build() {
	"$@" >"$work/build.log" 2>&1 || { grep -v '^  [A-Z]* ' "$work/build.log"; return 1; }
	! grep -F ': warning: ' "$work/build.log" | grep -F -f <(sed -n 's|^+++ b/tools/perf/||p' "$series"/*.patch)
}

rm -rf "$work"
mkdir -p "$work/obj"
cp -a "$pristine" "$work/src"
git init --quiet --bare "$work/git"
sed -n 's|^--- a/||p' "$series"/*.patch | sort -u | while read -r file; do
	[ ! -e "$work/src/$file" ] || echo "$file"
done | in_copy add --force --pathspec-from-file=-
in_copy commit --quiet --message base

for patch in "$series"/*.patch; do
	name=$(basename "$patch" .patch)
	[[ $name != 0000-* ]] || continue
	check "$name applies" in_copy am --whitespace=error "$patch" || exit 1
	[ $# != 0 ] || continue
	check "$name passes checkpatch" style "$patch"
	check "$name builds" build "$@"
done
check "the series gives the tree that is built" \
	diff -r --no-dereference --exclude=.laid --exclude=__pycache__ "$work/src" "$src"
exit $failed
