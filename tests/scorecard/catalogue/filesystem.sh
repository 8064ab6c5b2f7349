# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
# Incidents in the routed site, under file I/O. See incident.sh.

ROUTER1="$ROUTER1_TCP|$ROUTER1_O2IB"

# The one RPC stalls, and the client then hears nobody on its one link.
fault_frozen_router_under_io() {
	io_start
	expect client gateway-down "$ROUTER1" 'gateway|unknown'
	inject node router1 pause
}

fault_frozen_server_under_io() {
	io_start
	expect router1 peer-down "$SERVER_NID" peer
	inject 'node server pause; keep_pinging "$SERVER_NID" 2'
}

fault_servers_port_down_under_io() {
	io_start
	expect server link-down "${SERVER_NIDS[1]}" local
	expect router1 peer-rail-down "${SERVER_NIDS[1]}" peer
	inject on server ip link set ib1 down
}

fault_slow_server_under_io() {
	io_start
	expect client peer-slow "$SERVER_NID" beyond
	expect server fault-rules node local
	inject 'on server "silently lctl net_delay_add --source $CLIENT_NID --dest \*@o2ib --rate 1 --latency 2"'
}

healthy_file_io() {
	expect_silence client router1 server
	inject io_start
}

healthy_client_unmounts_and_leaves() {
	expect_silence router1 server
	AFTER=40 inject 'umount "$MOUNT" && ip link set eth0 down'
}
