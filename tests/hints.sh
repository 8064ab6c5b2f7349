#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each kind of change reaches the directories through its kprobe, without a scan of every peer.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

SCANS=/sys/module/lnet_sysfs/parameters/scans
PEERS=$LNET/peers
PRIMARY=10.9.0.1@o2ib SECOND=10.9.0.2@o2ib

begin_watch() { refresh && scans=$(<"$SCANS"); }
end_watch() { scans=$(($(<"$SCANS") - scans)); }

# needs_no_scan ROUND: the function ROUND changes something and waits for the tree, between begin_watch
# and end_watch. A periodic scan can fall into some rounds, but not into all.
needs_no_scan() {
	local scans
	for _ in 1 2 3 4 5; do
		"$1"
		[ "$scans" != 0 ] || return 0
	done
	fail "each round of $1 had a scan, or did not see the change"
}

a_refresh_counts_as_a_scan() {
	local scans
	scans=$(<"$SCANS")
	refresh
	file_is "$SCANS" -gt "$scans"
}

peer_round() {
	begin_watch
	peer_add "$PRIMARY"
	eventually has_subdirectories "$PEERS/$PRIMARY" "$PRIMARY"
	peer_add "$PRIMARY" "$SECOND"
	eventually has_subdirectories "$PEERS/$PRIMARY" "$PRIMARY" "$SECOND"
	peer_del "$PRIMARY"
	eventually absent "$PEERS/$PRIMARY"
	end_watch
}

peers_and_their_nids() { needs_no_scan peer_round; }

merge_round() {
	peer_split
	eventually has_subdirectories "$PEERS/${B_NIDS[1]}" "${B_NIDS[1]}"
	begin_watch
	peer_merge
	# There can be other peers: to restore an NI's health, LNet makes one of its NID.
	eventually absent "$PEERS/${B_NIDS[1]}"
	eventually links_to "$PEERS/$B_NID/${B_NIDS[1]}/LND_peers" "$O2IB/peers/${B_NIDS[1]}"
	end_watch
}

peers_that_merge() {
	defer example_restore
	needs_no_scan merge_round
}

# After `lctl disconnect`, ksocklnd keeps a peer to which this node has ever connected.
close_tcp() {
	if real_lustre; then silently lctl --net tcp del_peer "$B_TCP"; else standin drop "$A_TCP"; fi
}

connection_round() {
	begin_watch
	close_tcp
	eventually has_subdirectories "$SOCK/peers"
	eventually absent "$PEERS/$B_NID/$B_TCP/LND_peers"
	eventually ping_peer "$B_TCP" "$A_TCP"
	eventually total_is "$PEERS/$B_NID/$B_TCP/LND_peers/*/conns/*/local_port" -gt 0
	end_watch
}

connections_and_their_links() {
	defer example_restore
	needs_no_scan connection_round
}

# Nothing in the lab has this address, so the LND peer lasts for some seconds with no connection.
attempt_round() {
	local nid=$network.$((++attempts + 100))@${local_nid#*@} was_seen=''
	begin_watch
	ping_peer "$nid" "$local_nid" 2>/dev/null &
	until [ -n "$was_seen" ] || [ -d "$tree/failed_peers/$nid" ] || [ ! -d "/proc/$!" ]; do
		sleep 0.05
		[ ! -d "$tree/peers/$nid" ] || was_seen=1
	done
	end_watch
	[ -n "$was_seen" ] || scans=missed
	wait
}

lnd_peers_that_have_no_connection_yet() {
	local attempts=0 tree=$O2IB local_nid=$A_NID network=192.168.2
	defer example_restore
	needs_no_scan attempt_round
	tree=$SOCK local_nid=$A_TCP network=192.168.8
	needs_no_scan attempt_round
}

test_case a_refresh_counts_as_a_scan
test_case peers_and_their_nids
test_case peers_that_merge
test_case connections_and_their_links
test_case lnd_peers_that_have_no_connection_yet
run_cases
