# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
# Incidents between nodes A and B. See incident.sh.

only_tcp() { on_both 'lnet_unconfigure && lnet_configure && ni_add tcp eth0' && reload_on_both; }
only_ib0() { on_both 'lnet_unconfigure && lnet_configure && ni_add o2ib ib0' && reload_on_both; }
# So that the changes which set the scene are not among the events.
reload_on_both() { on_both 'rmmod lnet_sysfs && modprobe lnet_sysfs'; }

fault_frozen_peer() {
	traffic_start 4
	expect a peer-down "$B_NID" peer
	AFTER=50 inject node_b pause
}

fault_killed_peer() {
	keep_pinging "$B_NID"
	expect a peer-down "$B_NID" peer
	inject node_b kill
}

# With one rail and no other peer, this is the same to A as a dead switch.
fault_frozen_only_peer() {
	only_tcp
	keep_pinging "$B_TCP"
	expect a peer-down "$B_TCP" 'peer|unknown'
	inject node_b pause
}

fault_peer_stops_lnet() {
	keep_pinging "$B_NID"
	expect a peer-lnet-down "$B_NID" peer
	expect b lnet-down node local
	inject on_b lnet_unconfigure
}

# B's adapter acknowledges, and its LNet takes nothing in.
fault_hung_peer() {
	only_ib0
	traffic_start 4
	keep_pinging "$B_NID" 0.3
	expect a peer-hung "$B_NID" peer
	inject 'on_b "$(delay 300 "*@o2ib")"'
}

fault_slow_peer() {
	traffic_start 4
	expect a peer-slow "$B_NID" peer
	expect b fault-rules node local
	inject 'on_b "$(delay 2 "*@o2ib" "*@tcp")"'
}

# LNet times pings on each rail. It cannot tell which rail an RPC took.
fault_slow_rail() {
	keep_pinging "$B_NID" 0.3
	expect a rail-slow "${B_NIDS[1]}" peer
	inject 'on_b "$(delay 2 "${B_NIDS[1]}")"'
}

fault_dropped_messages() {
	traffic_start 4
	expect a no-reply "$B_NID" peer
	expect b fault-rules node local
	inject 'on_b "$(drop 20 "*@o2ib" "*@tcp")"'
}

fault_dropped_pings() {
	keep_pinging "$B_NID" 0.5
	expect a no-reply "$B_NID" peer
	inject 'on_b "$(drop 5 "*@o2ib" "*@tcp")"'
}

fault_own_link_down() {
	traffic_start 4
	expect a link-down "${A_NIDS[1]}" local
	inject ip link set ib1 down
}

fault_peers_link_down() {
	traffic_start 4
	expect a peer-rail-down "${B_NIDS[1]}" peer
	expect b link-down "${B_NIDS[1]}" local
	inject on_b ip link set ib1 down
}

# The link stays up, and nothing comes back, as with a wrong VLAN on the switch port.
fault_own_port_cut_off() {
	traffic_start 4
	expect a ni-isolated "${A_NIDS[1]}" local
	local misdirect="ip neighbour replace ${A_NIDS[1]%@*} lladdr 02:00:00:00:99:99 dev"
	inject 'on_b "$misdirect ib0 && $misdirect ib1"'
}

fault_flapping_link() {
	traffic_start 4
	expect a 'link-flapping|link-down' "${A_NIDS[1]}" local
	AFTER=10 inject 'for _ in 1 2 3 4; do ip link set ib1 down; sleep 2; ip link set ib1 up; sleep 4; done'
}

fault_address_lost() {
	expect a address-lost "$A_TCP" local
	AFTER=10 inject ip address flush dev eth0
}

fault_address_changed() {
	keep_pinging "$B_NID"
	expect a address-lost "$A_NID" local
	inject 'ip address flush dev ib0 && ip address add 192.168.1.22/22 dev ib0'
}

fault_only_loopback() {
	expect a no-network node local
	AFTER=10 inject 'lnet_unconfigure && lnet_configure'
}

fault_wrong_tcp_net() {
	only_tcp
	on_b 'net_del tcp && ni_add tcp1 eth0'
	expect a connect-rejected "$B_TCP" peer
	inject keep_pinging "$B_TCP" 7
}

fault_wrong_o2ib_net() {
	only_ib0
	on_b 'net_del o2ib && ni_add o2ib2 ib0'
	expect a connect-rejected "$B_NID" peer
	expect b rejecting-peer "$A_NID" 'peer|unknown'
	inject keep_pinging "$B_NID" 3
}

