#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Values follow traffic that the test sends.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

B=$LNET/peers/$B_NID

# count_pings INTERFACE LOCAL_NID PEER_NID: five pings are five GETs and five replies, at each level.
count_pings() {
	local pattern patterns=("$LNET/$1/"{sent_get,received_reply} "$B/*/"{sent_get,received_reply})
	local -A before
	local sent bytes
	for pattern in "${patterns[@]}"; do before[$pattern]=$(total "$pattern"); done
	sent=$(<"$LNET/send_count") bytes=$(<"$LNET/recv_length")
	for _ in {1..5}; do ping_peer "$3" "$2"; done
	for pattern in "${patterns[@]}"; do
		eventually total_is "$pattern" -eq $((${before[$pattern]} + 5))
	done
	eventually file_is "$LNET/send_count" -ge $((sent + 5))
	file_is "$LNET/recv_length" -gt "$bytes"
}

o2ib_pings_are_counted_on_their_interface_only() {
	local other
	other=$(<"$LNET/o2ib/ib2/sent_get")
	count_pings o2ib/ib1 "${A_NIDS[1]}" "$B_NID"
	file_is "$LNET/o2ib/ib2/sent_get" "$other"
}

tcp_pings_are_counted() { count_pings tcp/eth0 "$A_TCP" "$B_TCP"; }

an_open_file_gives_a_new_value_on_each_read() {
	python3 - "$LNET/o2ib/ib0/sent_get" ". $LAB_TOP/tests/lib/node.sh; ping_peer $B_NID $A_NID" <<'EOF'
import os, subprocess, sys
file = os.open(sys.argv[1], os.O_RDONLY)
before = int(os.pread(file, 64, 0))
subprocess.run(["bash", "-c", sys.argv[2]], check=True)
assert int(os.pread(file, 64, 0)) == before + 1
EOF
}

last_alive_is_unix_time() {
	local start pair
	start=$(date +%s)
	ping_peer "$B_NID" "$A_NID"
	ping_peer "$B_TCP" "$A_TCP"
	# Lustre keeps whole seconds since boot, so the conversion can be a second out.
	for pair in "$O2IB/peers/*/$A_NID" "$SOCK/peers/*/$A_TCP"; do
		some_value_is "$pair/last_alive" -ge $((start - 2))
		not some_value_is "$pair/last_alive" -gt $(($(date +%s) + 2)) 2>/dev/null
	done
}

an_overload_shows_negative_credits_and_queues() {
	defer example_restore
	# The fewest that ko2iblnd allows.
	file_is "$B/$B_NID/max_ni_tx_credits" 8
	overload_start
	eventually some_value_is "$B/*/available_tx_credits" -lt 0
	eventually some_value_is "$B/*/tx_q_num_of_buf" -gt 0
	eventually some_value_is "$O2IB/peers/*/*/conns/*/active_txs" -gt 0
	traffic_stop
	eventually file_is "$B/$B_NID/available_tx_credits" 8
	eventually total_is "$B/*/tx_q_num_of_buf" -eq 0
	some_value_is "$B/*/min_tx_credits" -lt 0
}

# With equal credits on both ends, messages wait in LNet and only seldom on a connection.
an_overload_of_a_peer_with_fewer_credits_queues_on_the_connection() {
	defer example_restore
	! real_lustre || single_ni peer_credits=32
	overload_start
	eventually some_value_is "$O2IB/peers/*/*/conns/*/tx_queue*" -gt 0
}

refresh
test_case o2ib_pings_are_counted_on_their_interface_only sysfs-01 sysfs-05 sysfs-09
test_case tcp_pings_are_counted sysfs-05 sysfs-09
test_case an_open_file_gives_a_new_value_on_each_read sysfs-05
test_case last_alive_is_unix_time sysfs-14 sysfs-20
test_case an_overload_shows_negative_credits_and_queues sysfs-09 sysfs-17
test_case an_overload_of_a_peer_with_fewer_credits_queues_on_the_connection sysfs-17
run_cases
