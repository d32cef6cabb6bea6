#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# unpack.sh SOURCE DEST: copy what perf's build needs out of a kernel tree or
# tarball, unless DEST holds it already. SOURCE is only read.
set -euo pipefail

source=$1 dest=$2 new=$2.new

# perf's MANIFEST has the last word, but it sits inside the tarball. These cover
# it on the known bases, which saves a second pass, and add the style checks.
first=(Makefile COPYING LICENSES scripts include/uapi/asm-generic/Kbuild
	arch/arm64/tools 'arch/*/include/uapi/asm/bpf_perf_event.h' 'kernel/bpf/disasm.[ch]'
	tools/{perf,arch,scripts,build,include,lib,bpf/bpftool})

die() {
	echo "$*" >&2
	rm -rf "$new"
	exit 1
}

take() {
	local pattern unpack=()

	if [ -d "$source" ]; then
		for pattern; do
			(cd "$source" && compgen -G "$pattern") || true
		done | tar -C "$source" --exclude='*.o' --exclude='.*.cmd' --exclude='.*.d' -cf - -T - |
			tar -C "$new" --no-same-owner -xf -
		return
	fi
	[[ $source != *.xz ]] || unpack=(-I 'xz -T0')
	# A pattern may match nothing on some base; what matters is checked below.
	tar -C "$new" "${unpack[@]}" --no-same-owner --strip-components=1 --wildcards \
		--no-wildcards-match-slash -xf "$source" "${@/#/*/}" 2>"$new/.log" || true
	! grep -v -e 'Not found in archive' -e 'Exiting with failure' "$new/.log" >&2 ||
		die "$source: cannot unpack it; LINUX= takes a kernel tree or a tarball of one"
	rm "$new/.log"
}

missing() {
	local pattern

	while read -r pattern; do
		compgen -G "$new/$pattern" >/dev/null || echo "$pattern"
	done <"$new/tools/perf/MANIFEST"
}

[ -e "$source" ] || die "$source: no such kernel tree or tarball"
origin=$(stat -L -c '%n %s %Y' "$source")
if [ "$(cat "$dest/.origin" 2>/dev/null)" = "$origin" ]; then
	[ -d "$source" ] || exit 0
	[ -n "$(find "$source/tools" -newer "$dest/.origin" -print -quit)" ] || exit 0
fi

echo "  UNPACK  $source"
rm -rf "$new"
mkdir -p "$new"
take "${first[@]}"
[ -f "$new/tools/perf/MANIFEST" ] || die "$source: not a kernel source: it has no tools/perf/MANIFEST"
mapfile -t more < <(missing)
[ ${#more[@]} = 0 ] || take "${more[@]}"
chmod -R u+w "$new"

# Like perf's own source tarballs, carry the version instead of Kbuild.
awk '/^VERSION =/ { v = $3 } /^PATCHLEVEL =/ { v = v "." $3 } /^SUBLEVEL =/ { v = v "." $3 }
     /^EXTRAVERSION =/ { printf "#define PERF_VERSION \"%s%s\"\n", v, $3; exit }' \
	"$new/Makefile" >"$new/PERF-VERSION-FILE"
echo "$origin" >"$new/.origin"
rm -rf "$dest"
mv "$new" "$dest"
