#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# apt-suite.sh DIR SUITE...: set up a private apt configuration, DIR/apt.conf,
# for other Debian suites on this machine's mirror. Nothing gets installed by it.
# ARCH selects another Debian architecture.
set -euo pipefail

mkdir -p "$1"/{lists/partial,cache/archives/partial,parts}
dir=$(realpath "$1")
shift
arch=${ARCH:-$(dpkg --print-architecture)}

mirror() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(LABEL) $(REPO_URI)' |
		awk -v label="$1" '$1 == label && NF == 2 && !seen++ { print $2 }'
}

if ! command -v apt-get >/dev/null; then
	echo "This needs Debian's apt; give a kernel source with LINUX= instead" >&2
	exit 1
fi
[ -n "$(mirror Debian)" ] || apt-get -qq update
if [ -z "$(mirror Debian)" ]; then
	echo "apt knows no Debian mirror here; give a kernel source with LINUX= instead" >&2
	exit 1
fi

for suite; do
	label=Debian
	[[ $suite != *-security ]] || label=Debian-Security
	uri=$(mirror $label)
	[ -z "$uri" ] || echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $uri $suite main"
done >"$dir/sources.list"
: >"$dir/status"
cat >"$dir/apt.conf" <<END
Dir::Etc::SourceList "$dir/sources.list";
Dir::Etc::SourceParts "$dir/parts";
Dir::State::Lists "$dir/lists";
Dir::State::status "$dir/status";
Dir::Cache "$dir/cache";
APT::Architecture "$arch";
#clear APT::Architectures;
APT::Architectures { "$arch"; };
Acquire::Languages "none";
Acquire::Retries "3";
APT::Sandbox::User "$(id -un)";
END
apt-get -c "$dir/apt.conf" -qq --error-on=any update
