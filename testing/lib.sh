# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Shared by the scripts that prepare and start guests: the cache, and packages
# of any Debian suite and architecture, unpacked but never installed.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=$(realpath -m "${GUEST_CACHE:-$top/build/guests}")
PATH=$PATH:/usr/sbin:/sbin

die()
{
	echo "${0##*/}: $*" >&2
	exit 125
}

# mirror LABEL: where this machine's apt gets the archive with that label.
mirror()
{
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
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
	local suite=$1 arch=$2 dir=$cache/apt/$1-$2 main security
	local key="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	unset APT_CONFIG
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[ -n "$main" ] || die "apt knows no Debian mirror: run apt-get update"

	mkdir -p "$dir"/{lists/partial,cache/archives/partial,none}
	: >"$dir/status"
	{
		echo "deb $key $main $suite main"
		if [[ $suite == *-backports ]]; then
			echo "deb $key $main ${suite%-backports} main"
		elif [ -n "$security" ]; then
			echo "deb $key $security $suite-security main"
		fi
	} >"$dir/sources.list"
	cat >"$dir/apt.conf" <<-END
		Dir::Etc::SourceList "$dir/sources.list";
		Dir::Etc::SourceParts "$dir/none";
		Dir::State::Lists "$dir/lists";
		Dir::State::status "$dir/status";
		Dir::Cache "$dir/cache";
		APT::Architecture "$arch";
		APT::Architectures "$arch";
		APT::Sandbox::User "$(id -un)";
		Acquire::Retries "3";
	END
	export APT_CONFIG=$dir/apt.conf
	apt-get -qq --error-on=any update || die "cannot read the package lists of $suite"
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
