#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-series.sh SERIES PRISTINE SRC WORK [COMMAND...]: apply all series to a copy
# of the base with "git am", and compare the result with SRC. With a COMMAND that
# builds WORK/src, also run checkpatch and that after each patch, the patch's
# proofs before and after it, and the tests at the end of each series.
# What has passed on the same tree is not run again. PATCHES is a regular
# expression for the patches to check, CHECKS some of "style proof build tests",
# and STOP_AFTER a number of seconds.
# shellcheck disable=SC2317 # check() calls the functions
set -uo pipefail

series=$(realpath "$1") pristine=$2 src=$3 work=$(realpath -m "$4")
shift 4
failed=0

# in_copy DIRECTORY ARGS...: the repository stands apart, or perf would take its version from it.
in_copy() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_INDEX_FILE=$work/$1.index git -C "$work/$1" \
		--git-dir="$work/git" --work-tree=. -c user.name=check -c user.email=check@localhost \
		-c gc.auto=0 "${@:2}"
}

# check NAME COMMAND...
check() {
	local log

	log=$("${@:2}" 2>&1) && echo "ok $1" && return
	tail -n 40 <<<"$log" | sed 's/^/    /'
	echo "FAILED $1"
	failed=1
	return 1
}

# once HASH.KIND NAME COMMAND...
once() {
	[[ ${CHECKS:-${1#*.}} == *"${1#*.}"* ]] || return 0
	if [ -e "$work/passed/$1" ]; then
		echo "ok $2 (as before)"
	else
		check "${@:2}" && touch "$work/passed/$1"
	fi
}

# New files need no entry in MAINTAINERS: its patterns cover tools/perf.
style() {
	"$pristine/scripts/checkpatch.pl" --no-tree --no-signoff --quiet --terse --show-types \
		--ignore FILE_PATH_CHANGES "$1"
}

# build TREE. A plain build of perf makes warnings errors; ours lets the base's pass.
build() {
	[ "$(cat "$work/built" 2>/dev/null)" != "$1" ] || return 0
	rm -f "$work/built"
	in_copy src read-tree --reset -u "$1" || return
	"${make[@]}" >"$work/build.log" 2>&1 || { grep -v '^  [A-Z]* ' "$work/build.log"; return 1; }
	# Make would not compile the file again, and so pass the next time.
	if grep -F ': warning: ' "$work/build.log" | grep -F -f "$work/touched"; then
		sed -n 's|^  CC  *||p' "$work/build.log" | xargs -r rm -f
		return 1
	fi
	echo "$1" >"$work/built"
}

# perf mounts tracefs when it needs it; that must not outlast the tests.
with_perf() {
	PATH=$work/obj:$PATH unshare --mount --propagation private "$@" </dev/null
}

# proves TEST BEFORE AFTER: the script of the tree AFTER fails with the perf of BEFORE only.
proves() {
	local script=$work/src/tools/perf/$1

	build "$2" || return
	rm -f "$work/built"
	in_copy src read-tree --reset -u "$3"
	with_perf "$script"
	[ $? = 1 ] || { echo "$1 does not fail without the patch"; return 1; }
	build "$3" && with_perf "$script"
}

# series_tests BEFORE AFTER: the base's tests, our unit tests, and the scripts that AFTER has
# added to BEFORE. A lock test that skips proves nothing. Only newer bases have one for kwork.
series_tests() {
	local script patterns=('kernel lock contention analysis' 'perf kwork tests'
		'kwait: '{'lock and kwork profile','lock rules','kwork rules','lock naming rules'}:)

	build "$2" || return
	while read -r script; do
		mapfile -t -O ${#patterns[@]} patterns < <(
			sed -n '3{s/ (exclusive)$//; s/^# kwait/kwait/p}' "$work/src/$script")
	done < <(in_copy src diff-tree -r --name-only --diff-filter=A "$1" "$2" tools/perf/tests/shell)
	with_perf scripts/perf-test.sh "$work/obj/perf" "${patterns[@]}" |
		tee "$work/tests.log" | sed '/^ok /d' && grep -q '^ok kernel lock' "$work/tests.log"
}

rm -rf "$work"/{am,am.index,git}
mkdir -p "$work"
cp -a "$pristine" "$work/am"
git init --quiet --bare "$work/git"
sed -n 's|^+++ b/tools/perf/||p' "$series"/*/*.patch | sort -u >"$work/touched"
sed -nE 's,^(--- a/|rename from ),,p' "$series"/*/*.patch | sort -u | while read -r file; do
	[ ! -e "$work/am/$file" ] || echo "$file"
done | in_copy am add --force --pathspec-from-file=-
in_copy am commit --quiet --message base

mapfile -t lines <"$series/series"
for directory in "$series"/*/; do
	patches=("$directory"*.patch)
	check "$(basename "$directory") applies" in_copy am am --whitespace=error "${patches[@]:1}" ||
		exit 1
done
check "the series give the tree that is built" \
	diff -r --no-dereference --exclude=.laid --exclude=__pycache__ "$work/am" "$src"
rm -rf "$work/am"
[ $# != 0 ] || exit $failed

make=("$@")
mapfile -t trees < <(git --git-dir="$work/git" log --reverse --format=%T)

# One tree serves all builds, until the base changes.
stamp="${trees[0]} $(cat "$pristine"/.origin)"
if [ "$(cat "$work/stamp" 2>/dev/null)" != "$stamp" ]; then
	rm -rf "$work"/{src,src.index,obj,built,passed}
	mkdir "$work"/{obj,passed}
	cp -a "$pristine" "$work/src"
	in_copy src read-tree "${trees[0]}"
	in_copy src update-index -q --refresh
	ln -sfn ../src/tools/perf "$work/obj/source"
	echo "$stamp" >"$work/stamp"
fi

for i in "${!lines[@]}"; do
	read -r patch _ proof <<<"${lines[i]}"
	name=${patch%.patch} before=${trees[i]} tree=${trees[i + 1]}
	[[ $i != 0 && ${lines[i - 1]} == "${patch%/*}"/* ]] || first=$before
	[[ $patch =~ ${PATCHES:-} ]] || continue
	if [ "$SECONDS" -ge "${STOP_AFTER:-$((SECONDS + 1))}" ]; then
		echo "FAILED to get further than before $name in $STOP_AFTER s: run it again"
		exit 1
	fi

	text=$(sed '1,/^Date: /d' "$series/$patch" | git hash-object --stdin)
	once "$text.style" "$name passes checkpatch" style "$series/$patch" &
	if [ -n "$proof" ] && [ "$EUID" = 0 ]; then
		once "$tree.proof" "$name makes $proof pass" proves "$proof" "$before" "$tree"
	fi
	once "$tree.build" "$name builds" build "$tree"
	wait $! || failed=1

	[[ ${lines[i + 1]:-} != "${patch%/*}"/* ]] || continue
	if [ "$EUID" = 0 ]; then
		once "$tree.tests" "${patch%/*} passes the base's tests and its own" series_tests "$first" "$tree"
	else
		echo "skipped the tests of ${patch%/*}: they need root"
	fi
done
exit $failed
