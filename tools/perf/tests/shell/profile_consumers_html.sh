#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wait profiles in their consumers: HTML in Chromium (exclusive)
# shellcheck disable=SC2016 # these are jq's variables

# shellcheck source=lib/kwait_consumers.sh
. "$(dirname "$0")/lib/kwait_consumers.sh"
# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
export HOME=$tmp
need_programs chromium node

lock=$(dirname "$0")/profiles/lock-v1.json
pages=0

# ns: the first time in a text, as a number.  near(want): within 5% and 5 ms.
kwait_jq+='
def ns: capture("(?<sign>\u2212)?(?<n>[0-9.]+) (?<unit>[n\u00b5m]?s)\\b") |
	(.n | tonumber) * {ns: 1, "\u00b5s": 1e3, ms: 1e6, s: 1e9}[.unit] *
	if .sign then -1 else 1 end;
def near($want): if (. - $want | fabs) <= ($want | fabs) / 20 + 5e6 then true else [., $want] end;
def line($lock): first(.table[] | select(.lock == $lock));
def frame($name): first(.[] | select(.name == $name));
def bar_time: .label | sub(".*\\): "; "") | ns;
def fpos: "file.f_pos_lock";
def pipe: "pipe_inode_info.mutex";
def pipe_ns: $answers | map(select(.load == "pipe")) | sum(.total_ns);
'

coproc node "$(dirname "$0")/lib/kwait_page_driver.js" "$tmp"
browser=$COPROC_PID requests=${COPROC[1]} replies=${COPROC[0]}
kwait_pids+=("$browser")

# user ACTION ARGUMENT...: do it in the browser.  The page must not complain, nor load anything.
user()
{
	local IFS=$'\t' reply

	echo "$*" >&"$requests"
	read -r -t 120 -u "$replies" reply || die "the browser does not answer to '$1'"
	[ "$reply" = ok ] || fail "${*@Q}" "$reply"
}

# check_page WHAT FILTER WANT [JQ OPTION...]: of what kwait_page.js sees now.
check_page()
{
	check_jq "$1" "$tmp/seen.json" "${@:2}"
}

# visit WHAT COMMAND SUBCOMMAND ARGUMENT...: make a page with perf, and open it.
visit()
{
	local page=$tmp/page$((++pages)).html

	check_ok "$1" perf "$2" "$3" --output "$page" "${@:4}" || die "there is no page"
	user open "$page"
	check_page "it fits the window, and needs no tooltips" '[.fits, .tooltips]' '[true,0]'
}

# Four threads wait 800 ms for one lock.  Before and after, one thread waits for another.
spike=(pipe waiters=1 hold=150 fpos waiters=4 hold=800 pipe waiters=1 hold=150)

check_peak()
{
	check_page "a long wait is spread: four wait at the peak" \
		'.text | capture("the top is (?<top>.*)").top | ns | near(4e9)' true
	check_page "the bars add up to the waits" \
		'.bars | sum(bar_time) | near($answers | sum(.total_ns))' true
	user click '.timeline [tabindex="0"]'
	check_page "the peak's bar narrows the table and the graph to its lock" \
		'[.table[0].lock == fpos, (.waiters | frame(fpos).width > 95),
		  any(.table[]; .lock == pipe)]' '[true,true,false]'
	check_page "and to its time" '(.bars[] | select(.chosen) | bar_time) as $ns |
		[(line(fpos).total | ns | near($ns)), $ns < answer("fpos").total_ns * 0.9]' \
		'[true,true]'
	user press Escape
	check_page "Escape gives the whole trace back" \
		'line(fpos).total | ns | near(answer("fpos").total_ns)' true
}

