# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
# Incidents in the routed site. See incident.sh.

# A router's primary NID is the one on tcp.
ROUTER1="$ROUTER1_TCP|$ROUTER1_O2IB"

fault_killed_router() {
	routed_traffic_start
	expect client gateway-down "$ROUTER1" gateway
	expect server gateway-down "$ROUTER1" gateway
	inject node router1 kill
}

fault_routers_far_link_down() {
	keep_pinging "$SERVER_NID"
	expect client gateway-far-side-down "$ROUTER1" gateway
	expect router1 link-down "$ROUTER1_O2IB" local
	inject on router1 ip link set ib0 down
}

fault_router_restarts_without_routing() {
	keep_pinging "$SERVER_NID"
	expect client gateway-not-routing "$ROUTER1" gateway
	inject on router1 "'lnet_unconfigure && example_nis'"
}

fault_dead_server_behind_routers() {
	keep_pinging "$SERVER_NID"
	expect client no-reply o2ib beyond
	expect router1 peer-down "$SERVER_NID" peer
	inject node server kill
}

healthy_routed_traffic() {
	expect_silence client router1 server
	inject routed_traffic_start
}

# LNet marks a router's net down after 110 s without a ping.
healthy_quiet_net_on_a_router() {
	on server lnet_unconfigure
	expect_silence router1
	AFTER=130 inject true
}
