#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The waits of PostgreSQL under pgbench.

# shellcheck source=lib/postgres.sh
. "$(dirname "$0")/lib/postgres.sh"

trace_stalls PostgreSQL "${nobody[@]}" sh -ec '
	pg_ctl start --silent --log=server.log
	pgbench --initialize --quiet --scale=4
	pgbench --client=16 --jobs=2 --time=3
	pg_ctl stop --silent'
check_match "pgbench has run" "$tmp/stdout" 'transactions actually processed: [1-9]'
check_typed PostgreSQL

finish
