#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# packages.sh PACKAGE...: install those that are missing, or say which they are.
# The names are Debian's; package-names has those of other distributions.
# A PACKAGE that ends in "?" is left out if apt does not know it.
set -euo pipefail

here=$(realpath --relative-base=. "$(dirname "$0")")

# Prints the column of package-names that fits this machine. RHEL is also like Fedora.
distribution() {
	local ID='' ID_LIKE=''

	# shellcheck source=/dev/null
	. "${OS_RELEASE:-/etc/os-release}" 2>/dev/null || true
	case " $ID $ID_LIKE " in
	*" rhel "*) echo RHEL ;;
	*" fedora "*) echo Fedora ;;
	*" ubuntu "*) echo Ubuntu ;;
	esac
}

# translate PACKAGE...: one name a line, and "-NAME" for a package that does not exist there.
translate() {
	awk -v distribution="$distribution" -v wanted="$*" '
	$1 == "#" && $2 == "Debian" { for (i = 3; i <= NF; i++) if ($i == distribution) column = i - 1 }
	$1 != "#" && $column != "=" { name[$1] = $column == "-" ? "-" $1 : $column }
	END {
		for (i = 1; i <= split(wanted, list); i++)
			if (!seen[new = list[i] in name ? name[list[i]] : list[i]]++)
				print new
	}' "$here/package-names"
}

untested() {
	echo "These are $distribution's names for Debian's packages; the list is untested."
}

# Since a name may be wrong, or the tool may be there without its package, make goes on.
advise_rpm() {
	local package missing=() absent=()

	for package; do
		case $package in
		*\?) ;;
		-*) absent+=("${package#-}") ;;
		*) rpm -q --whatprovides "$package" &>/dev/null || missing+=("$package") ;;
		esac
	done
	if [ ${#missing[@]} != 0 ]; then
		echo "Packages are missing:"
		echo "  sudo dnf install ${missing[*]}"
		untested
		[ "$distribution" != RHEL ] || echo "Some are in the CodeReady Builder and EPEL repositories."
	fi
	[ ${#absent[@]} = 0 ] || echo "$distribution has no equivalent of Debian's ${absent[*]}."
}

install_apt() {
	local have package missing=() apt i

	# shellcheck disable=SC2016 # dpkg-query expands these
	have=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Package}:${Architecture} \n' "${@%\?}" 2>/dev/null |
		grep '^installed' || true)
	for package; do
		[[ $have == *" ${package%\?} "* ]] || missing+=("$package")
	done
	[ ${#missing[@]} != 0 ] || return 0
	[ -z "$distribution" ] || untested

	if [ "$(id -u)" != 0 ]; then
		echo "Packages are missing. Run this again as root, or install them:"
		echo "  sudo apt-get install ${missing[*]%\?}"
		return 1
	fi

	echo "  APT     ${missing[*]%\?}"
	apt=(apt-get -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0)
	export DEBIAN_FRONTEND=noninteractive
	# One unreachable source among several is no reason to give up.
	"${apt[@]}" update || true
	for i in "${!missing[@]}"; do
		[[ ${missing[i]} != *\? || -n $(apt-cache madison "${missing[i]%\?}") ]] || unset 'missing[i]'
	done
	"$here/progress.sh" APT "${here%scripts}build/apt.log" "${apt[@]}" install "${missing[@]%\?}" || {
		echo "Cannot install: ${missing[*]}"
		return 1
	}
}

exec </dev/null >&2
distribution=$(distribution)
packages=("$@")
[ -z "$distribution" ] || mapfile -t packages < <(translate "$@")

if [[ $distribution = Fedora || $distribution = RHEL ]]; then
	advise_rpm "${packages[@]}"
elif command -v dpkg-query >/dev/null && command -v apt-get >/dev/null; then
	# The optional ones are Debian's own, and would be missing on each run.
	[ -z "$distribution" ] || mapfile -t packages < <(printf '%s\n' "${packages[@]}" | grep -v '?$')
	install_apt "${packages[@]}"
else
	echo "Not Debian: this step needs your distribution's equivalents of: ${*%\?}"
fi