test_peak()
{
	local tid

	visit "a live series" lock con -b -I 100 --group-by lock,thread,caller,owner -- \
		"${lockwait[@]}" "${spike[@]}"
	check_peak
	check_page "the middle label is in the middle, and has the time there" '.axis |
		map(.text | rtrimstr(" UTC")[-12:] | split(":") | map(tonumber) |
		    .[0] * 3600 + .[1] * 60 + .[2]) as $s |
		[.[2].middle * 2 - .[2].of, ($s[0] + $s[4] - 2 * $s[2]) * 1000 % 86400000] |
		map(fabs <= 3)' '[true,true]'

	user press Home Enter Shift+End
	check_page "the keyboard chooses a range" '[all(.bars[]; .chosen),
		.readouts[0] == .bars[-1].label, (line(pipe).total | ns | near(pipe_ns))]' \
		'[true,true,true]'
	user drag '.timeline [tabindex="0"]' ".timeline :nth-child($(query "$tmp/seen.json" \
		'.bars | map(.height > 90) | index(true) + 1'))"
	check_page "so does a drag, which leaves the first wait out" \
		'[.bars[0].chosen, .bars[-1].chosen, (line(pipe).total | ns) < pipe_ns * 0.9]' \
		'[false,true,true]'
	user click '#range'

	tid=$(jq -s '.[0].tids[0]' "$answers")
	user search "lw-waiter/$tid"
	check_page "a search for a thread narrows the timeline and the table" '$answers[0] as $a |
		[(.bars | sum(bar_time) | near($a.total_ns)), .table[0].lock == pipe,
		 (.found | test("^[1-9][0-9]* of [0-9]+ rows"), (ns | near($a.total_ns)))]' \
		'[true,true,true,true]'
	cp "$tmp/seen.json" "$tmp/searched.json"
	echo "<p>Elsewhere</p>" > "$tmp/elsewhere.html"
	user open "$tmp/elsewhere.html"
	user back
	check_page "it survives Back" \
		'[., $was[0]] | map([.search, .found, .table]) | unique | length' 1 \
		--slurpfile was "$tmp/searched.json"
}

test_flight_recorder()
{
	: > "$answers"
	check_ok "--trigger" perf lock con -b --trigger 400ms --output "$tmp/spike.json" -- \
		"${lockwait[@]}" "${spike[@]}"
	cat "$tmp"/spike-*.json > "$tmp/events.json"
	visit "its file" lock con -i "$tmp/events.json"
	check_page "it names the spike's blocker" \
		'any(.blockers[]; test("^lw-owner .* root blocker"))' true
	check_page "and says that it has only long events" \
		'any(.warnings[]; test("log of single events"))' true
	check_peak
	visit "the file twice" lock con -i "$tmp/events.json" -i "$tmp/events.json"
	check_page "merged traces follow each other" '[(.warnings[-1] | test("axis has 1 jump")),
		(.bars | map(.height) | .[:100] == .[100:])]' '[true,true]'
	visit "some of its events" lock con -i "$tmp/events.json" --where 'lock=pipe*'
	check_page "--where narrows the timeline" '.bars | sum(bar_time) | near(pipe_ns)' true
}

# The waits for the pipe are gone, and those for the file have grown.
test_diff()
{
	trace "before" --group-by lock,thread,stack -- pipe hold=200 fpos hold=50
	jq '.lost = {total: 7, recursion: 7} | .notes = ["A note."]' "$profile" > "$tmp/before.json"
	visit "after" lock con -b --diff "$tmp/before.json" --no-scale -- \
		"${lockwait[@]}" fpos hold=120
	check_page "the change of each lock comes first" '$answers as [$gone, $was, $is] |
		[.sections[0], .group, .sorted, .table[0].lock == pipe, .table[1].lock == fpos,
		 (.table[0].change | ns | near(-$gone.total_ns)),
		 (.table[1].change | ns | near($is.total_ns - $was.total_ns))]' \
		'["table",["lock"],["change descending"],true,true,true,true]'
	check_page "the graphs show both sides" '[any(.waiters[]; .name == pipe),
		(.base | frame(pipe).time | ns | near(-$answers[0].total_ns))]' '[false,true]'
	check_page "the base's warnings" '.warnings[-2:]' \
		'["In the base: 7 events could not be timed (recursion).","In the base: A note."]'
	user click '#group label' thread
	check_page "threads of one name are one line" \
		'.table[] | select(.lock == fpos and .thread == "lw-waiter") |
		 [.["base count"], .count]' '["3","3"]'
	user search lw-waiter
	check_page "a search sums the change" '$answers as [$gone, $was, $is] |
		.found | sub(".*change"; "") | ns |
		near($is.total_ns - $was.total_ns - $gone.total_ns)' true

	# One job, which takes 11% less waiting and 16% longer.  By its rate that would be 23% less.
	jq '.duration_ns = (.duration_ns * 1.16 | floor) | .rows[].total_ns |= (. * 0.89 | floor)' \
		"$profile" > "$tmp/again.json"
	visit "the same job again" lock con -i "$tmp/again.json" --diff "$profile"
	check_page "is not scaled" '.cards.Change | test("\u221211.0%$")' true
	jq '.workload = ["other"]' "$profile" > "$tmp/other.json"
	visit "another job" lock con -i "$tmp/again.json" --diff "$tmp/other.json"
	check_page "is scaled, and the raw change is stated" \
		'[(.cards.Change | test("\u221223.3%$")),
		  (.text | test("without scaling.*\u221211.0%"))]' '[true,true]'
}

