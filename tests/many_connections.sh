#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# More connections and failures than the ring, the table of totals and max_peers have room for.
# lab: standin-only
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

test_case a_full_ring_keeps_the_newest_events_and_counts_the_rest
test_case the_table_of_totals_is_bounded_and_the_lnds_own_stay_exact
test_case past_max_peers_lnd_peers_are_left_out_and_counted
test_case connections_that_live_through_a_snapshot_appear_exactly_once
run_cases
