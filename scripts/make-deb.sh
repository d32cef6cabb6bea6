#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make-deb.sh STAGE PREFIX DIR: pack a staged installation into DIR. It stays in
# PREFIX, and is found through links under names that linux-perf does not use.
set -euo pipefail
umask 022

stage=$(realpath "$1") prefix=$2
top=$stage$prefix
version=$("$top/bin/perf" version | awk '{ sub(/-rc/, "~rc", $3); print $3 }')
version+=.$(git log -1 --format=%cd --date=format:%Y%m%d.%H%M 2>/dev/null || echo 0)
arch=$(dpkg --print-architecture)
deb=$3/perf-kwait_${version}_$arch.deb
maintainer="${DEBFULLNAME:-$(git config user.name || echo perf-kwait)}"
maintainer+=" <${DEBEMAIL:-$(git config user.email || echo nobody@example.org)}>"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$stage/DEBIAN"' EXIT

arrange() {
	local id debug

	# dpkg keeps its own list.
	rm "$top/libexec/perf-kwait/installed-files"
	mv "$top/lib/systemd" "$stage/usr/lib"
	rmdir "$top/lib"
	gzip -9n "$top"/share/man/man1/*.1
	strip --strip-unneeded "$top"/libexec/perf-kwait/dlfilters/*.so

	# The tests look for the symbols of perf's own workloads.
	id=$(readelf -n "$top/bin/perf" | awk '/Build ID/ { print $3 }')
	debug=$stage/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	mkdir -p "${debug%/*}"
	objcopy --only-keep-debug "$top/bin/perf" "$debug"
	chmod 644 "$debug"
	strip "$top/bin/perf"
}

# link FILE NAME: FILE is under PREFIX, and NAME under /usr.
link() {
	mkdir -p "$(dirname "$stage/usr/$2")"
	ln -sr "$top/$1" "$stage/usr/$2"
}

# linux-perf owns /usr/bin/perf, and on Debian 12 also the one diversion that a file can have.
# For root, sudo and systemd /usr/sbin comes before it; other users get PREFIX when they log in.
publish() {
	local page

	link bin/perf sbin/perf
	link share/bash-completion/completions/perf share/bash-completion/completions/perf.bash
	for page in perf perf-lock perf-kwork; do
		link "share/man/man1/$page.1.gz" "share/man/man1/$page.1kwait.gz"
	done
	install -D -m 644 /dev/stdin "$stage/etc/profile.d/perf-kwait.sh" <<-END
		# Find perf-kwait's perf and its manual before those of linux-perf.
		[ ! -d $prefix/bin ] || PATH=$prefix/bin:\$PATH
	END
}

document() {
	local doc=$stage/usr/share/doc/perf-kwait

	rm -r "$top/share/doc/perf-kwait"
	mkdir -p "$doc"
	cat >"$doc/copyright" <<-END
		This is tools/perf of Linux ${version%%+*}, with the perf-kwait patch series.

		Copyright is held by the authors of the Linux kernel and of perf-kwait.

		The licence is the GNU General Public License, version 2, which is in
		/usr/share/common-licenses/GPL-2. Some files may also be used under another
		licence; the SPDX line of each source file says which.
	END
	printf '%s\n\n  * %s\n\n -- %s  %s\n' "perf-kwait ($version) unstable; urgency=medium" \
		"Built from commit $(git log -1 --format=%h 2>/dev/null || echo unknown)." \
		"$maintainer" "$(date -R)" | gzip -9n >"$doc/changelog.gz"
}

# dpkg-shlibdeps insists on standing in a source package.
libraries() {
	mkdir "$scratch/debian"
	: >"$scratch/debian/control"
	(cd "$scratch" && dpkg-shlibdeps -O --warnings=0 "$top/bin/perf") | sed 's/^shlibs:Depends=//'
}

arrange
publish
document
mkdir "$stage/DEBIAN"
libraries=$(libraries)
echo /etc/profile.d/perf-kwait.sh >"$stage/DEBIAN/conffiles"
(cd "$stage" && find usr -type f -exec md5sum {} +) >"$stage/DEBIAN/md5sums"
cat >"$stage/DEBIAN/control" <<END
Package: perf-kwait
Version: $version
Architecture: $arch
Maintainer: $maintainer
Section: devel
Priority: optional
Installed-Size: $(du -sk "$stage" | cut -f1)
Depends: $libraries, jq, bpftool, mount, procps, python3
Recommends: man-db, bash-completion
Description: perf with exact lock contention and kernel work profiles
 The Linux perf tool with the perf-kwait series, which extends "perf lock
 contention" and "perf kwork". It lives in $prefix, and comes
 before linux-perf on the path.
END
rm -f "$3"/perf-kwait_*.deb
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$deb" >/dev/null
echo "  DEB     $deb"
