#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# More connections and failures than the ring, the table of totals and max_peers have room for.
# lab: standin-only races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

FIRST=10.1.0.1@o2ib RING=4096 TABLE=65536

# Directories for them all would only take time.
start_afresh() {
	defer example_restore
	reload_with max_peers=10
}

a_full_ring_keeps_the_newest_events_and_counts_the_rest() {
	start_afresh
	standin each 2500 fake "$FIRST" "$A_NID"
	standin each 2500 close "$FIRST" "$A_NID" -5
	file_is "$O2IB/connects" 2500
	file_is "$O2IB/closes" 2500
	file_is "$O2IB/errors" 2500
	file_is "$O2IB/last_error" -5
	file_is "$LNET/event_count" 5000
	file_is "$LNET/events_dropped" $((5000 - RING))
	records event sequence | cmp - <(seq $((5000 - RING + 1)) 5000)
}

the_table_of_totals_is_bounded_and_the_lnds_own_stay_exact() {
	local kept
	start_afresh
	standin each $((TABLE + 100)) fake "$FIRST" "$A_NID" -113
	file_is "$O2IB/errors" $((TABLE + 100))
	kept=$(python3 -c 'import device; print(len(device.Device().records(device.LND_PEERS, keys_only=True)))')
	test "$kept" -gt 1000 -a "$kept" -lt "$TABLE"
}

past_max_peers_lnd_peers_are_left_out_and_counted() {
	start_afresh
	standin each 25 fake "$FIRST" "$A_NID"
	refresh
	equal "$(subdirectories "$O2IB/peers" | wc -w)" 10 directories
	file_is "$O2IB/peers_omitted" 17
	equal "$(records conn peer_nid | grep -c '^10\.')" 25 "connections in the snapshot"
}

connections_that_live_through_a_snapshot_appear_exactly_once() {
	local churn=(10.2.0.1@o2ib "$A_NID")
	start_afresh
	standin each 250 fake "$FIRST" "$A_NID"
	python3 -m events survivors_appear_once CONNS conn 10.1. 250 \
		"standin each 200 fake ${churn[*]}" "standin each 200 close ${churn[*]}"
}

# On one CPU, the module's thread cannot drain the kprobes' queues until this returns.
standin_alone() {
	local thread
	thread=$(pgrep --exact lnet_sysfs)
	taskset --pid 1 "$thread" >/dev/null
	# shellcheck disable=SC2016
	taskset 1 chrt --fifo 1 bash -c 'for command; do echo "$command" >/proc/standin || exit; done' _ "$@"
	taskset --pid 3 "$thread" >/dev/null
}

omitted_and_shown() { equal $(($(<"$1/peers_omitted") + $(subdirectories "$1/peers" | wc -w))) "$2" "peers of $1"; }

a_storm_that_overflows_the_queues_leaves_exact_totals_and_directories() {
	local count=4500
	start_afresh
	defer standin each "$count" peer_del "$FIRST"
	defer standin drop "$A_NID"
	standin_alone "each $count peer_add $FIRST" "each $count fake $FIRST $A_NID" "each $count close $FIRST $A_NID" \
		"each 3000 fake $FIRST $A_NID"
	eventually omitted_and_shown "$LNET" $((count + 1))
	eventually omitted_and_shown "$O2IB" 3002
	file_is "$O2IB/connects" $((count + 3000))
	file_is "$O2IB/closes" "$count"
	# These chains take several holds of their locks, and one scan must find all that is in them.
	rmmod lnet_sysfs
	modprobe lnet_sysfs max_peers=10
	omitted_and_shown "$LNET" $((count + 1))
	omitted_and_shown "$O2IB" 3002
	records conn peer_nid | grep '^10\.' | sort >/tmp/conns
	equal "$(uniq /tmp/conns | wc -l) $(wc -l </tmp/conns)" "3000 3000" "connections in the snapshot"
	equal "$(lnetstat peer show | grep -c 'primary nid')" $((count + 1)) "peers in the snapshot"
}

test_case a_full_ring_keeps_the_newest_events_and_counts_the_rest
test_case the_table_of_totals_is_bounded_and_the_lnds_own_stay_exact
test_case past_max_peers_lnd_peers_are_left_out_and_counted
test_case connections_that_live_through_a_snapshot_appear_exactly_once
test_case a_storm_that_overflows_the_queues_leaves_exact_totals_and_directories
run_cases
