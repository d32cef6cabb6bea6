#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wait profiles in their consumers: HTML in Chromium (exclusive)

# shellcheck source=lib/kwait_consumers.sh
. "$(dirname "$0")/lib/kwait_consumers.sh"
# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
export HOME=$tmp
need_programs chromium

lock=$(dirname "$0")/profiles/lock-v1.json
seen=$tmp/seen.json

# visit ARGUMENT...: make a page with these, use it, and leave what was seen in $seen.
visit()
{
	check_ok "make a page" perf lock con --format html --output "$tmp/page.html" "$@"
	{ echo "<script>"; cat "$(dirname "$0")/lib/kwait_page.js"; echo "</script>"; } \
		>> "$tmp/page.html"
	# Chromium does not start as root with its sandbox.
	check_ok "open it" timeout 120 chromium --headless --no-sandbox --disable-gpu \
		--disable-dev-shm-usage --user-data-dir="$tmp/chromium" --enable-logging=stderr \
		--dump-dom "file://$tmp/page.html"
	check_no_match "its scripts run without complaint" "$err" CONSOLE
	sed -n 's/.*data-seen="\([^"]*\)".*/\1/p' "$out" | base64 -d > "$seen"
}

visit -i "$lock"
check_jq "the summary" "$seen" .summary '["601.00 ms","605","100.00 ms","2.00 s","1","2"]'
check_jq "the loss" "$seen" .warnings '["2 events could not be timed (recursion)."]'
check_jq "the parts of the page" "$seen" .sections '["waiters","table","stuck"]'
check_jq "hostile names are text" "$seen" '[.injected, (.threads | sort)]' \
	'[0,["</script><b>/702","=a,\"b\"\\x0a\\x1b[2J/703","db/701","db/701"]]'
check_jq "nothing is loaded" "$seen" .fetched 0
check_jq "zooming in and out" "$seen" '[.widths, .zoomed[-1], any(.zoomed[]; . == "fdget_pos")]' \
	'[[17,100,17],"ext4_buffered_write_iter",false]'
check_jq "sorting" "$seen" .counts '[["500","100","3","2"],["2","3","100","500"]]'
check_jq "searching" "$seen" '[.found, .marked]' '[["</script><b>/702"],["</script><b>/702"]]'
check_jq "a row's histogram" "$seen" .histogram '[98,1,1]'

# Two intervals with owners; in the second, the first row waits 601 ms longer.
jq '.group_by += ["owner", "owner-stack"] |
    .rows[].key += {owner: "backup", owner_tid: 9, owner_stack: ["io_schedule+0x4"]}' "$lock" \
	> "$tmp/base.json"
jq -c '(.interval = 1), (.interval = 2 | .start_ns += 2e9 | .rows[0].total_ns += 601e6)' \
	"$tmp/base.json" > "$tmp/after.json"
visit -i "$tmp/after.json" --diff "$tmp/base.json"
check_jq "a timeline" "$seen" '[.sections[:3], .timeline]' \
	'[["timeline","waiters","owners"],[50,100]]'
check_jq "the owners" "$seen" '.owners[:4]' '["all","file.f_pos_lock","backup","io_schedule"]'
check_jq "the changes" "$seen" '[.summary[1], .changes]' \
	'["+601.00 ms",["+601.00 ms","0 ns","0 ns","0 ns"]]'
finish
