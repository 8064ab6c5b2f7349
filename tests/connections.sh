#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The connections in the tree are those that the kernel's RDMA and TCP stacks have.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

# Each prints one sorted line for a connection: the local address, the peer's, and its numbers.

rdma_connections() {
	rdma --json resource show cm_id |
		jq -r '.[] | select(.state == "CONNECT" and .lqpn) | "\(."src-addr") \(."dst-addr") \(.lqpn)"' |
		sed 's/:[0-9]*//g' | sort
}

tcp_connections() {
	ss --tcp --numeric --no-header state established '( sport = 988 or dport = 988 )' |
		sed 's/\[::ffff:\([0-9.]*\)\]/\1/g' | awk -F'[ :]+' '{ print $3, $5, $4, $6 }' | sort
}

# tree_connections TREE FILE...
tree_connections() {
	local tree=$1 conn peer_nid local_nid
	shift
	for conn in "$tree"/peers/*/*/conns/*; do
		IFS=/ read -r peer_nid local_nid _ <<<"${conn#"$tree/peers/"}"
		echo "${local_nid%@*} ${peer_nid%@*} $(cd "$conn" && cat "$@" | xargs)"
	done | sort
}

# agree LISTER TREE FILE...
agree() {
	local expected
	expected=$("$1")
	same "$(tree_connections "${@:2}")" "$expected" "$2"
	total_is "$2/peers/*/*/active_conns" -eq "$(wc -l <<<"$expected")"
}

o2ib_connections_agree_with_rdma() { eventually agree rdma_connections "$O2IB" qp_num; }

tcp_connections_agree_with_ss() { eventually agree tcp_connections "$SOCK" local_port peer_port; }

they_agree_under_traffic() {
	defer example_restore
	traffic_start
	o2ib_connections_agree_with_rdma
	tcp_connections_agree_with_ss
	traffic_stop
}

a_connection_keeps_its_number() {
	local before
	refresh
	before=$(grep . "$O2IB"/peers/*/*/conns/*/qp_num)
	suspend_timeout_checks
	ping_peer "$B_NID" "${A_NIDS[2]}"
	refresh
	same "$(grep . "$O2IB"/peers/*/*/conns/*/qp_num | grep -xF "$before")" "$before"
}

# As tcp_connections, but with the local port, the round-trip time in microseconds, and the retransmissions.
tcp_health() {
	ss --tcp --numeric --no-header --info --oneline state established '( sport = 988 or dport = 988 )' |
		sed 's/\[::ffff:\([0-9.]*\)\]/\1/g' | awk -F'[ :/]+' '{
			rtt = retransmits = 0
			for (i = 7; i < NF; i++) { if ($i == "rtt") rtt = $(i + 1); if ($i == "retrans") retransmits = $(i + 2) }
			printf "%s %s %s %.0f %d\n", $3, $5, $4, rtt * 1000, retransmits
		}' | sort
}

round_trips_and_retransmissions_agree_with_ss() {
	defer example_restore
	eventually agree tcp_health "$SOCK" local_port rtt_us retransmits
	some_value_is "$SOCK/peers/*/*/conns/*/rtt_us" -gt 0
	node_b pause
	defer node_b resume
	ping_peer "$B_TCP" "$A_TCP" &>/dev/null &
	eventually total_is "$SOCK/peers/*/*/conns/*/retransmits" -gt 0
	node_b resume
	wait $! || true
	eventually agree tcp_health "$SOCK" local_port rtt_us retransmits
}

test_case o2ib_connections_agree_with_rdma sysfs-12 sysfs-14 sysfs-15 sysfs-17
test_case tcp_connections_agree_with_ss sysfs-20
test_case round_trips_and_retransmissions_agree_with_ss
test_case a_connection_keeps_its_number sysfs-16
test_case they_agree_under_traffic sysfs-15 sysfs-17 sysfs-20
run_cases
