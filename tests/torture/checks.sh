# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What is checked during and after a torture run. Needs tests/lib/test.sh.

# Lustre waits for about a minute for each message that a disconnect has lost. And to restore an NI's
# health it pings that from another, which soft-RoCE never delivers: `net del` then waits as long.
shorten_timeouts() {
	local seconds=20
	real_lustre || return 0
	[ "$LAB_KERNEL" != debug ] || seconds=40
	on_both "echo 0 >/sys/module/lnet/parameters/lnet_health_sensitivity &&
		echo 0 >/sys/module/lnet/parameters/lnet_retry_count &&
		echo $seconds >/sys/module/lnet/parameters/lnet_transaction_timeout &&
		echo options lnet_selftest rpc_timeout=$seconds >/etc/modprobe.d/selftest.conf"
}

# Lustre's defaults, until the next shorten_timeouts.
health_on() {
	on_both "echo 100 >/sys/module/lnet/parameters/lnet_health_sensitivity &&
		echo 2 >/sys/module/lnet/parameters/lnet_retry_count"
}

# Of this node's o2ib NIs and of B's, as the stock tool gives it.
lowest_health() {
	{ stock_lnetctl net show -v 3 --net o2ib && stock_lnetctl peer show -v 3 --nid "$B_NID"; } |
		awk '/health value:/ { print $3 }' | sort -n | head -n 1 | grep .
}

# Without a restart of LNet, which would cure most reasons why it does not. Only a failed QP1 is an excuse.
example_still_connects() { failed_devices >/run/failed-devices && example_ping unless_device_failed; }

# unless_device_failed ping_peer NID LOCAL_NID
unless_device_failed() {
	local interface
	while read -r interface; do
		[ "$3" != "${ADDRESS_A[$interface]%/*}@o2ib" ] || return 0
	done </run/failed-devices
	eventually "$@"
}

report_devices() { touch /run/renewed-devices && echo "devices_renewed $(wc -l </run/renewed-devices)"; }

fabric_bytes() { cat /sys/class/net/fabric/statistics/rx_bytes; }

fabric_is_past() { [ "$(fabric_bytes)" -gt "$1" ]; }

# Traffic still flows, and none of lnet_selftest's transfers has failed.
traffic_is_unharmed() {
	local errors
	eventually fabric_is_past $(($(fabric_bytes) + 10000)) || return
	real_lustre || return 0
	errors=$(LST_SESSION=1 lst show_error --session a b) || return
	echo "$errors"
	[ "$(grep -c '^Total 0 error nodes' <<<"$errors")" = 2 ]
}

# lnet_selftest logs each transfer whose pattern is wrong.
data_is_intact() { dmesg >/run/dmesg && not grep -E 'is corrupted|Bad data in page' /run/dmesg; }

report_traffic() { echo "megabytes_received $(($(fabric_bytes) / 1000000))"; }

# Lockdep stops at its first report, which on real Lustre may be Lustre's own. The lab judges the report.
report_lockdep() {
	[ "$LAB_KERNEL" = debug ] || return 0
	lockdep_is_on && echo "lockdep_still_on 1" && return
	echo "lockdep_still_on 0"
	real_lustre && grep -E 'possible (circular locking dependency|recursive locking) detected' <(dmesg)
}

lockdep_is_on() { grep -qs 'debug_locks: *1' /proc/lockdep_stats; }

# kmemleak suspects only what two scans found unchanged and is five seconds old.
find_leaks() {
	echo scan >/sys/kernel/debug/kmemleak && sleep 5 && echo scan >/sys/kernel/debug/kmemleak &&
		cat /sys/kernel/debug/kmemleak
}

# The kernel's count of live allocations at each site that only we use: no other module is in Rust.
our_allocations() { awk '$1 != 0 && /rust\/|\[lnet_sysfs\]/' /proc/allocinfo; }

# A kernel without Rust need have neither way to look.
check_for_leaks() {
	local leaks search=find_leaks
	if [ "$LAB_KERNEL" != debug ]; then
		[[ -d /sys/module/lnet_sysfs && $LAB_KERNEL == lab ]] || { echo "leaks unchecked" && return; }
		search=our_allocations
		[ -n "$($search)" ] || { echo "the kernel does not count our allocations" && return 1; }
	fi
	[ ! -d /sys/module/lnet_sysfs ] || rmmod lnet_sysfs || return
	leaks=$($search) || return
	echo "${leaks:-leaks 0}"
	[ -z "$leaks" ]
}

leave_module_out() {
	rmmod lnet_sysfs && echo 'install lnet_sysfs /bin/true' >/etc/modprobe.d/torture.conf || return
	# shellcheck disable=SC2317
	refresh() { :; }
}
