#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check-deb.sh DEB: lintian finds no error, and the package comes and goes beside Debian's
# linux-perf. dpkg works in a scratch root; this machine's packages stay as they are.
set -uo pipefail

deb=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
failed=0

# check WHAT COMMAND...
check() {
	if "${@:2}" >"$scratch/said" 2>&1; then
		echo "ok $1"
	else
		head -n 40 "$scratch/said" | sed 's/^/    /'
		echo "FAILED $1"
		failed=1
	fi
}

# shellcheck disable=SC2317 # check calls these
{
	in_root() {
		dpkg --root="$root" --log=/dev/null --force-depends --force-not-root "$@"
	}

	contents() {
		(cd "$root" && find . -path ./var -prune -o ! -type d -printf '%p %y %s\n' | sort)
	}

	# leaves LISTING DPKG-ARGUMENT...
	leaves() {
		in_root "${@:2}" && contents | diff "$1" -
	}

	# both_after DPKG-ARGUMENT...: root's PATH finds our perf, and linux-perf keeps its own.
	both_after() {
		in_root "$@" && PATH=$root/usr/sbin:$root/usr/bin perf version | grep '+kwait$' &&
			zgrep -q why "$root/usr/share/man/man1/perf-lock.1kwait.gz" &&
			cmp "$root/usr/bin/perf" "$scratch/linux-perf/usr/bin/perf"
	}

	# The script's paths are those of an installed package.
	on_login_path() {
		sed "s| /usr| $root/usr|; s|=/usr|=$root/usr|" "$root/etc/profile.d/perf-kwait.sh" >"$scratch/login"
		PATH=$root/usr/bin /bin/sh -c ". $scratch/login; perf version" | grep '+kwait$'
	}

	stays_home() {
		! dpkg-deb --fsys-tarfile "$deb" | tar -t | grep -E '^\./(usr/local|opt)/'
	}
}

# linux-perf without its maintainer scripts, which cannot run in a root that has no shell.
stock=$scratch/stock.deb
(cd "$scratch" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download linux-perf &&
	dpkg-deb --raw-extract linux-perf_*.deb linux-perf && rm -f linux-perf/DEBIAN/{pre,post}{inst,rm} &&
	dpkg-deb -Znone --build linux-perf "$stock" >/dev/null) || exit
mkdir -p "$root"/var/lib/dpkg/{info,updates}
: >"$root/var/lib/dpkg/status"

check "lintian reports no error" lintian --allow-root --fail-on error "$deb"
check "nothing is in /usr/local or /opt" stays_home
in_root --install "$stock" &>/dev/null && contents >"$scratch/stock" || exit
check "it installs after linux-perf" both_after --install "$deb"
check "a login shell finds it" on_login_path
check "purging it leaves linux-perf as it was" leaves "$scratch/stock" --purge perf-kwait
check "purging linux-perf too leaves nothing" leaves /dev/null --purge linux-perf
check "linux-perf installs after it" both_after --install "$deb" "$stock"
exit $failed
