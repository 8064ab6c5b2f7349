#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat doctor names faults that the test provokes. The stand-in is told to hold their symptoms.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"
# shellcheck source=tests/lib/mock.sh
. "$LAB_TOP/tests/lib/mock.sh"

RETRIES=/sys/module/$LAB_KO2IBLND/parameters/retry_count

# Earlier cases' reconnections would count as flapping.
begin() {
	defer example_restore
	rmmod lnet_sysfs
	modprobe lnet_sysfs
}

a_node_at_rest_raises_no_alarm() {
	rmmod lnet_sysfs
	modprobe lnet_sysfs
	matches "$(as_nobody lnetstat doctor --interval 200ms)" '^LNET OK'
}

a_node_under_full_load_raises_no_alarm() {
	begin
	traffic_start 8
	eventually file_is "$LNET/send_count" -gt 200
	raises_no_alarm
}

load_is_only_a_notice() {
	finds peer-credits "primary_nid=$B_NID" severity=notice cause=load
	equal "$verdict" 0 "the status for $diagnosis"
}

a_queue_for_peer_credits_that_moves_is_a_notice_and_its_old_mark_is_nothing() {
	begin
	overload_start
	# On a busy host, one of a guest's connections can stand still for a whole diagnosis.
	eventually load_is_only_a_notice
	traffic_stop
	eventually file_is "$LNET/msgs_alloc" 0
	some_value_is "$LNET/peers/$B_NID/*/min_tx_credits" -lt 0
	eventually raises_no_alarm --interval 200ms
}

small_ni_credits_name_the_interface() {
	begin
	if real_lustre; then
		# No more credits than each of B's two NIDs has.
		single_ni credits=8 cpts=0
		overload_start
	else
		standin set_credits "$A_NID" 0 tq_credits -5
	fi
	eventually finds ni-credits "local_nid=$A_NID"
}

a_paused_peer_stalls_its_connections() {
	begin
	if real_lustre; then
		# Soft-RoCE gives up on a silent peer within a second, unless it is told to retry 7 times: for ever.
		defer on_both "echo $(<"$RETRIES") >$RETRIES"
		on_both "echo 7 >$RETRIES"
		example_restore
		traffic_start 8
		eventually file_is "$LNET/send_count" -gt 200
		node_b pause
		defer node_b resume
		# Something must be under way, whatever the pause cut off.
		for _ in {1..4}; do stock_lnetctl ping --timeout 2 --source "$A_NID" "$B_NID" &>/dev/null & done
	else
		standin set_lnd "$B_NID" "$A_NID" ibc_nsends_posted 8
	fi
	within 5 finds stalled-connection "primary_nid=$B_NID" severity=critical
	equal "$verdict" 2
}

a_link_that_is_down_fails_its_interface() {
	begin
	ip link set ib1 down
	defer ip link set ib1 up
	eventually finds ni-failed "local_nid=${A_NIDS[1]}"
	equal "$(jq -r '.findings[0].rule' <<<"$diagnosis") $verdict" 'ni-failed 2'
	not_found ni-failed "local_nid=$A_NID"
}

an_address_that_is_gone_is_named_although_lnet_keeps_its_ni() {
	begin
	ip address del "${ADDRESS_A[eth0]}" dev eth0
	defer ip address add "${ADDRESS_A[eth0]}" dev eth0
	finds interface "local_nid=$A_TCP" cause=address-lost
	equal "$(jq -r '.host, (.findings[0] | .object_nid, .end)' <<<"$diagnosis" | xargs)" "$HOSTNAME $A_TCP local"
	matches "$(lnetstat doctor --brief --samples 2 --interval 100ms || true)" \
		'^LNET CRITICAL: address-lost at eth0 on tcp, end local \([34] rules not checked\)$'
	# Another namespace has other interfaces, which say nothing of LNet's.
	matches "$(unshare --net lnetstat doctor --json --samples 2 --interval 100ms || true)" '"not_checked":\{[^}]*"interface":'
}

a_node_with_only_the_loopback_ni_is_critical() {
	begin
	lnet_unconfigure
	lnet_configure
	finds no-network severity=critical
}

differing_peer_credits_name_the_peer() {
	local theirs
	begin
	theirs=$(<"$LNET/o2ib/ib0/peer_credits")
	net_del o2ib
	ni_add o2ib ib0 peer_credits=$((theirs * 2))
	eventually ping_peer "$B_NID" "$A_NID"
	finds peer-credits-mismatch "peer_nid=$B_NID"
	matches "$diagnosis" "queue depth of $theirs, and peer_credits here is $((theirs * 2))"
	found peer-credits-mismatch severity=notice
}

