#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tree follows LNet's configuration, and modules that load and unload around ours.
# lab: both-builds races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

tree_is_empty() {
	eventually file_is "$LNET/configured" 0
	eventually has_subdirectories "$LNET" peers
	has_subdirectories "$LNET/peers"
	eventually absent "$LNET/send_count"
}

# Only this node's LNet starts again, and nothing writes to refresh.
tree_fills() {
	# shellcheck disable=SC2119
	example_nis
	eventually file_is "$LNET/configured" 1
	eventually has_subdirectories "$LNET/o2ib/0" ib0 ib1 ib2
	example_connect
	eventually file_is "$LNET/send_count" -gt 0
	eventually test -d "$LNET/peers/$B_NID/$B_NID/LND_peers/$A_NID/conns"
	eventually test -d "$LNET/peers/$B_NID/$B_TCP/LND_peers/$A_TCP/conns"
}

lnet_is_unconfigured_and_configured_again() {
	defer example_restore
	lnet_unconfigure
	tree_is_empty
	eventually has_subdirectories "$O2IB/peers"
	tree_fills
}

an_lnd_unloads_before_us_and_loads_again() {
	defer example_restore
	net_del o2ib
	rmmod "$LAB_KO2IBLND"
	absent "/sys/module/$LAB_KO2IBLND"
	no_link_dangles
	test -d "$SOCK/peers"
	ni_add o2ib ib0
	suspend_timeout_checks
	ping_peer "$B_NID" "$A_NID"
	eventually total_is "$O2IB/peers/*/$A_NID/active_conns" -gt 0
}

loaded_before_lnet_is_configured_and_before_its_lnds() {
	defer example_restore
	rmmod lnet_sysfs
	lnet_unconfigure
	backend_unload
	modprobe lnet
	modprobe lnet_sysfs
	absent "/sys/module/$LAB_KO2IBLND"
	absent /sys/module/ksocklnd
	tree_is_empty
	tree_fills
}

we_unload_and_load_under_traffic() {
	local sent
	defer example_restore
	traffic_start
	sent=$(<"$LNET/send_count")
	rmmod lnet_sysfs
	absent "$LNET"
	absent "$O2IB"
	absent "$SOCK"
	modprobe lnet_sysfs
	test -d "$LNET/peers/$B_NID/$B_NID/LND_peers/$A_NID/conns"
	eventually file_is "$LNET/send_count" -gt "$sent"
	traffic_stop
}

test_case lnet_is_unconfigured_and_configured_again sysfs-01 sysfs-02
test_case an_lnd_unloads_before_us_and_loads_again sysfs-10 sysfs-13
test_case loaded_before_lnet_is_configured_and_before_its_lnds sysfs-01 sysfs-10 sysfs-20
test_case we_unload_and_load_under_traffic sysfs-01 sysfs-10
run_cases
