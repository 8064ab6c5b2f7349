#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The requirements' example, node by node.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

B=$LNET/peers/$B_NID

lnet_has_global_counters() {
	has_numbers "$LNET" msgs_{alloc,max} errors {send,recv,route,drop}_{count,length} reset_count
	file_is "$LNET/configured" 1
	file_is "$LNET/incomplete" 0
	file_is "$LNET/send_count" -gt 0
}

each_net_type_has_a_directory() { has_subdirectories "$LNET" loLnd o2ib tcp peers messages portals lnd_queues; }

each_net_has_a_directory() {
	has_subdirectories "$LNET/loLnd" 0
	has_subdirectories "$LNET/o2ib" 0
	has_subdirectories "$LNET/tcp" 0
}

each_interface_has_a_directory() {
	has_subdirectories "$LNET/o2ib/0" ib0 ib1 ib2
	has_subdirectories "$LNET/tcp/0" eth0
	has_subdirectories "$LNET/loLnd/0" lo
	equal "$(cat "$LNET"/{o2ib/0/ib{0,1,2},tcp/0/eth0,loLnd/0/lo}/nid | xargs)" "${A_NIDS[*]} 0@lo"
}

interfaces_link_to_their_devices() {
	local name
	for name in ib0 ib1 ib2; do
		links_to "$LNET/o2ib/$name" "$LNET/o2ib/0/$name"
		links_to "$LNET/o2ib/0/$name/device" "/sys/class/net/$name"
		links_to "$LNET/o2ib/0/$name/ib_device" "/sys/class/infiniband/rxe_$name"
	done
	links_to "$LNET/tcp/eth0/device" /sys/class/net/eth0
	absent "$LNET/tcp/eth0/ib_device"
	absent "$LNET/loLnd/0/lo/device"
}

interfaces_have_their_statistics() {
	local ni
	for ni in "$LNET"/{o2ib/ib{0,1,2},tcp/eth0}; do
		has_numbers "$ni" {send,recv,rcv,drop}_count {sent,received,dropped}_{put,get,reply,ack,hello}
		file_is "$ni/status" up
		file_is "$ni/health_value" 1000
		file_is "$ni/fatal_error" 0
		file_is "$ni/send_count" -gt 0
		file_is "$ni/rcv_count" "$(<"$ni/recv_count")"
	done
}

interface_credits_are_split_by_partition() {
	local ni=$LNET/o2ib/ib0 name
	has_subdirectories "$ni/cpt" 0 1
	for name in {max,available,min}_tx_credits; do
		total_is "$ni/cpt/*/$name" -eq "$(<"$ni/$name")"
	done
	file_is "$ni/max_tx_credits" "$(<"$ni/credits")"
	eventually file_is "$ni/available_tx_credits" "$(<"$ni/credits")"
}

peer_b_is_named_by_its_primary_nid() {
	has_subdirectories "$LNET/peers" "$B_NID"
	file_is "$B/multi_rail" 1
}

peer_b_has_a_directory_for_each_nid() { has_subdirectories "$B" "${B_NIDS[@]}"; }

peer_nis_have_their_statistics() {
	local nid
	for nid in "${B_NIDS[@]}"; do
		has_numbers "$B/$nid" max_ni_tx_credits {available,min}_{tx,rtr}_credits tx_q_num_of_buf refcount \
			{send,recv,drop}_count health_value
		file_is "$B/$nid/state" NA
	done
	file_is "$B/$B_NID/max_ni_tx_credits" "$(<"$LNET/o2ib/ib0/peer_credits")"
	# Node A is not on o2ib1.
	file_is "$B/${B_NIDS[2]}/max_ni_tx_credits" 0
	file_is "$B/${B_NIDS[2]}/send_count" 0
}

ko2iblnd_has_a_tree() { has_subdirectories "$O2IB" peers failed_peers; }

ko2iblnd_lists_the_nids_that_it_talks_to() { has_subdirectories "$O2IB/peers" "${B_NIDS[@]:0:2}"; }

# The example's connections, as "PEER_NID/LOCAL_NID COUNT".
example_pairs() {
	echo "${B_NIDS[0]}/${A_NIDS[0]} 2"
	echo "${B_NIDS[0]}/${A_NIDS[1]} 1"
	echo "${B_NIDS[1]}/${A_NIDS[0]} 2"
	echo "${B_NIDS[1]}/${A_NIDS[2]} 1"
}

