#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab's kernels can delay, drop and throttle packets, and put an NI on a VLAN, a bond or a veth.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

# shape INTERFACE QDISC...: until the case ends.
shape() {
	tc qdisc add dev "$1" root "${@:2}"
	defer tc qdisc del dev "$1" root
}

# takes_at_least MILLISECONDS COMMAND...
takes_at_least() {
	local start=${EPOCHREALTIME/./}
	"${@:2}"
	test $(((${EPOCHREALTIME/./} - start) / 1000)) -ge "$1"
}

answers() { ping -q -c 1 -W "${2:-$LAB_SLOW}" "$1" >/dev/null; }

netem_delays_lnets_messages_and_drops_packets() {
	shape eth0 netem delay 1500ms
	takes_at_least 1500 ping_peer "$B_TCP" "$A_TCP"
	eventually answers "${ADDRESS_B[eth1]%/*}"
	shape eth1 netem loss 100%
	not answers "${ADDRESS_B[eth1]%/*}" 1
}

# Of 21 kB, all but the first burst go at 10 kB a second.
tbf_holds_a_link_to_its_rate() {
	eventually answers "${ADDRESS_B[eth1]%/*}"
	shape eth1 tbf rate 80kbit burst 2kb limit 100kb
	takes_at_least 1500 ping -q -c 15 -l 15 -s 1400 -w $((30 * LAB_SLOW)) "${ADDRESS_B[eth1]%/*}" >/dev/null
}

# ni_on NET INTERFACE ADDRESS: as text, for either node.
ni_on() {
	echo "ip address add $3/24 dev $2 && ip link set $2 up && printf -v \"ADDRESS_\${LAB_NODE^^}[$2]\" $3/24 && ni_add $1 $2"
}

# carries NET_NUMBER INTERFACE: gives that interface an NI on both nodes, and sends through it.
carries() {
	eval "$(ni_on "tcp$1" "$2" "192.168.2$1.2")"
	on_b "$(ni_on "tcp$1" "$2" "192.168.2$1.3")"
	eventually ping_peer "192.168.2$1.3@tcp$1" "192.168.2$1.2@tcp$1"
	eventually file_is "$LNET/tcp/$1/$2/recv_count" -gt 0
	file_is "/sys/class/net/$2/statistics/rx_packets" -gt 0
}

an_ni_works_on_a_vlan() {
	on_both ip link add vlan7 link eth1 type vlan id 7
	carries 1 vlan7
}

an_ni_works_on_a_bond_and_outlives_one_port() {
	local port
	# Two macvlans of one link cannot share an address.
	on_both ip link add bond0 type bond mode active-backup fail_over_mac active miimon 100
	for port in port0 port1; do
		on_both "ip link add $port link fabric type macvlan mode bridge && ip link set $port master bond0"
	done
	carries 2 bond0
	ip link set "$(</sys/class/net/bond0/bonding/active_slave)" down
	eventually answers 192.168.22.3
	eventually ping_peer 192.168.22.3@tcp2 192.168.22.2@tcp2
}

an_ni_can_be_on_a_veth_to_another_namespace() {
	ip netns add other
	ip link add veth0 type veth peer name veth1 netns other
	ip -n other address add 192.168.23.3/24 dev veth1
	ip -n other link set veth1 up
	eval "$(ni_on tcp3 veth0 192.168.23.2)"
	eventually answers 192.168.23.3
	eventually file_is "$LNET/tcp/3/veth0/status" up
}

test_case netem_delays_lnets_messages_and_drops_packets
test_case tbf_holds_a_link_to_its_rate
test_case an_ni_works_on_a_vlan
test_case an_ni_works_on_a_bond_and_outlives_one_port
test_case an_ni_can_be_on_a_veth_to_another_namespace
run_cases
