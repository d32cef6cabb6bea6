#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# packages.sh PACKAGE...: install those that are missing, or say which they are.
# A PACKAGE that ends in "?" is left out if apt does not know it.
set -euo pipefail

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	echo "Not Debian: this step needs your distribution's equivalents of: ${*%\?}" >&2
	exit 0
fi

# shellcheck disable=SC2016 # dpkg-query expands these
have=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Package}:${Architecture} \n' "${@%\?}" 2>/dev/null |
	grep '^installed' || true)
missing=()
for package; do
	[[ $have == *" ${package%\?} "* ]] || missing+=("$package")
done
[ ${#missing[@]} != 0 ] || exit 0

if [ "$(id -u)" != 0 ]; then
	echo "Packages are missing. Run this again as root, or install them:" >&2
	echo "  sudo apt-get install ${missing[*]%\?}" >&2
	exit 1
fi

echo "  APT     ${missing[*]%\?}" >&2
apt=(apt-get -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0)
export DEBIAN_FRONTEND=noninteractive
# One unreachable source among several is no reason to give up.
"${apt[@]}" update </dev/null >&2 || true
for i in "${!missing[@]}"; do
	[[ ${missing[i]} != *\? || -n $(apt-cache madison "${missing[i]%\?}") ]] || unset 'missing[i]'
done
"${apt[@]}" install "${missing[@]%\?}" </dev/null >/dev/null || {
	echo "Cannot install: ${missing[*]}" >&2
	exit 1
}