test_stuck()
{
	local chain cycle

	start_blocked chain task
	chain=$pid
	start_blocked cycle abba
	cycle=$pid
	visit "--stuck" lock con -b -p "$chain,$cycle" --stuck -Y mutex,futex:mutex --duration 0
	reap "$cycle" KILL
	reap "$chain" KILL
	check_page "the deadlock and the root blocker are on top, by name" '
		$cycle[0].middles[0].tid as $member | $chain[0].owners[0].tid as $root |
		[.sections[0], (.blockers[0] | test("^DEADLOCK: .*lw-middle .\($member). -> ")),
		 any(.blockers[]; test("^lw-owner .\($root). is the root blocker"))]' \
		'["stuck",true,true]' --slurpfile cycle "$tmp/cycle" --slurpfile chain "$tmp/chain"
	check_page "the cards count the open waits" \
		'.cards | [.["Open waits"], .Deadlocks, .Oldest[:8]]' '["6","1","at least"]'
	check_page "older waits keep their bound" \
		'.waits | map(select(test(" waits at least "))) | length' 6
}

test_why()
{
	visit "--why" lock con -b --why -- "${lockwait[@]}" chain
	check_page "its causes are on the page" '.text | test("lw-middle waits for ")' true
	check_page "waits without a lock are told apart by type" '.group[:2]' '["lock","type"]'
}

# The lock with the most time has small rows: many waiters, and a share for each owner.
test_worst_lock()
{
	local keys=lock,type,object,thread,process,cgroup,cpu,caller,stack,owner,owner-stack key

	trace "many keys" --group-by $keys -- fpos waiters=1 hold=300 handover waiters=8 hold=15
	visit "their page" lock con -i "$profile"
	run perf lock con -i "$profile" --group-by lock --format json
	check_page "it starts by lock, with the figures of --group-by lock" '
		$by_lock[0].rows[0] as $row |
		[.group[0], .sorted, .table[0].lock == pipe, .table[0].count == "\($row.count)",
		 (.table[0] | [[.total, $row.total_ns], [.p50, $row.p50_ns], [.p99, $row.p99_ns]] |
		  all((.[0] | ns) / .[1] - 1 | fabs < 0.006))]' \
		'["lock",["total descending"],true,true,true]' --slurpfile by_lock "$out"
	check_page "its frame has its total" '(.waiters | frame(pipe).time) == .table[0].total' true
	check_page "shares have a column, and are explained" \
		'[(.table[0].shares | tonumber > 0), (.text | test("one share for each owner"))]' \
		'[true,true]'
	check_page "the owners' graph" '.owners | frame("lw-owner").width > 0' true
	user click '#group label' thread
	check_page "by thread too, the other lock leads" '[.table[0].lock == fpos,
		.table[0].thread == "lw-waiter/\(answer("fpos").tids[0])"]' '[true,true]'
	for key in type object process cgroup cpu caller stack owner 'owner at'; do
		user click '#group label' "$key"
		check_page "with $key, the table fits" .fits true
	done
	user click tr.row
	check_page "and so does an open line" '[.fits, (.details[0] | test("handle_userfault"))]' \
		'[true,true]'

	visit "another sort" lock con -i "$profile" -k wait_min
	check_page "has its column, marked" .sorted '["min descending"]'
}

test_empty()
{
	visit "no waits" lock con -b -L 0x1000 -- true
	check_page "the page says so, with the command" \
		'[.sections, (.text | test("No waits were recorded.*\n*perf lock .* -- true"))]' \
		'[[],true]'
}

