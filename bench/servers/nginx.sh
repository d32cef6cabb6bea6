#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Starts nginx for lib/servers.py, on a loopback of its own, and runs ab for each line of input:
# about so many ms.

# shellcheck source-path=SCRIPTDIR/../../tools/perf/tests/shell source=lib/kwait_consumers.sh
. "$(dirname "$0")/../../tools/perf/tests/shell/lib/kwait_consumers.sh"
# shellcheck source-path=SCRIPTDIR/../../testing/real source=lib/real.sh
. "$(dirname "$0")/../../testing/real/lib/real.sh"

ip link set lo up
mkdir "$disk/html"
head -c 4096 /dev/zero > "$disk/html/index.html"
cat > "$disk/nginx.conf" <<-END
	daemon off;
	user nobody nogroup;
	worker_processes auto;
	pid nginx.pid;
	events {}
	http {
		$(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
		access_log off;
		server { listen 127.0.0.1:8080 reuseport; root html; }
	}
END
# Not with spawn: its SIGKILL would leave the workers behind.
"$programs/usr/sbin/nginx" -p "$disk" -c nginx.conf -e stderr < /dev/null &
at_exit reap $! TERM
wait_for "nginx" test -s "$disk/nginx.pid"
echo "pid $(< "$disk/nginx.pid")"

while read -r ms; do
	check_ok "ab" "$programs/usr/bin/ab" -k -c 16 -n $((ms * 60 + 16)) http://127.0.0.1:8080/ ||
		die "ab has failed"
	check_no_match "all is served" "$out" '^(Non-2xx|Failed requests: +[1-9])' ||
		die "requests have failed"
	awk '/^Requests per second/ { print "rate", $4 }' "$out"
done
finish
