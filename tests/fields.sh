#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each file shows its own field. Most are always zero on real Lustre at rest, so the stand-in is told values.
# lab: standin-only both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

PEER=10.1.0.1@o2ib TCP_PEER=10.1.0.1@tcp

# each_shows DIRECTORY "SET COMMAND" FILE=FIELD...: gives each field its own value, then reads the files.
each_shows() {
	local pair value=100
	refresh
	for pair in "${@:3}"; do standin "$2" "${pair#*=}" $((++value)); done
	value=100
	for pair in "${@:3}"; do file_is "$1/${pair%=*}" $((++value)); done
}

# prefixed FILE_PREFIX FIELD_PREFIX NAME...
prefixed() {
	local name
	for name in "${@:3}"; do echo "$1${name%=*}=$2${name#*=}"; done
}

# shows_traffic DIRECTORY "SET COMMAND" FIELD_PREFIX
shows_traffic() {
	local pairs type kind index=0
	mapfile -t pairs < <(for type in put get reply ack hello; do
		prefixed '' "$3_stats.el_" {sent_"$type"=send,received_"$type"=recv,dropped_"$type"=drop}"_stats.co_${type}_count"
	done)
	each_shows "$1" "$2" "${pairs[@]}"
	file_is "$1/send_count" $((101 + 104 + 107 + 110 + 113))
	file_is "$1/recv_count" $((102 + 105 + 108 + 111 + 114))
	file_is "$1/drop_count" $((103 + 106 + 109 + 112 + 115))
	since 2.17.50 || return 0
	for kind in put_egress get_rtt put_ack; do
		file_is "$1/${kind}_avg_nsec" 0
		mapfile -t pairs < <(prefixed "${kind}_" "$3_latency[$index].lls_" samples min_nsec=min_ns max_nsec=max_ns)
		each_shows "$1" "$2" "${pairs[@]}"
		standin "$2" "$3_latency[$((index++))].lls_sum_ns" $((101 * 5000000000))
		file_is "$1/${kind}_avg_nsec" 5000000000
	done
}

global_counters_add_up_their_partitions() {
	local field fields value=0
	defer example_restore
	fields=(lcc_{msgs_alloc,msgs_max,errors,{send,recv,route,drop}_{count,length}}
		lch_{rst_alloc,{resend,{response,network}_timeout}_count}
		lch_{local_{interrupt,dropped,aborted,no_route,timeout,error},remote_{dropped,error,timeout}}_count)
	! since 2.17 || fields+=(lch_{failed,successful}_resends)
	for field in "${fields[@]}"; do
		standin set_counter 0 "$field" $((++value))
		standin set_counter 1 "$field" 1000
	done
	value=1000
	for field in "${fields[@]}"; do file_is "$LNET/${field#*_}" $((++value)); done
}

# shellcheck disable=SC2046
an_ni_shows_its_fields() {
	local ni=$LNET/o2ib/0/ib0 set="set_ni $A_NID"
	defer example_restore
	set -f
	shows_traffic "$ni" "$set" ni
	each_shows "$ni" "$set" $(prefixed '' ni_ health_value=healthv ping_count next_ping dev_cpt nid_priority=sel_priority) \
		$(prefixed health_ ni_hstats.hlt_local_ interrupts=interrupt dropped aborted no_route timeouts=timeout error) \
		$(prefixed '' net_tunables.lct_ peer_timeout peer_credits=peer_tx_credits) \
		$(prefixed '' net_tunables.lct_ peer_buffer_credits=peer_rtr_credits credits=max_tx_credits) \
		$(prefixed lnd_ ni_lnd_tunables.lnd_tun_u.lnd_o2ib.lnd_ peercredits_hiw concurrent_sends ntx $(! since 2.16 || echo tos)) \
		$(prefixed lnd_ ni_lnd_tunables.lnd_tun_u.lnd_o2ib.lnd_ fmr_{pool_size,flush_trigger,cache} conns_per_peer) \
		net_priority=net_sel_priority
	each_shows "$ni/cpt/1" "set_credits $A_NID 1" \
		max_tx_credits=tq_credits_max available_tx_credits=tq_credits min_tx_credits=tq_credits_min
	file_is "$ni/available_tx_credits" $((128 + 102))
	standin prefer_gateway "$A_NID" 10.9.0.1@o2ib
	file_is "$ni/preferred_gateways" 10.9.0.1@o2ib
}

