#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# fetch-mainline.sh TARBALL: download Debian's newest kernel source.
set -euo pipefail

tarball=$(realpath -m "$1")
work=$tarball.d

"$(dirname "$0")/apt-suite.sh" "$work" trixie-backports
cd "$work"
package=$(apt-cache -c apt.conf pkgnames linux-source- | grep -E '^linux-source-[0-9.]+$' | sort -V | tail -1)
echo "  FETCH   $package"
apt-get -c apt.conf -qq download "$package"
dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO "./usr/src/$package.tar.xz" >source
mv source "$tarball"
rm -rf "$work"
