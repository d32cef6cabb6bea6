#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make-deb.sh STAGE PREFIX DIR: pack a staged installation into DIR.
set -euo pipefail

stage=$(realpath "$1")
perf=$stage$2/bin/perf
version=$("$perf" version | awk '{ sub(/-rc/, "~rc", $3); print $3 }')
version+=.$(git log -1 --format=%cd --date=format:%Y%m%d.%H%M 2>/dev/null || echo 0)
arch=$(dpkg --print-architecture)
deb=$3/perf-kwait_${version}_$arch.deb

# dpkg-shlibdeps insists on standing in a source package.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$stage/DEBIAN"' EXIT
mkdir "$scratch/debian"
: >"$scratch/debian/control"
libraries=$(cd "$scratch" && dpkg-shlibdeps -O --warnings=0 "$perf")

install -d -m 755 "$stage/DEBIAN"
cat >"$stage/DEBIAN/control" <<END
Package: perf-kwait
Version: $version
Architecture: $arch
Maintainer: $(git config user.name || id -un) <$(git config user.email || echo "$(id -un)@localhost")>
Section: devel
Priority: optional
Installed-Size: $(du -sk "$stage" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, jq, bpftool, mount, procps
Recommends: man-db, bash-completion
Description: perf with exact lock contention and kernel work profiles
 The Linux perf tool with the perf-kwait series, which extends "perf lock
 contention" and "perf kwork". It lives in $2, beside linux-perf.
END
rm -f "$3"/perf-kwait_*.deb
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$deb" >/dev/null
echo "  DEB     $deb"