# shellcheck disable=SC2046
a_peer_ni_shows_its_fields() {
	local ni=$LNET/peers/$PEER/$PEER set="set_peer $PEER"
	defer example_restore
	set -f
	peer_add "$PEER"
	shows_traffic "$ni" "$set" lpni
	each_shows "$ni" "$set" net_priority=lpn_sel_priority \
		$(prefixed '' lpni_ available_tx_credits=txcredits min_tx_credits=mintxcredits tx_q_num_of_buf=txqnob) \
		$(prefixed '' lpni_ available_rtr_credits=rtrcredits min_rtr_credits=minrtrcredits refcount=kref) \
		$(prefixed '' lpni_ health_value=healthv ping_count next_ping nid_priority=sel_priority) \
		$(prefixed health_ lpni_hstats.hlt_ dropped=remote_dropped timeout=remote_timeout error=remote_error network_timeout)
	standin prefer_source "$PEER" "${A_NIDS[0]}"
	file_is "$ni/preferred_sources" "${A_NIDS[0]}"
	standin prefer_source "$PEER" "${A_NIDS[1]}"
	file_is "$ni/preferred_sources" "${A_NIDS[*]:0:2}"

	file_is "$ni/state" NA
	standin "$set" lp_rtr_refcount 1
	file_is "$ni/../gateway" 1
	standin "$set" lpni_healthv 1000
	file_is "$ni/state" up
	standin "$set" lpni_ns_status 0xdeadface
	file_is "$ni/state" down
}

# The stand-in's status word is not at the start of 2.15's struct.
an_ni_shows_its_status_word() {
	defer example_restore
	routing_on
	file_is "$LNET/o2ib/0/ib0/status" up
	standin set_ni "$A_NID" ni_status 0xdeadface
	file_is "$LNET/o2ib/0/ib0/status" down
	routing_off
	file_is "$LNET/o2ib/0/ib0/status" down
}

a_router_pool_shows_its_fields() {
	defer example_restore
	routing_on
	each_shows "$LNET/router_buffers/1/small" 'set_pool 1 1' \
		npages=rbp_npages nbuffers=rbp_nbuffers credits=rbp_credits min_credits=rbp_mincredits
}

# shellcheck disable=SC2046
an_o2ib_peer_and_connection_show_their_fields() {
	local peer=$O2IB/peers/$PEER/$A_NID set="set_lnd $PEER $A_NID"
	defer example_restore
	standin fake "$PEER" "$A_NID"
	each_shows "$peer" "$set" $(prefixed '' ibp_ accepting connecting races reconnected waiting_msgs=tx_queue)
	each_shows "$(echo "$peer"/conns/*)" "$set" \
		$(prefixed '' ibc_ tx_queue{,_nocred,_rsrvd} tx_queue_noop=tx_noops active_txs refcount {nsends,noops}_posted) \
		$(prefixed '' ibc_ {,outstanding_,reserved_}credits comms_error queue_depth last_send_ns=last_send)
	standin fake "$PEER" "$A_NID"
	standin "$set" ibc_tx_queue 1
	standin "$set" ibc_tx_noops 2
	file_is "$peer/tx_queue_cr" $((101 + 1))
	file_is "$peer/tx_queue_noop" $((104 + 2))
}

# shellcheck disable=SC2046
a_tcp_peer_and_connection_show_their_fields() {
	local peer=$SOCK/peers/$TCP_PEER/$A_TCP set="set_lnd $TCP_PEER $A_TCP"
	defer example_restore
	standin fake "$TCP_PEER" "$A_TCP"
	each_shows "$peer" "$set" $(prefixed '' ksnp_ accepting waiting_msgs=tx_queue) \
		$(prefixed '' ksnr_ retry_interval max_conns $(! since 2.17 || echo retry_count))
	each_shows "$(echo "$peer"/conns/*)" "$set" \
		$(prefixed '' ksnc_ refcount=conn_refcount tx_queue tx_queued_bytes=tx_nob rx_state)
}

a_net_of_an_unsupported_lnd_has_its_directories() {
	defer example_restore
	standin net_add 27@gni3 ipogif0
	peer_add 28@gni3
	eventually file_is "$LNET/gni/3/ipogif0/nid" 27@gni3
	eventually file_is "$LNET/peers/28@gni3/28@gni3/available_tx_credits" 8
	absent "$LNET/peers/28@gni3/28@gni3/LND_peers"
}

test_case global_counters_add_up_their_partitions
test_case an_ni_shows_its_fields
test_case an_ni_shows_its_status_word
test_case a_peer_ni_shows_its_fields
test_case a_router_pool_shows_its_fields
test_case an_o2ib_peer_and_connection_show_their_fields
test_case a_tcp_peer_and_connection_show_their_fields
test_case a_net_of_an_unsupported_lnd_has_its_directories
run_cases
