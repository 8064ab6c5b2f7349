# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The lab's two nodes.

# Every interface is up with its address, and each ib* has the soft-RoCE device rxe_ib*.
declare -gA ADDRESS_A=(
	[ib0]=192.168.1.2/22 [ib1]=192.168.1.3/22 [ib2]=192.168.1.4/22 [ib3]=172.168.1.2/22
	[eth0]=192.168.8.2/24 [eth1]=192.168.9.2/24
)
declare -gA ADDRESS_B=(
	[ib0]=192.168.2.2/22 [ib1]=192.168.2.3/22 [ib2]=172.168.2.2/22
	[eth0]=192.168.8.3/24 [eth1]=192.168.9.3/24
)

# The NIs of the example, as ni_add's arguments. A's ib3 (for o2ib1) and both eth1 are spare.
EXAMPLE_A=("o2ib ib0 conns_per_peer=2" "o2ib ib1" "o2ib ib2" "tcp eth0")
EXAMPLE_B=("o2ib ib0" "o2ib ib1" "o2ib1 ib2" "tcp eth0")

# Each node is one Multi-Rail peer to the other, and its first NID is its primary.
A_NIDS=(192.168.1.2@o2ib 192.168.1.3@o2ib 192.168.1.4@o2ib 192.168.8.2@tcp)
B_NIDS=(192.168.2.2@o2ib 192.168.2.3@o2ib 172.168.2.2@o2ib1 192.168.8.3@tcp)
A_NID=${A_NIDS[0]} A_TCP=${A_NIDS[3]}
B_NID=${B_NIDS[0]} B_TCP=${B_NIDS[3]}

# example_ping [WRAPPER]: connects the example's pairs, by their places in those lists.
example_ping() {
	local pair
	for pair in 0:0 1:0 0:1 1:2 3:3; do
		"$@" ping_peer "${B_NIDS[${pair%:*}]}" "${A_NIDS[${pair#*:}]}" || return
	done
}

# idle_nid INDEX: the NID of an idle peer, counting from 0. Nothing has these addresses.
idle_nid() { echo "10.$((1 + $1 / 62500)).$(($1 / 250 % 250)).$((1 + $1 % 250))@o2ib"; }
