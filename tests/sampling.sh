#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Repeated samples are whole ones, and the NIDs that the module prints itself are Lustre's.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

# One series of samples, until the case ends.
start_sampling() {
	rm -f /tmp/questions /tmp/answers
	mkfifo /tmp/questions /tmp/answers
	resample </tmp/questions >/tmp/answers &
	defer kill $!
	exec {questions}>/tmp/questions {answers}</tmp/answers
}

# Sets `answer`; see tools/lnet-sysfs/examples/resample.rs.
compare() {
	echo compare >&"$questions"
	read -r -u "$answers" answer
}

# agrees PEER_NIS [LND_PEERS CONNS]: the next sample that the node stands still for is right, and has that many.
agrees() {
	local try
	for try in {1..50}; do
		compare
		[[ $answer == unsettled* ]] || break
		echo "try $try: $answer"
		sleep 0.2
	done
	matches "$answer" "^equal $1 ${2:-[0-9]+} ${3:-[0-9]+}$"
}

set_health() {
	if real_lustre; then
		stock_lnetctl peer set --nid "$1" --health "$2"
	else
		standin set_peer "$1" lpni_healthv "$2"
	fi
}

peers_that_change_come_go_and_move() {
	defer example_restore
	start_sampling
	agrees 4
	idle_peers_add 100
	agrees 104
	set_health "$(idle_nid 7)" 500
	agrees 104
	idle_peers_del 10 20
	idle_peers_add 5 250
	agrees 99
	peer_del "$(idle_nid 3)"
	peer_add "$(idle_nid 90)" "$(idle_nid 3)"
	agrees 99
	idle_peers_add 10 20
	agrees 109
}

connections_that_carry_messages_close_and_return_and_a_reset() {
	defer example_restore
	start_sampling
	agrees 4 '[1-9]' '[1-9][0-9]*'
	ping_peer "$B_NID"
	agrees 4
	echo >"$LNET/reset"
	agrees 4
	drop_connections
	agrees 4
	ping_peer "$B_NID"
	agrees 4 '[1-9]' '[1-9][0-9]*'
}

a_reload_and_lnet_going_down() {
	defer example_restore
	start_sampling
	agrees 4
	reload_with max_peers=0
	agrees 4
	rmmod lnet_sysfs
	compare
	matches "$answer" '^error '
	modprobe lnet_sysfs
	agrees 4 '[1-9]'
	lnet_unconfigure
	agrees 0 0 0
	example_restore
	agrees 4 '[1-9]'
}

nids_are_spelled_as_lustre_spells_them() {
	local nid nids=(1.0.9.10@tcp 10.99.100.255@tcp7 223.200.199.101@o2ib 100.100.100.100@o2ib65535 10.0.0.1@o2ib10 7@gni)
	defer example_restore
	for nid in "${nids[@]}"; do peer_add "$nid"; done
	records peer_ni primary_nid peer_nid >/tmp/ours
	for nid in "${nids[@]}"; do
		grep -Fxq "$nid $nid" /tmp/ours
		if real_lustre; then grep -q "^$nid " /sys/kernel/debug/lnet/peers; fi
	done
}

test_case peers_that_change_come_go_and_move
test_case connections_that_carry_messages_close_and_return_and_a_reset
test_case a_reload_and_lnet_going_down
test_case nids_are_spelled_as_lustre_spells_them
run_cases