test_kwork()
{
	visit "kwork" kwork latency -b --group-by name,queuer -- perf test -w kworkload aio 20
	check_page "its own sort is marked" '[.group[0], .sorted]' '["name",["avg descending"]]'
	user click '#group label' 'queue at'
	check_page "work is queued by its caller" '[.table[] |
		select(.name | test("^aio_fsync_work")) |
		.["queue at"] | test("aio_fsync|io_submit")] | unique' '[true]'

	jq '.pending_items[0] += {before_trace: true, age_ns: 3e9}' \
		"$(dirname "$0")/profiles/kwork-latency-v1.json" > "$tmp/pending.json"
	visit "pending items" kwork latency -i "$tmp/pending.json"
	check_page "keep the bound on their age" \
		'[.sections[-1], (.text | test("at least 3.00 s"))]' '["pending",true]'
}

# A profile with made-up figures and hostile names
test_controls()
{
	visit "a saved profile" lock con -i "$lock"
	check_page "the summary" '[.cards["Total wait", "Waits", "Longest"], .warnings]' \
		'["601.00 ms","605","100.00 ms",["2 events could not be timed (recursion)."]]'
	user press Tab Enter
	check_page "the first link skips to the table" .focus table

	user click '#group label' thread
	check_page "hostile names are text" '[.injected, (.table | map(.thread) | unique)]' \
		'[0,["</script><b>/702","=a,\"b\"\\x0a\\x1b[2J/703","db/701"]]'
	user click 'th button' count
	user press Enter
	check_page "sorting keeps the focus" '[.sorted, .focus, (.table | map(.count))]' \
		'[["count ascending"],"count",["2","3","100","500"]]'

	user click '#waiters .frame' vfs_write
	check_page "zooming keeps the focus, and shows the frame's figures" \
		'[(.waiters | frame("vfs_write").width), .focus == .readouts[0], .focus[:10]]' \
		'[100,true,"vfs_write:"]'
	user press Tab Enter Escape
	check_page "Escape zooms out" '[(.waiters | frame("vfs_write").width), .focus[:5]]' \
		'[17,"ext4_"]'

	user search 'SCRIPT><B'
	user click tr.row
	check_page "searching" '[(.table | map(.thread)), .marked, .found[:11]]' \
		'[["</script><b>/702"],["</script><b>/702"],"1 of 4 rows"]'
	check_page "a histogram has its counts" '.histogram | map(select(. > 0))' '[98,1,1]'

	visit "-E" lock con -i "$lock" -E 1 --diff "$lock"
	check_page "the rows that were cut count on both sides" '.cards["Change", "Base wait"]' \
		$'0 ns 0.0%\n601.00 ms'
}

# 1,100 intervals, each with 70 of 1,000 threads for 1 us, and with one for 1 ms.  One hangs.
test_long_series()
{
	jq -nc 'def row($tid; $ns): {key: {thread: "t", tid: $tid}, count: 1, total_ns: $ns,
				     min_ns: $ns, max_ns: $ns};
		range(1100) as $i | {version: 1, tool: "lock", group_by: ["thread"],
			interval: ($i + 1), start_ns: (1.8e18 + $i * 1e9), duration_ns: 1e9,
			rows: [row(1; 1e6), row(2 + ($i * 70 + range(70)) % 1000; 1e3),
			       row(9999; 0) + {count: 0, pending: 1, age_ns: ($i * 1e7)}]}' \
		> "$tmp/long.json"
	visit "a long series" lock con -i "$tmp/long.json"
	check_range "the page's size" "$(stat -c %s "$tmp/page$pages.html")" 1000000 2500000
	check_page "it says what is folded, and loses no time" \
		'[(.bars | length, (map(bar_time) | unique)),
		  (.warnings[-1] | test("joins up to 4 intervals.*are folded"))]' \
		'[275,[4280000],true]'
	check_page "a wait that never ends is under the bars" \
		'.text | test("1 wait pending at the end, the oldest for at least 10.99 s")' true
	user click '.timeline button'
	check_page "the heavy row is whole in a bar" \
		'.table | [.[0].thread, .[0].total, .[1].thread]' '["t/1","4.00 ms","(folded)"]'
}

test_peak
test_flight_recorder
test_diff
test_stuck
test_why
test_worst_lock
test_empty
test_kwork
test_controls
test_long_series

exec {requests}>&-
reap "$browser"
finish
