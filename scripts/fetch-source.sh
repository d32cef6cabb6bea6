#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# fetch-source.sh TARBALL SUITE [VERSION]: download a kernel source from a Debian
# suite; by default its newest.
set -euo pipefail

tarball=$(realpath -m "$1")
work=$tarball.d

"$(dirname "$0")/apt-suite.sh" "$work" "$2"
cd "$work"
package=$(apt-cache -c apt.conf pkgnames "linux-source-${3:-}" | grep -E '^linux-source-[0-9.]+$' | sort -V | tail -1)
echo "  FETCH   $package"
apt-get -c apt.conf -qq download "$package"
dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO "./usr/src/$package.tar.xz" >source
mv source "$tarball"
rm -rf "$work"
