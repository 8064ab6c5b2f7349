# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The functions that node.sh lists, on the stand-in.

# standin COMMAND...: see tests/standin/README.md.
standin() {
	echo "$*" >/proc/standin && return
	echo "the stand-in refused: $*" >&2
	return 1
}

# local_nids [NET]
local_nids() {
	local nid
	while read -r nid; do
		[[ $nid != *@${1:-*} ]] || echo "$nid"
	done </proc/standin
}

# nid_on NET INTERFACE
nid_on() {
	local -n addresses=ADDRESS_${LAB_NODE^^}
	echo "${addresses[$2]%/*}@$1"
}

lnet_configure() { standin configure; }
lnet_unconfigure() { standin unconfigure; }

ni_add() {
	local nid setting value cpt mask=0 kind=o2ib
	nid=$(nid_on "$1" "$2")
	[[ $1 != tcp* ]] || kind=sock
	if [[ ${*:3} =~ cpts=([0-9,]+) ]]; then
		for cpt in ${BASH_REMATCH[1]//,/ }; do mask=$((mask | 1 << cpt)); done
	fi
	standin net_add "$nid" "$2" $mask || return
	for setting in "${@:3}"; do
		value=${setting#*=}
		case ${setting%%=*} in
		cpts) ;;
		peer_credits) standin set_ni "$nid" net_tunables.lct_peer_tx_credits "$value" ;;
		credits) standin set_ni "$nid" net_tunables.lct_max_tx_credits "$value" ;;
		conns_per_peer) standin set_ni "$nid" "ni_lnd_tunables.lnd_tun_u.lnd_$kind.lnd_conns_per_peer" "$value" ;;
		*) echo "ni_add: unknown setting $setting" >&2 && false ;;
		esac || return
	done
}

ni_del() { standin net_del "$(nid_on "$1" "$2")"; }

net_del() {
	local nid status=1
	for nid in $(local_nids "$1"); do
		standin net_del "$nid" || return
		status=0
	done
	return $status
}

peer_add() {
	local nid
	for nid; do standin peer_add "$1" "$nid" || return; done
}

peer_del() {
	local nid
	[ $# -gt 1 ] || set -- "$1" "$1"
	for nid in "${@:2}"; do standin peer_del "$1" "$nid" || return; done
}

peer_split() { peer_del "$B_NID" && ping_peer "$B_NID" && ping_peer "${B_NIDS[1]}"; }
peer_merge() { peer_add "${B_NIDS[@]}"; }

# idle_peers COMMAND COUNT [FIRST]: idle_nid's addresses are consecutive 250 at a time.
idle_peers() {
	local index=${3:-0} end=$((${3:-0} + $2)) count
	for (( ; index < end; index += count)); do
		count=$((250 - index % 250))
		[ $count -le $((end - index)) ] || count=$((end - index))
		standin each $count "$1" "$(idle_nid "$index")" || return
	done
}

idle_peers_add() { idle_peers peer_add "$@"; }
idle_peers_del() { idle_peers peer_del "$@"; }

ping_peer() {
	local from=${2:-$(local_nids "${1#*@}")}
	standin ping "$1" "${from%%$'\n'*}"
}

# The stand-in sends one ping at a time, whatever the concurrency. A ping that fails is tried again.
traffic_start() {
	mkdir /run/traffic || return
	(
		while [ -d /run/traffic ]; do
			standin repeat 10 ping "$B_NID" "$A_NID" && : >/run/traffic/delivered
			sleep 0.02
		done
	) &>/dev/null </dev/null &
	echo $! >/run/traffic/pid
}

overload_start() {
	traffic_start && touch /run/traffic/overloaded &&
		standin set_peer "$B_NID" lpni_mintxcredits -56 && set_backlog -56 917504 3
}

# set_backlog CREDITS BYTES QUEUED
set_backlog() {
	standin set_peer "$B_NID" lpni_txcredits "$1" && standin set_peer "$B_NID" lpni_txqnob "$2" &&
		standin set_lnd "$B_NID" "$A_NID" ibc_tx_queue "$3" &&
		standin set_lnd "$B_NID" "$A_NID" ibc_active_txs "$3"
}

# Pings carry no data to check, so this fails only if none of them arrived.
traffic_stop() {
	local pid status=0
	[ -d /run/traffic ] || return 0
	pid=$(</run/traffic/pid)
	within 10 test -e /run/traffic/delivered || status=1
	mv -T /run/traffic /run/traffic-stopped
	eventually not kill -0 "$pid" || status=1
	[ ! -e /run/traffic-stopped/overloaded ] || set_backlog 8 0 0 || status=1
	rm -r /run/traffic-stopped
	return $status
}

drop_connections() {
	local nid
	for nid in $(local_nids); do
		# It fails where there is no connection.
		standin drop "$nid" 2>/dev/null || true
	done
}

routing_on() { standin routing 1; }
routing_off() { standin routing 0; }

# The stand-in has no discovery, so a gateway is given a NID on the remote net. A command names a net by a NID on it.
route_add() {
	standin route_add "$2" "$(far_nid "$@")" "${3:--1}" "${4:-0}" && standin peer_add "$2" "$(far_nid "$@")"
}
route_del() { standin route_del "$2" "$(far_nid "$@")"; }

# far_nid NET GATEWAY
far_nid() {
	case $2:$1 in
	"$ROUTER1_TCP:o2ib") echo "$ROUTER1_O2IB" ;;
	"$ROUTER2_TCP:o2ib") echo "$ROUTER2_O2IB" ;;
	"$ROUTER1_O2IB:tcp") echo "$ROUTER1_TCP" ;;
	"$ROUTER2_O2IB:tcp") echo "$ROUTER2_TCP" ;;
	*) echo "${2%@*}@$1" ;;
	esac
}

check_gateways() { standin check_routers; }
no_route_is_down() { standin check_routes; }

example_connect() {
	peer_merge && on_b peer_add "${A_NIDS[@]}" &&
		standin repeat 2 connect "${B_NIDS[0]}" "$A_NID" &&
		standin repeat 2 connect "${B_NIDS[1]}" "$A_NID" && example_ping
}

backend_unload() {
	local module
	for module in ko2iblnd ksocklnd lnet; do
		[ ! -d /sys/module/$module ] || rmmod $module || return
	done
}
