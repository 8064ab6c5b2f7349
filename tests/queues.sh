#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each queue shows its own length and its oldest message. The stand-in fills them; waiting.sh has real ones.
# lab: standin-only both-builds
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

AGE=/sys/module/lnet/parameters/message_age

# ages FILE "SET COMMAND": the file is 0, and then has the age of the first of three messages.
ages() {
	local started=$SECONDS
	file_is "$1" 0
	echo 2 >"$AGE"
	standin "$2" 3
	echo 0 >"$AGE"
	file_is "$1" -ge 2000
	file_is "$1" -le $(((2 + SECONDS - started + 1) * 1000))
}

# counts FILE "SET COMMAND": a queue's length, up to the limit.
counts() {
	file_is "$1" 0
	standin "$2" 3
	file_is "$1" 3
	standin "$2" 300
	file_is "$1" 256
	standin "$2" 0
}

the_oldest_message_is_shown_at_each_level() {
	local messages=$LNET/messages/1 o2ib=$O2IB/peers/10.1.0.1@o2ib/$A_NID tcp=$SOCK/peers/10.1.0.1@tcp/$A_TCP queue
	defer example_restore
	routing_on
	standin fake 10.1.0.1@o2ib "$A_NID"
	standin fake 10.1.0.1@tcp "$A_TCP"
	refresh
	ages "$messages/oldest_msg_ms" 'set_lnet 1 msc_active'
	equal "$(cat "$messages"/oldest_msg_{peer,type,state,retries} | xargs)" '10.7.0.1@tcp GET send_delayed 1'
	file_is "$LNET/messages/0/oldest_msg_peer" ''
	ages "$messages/oldest_response_ms" 'set_lnet 1 ln_mt_rstq'
	equal "$(cat "$messages"/{awaited_responses,oldest_response_peer} | xargs)" '2 10.6.0.1@tcp'
	# A message waits for a credit only while there are none.
	standin set_peer "$B_NID" lpni_txcredits -3
	standin set_credits "$A_NID" 1 tq_credits -3
	ages "$LNET/o2ib/0/ib0/cpt/1/oldest_msg_ms" "set_credits $A_NID 1 tq_delayed"
	ages "$LNET/peers/$B_NID/$B_NID/oldest_msg_ms" "set_peer $B_NID lpni_txq"
	ages "$LNET/peers/$B_NID/oldest_routed_ms" "set_peer $B_NID lp_rtrq"
	ages "$LNET/router_buffers/1/large/oldest_msg_ms" 'set_pool 1 2 rbp_msgs'
	file_is "$LNET/router_buffers/1/large/oldest_msg_peer" 10.8.0.1@tcp
	ages "$o2ib/oldest_msg_ms" "set_lnd 10.1.0.1@o2ib $A_NID ibp_tx_queue"
	for queue in tx_queue{,_nocred,_rsrvd} active_txs; do
		ages "$(echo "$o2ib"/conns/*)/oldest_msg_ms" "set_lnd 10.1.0.1@o2ib $A_NID ibc_$queue"
		standin set_lnd 10.1.0.1@o2ib "$A_NID" "ibc_$queue" 0
	done
	ages "$tcp/oldest_msg_ms" "set_lnd 10.1.0.1@tcp $A_TCP ksnp_tx_queue"
	ages "$(echo "$tcp"/conns/*)/oldest_msg_ms" "set_lnd 10.1.0.1@tcp $A_TCP ksnc_tx_queue"
	matches "$(lnetstat export --print)" 'lnet_oldest_message_age_seconds\{cpt="1"\} [1-9]'
}

a_newer_entry_at_the_head_does_not_hide_the_oldest() {
	defer example_restore
	standin fake 10.1.0.1@o2ib "$A_NID"
	refresh
	ages "$(echo "$O2IB/peers/10.1.0.1@o2ib/$A_NID"/conns/*)/oldest_msg_ms" "set_lnd 10.1.0.1@o2ib $A_NID noop_and_sends"
	ages "$LNET/messages/1/oldest_msg_ms" 'set_lnet 1 routed_msgs'
	file_is "$LNET/messages/1/oldest_msg_peer" 10.8.0.1@tcp
}

reload_lnet() { lnet_unconfigure && backend_unload && modprobe lnet "$@" && example_restore; }

# LNet never takes the only partition out of ptl_mt_nmaps.
a_service_on_one_partition_is_seen_to_lack_buffers() {
	local file=$LNET/portals/6/cpts_with_buffers
	defer reload_lnet
	reload_lnet cpu_npartitions=1
	standin set_portal 6 ptl_options 1
	standin set_portal 6 ptl_mt_nmaps 1
	eventually file_is "$file" 1
	standin set_portal 6 ptl_msg_delayed 1
	file_is "$file" 0
}

# As with another build of Lustre, the module too is loaded anew.
rebuild() { rmmod lnet_sysfs && reload_lnet "$@"; }

# Lustre takes the smaller table from kmalloc(), and the larger from vmalloc().
a_peer_hash_of_another_size_is_read_whole() {
	local bits
	defer rebuild
	for bits in 7 11; do
		rebuild peer_hash_bits="$bits"
		idle_peers_add 40
		refresh
		equal "$(records peer_ni peer_nid | grep -c ^10.1.0.)" 40 "peers in the snapshot"
		equal "$(cat "$LNET"/peers/10.1.0.*/*/health_value | grep -cx 1000)" 40 "peers in the tree"
	done
}

