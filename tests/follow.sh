#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Directories follow nets, peers and connections by themselves: nothing here writes to refresh.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

PEERS=$LNET/peers

a_net_comes_and_goes() {
	defer example_restore
	ni_add o2ib1 ib3
	eventually file_is "$LNET/o2ib/1/ib3/nid" 172.168.1.2@o2ib1
	absent "$LNET/o2ib/ib3"
	suspend_timeout_checks
	ping_peer "${B_NIDS[2]}" 172.168.1.2@o2ib1
	eventually test -d "$PEERS/$B_NID/${B_NIDS[2]}/LND_peers/172.168.1.2@o2ib1"
	net_del o2ib1
	eventually has_subdirectories "$LNET/o2ib" 0
	eventually absent "$O2IB/peers/${B_NIDS[2]}"
	eventually absent "$PEERS/$B_NID/${B_NIDS[2]}/LND_peers"
}

an_interface_comes_and_goes() {
	defer example_restore
	ni_add tcp eth1 cpts=1
	eventually file_is "$LNET/tcp/eth1/nid" 192.168.9.2@tcp
	file_is "$LNET/tcp/eth1/cpts" 1
	eventually has_subdirectories "$LNET/tcp/eth1/cpt" 1
	ni_del tcp eth1
	eventually has_subdirectories "$LNET/tcp/0" eth0
	eventually absent "$LNET/tcp/eth1"
	net_del tcp
	eventually absent "$LNET/tcp"
	eventually has_subdirectories "$SOCK/peers"
}

a_peer_is_added_changed_and_deleted() {
	local primary=10.9.0.1@o2ib second=10.9.0.2@o2ib third=10.9.0.3@tcp generation
	generation=$(<"$LNET/generation")
	peer_add "$primary" "$second"
	eventually has_subdirectories "$PEERS/$primary" "$primary" "$second"
	eventually file_is "$LNET/generation" -gt "$generation"
	peer_add "$primary" "$third"
	peer_del "$primary" "$second"
	eventually has_subdirectories "$PEERS/$primary" "$primary" "$third"
	peer_del "$primary"
	eventually has_subdirectories "$PEERS" "$B_NID"
}

a_file_held_open_fails_once_its_peer_is_gone() {
	local nid=10.9.0.1@o2ib
	peer_add "$nid"
	eventually test -e "$PEERS/$nid/$nid/refcount"
	exec 7<"$PEERS/$nid/$nid/refcount"
	peer_del "$nid"
	eventually fails_with 'No such device' cat <&7
}

many_peers_come_and_go() {
	local index nids=()
	for index in {0..299}; do nids+=("$(idle_nid "$index")"); done
	idle_peers_add 300
	eventually has_subdirectories "$PEERS" "$B_NID" "${nids[@]}"
	idle_peers_del 300
	eventually has_subdirectories "$PEERS" "$B_NID"
}

peers_merge_on_discovery() {
	defer example_restore
	peer_split
	eventually has_subdirectories "$PEERS/${B_NIDS[1]}" "${B_NIDS[1]}"
	eventually not test -e "$PEERS/$B_NID/${B_NIDS[1]}"
	peer_merge
	eventually has_subdirectories "$PEERS" "$B_NID"
	eventually has_subdirectories "$PEERS/$B_NID" "${B_NIDS[@]}"
	eventually links_to "$PEERS/$B_NID/${B_NIDS[1]}/LND_peers" "$O2IB/peers/${B_NIDS[1]}"
}

oldest_connection_is_after() { test "$(connection_ids "$1" | sed -n 1p)" -gt "$2"; }

connections_are_lost_and_made_with_new_numbers() {
	local newest
	defer example_restore
	newest=$({ connection_ids "$O2IB" && connection_ids "$SOCK"; } | sort -n | tail -n 1)
	drop_connections
	eventually has_subdirectories "$O2IB/peers"
	eventually absent "$PEERS/$B_NID/$B_NID/LND_peers"
	no_link_dangles
	example_connect
	eventually oldest_connection_is_after "$O2IB" "$newest"
	eventually oldest_connection_is_after "$SOCK" "$newest"
	eventually links_to "$PEERS/$B_NID/$B_NID/LND_peers" "$O2IB/peers/$B_NID"
}

router_buffers_exist_while_routing() {
	local pools=$LNET/router_buffers
	defer example_restore
	routing_on
	eventually has_subdirectories "$pools" 0 1
	eventually has_subdirectories "$pools/1" tiny small large
	# No payload, one page, and LNet's 1 MiB.
	equal "$(cat "$pools"/1/{tiny,small,large}/npages | xargs)" "0 1 256"
	file_is "$pools/1/large/nbuffers" -gt 0
	file_is "$pools/1/large/credits" "$(<"$pools/1/large/nbuffers")"
	routing_off
	eventually absent "$pools"
}

test_case a_net_comes_and_goes sysfs-03 sysfs-12 sysfs-13
test_case an_interface_comes_and_goes sysfs-02 sysfs-04
test_case a_peer_is_added_changed_and_deleted sysfs-07 sysfs-08
test_case a_file_held_open_fails_once_its_peer_is_gone sysfs-09
test_case many_peers_come_and_go sysfs-06 sysfs-07
test_case peers_merge_on_discovery sysfs-07 sysfs-08 sysfs-13
test_case connections_are_lost_and_made_with_new_numbers sysfs-11 sysfs-13 sysfs-16 sysfs-20
test_case router_buffers_exist_while_routing sysfs-01
run_cases
