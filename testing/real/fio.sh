#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The waits of fio on ext4: with fsync, with a mapping, and with direct I/O.

# shellcheck source=lib/real.sh
. "$(dirname "$0")/lib/real.sh"

# job NAME OPTION...
job()
{
	trace_stalls "fio, $1" "$programs/usr/bin/fio" --name="$1" --directory="$disk" --bs=4k \
		--numjobs=8 --size=32M --runtime=2 --time_based --unlink=1 "${@:2}"
	check_typed "fio, $1"
}

# Each write makes its file longer, so each fsync needs a commit.
job fsync --rw=write --fsync=1 --fallocate=none --create_on_open=1
check_profile "fsync's top row is the journal, on the test's device" \
	'.rows | max_by(.total_ns).key | [.type, .object] | join(" ")' \
	"journal $(basename "$(findmnt -no SOURCE "$disk")")"

job msync --ioengine=mmap --rw=randwrite --fsync=8
job direct --rw=randrw --direct=1

finish
