#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every value that Lustre's own tools print equals ours.
# lab: lustre-only
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

compare() { python3 "$LAB_TOP/tests/lib/compare_stock.py" "$@"; }

at_rest() { eventually compare; }

under_lnet_selftest_then_at_rest() {
	defer example_restore
	traffic_start 8
	eventually file_is "$LNET/send_count" -gt 200
	compare --moving
	traffic_stop
	ping_peer "$B_TCP"
	eventually compare
}

# Values that are otherwise 0, or equal to their neighbours, would hide a file reading the wrong field.
with_errors_policies_and_routing() {
	local fault
	defer example_restore
	defer delete_policies
	stock_lnetctl udsp add --src "${A_NIDS[1]}" --priority 3
	stock_lnetctl udsp add --src tcp --priority 5
	stock_lnetctl udsp add --dst "${B_NIDS[1]}" --priority 7
	stock_lnetctl udsp add --src "${A_NIDS[2]}" --dst "${B_NIDS[1]}"
	stock_lnetctl udsp add --dst "$B_TCP" --rte 10.9.0.1@o2ib
	ni_add o2ib1 ib3 peer_credits=16 credits=512 conns_per_peer=3 cpts=1
	for fault in local_{interrupt,dropped,aborted,no_route,timeout,error} remote_{dropped,error,timeout} network_timeout; do
		drop_gets "$fault"
		stock_lnetctl ping --timeout 1 --source "$A_NID" "$B_NID" &>/dev/null || true
		drop_nothing
	done
	total_is "$LNET/o2ib/0/*/health_dropped" -gt 0
	routing_on
	refresh
	test -d "$LNET/router_buffers"
	eventually compare
}

after_our_reset() {
	ping_peer "$B_NID"
	echo >"$LNET/reset"
	matches "$(stock_lnetctl stats show)" $' send_count: 0\n'
	eventually compare
}

lctl_lists_the_same_lnd_peers() {
	local pair
	same "$(lctl --net o2ib peer_list | tr -d '[]' | awk '{ sub(/^[0-9]*-/, "", $1); print $1, $2 }' | sort)" \
		"$(for pair in "$O2IB"/peers/*/"$A_NID"; do echo "$(basename "${pair%/*}") $(<"$pair/refcount")"; done)"
}

refresh
test_case at_rest sysfs-01 sysfs-05 sysfs-09
test_case lctl_lists_the_same_lnd_peers sysfs-11 sysfs-14
test_case after_our_reset sysfs-18
test_case under_lnet_selftest_then_at_rest sysfs-01 sysfs-05 sysfs-09
test_case with_errors_policies_and_routing sysfs-01 sysfs-05 sysfs-09
run_cases
