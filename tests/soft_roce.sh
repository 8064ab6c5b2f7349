#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab makes a soft-RoCE device anew if its QP1 has failed, and hides no other failure to connect.
# lab: both-builds long
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/torture/checks.sh
. "$LAB_TOP/tests/torture/checks.sh"

# Each device's name and index. The kernel gives a new device a new index.
devices() { rdma dev show | awk '{ print $2, $1 }' | sort; }

disconnect_ib0() { if real_lustre; then disconnect_first_nis "$B_NID"; else standin drop "$A_NID"; fi; }

only_ib0_has_failed() { equal "$(failed_devices)" ib0; }

flap() {
	ip link set "$1" down
	ip link set "$1" up
}

a_device_whose_qp1_has_failed_is_made_anew_and_no_other() {
	local before
	before=$(devices)
	equal "$(failed_devices)" ''
	defer ip link set ib0 up
	ip link set ib0 down
	disconnect_ib0
	eventually only_ib0_has_failed
	ip link set ib0 up
	kernel_hides_failed_qp1 || flap ib3
	example_still_connects
	example_restore
	devices | comm -13 <(echo "$before") - | cut -d: -f1 >/tmp/new-devices
	equal "$(</tmp/new-devices)" rxe_ib0 "new devices"
	equal "$(failed_devices)" ''
}

# B stops answering ARP for its second NID.
any_other_failure_to_connect_is_reported_and_keeps_its_device() {
	local before
	before=$(devices)
	defer example_restore
	on_both lnet_unconfigure
	defer on_b ip link set ib1 arp on
	on_b ip link set ib1 arp off
	kernel_hides_failed_qp1 || flap ib0
	ip neighbour flush all
	LAB_SLOW=1 fails_with 'gave up waiting|refused: repeat 2 connect' example_restore
	LAB_SLOW=1 fails_with "gave up waiting for: ping_peer ${B_NIDS[1]}" example_still_connects
	same "$(devices)" "$before" devices
}

where_the_kernel_hides_a_failed_qp1_each_device_whose_link_has_been_down_counts() {
	# shellcheck disable=SC2317
	uname() { echo 4.18.0-553.el8_10.x86_64; }
	flap ib3
	eventually eval 'failed_devices | grep -x ib3'
	lacks '^ib[12]$' failed_devices
}

shorten_timeouts || fail "cannot shorten the timeouts"

test_case a_device_whose_qp1_has_failed_is_made_anew_and_no_other
test_case any_other_failure_to_connect_is_reported_and_keeps_its_device
test_case where_the_kernel_hides_a_failed_qp1_each_device_whose_link_has_been_down_counts
run_cases