repeated_disconnects_are_flapping() {
	local nid=${B_NIDS[1]} round id ids
	begin
	for round in 1 2 3; do
		diagnose --samples 2 --interval 100ms
		not_found flapping || fail "flapping after $((round - 1)) disconnects"
		refresh
		ids=$(subdirectories "$O2IB/peers/$nid/${A_NIDS[2]}/conns")
		for id in ${ids:?}; do
			lnetstat peer del connection --nid "$nid" --id "$id"
		done
		eventually reconnects "$nid" "${A_NIDS[2]}"
	done
	finds flapping "peer_nid=$nid" "local_nid=${A_NIDS[2]}"
	not_found flapping "peer_nid=$B_NID"
}

reconnects() { ping_peer "$1" "$2" && refresh && file_is "$O2IB/peers/$1/$2/active_conns" -gt 0; }

a_peer_that_refuses_connections_is_unreachable() {
	begin
	on_b net_del o2ib
	eventually has_subdirectories "$O2IB/peers"
	touch /tmp/knock
	while [ -e /tmp/knock ]; do ping_peer "$B_NID" "$A_NID" &>/dev/null || sleep 0.1; done &
	defer eventually not kill -0 $!
	defer rm /tmp/knock
	eventually finds peer-unreachable "primary_nid=$B_NID"
}

lose_a_message() {
	drop_gets remote_dropped
	defer drop_nothing
	not silently stock_lnetctl ping --timeout 1 --source "$A_NID" "$B_NID" &>/dev/null
}

lost_messages_decay_a_peers_health() {
	begin
	if real_lustre; then lose_a_message; else standin set_peer "$B_NID" lpni_healthv 900; fi
	within 5 finds health "primary_nid=$B_NID"
}

an_unconfigured_lnet_is_critical() {
	begin
	lnet_unconfigure
	finds lnet-down
	equal "$verdict" 2
}

an_empty_router_pool_is_named() {
	! real_lustre || skip "routed.sh provokes it"
	begin
	routing_on
	standin set_pool 1 2 rbp_credits -3
	finds router-buffers pool=large cpt=1 severity=critical
}

# The higher NID wins a race. This one is lower by its number and by its nidhash().
LOSER=192.168.0.1@o2ib

# The peer never answers our request, and makes its own.
lose_races() {
	suspend_timeout_checks
	on_b ip address add "${LOSER%@*}/22" dev ib0
	defer on_b ip address del "${LOSER%@*}/22" dev ib0
	await_pings_at_the_end
	load_mock_on_b
	eventually mock_of_b listen "${LOSER%@*}:987"
	ping_in_background "$LOSER"
	mock_of_b await
	for _ in {1..7}; do is_refused 987 "$(STRANGER=$LOSER request "$A_NID")" "$RACE"; done
}

races_without_a_connection_name_the_peer() {
	begin
	if real_lustre; then
		lose_races
	else
		standin fake "$LOSER" "$A_NID"
		standin set_lnd "$LOSER" "$A_NID" ibp_connecting 1
		standin set_lnd "$LOSER" "$A_NID" ibp_races 7
		standin close "$LOSER" "$A_NID"
	fi
	finds connection-races peer_nid="$LOSER"
	matches "$diagnosis" "refused 7 times.*lnetstat peer del --prim_nid $LOSER"
}

without_the_module_it_checks_what_it_can_and_lists_the_rest() {
	begin
	rmmod lnet_sysfs
	ip link set ib1 down
	defer ip link set ib1 up
	eventually stock_finds_the_link
	equal "$(jq '.not_checked | has("stalled-connection"), has("ni-failed")' <<<"$diagnosis" | xargs)" 'true false'
}

stock_finds_the_link() {
	diagnosis=$(lnetstat doctor --json --samples 2 --interval 100ms) || test $? -le 2
	found ni-failed "local_nid=${A_NIDS[1]}"
}

test_case a_node_at_rest_raises_no_alarm
test_case a_node_under_full_load_raises_no_alarm
test_case a_queue_for_peer_credits_that_moves_is_a_notice_and_its_old_mark_is_nothing
test_case small_ni_credits_name_the_interface
test_case a_paused_peer_stalls_its_connections
test_case a_link_that_is_down_fails_its_interface
test_case an_address_that_is_gone_is_named_although_lnet_keeps_its_ni
test_case a_node_with_only_the_loopback_ni_is_critical
test_case differing_peer_credits_name_the_peer
test_case repeated_disconnects_are_flapping
test_case a_peer_that_refuses_connections_is_unreachable
test_case lost_messages_decay_a_peers_health
test_case an_unconfigured_lnet_is_critical
test_case an_empty_router_pool_is_named
test_case races_without_a_connection_name_the_peer
test_case without_the_module_it_checks_what_it_can_and_lists_the_rest
run_cases
