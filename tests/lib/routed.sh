# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The routed site: a client on tcp, two routers, and a server with two NIs on o2ib.

declare -gA ADDRESS_CLIENT=([eth0]=192.168.8.2/24)
declare -gA ADDRESS_ROUTER1=([eth0]=192.168.8.11/24 [ib0]=192.168.1.11/22)
declare -gA ADDRESS_ROUTER2=([eth0]=192.168.8.12/24 [ib0]=192.168.1.12/22)
declare -gA ADDRESS_SERVER=([ib0]=192.168.2.2/22 [ib1]=192.168.2.3/22)

EXAMPLE_CLIENT=("tcp eth0")
EXAMPLE_ROUTER1=("tcp eth0" "o2ib ib0")
EXAMPLE_ROUTER2=("tcp eth0" "o2ib ib0")
EXAMPLE_SERVER=("o2ib ib0" "o2ib ib1")

CLIENT_NID=192.168.8.2@tcp
SERVER_NIDS=(192.168.2.2@o2ib 192.168.2.3@o2ib)
SERVER_NID=${SERVER_NIDS[0]}
ROUTER1_TCP=192.168.8.11@tcp ROUTER1_O2IB=192.168.1.11@o2ib
ROUTER2_TCP=192.168.8.12@tcp ROUTER2_O2IB=192.168.1.12@o2ib

# routed_nis [KEY=VALUE...]: configures LNet with this node's NIs. A router then routes.
routed_nis() {
	example_nis "$@" || return
	[[ $LAB_NODE != router* ]] || routing_on
}

# Gives the client or the server a route through each router.
routed_routes() {
	case $LAB_NODE in
	client) route_add o2ib "$ROUTER1_TCP" 1 && route_add o2ib "$ROUTER2_TCP" 1 ;;
	server) route_add tcp "$ROUTER1_O2IB" 1 && route_add tcp "$ROUTER2_O2IB" 1 ;;
	esac
}

# On the client, once every node has its NIs: returns when all four routes are up.
routed_connect() {
	on server routed_routes && routed_routes && routes_come_up
}

routes_come_up() {
	within 60 eval 'check_gateways && on server "check_gateways; no_route_is_down" && check_gateways && no_route_is_down'
}

# on_each "NODE..." TEXT: on all of them at once.
on_each() {
	local node job jobs=() status=0
	for node in $1; do
		on "$node" "$2" &
		jobs+=($!)
	done
	for job in "${jobs[@]}"; do wait "$job" || status=$?; done
	return $status
}

# routed_batch CONCURRENCY [DIRECTION [LOOPS]]: on real Lustre, prepares transfers between the client and the server.
routed_batch() { on_each 'client server' 'modprobe lnet_selftest' && bulk_batch "$SERVER_NID" "$@"; }

routed_traffic_start() { routed_batch 4 && lst_do run bulk; }

# msgs_alloc cannot tell: after a resend has failed, it can stay above 0 for good.
no_message_is_under_way() { ! grep -qsvx 0 "$LNET"/messages/*/oldest_msg_ms; }

routed_traffic_stop() {
	[ -d /sys/module/lnet_selftest ] || return 0
	lst_do stop bulk || true
	# Ending the session aborts the server's RPCs, and one whose message the LND still holds would never finish.
	within 60 on server no_message_is_under_way || true
	lst_do end_session || true
	on_each 'client server' 'rmmod lnet_selftest'
}

# Builds the site anew, on nodes that are running. No file system may be mounted.
routed_restore() {
	routed_traffic_stop || return
	on_each "$LAB_NODES" 'lnet_unconfigure 2>/dev/null; renew_failed_devices; routed_nis' && routed_connect &&
		{ [ -d /sys/module/lnet_sysfs ] || modprobe lnet_sysfs; } && refresh
}
