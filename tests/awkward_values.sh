#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Values and NIDs that have broken other monitoring tools, in the files and in the snapshot.
# lab: standin-only both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

PEER=10.1.0.1@o2ib

# both_show FILE VALUE OBJECT [KEY KEY_VALUE]
both_show() {
	refresh
	file_is "$1" "$2"
	same "$(records "$3" "${4:-object}" "${1##*/}" | sed -n "s/^${5:-$3} //p")" "$2" "${1##*/} in the snapshot"
}

negative_credits_stay_negative() {
	defer peer_del "$PEER"
	peer_add "$PEER"
	standin set_peer "$PEER" lpni_txcredits -56
	both_show "$LNET/peers/$PEER/$PEER/available_tx_credits" -56 peer_ni peer_nid "$PEER"
}

counters_are_unsigned_and_wrap_at_32_bits() {
	local count=$LNET/peers/$B_NID/$B_NID/sent_get
	defer example_restore
	standin set_peer "$B_NID" lpni_stats.el_send_stats.co_get_count 4294967290
	both_show "$count" 4294967290 peer_ni peer_nid "$B_NID"
	standin repeat 16 ping "$B_NID" "$A_NID"
	both_show "$count" 10 peer_ni peer_nid "$B_NID"
	file_is "${count%/*}/send_count" 10

	standin set_counter 0 lcc_send_count 4294967295
	standin set_counter 1 lcc_send_count 3437491702
	both_show "$LNET/send_count" 3437491701 counters
}

byte_counts_keep_all_64_bits() {
	defer example_restore
	standin set_counter 0 lcc_route_length 9007199254740993
	both_show "$LNET/route_length" 9007199254740993 counters
	standin set_counter 0 lcc_route_length 18446744073709551615
	both_show "$LNET/route_length" 18446744073709551615 counters
}

a_zero_timestamp_is_never() {
	defer standin close "$PEER" "$A_NID"
	standin fake "$PEER" "$A_NID"
	standin set_lnd "$PEER" "$A_NID" ibp_last_alive 0
	both_show "$O2IB/peers/$PEER/$A_NID/last_alive" 0 lnd_peer peer_nid "$PEER"
}

a_fatal_error_is_down_whatever_the_health() {
	defer standin set_ni "$A_NID" ni_fatal_error_on 0
	standin set_ni "$A_NID" ni_fatal_error_on 1
	file_is "$LNET/o2ib/0/ib0/health_value" 1000
	both_show "$LNET/o2ib/0/ib0/status" down ni local_nid "$A_NID"
}

# Cut to 64 bits, both IPv6 NIDs would be the last one.
long_and_zero_addresses_select_only_themselves() {
	local net=o2ib tree=$O2IB from=$A_NID known=("${B_NIDS[@]:0:2}") nid nids
	# Only ksocklnd has room for a long NID in 2.15.
	since 2.16 || net=tcp tree=$SOCK from=$A_TCP known=("$B_TCP")
	nids=({2001:db8::1,2001:db8::2,0.0.0.0,32.1.13.184}@"$net")
	defer example_restore
	for nid in "${nids[@]}"; do
		peer_add "$nid"
		standin fake "$nid" "$from"
	done
	refresh
	has_subdirectories "$LNET/peers" "$B_NID" "${nids[@]}"
	fails_with 'Address family not supported' through_device del_peer "${nids[0]}"
	through_device close_conns "${nids[0]}"
	through_device del_peer "${nids[2]}"
	refresh
	# ksocklnd keeps a peer that it has connected to, even without connections.
	since 2.16 || { known+=("${nids[0]}") && file_is "$tree/peers/${nids[0]}/$from/active_conns" 0; }
	has_subdirectories "$tree/peers" "${known[@]}" "${nids[1]}" "${nids[3]}"
	for nid in "${nids[1]}" "${nids[3]}"; do file_is "$tree/peers/$nid/$from/active_conns" -gt 0; done
	has_subdirectories "$LNET/peers" "$B_NID" "${nids[@]:0:2}" "${nids[3]}"
}

test_case negative_credits_stay_negative
test_case counters_are_unsigned_and_wrap_at_32_bits
test_case byte_counts_keep_all_64_bits
test_case a_zero_timestamp_is_never
test_case a_fatal_error_is_down_whatever_the_health
test_case long_and_zero_addresses_select_only_themselves
run_cases
