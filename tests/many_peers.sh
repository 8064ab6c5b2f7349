#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Many peers: the snapshot under churn, and the limit on directories.
# lab: both-builds races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

peer_directories() { find "$LNET/peers" -mindepth 1 -maxdepth 1 -type d | wc -l; }

peers_that_live_through_a_snapshot_appear_exactly_once() {
	defer idle_peers_del 200
	idle_peers_add 200
	# Index 250 is the first of 10.1.1.*, so the churn is apart from the survivors.
	python3 -m events survivors_appear_once PEERS peer_ni 10.1.0. 200 'idle_peers_add 30 250' 'idle_peers_del 30 250'
}

past_max_peers_directories_are_left_out_and_counted() {
	defer example_restore
	reload_with max_peers=10
	idle_peers_add 25
	refresh
	equal "$(peer_directories)" 10 directories
	file_is "$LNET/peers_omitted" 16
	file_is "$LNET/incomplete" 0
	equal "$(records peer_ni primary_nid | sort -u | wc -l)" 26 "peers in the snapshot"

	idle_peers_del 16
	eventually file_is "$LNET/peers_omitted" 0
	eventually has_subdirectories "$LNET/peers" "$B_NID" 10.1.0.{17..25}@o2ib
}

test_case peers_that_live_through_a_snapshot_appear_exactly_once
test_case past_max_peers_directories_are_left_out_and_counted
run_cases
