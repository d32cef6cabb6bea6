#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: the verifier accepts the programs of lock and kwork with mixed options (exclusive)

# shellcheck source=lib/kwait.sh
. "$(dirname "$0")/lib/kwait.sh"
need_root

# Options are constants at load time, so each mix is another program to the verifier.
lock_keys=(caller stack ustack addr lock object thread process cgroup cpu work)
owner_keys=(owner owner-stack owner-process owner-cgroup owner-ustack)
kwork_keys=(queuer-cgroup queuer queue-stack workqueue item cpu)
options=('-C 0' '-I 1000' '--min-time 1ms' '--max-stack 127' "-p $$")
lock_options=('-Y all' '-Y stall' '-Y futex' '-L &task_struct' --stuck)
rounds=${KWAIT_ROUNDS:-8}
RANDOM=${KWAIT_SEED:-1}

# choose WORD...: leave about a third of them in the array $chosen.
choose()
{
	local word

	chosen=()
	for word; do
		((RANDOM % 3)) || chosen+=("$word")
	done
}

# loads COMMAND KEYS OPTION...: the command and each option may be several words.
loads()
{
	local words

	read -ra words <<< "$1 -b --group-by ${2// /,} ${*:3}"
	check_ok "${words[*]}" perf "${words[@]}" -q --duration 0.01
}

loads 'lock con' "type ${lock_keys[*]} ${owner_keys[*]}" -Y all --max-stack 127 -I 1000 -C 0 --stuck
loads 'lock con' "type ${lock_keys[*]} ${owner_keys[*]}" -Y all --events
loads 'lock con' 'type caller' -Y all
for command in report latency; do
	loads "kwork -k all $command" "name ${kwork_keys[*]}" --max-stack 127 -I 1000 -C 0
done

for ((round = 0; round < rounds; round++)); do
	# --sample does not go with owners.
	if ((round % 2)); then
		command=latency owners=() extra='--sample 3'
	else
		command=report owners=("${owner_keys[@]}") extra='-F +hold'
	fi

	choose "${lock_keys[@]}" "${owners[@]}"
	keys=(type "${chosen[@]}")
	choose "${options[@]}" "${lock_options[@]}" "$extra"
	loads 'lock con' "${keys[*]}" "${chosen[@]}"

	choose "${kwork_keys[@]}"
	keys=(name "${chosen[@]}")
	choose "${options[@]}"
	loads "kwork -k all $command" "${keys[*]}" "${chosen[@]}"
done

finish
