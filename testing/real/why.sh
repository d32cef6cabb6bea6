#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --why names the true cause first: for fio's fsync, for PostgreSQL, and across two cgroups.
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/postgres.sh
. "$(dirname "$0")/lib/postgres.sh"

device=$(basename "$(findmnt -no SOURCE "$disk")")

# explain WHAT OPTION...: leave the profile, and show its text.
explain()
{
	check_ok "$1" perf lock contention --why --output "$profile" "${@:2}" ||
		die "there is no profile to check"
	perf lock contention -i "$profile" 2>&1 | sed 's/^/\t/'
}

# Each write makes its file longer, so each fsync needs a commit.
test_fio()
{
	explain fio -- "$programs/usr/bin/fio" --name=fsync --directory="$disk" --bs=4k \
		--numjobs=8 --size=32M --runtime=2 --time_based --unlink=1 --rw=write --fsync=1 \
		--fallocate=none --create_on_open=1
	check_profile "fio waits for the journal, and its thread for the disk" \
		'.causes[0] | [.type, .object, .owner,
			any(.because[]; .type | among(["io", "buffer", "folio:writeback"]))] |
		 join(" ")' \
		"journal $device jbd2/$device-8 true"
}

# One client commits small transactions, so all that can block its backend is the WAL's sync.
# Whether it waits even longer for a CPU depends on the machine.
test_postgres()
{
	local client

	check_ok "the server" "${nobody[@]}" pg_ctl start --silent --log=server.log
	check_ok "pgbench's tables" "${nobody[@]}" pgbench --initialize --quiet
	spawn "${nobody[@]}" pgbench --client=1 --time=600 > /dev/null 2>&1
	client=$!
	wait_for "a backend" has_backend
	explain PostgreSQL -p "$(head -n 1 "$disk/db/postmaster.pid")" --duration 2
	reap "$client" TERM
	run "${nobody[@]}" pg_ctl stop --silent --mode=immediate
	check_profile "a backend from before the trace waits for the disk" \
		'first(.causes[] | select(.type != "runqueue")) |
		 [.thread, (.type | among(["io", "folio:writeback", "journal"]))]' \
		'["postgres",true]'
}

# shellcheck disable=SC2317 # wait_for calls it
has_backend()
{
	[ "$("${nobody[@]}" psql -Atc 'select count(*) > 0 from pgbench_history')" = t ]
}

test_cgroups()
{
	local root here in_cgroup=(sh -c 'echo $$ > "$0/cgroup.procs" && exec "$@"') hog waiter

	root=$(findmnt -n -t cgroup2 -o TARGET | head -1)
	[ -n "$root" ] || { skip_part cgroups "a cgroup2 mount"; return; }
	here=$(sed -n 's/^0:://p' /proc/self/cgroup)
	here=${here%/}/kwait.$$
	mkdir "$root$here-batch" "$root$here-web" || die "cannot make cgroups"
	at_exit rmdir "$root$here-batch" "$root$here-web"

	spawn "${in_cgroup[@]}" "$root$here-batch" flock --no-fork "$disk/lock" \
		sh -c ': > "$0"; while :; do :; done' "$tmp/held"
	hog=$!
	wait_for "the lock" has_made "$hog" "$tmp/held"
	spawn "${in_cgroup[@]}" "$root$here-web" flock "$disk/lock" true
	waiter=$!
	explain "two cgroups" -G "$here-web" --duration 1
	reap "$hog" KILL
	reap "$waiter"
	check_profile "one waits for a file that the other has locked while it runs" \
		'.causes[0] | [.type, .cgroup, .owner_tid, .owner_cgroup,
			any(.because[]; .type == "cpu")] | join(" ")' \
		"flock $here-web $hog $here-batch true"
}

test_fio
test_postgres
test_cgroups
finish
