# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests that feed profiles to other programs.  Source it before kwait.sh:
# the test starts again with a network of its own, which has nothing but loopback.

if [ "$EUID" = 0 ] && [ "${KWAIT_NETWORK:-}" != $$ ]; then
	KWAIT_NETWORK=$$ exec unshare --net "$BASH" "$0"
fi

unset http_proxy HTTP_PROXY all_proxy ALL_PROXY

need_programs()
{
	local program

	need_root
	for program; do
		command -v "$program" > /dev/null && continue
		echo "SKIP: $program is not installed"
		# shellcheck disable=SC2034 # kwait.sh reads it
		kwait_verdict=2
		exit
	done
}
