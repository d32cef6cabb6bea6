#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention keeps perf's options, columns and streams, from every source (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

# By total time pipe comes first, by count fpos, and by the longest wait inode.
loads=(pipe waiters=3 hold=30 inode waiters=1 hold=60 fpos waiters=5 hold=2)
time=' +[0-9.]+ [num]?s'

check_ok "record to a file" perf lock record -o "$tmp/file.data" -- "${lockwait[@]}" "${loads[@]}"
check_ok "record to a pipe" perf lock record -o - -- "${lockwait[@]}" "${loads[@]}"
mv "$out" "$tmp/pipe.data"

# con WHAT OPTION...: report the loads from $source.
con()
{
	what="$source: $1"
	shift
	case $source in
	live)	check_ok "$what" perf lock contention -b "$@" -- "${lockwait[@]}" "${loads[@]}" ;;
	file)	check_ok "$what" perf lock contention -i "$tmp/file.data" "$@" ;;
	pipe)	check_ok "$what" perf lock contention -i - "$@" < <(cat "$tmp/pipe.data") ;;
	esac
}

shows()
{
	check_match "$what: ${2:-$1}" "$err" "$1"
}

# Those of the three loads that the table has, in its order.
loads_shown()
{
	grep -oE 'pipe_ioctl|shmem_file_write_iter|fdget_pos' "$err" |
		sed 's/_ioctl//; s/shmem.*/inode/; s/fdget_/f/'
}

# lists WORDS: it has these loads and no other.
lists()
{
	check_eq "$what: rows" "$(loads_shown | sort -u | xargs)" "$1"
}

# descends N: the Nth column of the CSV does.
descends()
{
	check "$what: order" sort -s -c -t , -k "$1,$1nr" < <(grep '^[0-9]' "$err")
}

check_columns()
{
	con "by caller"
	shows '^ contended   total wait     max wait     avg wait         type   caller$' header
	shows "^ +3$time$time$time        mutex   pipe_ioctl\+0x[0-9a-f]+\$" row
	lists "fpos inode pipe"
	check "$what: nothing on stdout" test ! -s "$out"

	con "-t" -t -S pipe_ioctl
	shows '^ contended   total wait     max wait     avg wait          pid   comm$' header
	check_eq "$what: -S keeps the threads' names" \
		"$(grep -cE "^ +[0-9]+$time$time$time +[0-9]+   lw-waiter\$" "$err")" 3

	con "-l" -l -Y mutex
	shows '^ contended   total wait     max wait     avg wait            address   symbol' \
		header
	shows "^ +5$time$time$time   f[0-9a-f]{15}   [^ ]* \(mutex\)" row
}

check_csv()
{
	con "-x" -x,
	shows '^# output: contended, total wait, max wait, avg wait, type, caller$' header
	shows '^3, [0-9]{8,}, [0-9]{8,}, [0-9]{8,}, mutex, pipe_ioctl\+0x[0-9a-f]+$' row
	descends 2
	con "-x -t" -x ';' -t
	shows '^# output: contended; total wait; max wait; avg wait; pid; comm$' header
	con "-x -l" -x, -l
	shows '^# output: contended, total wait, max wait, avg wait, address, symbol, type' header
	shows '^5(, [0-9]+){3}, f[0-9a-f]{15}, [^,]*, mutex' row
	con "-x -v" -x, -v
	shows '^# output: .*, type, caller, stacktrace$' header
	shows '^3, .*, pipe_ioctl\+0x[0-9a-f]+, 0xf[0-9a-f]+ [^ ]+: 0xf.*sys_ioctl' row
}

check_choices()
{
	con "-k contended" -k contended -Y mutex,rwsem
	check_eq "$what: order" "$(loads_shown | xargs)" "fpos pipe inode"
	con "-k wait_max -F" -k wait_max -F wait_min,contended -x,
	shows '^# output: min wait, contended, max wait, type, caller$' header
	descends 3
	con "-E -q" -E 1 -q -k contended -Y mutex -S sys_ioctl,sys_lseek
	lists fpos
	check_eq "$what: lines" "$(wc -l < "$err")" 1
	con "--output" --output "$tmp/table"
	lists ""
	check_match "$what: the file has the table" "$tmp/table" ' pipe_ioctl\+'
}

check_filters()
{
	con "-Y mutex" -Y Mutex
	lists "fpos pipe"
	con "-Y with a list" -Y 'rwsem:W, semaphore'
	lists inode
	con "-Y rwsem:R" -Y rwsem:R
	lists ""
	con "-S with a list" -S 'sys_pwrite, sys_lseek'
	lists "fpos inode"
	con "--min-time" --min-time '20 ms' -Y mutex -S sys_ioctl
	lists pipe
	con "--min-time above all" --min-time 50s
	lists ""
}

# The frames that -v prints under the row of the pipe load.
frames()
{
	awk '!/^\t/ { mine = / pipe_ioctl\+/ } mine && /^\t\t\t0x[0-9a-f]+  / { print $2 }' "$err"
}

check_stacks()
{
	con "-v" -v
	check_match "$what: the stack" <(frames) 'sys_ioctl\+0x'
	con "--max-stack" -v --max-stack 2 -Y mutex
	check_range "$what: frames" "$(frames | wc -l)" 1 2
	con "--stack-skip" --stack-skip "$past_caller" -Y mutex
	check_no_match "$what: the caller is skipped" "$err" pipe_ioctl
	shows "^ +[0-9]+$time$time$time +mutex   " row
}

for source in live file; do
	# Live stacks begin with frames of the tracer.
	past_caller=3
	[ "$source" = file ] || past_caller=6
	check_columns
	check_csv
	check_choices
	check_filters
	check_stacks
done
source=pipe
check_columns

source="file"
con "-l" -l -Y mutex -k contended -x, -q
address=$(awk -F ', ' '$1 == 5 { print $5; exit }' "$err")
con "-L ADDRESS" -L "0X${address^^}"
lists fpos
con "-L with a list" -L "0x1000, 0x$address"
lists fpos
con "-f" -f
lists "fpos inode pipe"
check_ok "-D" perf lock contention -i "$tmp/file.data" -D
check_match "-D dumps the records" "$out" PERF_RECORD_SAMPLE
sed 's/ pipe_ioctl$/ renamed_ioctl/' /proc/kallsyms > "$tmp/kallsyms"
con "--kallsyms" --kallsyms "$tmp/kallsyms"
shows ' renamed_ioctl\+0x'
check_error "--vmlinux that is not there" error "$tmp/nosuch" \
	perf lock contention -i "$tmp/file.data" --vmlinux "$tmp/nosuch"

source=live
con "--lock-cgroup" --lock-cgroup -S pipe_ioctl -Y mutex
shows '^ contended   total wait     max wait     avg wait   cgroup$' header
shows "^ +3$time$time$time   /" "-S works with it"

# lseek and read come to the same lock by two ways.
loads=(mutexstorm ms=200)
con "two ways to one caller" -Y mutex
check_eq "$what: rows" "$(grep -cE ' mutex   (__)?fdget_pos' "$err")" 1
con "-v keeps them apart" -Y mutex -v
check_range "$what: rows" "$(grep -cE ' mutex   (__)?fdget_pos' "$err")" 2 ""

loads=(pipe waiters=3 hold=2 'name=a,b' $'name=c\nd' 'name==e"f')
con "hostile names" -t -x, -q -S pipe_ioctl -Y mutex
shows ',"a,b"$' comma
shows ",\"'=e\"\"f\"\$" quote
shows ',"c$' newline

finish
