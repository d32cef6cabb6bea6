#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lint.sh [--compile] [FILE...]: check files of this repository; by default all.
# --compile only runs the compiler. Flags come from the last build of $BASE.
set -euo pipefail

files=()
compile_only=
for arg; do
	if [ "$arg" = --compile ]; then
		compile_only=1
	else
		files+=("$(realpath -e --relative-to="$(dirname "$0")/.." "$arg")")
	fi
done
cd "$(dirname "$0")/.."

top=$PWD
tree=$top/${TREE:-build/${BASE:-6.12}}
src=$tree/src obj=$tree/obj
skel=$obj/util/bpf_skel

if [ ! -e "$obj/util/.data.o.cmd" ]; then
	echo "lint.sh takes its compiler flags from a build: run 'make' first" >&2
	exit 1
fi
[ -n "${TREE:-}" ] || make -s tree
[ ${#files[@]} != 0 ] ||
	mapfile -t files < <(find . \( -name .git -o -path ./build \) -prune -o -type f -printf '%P\n' | sort)

bpf_flags=(--target=bpf -mcpu=v3 -Wall -I"$skel" -I"$obj/libbpf/include" -I"$src/tools/include/uapi"
	-idirafter "/usr/include/$(gcc -dumpmachine)" -fms-extensions -Wno-microsoft-anon-tag)

tidy() {
	[ -n "$compile_only" ] || clang-tidy --quiet --config-file="$top/.clang-tidy" "$1" -- "${@:2}" -w \
		2> >(grep -v ' generated\.$' >&2)
}

# Also renews the skeleton, so that its users can be checked without a build.
check_bpf() {
	local name scratch

	name=$(basename "$1" .bpf.c)
	scratch=$(mktemp -d)
	clang -g -O2 -Werror "${bpf_flags[@]}" -c "$1" -o "$scratch/$name.bpf.o" &&
		"$skel/.tmp/bootstrap/bpftool" gen skeleton "$scratch/$name.bpf.o" >"$scratch/skel" &&
		{ cmp -s "$scratch/skel" "$skel/$name.skel.h" || mv "$scratch/skel" "$skel/$name.skel.h"; }
	local status=$?
	rm -r "$scratch"
	[ $status = 0 ] && tidy "$1" "${bpf_flags[@]}"
}

# The flags are those of the file's last build, or of any other file if it had none.
check_c() {
	local record cflags

	record=$obj/$(dirname "$1")/.$(basename "$1" .c).o.cmd
	[ -e "$record" ] || record=$obj/util/.data.o.cmd
	mapfile -t cflags < <(sed -n 's/^cmd_[^ ]* := [^ ]* \(.*\) -c -o .*/\1/p' "$record" |
		tr ' ' '\n' | grep -E '^-([WDUIf]|iquote|std)' | grep -v -e '^-Wp,' -e '"')
	gcc "${cflags[@]}" -O1 -Werror -S -o /dev/null "$1" && tidy "$1" "${cflags[@]}"
}

# As a patch, like the series: with --file, checkpatch lets long lines pass.
check_style() {
	local said

	[ -z "$compile_only" ] || return 0
	said=$(diff -u --label /dev/null --label "b/$1" /dev/null "$1" |
		"$src/scripts/checkpatch.pl" --no-tree --no-signoff --quiet --terse --no-summary \
			--showfile --show-types --color=never --ignore FILE_PATH_CHANGES,COMMIT_MESSAGE -)
	[ -z "$said" ] || { echo "$said"; return 1; }
}

check() {
	local file=$1 status=0

	case $file in
	tools/perf/*.bpf.c) (cd "$src/tools/perf" && check_bpf "${file#tools/perf/}") || status=1 ;;
	tools/perf/*.c) (cd "$src/tools/perf" && check_c "${file#tools/perf/}") || status=1 ;;
	*/tests/*.py) ;;
	*.py) mypy --strict --no-error-summary --cache-dir="$top/build/mypy" "$file" || status=1 ;;
	esac
	case $file in
	*.patch | *.drop) ;;
	*.[ch] | tools/*) check_style "$file" || status=1 ;;
	esac
	case $file in
	*.patch) ! head -1 "$file" | grep -q '^--- ' || { echo "$file: has no subject and reason"; status=1; } ;;
	*)
		if [[ $file == *.sh ]] || head -c 64 "$file" | grep -qaE '^#!.*/(env )?(ba)?sh\b'; then
			shellcheck --external-sources --source-path=SCRIPTDIR --format=gcc "$file" || status=1
		fi
		;;
	esac
	return $status
}

# Each of the workers takes every n-th file.
check_all() {
	local workers worker i out

	workers=$(nproc)
	for ((worker = 1; worker <= workers; worker++)); do
		for ((i = worker; i <= $#; i += workers)); do
			out=$(check "${!i}" 2>&1) && continue
			echo "${out:-${!i}: failed}"
			echo "${!i}" >>"$failures"
		done &
	done
	wait
}

failures=$(mktemp)
trap 'rm -f "$failures"' EXIT

# A skeleton has to be there before what includes it.
bpf=() rest=()
for file in "${files[@]}"; do
	if [[ $file == *.bpf.c ]]; then bpf+=("$file"); else rest+=("$file"); fi
done
check_all "${bpf[@]}"
check_all "${rest[@]}"
[ -n "$compile_only" ] || scripts/check-includes.py || echo includes >>"$failures"

echo "lint: ${#files[@]} files, $(wc -l <"$failures") with findings"
[ ! -s "$failures" ]
