# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A PostgreSQL database on the test's file system.  Its server has one socket, a file in its own
# directory.  "${nobody[@]}" runs its programs.

# shellcheck source-path=SCRIPTDIR/.. source=lib/real.sh
. "$(dirname "${BASH_SOURCE[0]}")/real.sh"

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
