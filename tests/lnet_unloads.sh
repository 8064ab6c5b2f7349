#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module stays loaded while lnet comes and goes, and never keeps it from unloading.
# lab: races
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

# No retry: the first rmmod must succeed.
unload_lnet() { lnet_unconfigure && backend_unload; }

# Neither of these waits, since rmmod and modprobe return only once the module has followed.
is_detached() {
	test -d /sys/module/lnet_sysfs
	absent /sys/module/lnet
	absent /dev/lnet_sysfs
}

is_attached() {
	test -c /dev/lnet_sysfs
	file_is "$LNET/configured" 0
}

example_fills_the_tree() {
	# shellcheck disable=SC2119
	example_nis
	example_connect
	eventually file_is "$LNET/send_count" -gt 0
	eventually some_value_is "$LNET/peers/$B_NID/$B_NID/LND_peers/$A_NID/active_conns" -gt 0
	eventually some_value_is "$LNET/peers/$B_NID/$B_TCP/LND_peers/$A_TCP/active_conns" -gt 0
	equal "$(cat {"$LNET","$O2IB","$SOCK"}/updates | xargs)" 'hooks hooks hooks' updates
}

we_neither_need_nor_hold_lustres_modules() {
	equal "$(modinfo -F depends lnet_sysfs)" '' dependencies
	equal "$(find /sys/module/*/holders -name lnet_sysfs)" '' "modules that we hold"
}

loaded_before_lnet() {
	defer example_restore
	rmmod lnet_sysfs
	unload_lnet
	modprobe lnet_sysfs
	is_detached
	refuses 'LNet is not loaded' lnetstat peer show
	refuses 'LNet is not loaded' lnetstat stats reset
	modprobe lnet
	is_attached
	equal "$(records node configured)" 0
	example_fills_the_tree
}

unloaded_without_ever_seeing_lnet() {
	defer example_restore
	rmmod lnet_sysfs
	unload_lnet
	modprobe lnet_sysfs
	rmmod lnet_sysfs
	modprobe lnet
	absent "$LNET"
	absent /dev/lnet_sysfs
}

held_files_and_a_held_device_give_an_error() {
	local name held=() fd device conns=("$O2IB/peers/$B_NID/$A_NID"/conns/*)
	defer example_restore
	for name in "$LNET"/{configured,reset_count,send_count,o2ib/0/ib0/status,"peers/$B_NID/$B_NID/refcount"} \
		"${conns[0]}/credits" "$SOCK/connects" /dev/lnet_sysfs; do
		exec {fd}<"$name"
		held+=("$fd")
	done
	device=$fd
	unload_lnet
	is_detached
	for fd in "${held[@]}"; do is_gone "$fd"; done
	fails_with 'Network is down' python3 -c "
import device
opened = device.Device.__new__(device.Device)
opened.fd = $device
opened.del_peer('$B_NID')"

	modprobe lnet
	is_attached
	is_gone "${held[0]}"
	for fd in "${held[@]}"; do exec {fd}<&-; done
	rmmod lnet_sysfs
}

connection_ids_are_not_reused() {
	local newest
	defer example_restore
	refresh
	newest=$(records conn id | sort -n | tail -n 1)
	unload_lnet
	example_fills_the_tree
	test "$(records conn id | sort -n | sed -n 1p)" -gt "$newest"
}

let_readers_lose_the_device() {
	touch /run/lnet-unloading
	defer rm /run/lnet-unloading
}

lnet_and_its_lnds_unload_again_and_again_with_readers_active() {
	defer example_restore
	let_readers_lose_the_device
	start_readers
	for _ in {1..5}; do
		unload_lnet
		is_detached
		modprobe lnet
		is_attached
		lnet_configure
		ni_add tcp eth0
		ping_peer "$B_TCP" "$A_TCP"
		ni_add o2ib ib0
		eventually ping_peer "$B_NID" "$A_NID"
		eventually test -d "$O2IB/peers/$B_NID" -a -d "$SOCK/peers/$B_TCP"
	done
	stop_readers
}

# One of them is nearly always within a read, so rmmod would fail if a read held a reference to lnet.
lnet_unloads_under_fifty_readers() {
	local files
	defer example_restore
	mapfile -t files < <(locking_files)
	start_crowd "${files[@]}" "$LNET/configured" "$O2IB/connects" "$SOCK/connects"
	defer stop_crowd
	unload_lnet
	is_detached
}

lustre_rmmod_succeeds_and_leaves_us_loaded() {
	local device
	real_lustre || skip "needs Lustre's own script"
	defer example_restore
	let_readers_lose_the_device
	start_readers
	exec {device}</dev/lnet_sysfs
	lustre_rmmod
	is_detached
	absent /sys/module/libcfs
	is_gone "$device"
	example_fills_the_tree
	stop_readers
}

test_case we_neither_need_nor_hold_lustres_modules
test_case loaded_before_lnet
test_case unloaded_without_ever_seeing_lnet
test_case held_files_and_a_held_device_give_an_error
test_case connection_ids_are_not_reused
test_case lnet_and_its_lnds_unload_again_and_again_with_readers_active
test_case lnet_unloads_under_fifty_readers
test_case lustre_rmmod_succeeds_and_leaves_us_loaded
run_cases
