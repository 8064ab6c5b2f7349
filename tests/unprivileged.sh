#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Any user can read, and do nothing else.
# lab: races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

check_as_nobody() { as_nobody python3 -m unprivileged "$1"; }

unreclaimable_kib() { awk '/^(SUnreclaim|VmallocUsed):/ { sum += $2 } END { print sum }' /proc/meminfo; }

anyone_reads_everything_without_debugfs_and_sees_no_kernel_address() {
	defer mount -t debugfs debugfs /sys/kernel/debug
	umount /sys/kernel/debug
	check_as_nobody read_everything_and_find_no_address
}

resets_and_disconnects_are_refused() {
	local resets conns
	resets=$(<"$LNET/reset_count") conns=$(connection_ids "$O2IB")
	check_as_nobody write_nothing
	refresh
	file_is "$LNET/reset_count" "$resets"
	same "$(connection_ids "$O2IB" | grep -Fx "$conns")" "$conns" connections
}

root_only_keeps_others_from_reading() {
	reload_with root_only=1
	check_as_nobody read_nothing
	python3 -m unprivileged read_everything_and_find_no_address
}

held_descriptors_pin_bounded_memory_and_leave_room_for_root() {
	local before
	before=$(unreclaimable_kib)
	setpriv --reuid=65534 --regid=65534 --clear-groups python3 -m unprivileged hold_every_descriptor >/tmp/holder &
	defer eventually file_is /sys/module/lnet_sysfs/refcnt 0
	defer kill $!
	eventually grep -q holding /tmp/holder
	echo "128 descriptors hold $(($(unreclaimable_kib) - before)) KiB"
	test $(($(unreclaimable_kib) - before)) -lt 32768
	equal "$(records node configured)" 1
}

fifty_readers_stall_neither_traffic_nor_configuration() {
	local files sent
	defer example_restore
	mapfile -t files < <(locking_files)
	traffic_start
	start_crowd "${files[@]}"
	defer stop_crowd
	sent=$(<"$LNET/send_count")
	eventually file_is "$LNET/send_count" -gt $((sent + 20))
	ni_add tcp1 eth1
	net_del tcp1
}

test_case anyone_reads_everything_without_debugfs_and_sees_no_kernel_address
test_case resets_and_disconnects_are_refused
test_case root_only_keeps_others_from_reading
test_case held_descriptors_pin_bounded_memory_and_leave_room_for_root
test_case fifty_readers_stall_neither_traffic_nor_configuration
run_cases
