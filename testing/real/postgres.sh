#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The waits of PostgreSQL under pgbench.  The server has one socket, a file in its own directory.

# shellcheck source=lib/real.sh
. "$(dirname "$0")/lib/real.sh"

bin=("$programs"/usr/lib/postgresql/*/bin)
nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups env -i "HOME=$disk/db"
	"PATH=${bin[0]}:/usr/bin:/bin" "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" "PGDATA=$disk/db"
	"PGHOST=$disk/db" PGUSER=test PGDATABASE=postgres)

install -d -o nobody -m 700 "$disk/db"
cd "$disk/db" || die "no directory for the database"
check_ok initdb "${nobody[@]}" initdb --no-sync --auth=trust --username=test ||
	die "there is no database"
cat >> postgresql.conf <<-END
	listen_addresses = ''
	unix_socket_directories = '$disk/db'
END

at_exit run "${nobody[@]}" pg_ctl stop --silent --mode=immediate
trace_stalls PostgreSQL "${nobody[@]}" sh -ec '
	pg_ctl start --silent --log=server.log
	pgbench --initialize --quiet --scale=4
	pgbench --client=16 --jobs=2 --time=3
	pg_ctl stop --silent'
check_match "pgbench has run" "$tmp/stdout" 'transactions actually processed: [1-9]'
check_typed PostgreSQL

finish
