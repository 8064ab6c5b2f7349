#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Provokes one of the faults that docs/dev/evidence.md attributes to Lustre, in a guest that has never loaded lnet_sysfs.
#
#	LUSTRE=... scripts/lab run --bare [OPTION...] tests/torture/lustres_own.sh FAULT
#
# The lab then shows or names the kernel's report. With --env AVOID=1, this node takes the lab's way around the races of kiblnd_connd and the acceptor.
set -eu
# shellcheck source=tests/lib/node.sh
. "$LAB_TOP/tests/lib/node.sh"

if [ -z "${AVOID:-}" ]; then
	avoid_races_of_connd() { :; }
	avoid_hang_of_acceptor() { :; }
	without_timeout_checks() { "$@"; }
fi

peer_show() {
	example_nis
	idle_peers_add 50
	stock_lnetctl peer show -v 4 >/dev/null
}

# With --debug.
rtnl() {
	modprobe lnet
	lnet_configure
	stock_lnetctl net add --net o2ib --if ib0
}

# With --debug.
inversion() {
	for _ in {1..10}; do
		on_both 'lnet_unconfigure 2>/dev/null; example_nis'
		example_connect
		on_b ping_peer "$A_NID"
		dmesg >/run/dmesg
		on_b dmesg >>/run/dmesg
		if grep -q 'circular locking' /run/dmesg; then return 0; fi
	done
	echo "lockdep reported nothing" >&2
	return 1
}

# With --debug.
service_locks() {
	example_nis
	modprobe lnet_selftest
	rmmod lnet_selftest
}

# With --debug. Two NIDs of B are two peers, until discovery of the second finds the first.
peer_locks() {
	on_both example_nis
	stock_lnetctl set discovery 0
	ping_peer "$B_NID"
	ping_peer "${B_NIDS[1]}"
	stock_lnetctl set discovery 1
	silently stock_lnetctl discover --force "${B_NIDS[1]}"
}

# With --memory 256.
selftest() {
	example_nis
	modprobe lnet_selftest
}

# On 2.15, with a kernel that has FORTIFY_SOURCE.
fortify() {
	on_both example_nis
	example_connect
	traffic_start
	eventually eval 'dmesg | grep field-spanning'
}

# On 2.15. With AVOID no assertion may fail.
shutdown() {
	local connd
	for _ in {1..10}; do
		on_both 'lnet_unconfigure 2>/dev/null; example_nis'
		example_connect
		connd=$(pgrep --exact kiblnd_connd)
		taskset --pid 1 "$connd" && chrt --idle --pid 0 "$connd"
		taskset 1 timeout 20 sh -c 'while :; do :; done' &
		taskset 1 /usr/sbin/lnetctl lnet unconfigure
		kill $! || true
	done
	echo "no assertion failed" >&2
	[ -n "${AVOID:-}" ]
}

# On 2.15. B does not acknowledge a send, and A closes the connection meanwhile. Succeeds if LNet then does not stop;
# with AVOID, if it does.
unfinished_send() {
	local thread
	on_both example_nis
	example_connect
	# So that kiblnd_connd aborts the send before a scheduler sees it flushed.
	for thread in $(pgrep '^kiblnd_'); do taskset --pid 1 "$thread" >/dev/null; done
	chrt --fifo --pid 1 "$(pgrep --exact kiblnd_connd)"
	node_b pause
	# Until the ping holds one of B's 8 credits.
	stock_lnetctl ping --source "$A_NID" "$B_NID" &>/dev/null &
	eventually grep -E "^$B_NID( +[^ ]+){6} +7 " /sys/kernel/debug/lnet/peers
	disconnect_first_nis "${B_NIDS[@]}"
	node_b resume
	wait $! || true
	lnet_unconfigure &
	if timeout 300 tail --pid=$! -f /dev/null; then
		echo "LNet stopped" >&2
		[ -n "${AVOID:-}" ]
	else
		grep kiblnd_shutdown "/proc/$(pgrep --exact lnetctl)/stack"
		[ -z "${AVOID:-}" ]
	fi
}

# On 2.16, with --append slub_debug=P,kmalloc-192. The kernel reports a write to freed memory, unless AVOID is set.
freed_peer() {
	on_both example_nis
	example_connect
	lnet_unconfigure
	echo 1 >/sys/kernel/slab/kmalloc-192/validate || true
	if dmesg | grep 'Poison overwritten'; then [ -z "${AVOID:-}" ]; else [ -n "${AVOID:-}" ]; fi
}

# From 2.17, on a kernel without preemption. Connections keep arriving while the last tcp NI is deleted on the
# acceptor's CPU. The acceptor spins and the deletion does not end, so give --timeout; with AVOID it ends.
acceptor() {
	example_nis
	taskset -p 1 "$(pgrep acceptor_)"
	taskset -p 2 $$
	while : <>"/dev/tcp/${A_TCP%@*}/988"; do :; done &>/dev/null &
	taskset -p 1 $$
	eventually eval "dmesg | grep 'insecure port'"
	net_del tcp
}

# A's push to B waits in ko2iblnd for a connection that never comes. B's push arrives over tcp, and discovery then
# takes B off its queue. So nothing waits for the MD of A's push when LNet stops.
handler() {
	on_both 'modprobe lnet && lnet_configure && ni_add tcp eth0'
	silently stock_lnetctl discover "$B_TCP"
	on_b 'stock_lnetctl udsp add --src tcp --priority 0 && ni_add o2ib ib0'
	eventually eval "stock_lnetctl peer show | grep $B_NID"
	ip neighbour replace "${B_NID%@*}" lladdr 02:00:00:00:00:01 dev ib0
	stock_lnetctl udsp add --src o2ib --priority 0
	ni_add o2ib ib0
	eventually eval 'rdma resource show cm_id | grep "state CONNECT"'
	on_b ni_add tcp1 eth1
	eventually eval 'stock_lnetctl peer show | grep @tcp1'
	lnet_unconfigure
	echo "no assertion failed" >&2
	return 1
}

# A sends to B's tcp NID before lnet_peer_net_added has given that its credits. Between the two, net add waits for
# the acceptor to start, and then for a CPU.
new_net() {
	on_both 'modprobe lnet && lnet_configure && ni_add o2ib ib0'
	on_b ni_add tcp eth0
	silently stock_lnetctl discover "$B_NID"
	traffic_start 4
	for _ in {1..4}; do timeout 30 sh -c 'while :; do :; done' & done
	(chrt --idle --pid 0 "$BASHPID" && ni_add tcp eth0)
	sleep 10
	echo "no assertion failed" >&2
	return 1
}

if ! real_lustre || [ -z "$LAB_BARE" ]; then echo "this needs LUSTRE and --bare" >&2 && exit 2; fi
faults=(peer_show rtnl inversion service_locks peer_locks selftest fortify shutdown unfinished_send freed_peer acceptor handler new_net)
for fault in "${faults[@]}"; do
	if [ "$fault" = "${1:-}" ]; then
		"$fault"
		exit
	fi
done
echo "name one of these faults: ${faults[*]}" >&2
exit 2