a_lazy_portal_shows_the_requests_that_wait() {
	defer example_restore
	standin set_portal 6 ptl_options 1
	eventually has_subdirectories "$LNET/portals" 0 6
	counts "$LNET/portals/6/waiting_msgs" 'set_portal 6 ptl_msg_delayed'
	counts "$LNET/portals/6/stealing_msgs" 'set_portal 6 ptl_msg_stealing'
	ages "$LNET/portals/6/oldest_msg_ms" 'set_portal 6 ptl_msg_delayed'
	query_is '.queues.portals[1] | .service, .waiting_msgs, .oldest_msg_peer' 'ost_io 3 10.9.0.1@tcp' queues show
}

posted_buffers_count_only_on_portals_that_match_one_peer() {
	local messages=$LNET/messages/0 first
	defer example_restore
	standin set_portal 6 mt_mhash 2
	equal "$(cat "$messages"/{posted_buffers,oldest_posted_peer,oldest_posted_cookie} | xargs)" '0 0'
	standin set_portal 63 ptl_options 2
	standin set_portal 63 mt_mhash 3
	first=$(<"$messages/oldest_posted_cookie")
	standin set_portal 4 mt_mhash 1
	equal "$(cat "$messages"/{posted_buffers,oldest_posted_peer,oldest_posted_cookie} | xargs)" "2 10.5.0.1@tcp $first"
	standin set_portal 63 mt_mhash 0
	file_is "$messages/oldest_posted_cookie" $((first + 3))
	file_is "$LNET/messages/1/posted_buffers" 0
}

each_queue_of_lnet_and_the_lnds_has_its_length() {
	local pair queues=$LNET/lnd_queues
	defer example_restore
	for pair in discovery_requests=ln_dc_request discovery_working=ln_dc_working drop_rules=ln_drop_rules \
		delay_rules=ln_delay_rules messages/1/resend_msgs=ln_mt_resendqs; do
		counts "$LNET/${pair%=*}" "set_lnet 1 ${pair#*=}"
	done
	counts "$LNET/peers/$B_NID/discovery_msgs" "set_peer $B_NID lp_dc_pendq"
	counts "$SOCK/peers/$B_TCP/$A_TCP/zc_requests" "set_lnd $B_TCP $A_TCP ksnp_zc_req_list"
	for pair in scheduler_1=ibs_conns connd_close=kib_connd_conns connd_free=kib_connd_zombies \
		connd_reconnect={kib_reconn_list,kib_reconn_wait}; do
		counts "$queues/ko2iblnd/${pair%=*}/length" "set_own $A_NID ${pair#*=}"
	done
	for pair in rx_1=kss_rx_conns tx_1=kss_tx_conns connd_connect=ksnd_connd_routes connd_accept=ksnd_connd_connreqs \
		reaper_enomem=ksnd_enomem_conns reaper_close=ksnd_deathrow_conns; do
		counts "$queues/ksocklnd/${pair%=*}/length" "set_own $A_TCP ${pair#*=}"
	done
	net_del tcp
	eventually has_subdirectories "$queues" ko2iblnd
}

an_o2ib_ni_shows_its_pools_and_its_port() {
	local ni=$LNET/o2ib/0/ib0 setting
	defer example_restore
	for setting in 'pool.po_allocated 7' 'pool.fpo_map_count 9' 'set.tps_poolset.ps_increasing 1' \
		'set.fps_next_retry 2000000000' 'ibd_failed_failover 4'; do
		standin set_own "$A_NID" "$setting"
	done
	equal "$(cat "$ni"/descriptors{,_used,_growing,_failing} | xargs)" '512 7 1 0'
	equal "$(cat "$ni"/registrations{,_used,_growing,_failing} | xargs)" '512 9 0 1'
	equal "$(cat "$ni"/{failed_failovers,port_state} | xargs)" '4 active'
}

a_peers_state_is_shown_in_words() {
	defer example_restore
	standin set_peer "$B_NID" lp_state $((1 | 1 << 6 | 1 << 20 | 1 << 30))
	file_is "$LNET/peers/$B_NID/peer_flags" 'multi_rail discovering lock_primary bit30'
}

a_net_del_that_waits_for_peer_nis_says_so() {
	defer example_restore
	standin set_lnet 0 pt_zombies 2
	net_del tcp &
	defer standin set_lnet 0 pt_zombies 0
	eventually file_is "$LNET/deletions/$A_TCP/waits_for" peer_nis
	query_is '.queues | .zombie_peer_nis, .deletions[].local_nid' "2 $A_TCP" queues show
	standin set_lnet 0 pt_zombies 0
	wait $!
	eventually absent "$LNET/deletions/$A_TCP"
}

test_case the_oldest_message_is_shown_at_each_level
test_case a_newer_entry_at_the_head_does_not_hide_the_oldest
test_case a_peer_hash_of_another_size_is_read_whole
test_case a_lazy_portal_shows_the_requests_that_wait
test_case posted_buffers_count_only_on_portals_that_match_one_peer
test_case each_queue_of_lnet_and_the_lnds_has_its_length
test_case an_o2ib_ni_shows_its_pools_and_its_port
test_case a_peers_state_is_shown_in_words
test_case a_net_del_that_waits_for_peer_nis_says_so
test_case a_service_on_one_partition_is_seen_to_lack_buffers
run_cases
