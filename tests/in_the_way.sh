#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Readers and open files never hold up LNet's configuration, and never outlive what they read.
# lab: races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

nets_go_and_lnet_unconfigures_with_readers_active() {
	defer example_restore
	start_readers
	ni_del o2ib ib2
	net_del tcp
	lnet_unconfigure
	eventually file_is "$LNET/configured" 0
	example_restore
	file_is "$LNET/configured" 1
	stop_readers
}

# LNet holds its mutex while it loads an LND, and the loader waits for us to attach.
lnds_unload_and_are_loaded_by_net_add_with_readers_active() {
	defer example_restore
	start_readers
	net_del o2ib
	net_del tcp
	for _ in 1 2 3; do
		rmmod "$LAB_KO2IBLND" ksocklnd
		ni_add o2ib ib0
		ni_add tcp eth0
		eventually test -d "$O2IB/peers" -a -d "$SOCK/peers"
		net_del o2ib
		net_del tcp
	done
	stop_readers
}

files_held_through_unconfigure_and_unloading_give_an_error() {
	local counter ni peer conn total own conns=("$O2IB/peers/$B_NID/$A_NID"/conns/*)
	defer example_restore
	exec {counter}<"$LNET/send_count" {ni}<"$LNET/o2ib/0/ib0/status" {peer}<"$LNET/peers/$B_NID/$B_NID/refcount"
	exec {conn}<"${conns[0]}/credits" {total}<"$O2IB/connects" {own}<"$LNET/reset_count"
	lnet_unconfigure
	is_gone "$counter"
	is_gone "$ni"
	is_gone "$peer"
	is_gone "$conn"
	rmmod "$LAB_KO2IBLND"
	is_gone "$total"
	rmmod lnet_sysfs
	backend_unload
	is_gone "$own"
	is_gone "$counter"
}

an_open_device_holds_up_only_our_own_unloading() {
	local held
	defer example_restore
	exec {held}</dev/lnet_sysfs
	head -c 100 <&"$held" >/tmp/stream
	lnet_unconfigure
	rmmod "$LAB_KO2IBLND" ksocklnd
	fails_with 'in use' rmmod lnet_sysfs
	cat <&"$held" >>/tmp/stream
	python3 -c 'import device; assert list(device.decode(open("/tmp/stream", "rb").read()))'
	exec {held}<&-
	rmmod lnet_sysfs
}

test_case nets_go_and_lnet_unconfigures_with_readers_active
test_case lnds_unload_and_are_loaded_by_net_add_with_readers_active
test_case files_held_through_unconfigure_and_unloading_give_an_error
test_case an_open_device_holds_up_only_our_own_unloading
run_cases
