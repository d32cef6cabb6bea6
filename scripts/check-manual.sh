#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-manual.sh PERF DIR: every option, key, field and format that PERF knows
# has to stand in the manual pages in DIR, and bash has to complete it.
set -uo pipefail

perf=$(realpath "$1") dir=$2
failed=0

# verdict WHAT WANTED MISSING
verdict() {
	if [ -n "$2" ] && [ -z "$3" ]; then
		echo "ok $1"
	else
		echo "FAILED $1: ${3:-perf lists none}"
		failed=1
	fi
}

# absent TEXT WORD...
absent() {
	local word

	for word in "${@:2}"; do
		[[ $1 =~ (^|[^-_[:alnum:]])"$word"([^-_[:alnum:]]|$) ]] || echo -n "$word "
	done
}

# completions WORD...: what bash offers for the last word.
completions() (
	set +u
	COMP_WORDS=("$perf" "$@") COMP_CWORD=$# COMP_LINE="$perf $*" COMP_POINT=${#COMP_LINE}
	# shellcheck source=/dev/null
	PATH=$(dirname "$perf"):$PATH && . "$dir/../source/perf-completion.sh" && _perf
	echo "${COMPREPLY[*]}"
)

for command in 'lock contention' 'kwork report' 'kwork latency'; do
	read -ra words <<<"$command"
	page=$(sed 's/\\f[BIPR]//g; s/\\f(CR//g; s/\\[&%:]//g; s/\\-/-/g' "$dir/perf-${words[0]}.1")
	# An option needs an entry of its own: the line that opens an indented block.
	entries=$(grep -B1 '^\.RS' <<<"$page")

	mapfile -t long < <("$perf" "${words[@]}" --list-opts | xargs -n1)
	mapfile -t short < <("$perf" "${words[@]}" -h 2>&1 | sed -n 's/^    \(-[[:alpha:]]\)[, ].*/\1/p')
	verdict "the manual has every option of $command" "${long[*]}" "$(absent "$entries" "${long[@]}" "${short[@]}")"
	verdict "bash completes the options of $command" "${long[*]}" \
		"$(absent "$(completions "${words[0]}" "${words[1]:0:3}" --)" "${long[@]}")"

	for option in --group-by --field --format; do
		read -ra values < <("$perf" "${words[@]}" $option help 2>&1 | sed -n 's/,//g; s/.* takes: //p')
		verdict "the manual has every $option of $command" "${values[*]}" "$(absent "$page" "${values[@]}")"
		verdict "bash completes $option of $command" "${values[*]}" \
			"$(absent "$(completions "${words[@]}" $option a,)" "${values[@]/#/a,}")"
	done
done
exit $failed
