# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Shared by the scripts that prepare and start guests: the cache, and packages
# of any Debian suite and architecture, unpacked but never installed.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=$(realpath -m "${GUEST_CACHE:-$top/build/guests}")
PATH=$PATH:/usr/sbin:/sbin

die()
{
	echo "${0##*/}: $*" >&2
	exit 125
}

# own_suite: the Debian release of this machine.
own_suite()
{
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# apt_open SUITE ARCH: make apt-get and apt-cache see that suite alone, with
# nothing installed. The machine's own apt state is not touched.
apt_open()
{
	local dir=$cache/apt/$1-$2 second=$1-security

	[[ $1 != *-backports ]] || second=${1%-backports}
	unset APT_CONFIG
	ARCH=$2 "$top/scripts/apt-suite.sh" "$dir" "$1" "$second" >&2 ||
		die "cannot read the package lists of $1"
	export APT_CONFIG=$dir/apt.conf
}

# apt_unpack DIR PACKAGE...: unpack these packages, without their dependencies.
apt_unpack()
{
	local dir=$1 deb

	shift
	mkdir -p "$dir/debs"
	(cd "$dir/debs" && apt-get -qq download "$@") || die "cannot download $*"
	for deb in "$dir"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -r "$dir/debs"
}

# merged_usr DIR: start a tree in which /lib and /usr/lib are the same place.
merged_usr()
{
	local name

	for name in bin sbin lib lib64; do
		mkdir -p "$1/usr/$name"
		ln -sfn "usr/$name" "$1/$name"
	done
}

# archive DIR: DIR as an uncompressed initramfs, on stdout.
archive()
{
	(cd "$1" && find . | cpio --quiet -o -H newc -R 0:0)
}

# apt_closure PACKAGE...: their names and those of all that they depend on.
apt_closure()
{
	apt-get -s --no-install-recommends install "$@" | awk '$1 == "Inst" { print $2 }'
}

# unpack_program DIR SUITE PACKAGE [REGEX]: make DIR a tree of a package for this machine,
# the libraries that it depends on, and those other dependencies whose names match.
unpack_program()
{
	rm -rf "$1"
	merged_usr "$1"
	apt_open "$2" amd64
	# shellcheck disable=SC2046 # a list of names
	apt_unpack "$1" $(apt_closure "$3" | grep -Ex "$3|z?lib.*|${4:-}")
}

# launcher ROOT PROGRAM SCRIPT: write a script that runs PROGRAM with the libraries
# under ROOT, which may be newer than this machine's.
launcher()
{
	local libs=("$1"/usr/lib/*-linux-gnu)

	# shellcheck disable=SC2016 # the script expands them
	printf '#!/bin/sh\nexec %q --argv0 "$0" --library-path %q %q "$@"\n' \
		"${libs[0]}"/ld-linux-*.so.? "${libs[0]}" "$2" >"$3"
	chmod +x "$3"
}
