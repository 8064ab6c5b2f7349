#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The units of the exporter and the recorder, run by systemd with their sandboxes in force. The lab's own kernel has too little for systemd.
#
# Usage: scripts/lab run --portable tests/install/exporter.sh
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/exporter.sh
. "$LAB_TOP/tests/lib/exporter.sh"

UNIT=/etc/systemd/system/lnetstat-exporter.service
SENT="lnet_ni_sent_messages_total{nid=\"$A_TCP\"}"

systemctl() { nsenter --target "$(pgrep --oldest --exact systemd)" --pid --mount systemctl "$@"; }

# As process 1 of a namespace, with nothing else of a system to start.
start_systemd() {
	sed 's|@PREFIX@|/usr/local|' packaging/systemd/lnetstat-exporter.service.in >"$UNIT"
	echo '[Unit]' | tee /etc/systemd/system/{lab,sysinit}.target >/dev/null
	container=lab unshare --pid --fork --mount-proc /usr/lib/systemd/systemd --unit=lab.target --log-target=kmsg &>/dev/null &
	eventually systemctl is-active lab.target
}

start_exporter() {
	systemctl daemon-reload
	defer rm -f /run/{private/,}lnetstat-exporter/state
	defer systemctl stop "${UNIT##*/}"
	systemctl start "${UNIT##*/}"
	eventually scrape
}

process_status() { awk -v field="$1:" '$1 == field { print $2 }' "/proc/$(pgrep --exact lnetstat)/status"; }

it_is_unprivileged_and_reads_a_module_that_is_loaded_later() {
	defer example_restore
	rmmod lnet_sysfs
	start_exporter
	test "$(process_status Uid)" -gt 0
	equal "$(process_status CapBnd) $(process_status Seccomp)" '0000000000000000 2'
	metric_is lnet_exporter_read_success 0
	defer eventually rmmod lnet_sysfs
	# The tree then has no peers, so only the device can tell of B.
	modprobe lnet_sysfs max_peers=0
	eventually metric_is lnet_peers 1
	metric_is "$SENT" "$(<"$LNET/tcp/eth0/send_count")"
}

its_counters_carry_on_across_a_restart() {
	local sent
	start_exporter
	sent=$(<"$LNET/tcp/eth0/send_count")
	metric_is "$SENT" "$sent"
	echo >"$LNET/reset"
	systemctl restart "${UNIT##*/}"
	eventually metric_is "$SENT" "$sent"
	file_is "$LNET/tcp/eth0/send_count" 0
}

with_the_drop_in_it_reads_lnet_itself() {
	local sent
	sent=$(<"$LNET/tcp/eth0/send_count")
	defer modprobe lnet_sysfs
	rmmod lnet_sysfs
	defer rm -r "$UNIT.d"
	install -D -m 644 -t "$UNIT.d" packaging/systemd/without-module.conf
	start_exporter
	equal "$(process_status Seccomp)" 2
	metric_is lnet_exporter_module_loaded 0
	metric_is "$SENT" "$sent"
	metric_is lnet_peers 1
}

the_timer_writes_a_file_that_anyone_can_read() {
	local sent metrics=/var/lib/lnetstat/lnet.prom
	sent=$(<"$LNET/tcp/eth0/send_count")
	defer modprobe lnet_sysfs
	rmmod lnet_sysfs
	sed 's|@PREFIX@|/usr/local|' packaging/systemd/lnetstat-textfile.service.in >"${UNIT%/*}/lnetstat-textfile.service"
	cp packaging/systemd/lnetstat-textfile.timer "${UNIT%/*}"
	systemctl daemon-reload
	defer systemctl stop lnetstat-textfile.timer
	systemctl start lnetstat-textfile.timer
	eventually as_nobody grep -qxF "$SENT $sent" "$metrics"
	grep -qx 'lnet_peers 1' "$metrics"
	grep -q '^lnet_ni_available_tx_credits{' "$metrics"
	lacks lnetstat ss --listening --processes
}

the_recorder_keeps_a_ring_with_the_kernels_messages() {
	sed 's|@PREFIX@|/usr/local|' packaging/systemd/lnetstat-record.service.in >"${UNIT%/*}/lnetstat-record.service"
	systemctl daemon-reload
	echo 'LNet: a line of the test' >/dev/kmsg
	defer systemctl stop lnetstat-record.service
	systemctl start lnetstat-record.service
	eventually lnetstat doctor --from /var/lib/lnetstat/ring
	equal "$(process_status Seccomp)" 2
	matches "$(lnetstat describe)" "kernel: .?$(uname -r).*max_peers.*a line of the test"
	not as_nobody ls /var/lib/lnetstat/ring
	as_nobody ls /var/lib/lnetstat
}

start_systemd || fail "systemd did not start"
test_case it_is_unprivileged_and_reads_a_module_that_is_loaded_later
test_case with_the_drop_in_it_reads_lnet_itself
test_case its_counters_carry_on_across_a_restart
test_case the_timer_writes_a_file_that_anyone_can_read
test_case the_recorder_keeps_a_ring_with_the_kernels_messages
run_cases
