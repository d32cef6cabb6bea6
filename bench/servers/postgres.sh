#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Starts PostgreSQL for lib/servers.py, and runs pgbench for each line of input: about so many ms.
# shellcheck disable=SC2154 # kwait.sh sets $out

# shellcheck source-path=SCRIPTDIR/../../testing/real source=lib/postgres.sh
. "$(dirname "$0")/../../testing/real/lib/postgres.sh"

# The CPUs are the limit then, and not the disk, behind which a tracer's cost would hide.
echo "synchronous_commit = off" >> postgresql.conf
check_ok "start" "${nobody[@]}" sh -ec '
	pg_ctl start --silent --log=server.log
	pgbench --initialize --quiet --scale=4' || die "PostgreSQL does not start"
echo "pid $(head -1 postmaster.pid)"

while read -r ms; do
	check_ok "pgbench" "${nobody[@]}" pgbench --no-vacuum --protocol=prepared --client=8 \
		--jobs=2 --transactions=$((ms / 2 + 1)) || die "pgbench has failed"
	awk '$1 == "tps" { print "rate", $3 }' "$out"
done
finish
