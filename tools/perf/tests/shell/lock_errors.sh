#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention says what is wrong, and loses nothing (exclusive)
# shellcheck disable=SC2016,SC2317 # jq and sh expand these; checks call functions

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
private_mounts

refuses()
{
	check_error "${*:2}" error "$1" \
		timeout 20 perf lock contention -ab "${@:2}" -- touch "$tmp/ran"
	check_no_match "${*:2}: no libbpf log" "$err" '^libbpf'
}

refuses '-M.* [0-9]{4,}' -M 0
refuses '-M.* [0-9]{4,}' -M 99999999999
refuses 'max-stack.* [0-9]{2,}' --max-stack 100000
refuses 'mutx' -Y mutx
check_match "names the types" "$err" mutex
refuses nosuch -L nosuch
refuses nosuch -L '&nosuch'
refuses mmap_lok -L mmap_lok
check_match "names a near match" "$err" mmap_lock
refuses "no function .*'pipe_ioctk'" -S sys_lseek,pipe_ioctk
check_match "names the remedy" "$err" /proc/kallsyms
refuses nosuch -G /nosuch
refuses nosuch --group-by nosuch
refuses nosuch -k nosuch
refuses nosuch -F nosuch
refuses 'min-time' --min-time soon
refuses 'sample' --sample 0
refuses 'separator' -x :
refuses "$tmp/nosuch/file" --output "$tmp/nosuch/file"
check "no refused trace has run its command" test ! -e "$tmp/ran"

## Privilege

# Another user cannot count on reaching our binary, so stay root, without root's powers.
with_caps()
{
	setpriv --inh-caps -all --bounding-set "-all$1" "${@:2}"
}

check_error "no privilege" error 'CAP_BPF.*CAP_PERFMON|CAP_PERFMON.*CAP_BPF' \
	with_caps "" perf lock contention -ab -- true
check_no_match "no libbpf log, and no advice on RLIMIT_MEMLOCK" "$err" 'libbpf|MEMLOCK'
check_range "in a line or two" "$(wc -l < "$err")" 1 2

spawn "${lockwait[@]}" pipe "start=$tmp/go"
check_ok "CAP_BPF and CAP_PERFMON are enough" with_caps ,+bpf,+perfmon \
	perf lock contention -ab --group-by thread,type,caller \
	--format json --output "$profile" -- \
	sh -c 'touch "$0/go"; until [ -s "$1" ]; do sleep 0.05; done' "$tmp" "$answers"
check_waits "with those alone" 'answer("pipe") as $a |
	["pipe", rows((.key.tid | among($a.tids)) and .total_ns > 5e7), $a.count, $a.total_ns,
	 ($a | doubt)]'
if [ "$(ask 'count(at("pipe_ioctl"))')" = 0 ]; then
	check_match "hidden addresses are explained" "$err" 'CAP_SYSLOG|kptr_restrict'
fi

check_error "no BTF" error 'perf lock record' unshare --mount sh -c '
	for dir in /sys/kernel/btf /boot /usr/lib/modules /usr/lib/debug; do
		[ ! -d $dir ] || mount -t tmpfs none $dir
	done
	exec perf lock contention -ab -- true'
check_no_match "no libbpf log" "$err" '^libbpf'

umount /sys/kernel/tracing /sys/kernel/debug/tracing /sys/kernel/debug 2>/dev/null
trace "no tracefs" --group-by thread,type,caller -- pipe
check_answers "no tracefs"

## Output

check_error "a full device" error 'No space left' \
	perf lock contention -ab --output /dev/full -- true
mkdir "$tmp/disk" && mount -t tmpfs -o size=8k none "$tmp/disk" && at_exit umount "$tmp/disk"
echo good > "$tmp/disk/p.json"
cat /dev/zero > "$tmp/disk/rest" 2>/dev/null
check_error "a full disk" error 'No space left' \
	perf lock contention -ab --format json --output "$tmp/disk/p.json" -- true
check_eq "leaves the old file, and no other" \
	"$(cd "$tmp/disk" && shopt -s dotglob && echo * && cat p.json)" \
	$'p.json rest\ngood'

timeout 20 perf lock contention -ab -I 10 --format json 2> "$err" | head -1 > "$out"
check "a closed pipe ends the trace" test "${PIPESTATUS[0]}" != 124
check_jq "after a whole interval" "$out" .tool lock

echo good > "$profile"
spawn perf lock contention -ab -o --format json --output "$profile"
wait_for "the tracer" is_tracing "$pid"
read -r -a maps < <(sed -n 's/^map_id:\s*//p' "/proc/$pid/fdinfo/"* | xargs)
check_range "the tracer has maps" "${#maps[@]}" 1 ""
reap "$pid" KILL
check_eq "kill -9 leaves the old file" "$(cat "$profile"*)" good
is_gone()
{
	! bpftool map show id "$1" > /dev/null 2>&1
}
check "bpftool can tell" bpftool map show > /dev/null
for map in "${maps[@]}"; do
	wait_for "map $map to be freed" is_gone "$map"
done

finish