fault_filtered_port() {
	only_tcp
	on_b ip rule add ipproto tcp sport 988 blackhole
	expect a port-filtered "$B_TCP" path
	inject keep_pinging "$B_TCP" 3
}

# Lustre sends a failed transfer again. lnet_selftest ends its test, so that is started anew.
fault_mtu_mismatch() {
	only_ib0
	on_both modprobe lnet_selftest rpc_timeout=3
	traffic_start 4
	expect a large-messages-fail "$A_NID|$B_NID" path
	inject 'ip link set ib0 mtu 1500; keep_pinging "$B_NID"
		while sleep 2; do lst_do stop bulk || true; lst_do run bulk || true; done &>/dev/null &'
}

fault_queue_too_large_for_the_device() {
	single_ni peer_credits=128 credits=1024
	expect a device-limit "$A_NID" local
	inject keep_pinging "$B_NID" 3
}

fault_discovery_unanswered() {
	only_tcp
	on_both modprobe lnet_selftest
	on_b silently lctl net_drop_add --source '*@tcp' --dest '*@tcp' --rate 1 --message GET
	lst_do new_session --force lab
	expect a discovery-stuck "$B_TCP" peer
	inject 'lst_do add_group b "$B_TCP" &>/dev/null &'
}

# A's lnet_selftest is loaded anew, and so has no buffers for the test that B goes on with.
fault_service_without_buffers() {
	on_both 'net_del tcp && modprobe lnet_selftest'
	on_b bulk_batch "$A_NID" 3 read 1
	rmmod lnet_selftest
	modprobe lnet_selftest
	expect a slow-service portal-50 local
	inject on_b lst_do run bulk
}

# A message that is being received keeps the NI. The rule that held it back is the tool here, and not the fault.
fault_net_del_hangs() {
	silently lctl net_delay_add --source "$B_TCP" --dest "$A_TCP" --rate 1 --message GET --latency 300
	on_b "stock_lnetctl ping --timeout 1 --source $B_TCP $A_TCP &>/dev/null </dev/null &"
	eventually file_is "$LNET/msgs_alloc" -gt 0
	expect a shutdown-hung "$A_TCP" local
	BEFORE=0 inject 'net_del tcp &>/dev/null &'
}

fault_connections_keep_breaking() {
	only_tcp
	keep_pinging "$B_TCP" 0.5
	expect a connection-flapping "$B_TCP" 'path|unknown'
	AFTER=3 inject 'for _ in {1..10}; do on_b disconnect_first_nis "$A_TCP"; sleep 2; done'
}

healthy_at_rest() {
	expect_silence a b
	inject true
}

healthy_under_full_load() {
	expect_silence a b
	inject traffic_start 8
}

healthy_queue_that_moves() {
	expect_silence a b
	inject overload_start
}

healthy_negotiated_credits() {
	single_ni peer_credits=32
	reload_on_both
	expect_silence a b
	inject traffic_start 4
}

has_no_sockets() { [ -z "$(ss -Htn state established)" ]; }

# A's last message finds B gone. From then on only LNet's recovery pings ask for it. On 2.15 that one
# message may start no recovery, and the incident then cannot be staged.
healthy_client_that_is_off() {
	node_b kill
	not ping_peer "$B_NID" 2>/dev/null
	eventually total_is "$LNET/peers/*/*/in_recovery" -gt 0
	eventually has_no_sockets
	expect_silence a
	AFTER=40 inject true
}

healthy_peer_restarts() {
	expect_silence a
	inject 'on_b "lnet_unconfigure && example_nis" && keep_pinging "$B_NID"'
}

healthy_one_reconnection() {
	keep_pinging "$B_NID" 0.5
	expect_silence a b
	inject disconnect_first_nis "${B_NIDS[@]}"
}

healthy_after_pings_to_absent_clients() {
	local host jobs=()
	for host in {101..140}; do
		ping_for 10 "192.168.3.$host@o2ib" &>/dev/null &
		jobs+=($!)
	done
	wait "${jobs[@]}" || true
	expect_silence a
	inject true
}

# The rail joins a net that A has: a new net under traffic can panic LNet, as in lustres_own.sh new_net.
healthy_rail_added_and_counters_reset() {
	traffic_start 4
	expect_silence a b
	inject 'ni_add tcp eth1; sleep 5; lnetstat stats reset'
}
