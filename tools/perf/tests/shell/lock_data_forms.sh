#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention finds known waits in each form of perf.data (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs

data=$tmp/perf.data

# KWAIT_RECORDERS lists other perf programs to record with.
for recorder in ${KWAIT_RECORDERS:-perf}; do
	for form in file compressed stream; do
		case $form in
		file)		options=(-a -o "$data") ;;
		compressed)	options=(-z -o "$data") ;;
		stream)		options=(-o -) ;;
		esac
		: > "$answers"
		check_ok "$form: record" \
			"$recorder" lock record "${options[@]}" -- "${lockwait[@]}" hold=50 pipe
		[ "$form" != stream ] || mv "$out" "$data"

		check_ok "$form: read" perf lock contention -i "$data" --format json \
			--output "$profile" --group-by thread,type,caller,ustack
		check_answers "$form"
		check_profile "$form: user stacks" 'rows(of(answer("pipe"))) |
			map(.key.ustack | through("^lockwait_actor$")) | unique' '[true]'
	done
done

finish
