# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # jq's variables
#
# What the tests of real programs share: the unpacked programs in $programs, a new ext4 file
# system in $disk, and the check that their waits have a type.  Both mounts are private.

# shellcheck source-path=SCRIPTDIR/../../../tools/perf/tests/shell source=lib/kwait_lock.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../tools/perf/tests/shell/lib/kwait_lock.sh"
private_mounts

programs=$tmp/programs
disk=$tmp/disk

# PostgreSQL refuses to run as root, and another user may be unable to reach the build directory.
chmod 755 "$tmp"
mkdir "$programs" "$disk"
mount --bind "${KWAIT_REAL:?run this with make test-real}" "$programs" || die "no programs"
at_exit umount -l "$programs"

truncate -s 1G "$tmp/image"
mkfs.ext4 -qF -E lazy_itable_init=0 "$tmp/image" || die "cannot make a file system"
mount -o loop "$tmp/image" "$disk" || skip "loop devices or ext4"
at_exit umount -l "$disk"

libraries=("$programs"/{usr/,}lib/*-linux-gnu{,/ceph})
LD_LIBRARY_PATH=$(IFS=:; echo "${libraries[*]}")
export LD_LIBRARY_PATH

kwait_jq+='
def uninterruptible:
	.key.type | test("^(futex.*|flock|sysv-sem|runqueue|quota|idle|spinlock|rwlock:.)$") | not;
def by_type: group_by(.key.type) | map({type: .[0].key.type, ns: sum(.total_ns)}) | sort_by(-.ns);
'

# trace_stalls WHAT COMMAND...: profile it with -Y stall, and show its time by type.
trace_stalls()
{
	check_ok "$1" perf lock contention -b -Y stall --group-by type,caller,object \
		--format json --output "$profile" -- "${@:2}" || die "there is no profile to check"
	ask '.rows | by_type[:6][] | "\t\(.ns / 1e6 | round) ms\t\(.type)"'
}

# check_typed WHAT: at least 95% of the uninterruptible time has a type other than sleep.
check_typed()
{
	check_range "$1: milliseconds of uninterruptible sleep" \
		"$(ask 'total(uninterruptible) / 1e6 | floor')" 100 ''
	check_range "$1: percent of it with a type" \
		"$(ask '100 - 100 * total(.key.type == "sleep") / total(uninterruptible) | floor')" \
		95 100 || ask 'rows(.key.type == "sleep")[:5][] | [.total_ns, .key.caller]'
}
