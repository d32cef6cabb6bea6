#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# install.sh arrange STAGE PREFIX            finish what perf's own install staged
# install.sh install STAGE PREFIX DESTDIR    copy it into place
# install.sh uninstall PREFIX DESTDIR        remove it again
set -euo pipefail

# Under PREFIX: the files that were installed, one a line, relative to PREFIX.
list=libexec/perf-kwait/installed-files

arrange() {
	local top=$1$2 etc

	etc=$(dirname "$(find "$1" -type d -name bash_completion.d)")
	install -D -m 644 "$etc/bash_completion.d/perf" "$top/share/bash-completion/completions/perf"
	install -D -m 644 "$(dirname "$0")/../COPYING" "$top/share/doc/perf-kwait/copyright"
	install -D -m 644 -t "$top/lib/systemd/system" "$(dirname "$0")"/../contrib/*.service
	# "trace" is too common a name to claim.
	rm -r "$etc" "$top/bin/trace"
	chmod -R u=rwX,go=rX "$1"
	touch "$top/$list"
	find "$top" ! -type d -printf '%P\n' | sort >"$top/$list"
}

uninstall() {
	local top=$2$1 file files

	if [ ! -f "$top/$list" ]; then
		echo "perf-kwait is not installed in $top: give the PREFIX and DESTDIR of 'make install'" >&2
		exit 1
	fi
	if [ -z "$2" ] && dpkg-query -S "$top/$list" &>/dev/null; then
		echo "$top holds the perf-kwait package: remove it with 'apt-get remove perf-kwait'" >&2
		exit 1
	fi
	mapfile -t files <"$top/$list"
	for file in "${files[@]}"; do
		rm -f "$top/$file"
	done
	find "$top"/{libexec/perf-kwait,include/perf,share/doc/perf-{kwait,tip}} -type d -empty -delete
}

copy() {
	local from=$1$2 top=$3$2 file

	# The files of an earlier installation go; those of anybody else stay.
	while read -r file; do
		if [ -e "$top/$file" ] && ! grep -qxsF "$file" "$top/$list"; then
			echo "$top/$file belongs to another perf: remove that one, or choose another PREFIX" >&2
			exit 1
		fi
	done <"$from/$list"
	[ ! -f "$top/$list" ] || uninstall "$2" "$3"
	umask 022
	mkdir -p "$top"
	tar -C "$from" -cf - -T "$from/$list" | tar -C "$top" --no-same-owner -xf -
	echo "  INSTALL $top/bin/perf"
}

case $1 in
arrange) arrange "${@:2}" ;;
install) copy "${@:2}" ;;
uninstall) uninstall "${@:2}" ;;
*) echo "$0: unknown action '$1'" >&2 && exit 2 ;;
esac