# Real Lustre's discovery may join more pairs than these.
each_pair_of_nids_has_a_directory() {
	local pair
	for pair in $(example_pairs | cut -d' ' -f1); do
		test -d "$O2IB/peers/$pair"
	done
	for pair in "$O2IB"/peers/*/*; do
		matches "${pair##*/}" '^192\.168\.1\.[234]@o2ib$'
	done
}

peer_nis_link_to_their_lnd_peers() {
	links_to "$B/${B_NIDS[0]}/LND_peers" "$O2IB/peers/${B_NIDS[0]}"
	links_to "$B/${B_NIDS[1]}/LND_peers" "$O2IB/peers/${B_NIDS[1]}"
	links_to "$B/$B_TCP/LND_peers" "$SOCK/peers/$B_TCP"
	absent "$B/${B_NIDS[2]}/LND_peers"
}

lnd_peers_have_their_statistics() {
	local pair
	for pair in "$O2IB"/peers/*/*; do
		has_numbers "$pair" active_conns waiting_msgs accepting connecting races last_alive refcount tx_queue_{noop,cr}
		file_is "$pair/waiting_msgs" 0
		file_is "$pair/accepting" 0
		file_is "$pair/connecting" 0
		file_is "$pair/refcount" -ge "$(<"$pair/active_conns")"
	done
}

each_pair_lists_its_connections() {
	local pair actual=''
	for pair in "$O2IB"/peers/*/*; do
		file_is "$pair/active_conns" -gt 0
		file_is "$pair/active_conns" "$(subdirectories "$pair/conns" | wc -w)"
		actual+="${pair#"$O2IB/peers/"} $(<"$pair/active_conns")"$'\n'
	done
	real_lustre || same "${actual%$'\n'}" "$(example_pairs)"
}

connections_have_numbers_unique_on_the_node() {
	local ids
	ids=$(connection_ids "$O2IB" && connection_ids "$SOCK")
	matches "$(xargs <<<"$ids") " '^([1-9][0-9]* ){5,}$'
	equal "$(sort <<<"$ids" | uniq -d)" '' "repeated ids"
}

connections_have_their_statistics() {
	local conn
	for conn in "$O2IB"/peers/*/*/conns/*; do
		has_numbers "$conn" refcount {nsends,noops}_posted {,outstanding_,reserved_}credits \
			tx_queue{,_nocred,_rsrvd} active_txs qp_num
		file_is "$conn/state" established
		file_is "$conn/comms_error" 0
		file_is "$conn/queue_depth" "$(<"$LNET/o2ib/ib0/peer_credits")"
		file_is "$conn/credits" -le "$(<"$conn/queue_depth")"
		eventually file_is "$conn/active_txs" 0
	done
}

ksocklnd_has_the_same_shape() {
	local pair=$SOCK/peers/$B_TCP/$A_TCP conn
	has_subdirectories "$SOCK/peers" "$B_TCP"
	has_subdirectories "$SOCK/peers/$B_TCP" "$A_TCP"
	has_numbers "$pair" active_conns waiting_msgs accepting connecting last_alive refcount
	file_is "$pair/active_conns" "$(subdirectories "$pair/conns" | wc -w)"
	for conn in "$pair"/conns/*; do
		matches "$(<"$conn/type")" '^(any|control|bulk_in|bulk_out)$'
		has_numbers "$conn" refcount tx_queue tx_queued_bytes {local,peer}_port
	done
}

refresh
test_case lnet_has_global_counters sysfs-01
test_case each_net_type_has_a_directory sysfs-02 sysfs-06
test_case each_net_has_a_directory sysfs-03
test_case each_interface_has_a_directory sysfs-04
test_case interfaces_link_to_their_devices sysfs-04
test_case interfaces_have_their_statistics sysfs-05
test_case interface_credits_are_split_by_partition sysfs-05
test_case peer_b_is_named_by_its_primary_nid sysfs-06 sysfs-07
test_case peer_b_has_a_directory_for_each_nid sysfs-08
test_case peer_nis_have_their_statistics sysfs-09
test_case ko2iblnd_has_a_tree sysfs-10
test_case ko2iblnd_lists_the_nids_that_it_talks_to sysfs-11
test_case each_pair_of_nids_has_a_directory sysfs-12
test_case peer_nis_link_to_their_lnd_peers sysfs-13
test_case lnd_peers_have_their_statistics sysfs-14
test_case each_pair_lists_its_connections sysfs-15
test_case connections_have_numbers_unique_on_the_node sysfs-16
test_case connections_have_their_statistics sysfs-17
test_case ksocklnd_has_the_same_shape sysfs-20
run_cases
