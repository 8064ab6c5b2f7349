# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# How to drive the node that this runs on, whichever the back end. `on` and `on_b` know all of it too.
#
# lustre.sh and standin.sh each define the following. They return once the change is made in
# LNet (the tree may be a moment behind), print nothing, and fail if LNet refuses.
#
#	lnet_configure, lnet_unconfigure	configuring gives an LNet with only 0@lo
#	ni_add NET INTERFACE [KEY=VALUE...]	loads the LND and makes the net if need be; keys are
#						peer_credits, credits, conns_per_peer and cpts (as 0,1)
#	ni_del NET INTERFACE, net_del NET
#	peer_add PRIMARY [NID...]		makes the peer, or adds NIDs to it
#	peer_del PRIMARY [NID...]		deletes those NIDs, or the peer; connections stay
#	peer_split				makes B's two o2ib NIDs two peers
#	peer_merge				makes B one peer again, as discovery does
#	idle_peers_add COUNT [FIRST]		LNet peers named by idle_nid, without connections
#	idle_peers_del COUNT [FIRST]
#	ping_peer NID [LOCAL_NID]		sends one GET and gets its reply, connecting if need be
#	traffic_start [CONCURRENCY]		steady traffic with B, in the background
#	overload_start				more of it than B's peer credits allow
#	traffic_stop				ends either, if running; fails if a transfer failed
#	drop_connections			closes all of this node's o2ib and tcp connections
#	routing_on, routing_off
#	route_add NET GATEWAY [HOPS [PRIORITY]], route_del NET GATEWAY
#	check_gateways				has LNet ask its gateways now, and ignores their answers
#	no_route_is_down			by LNet's own account
#	example_connect				on A, once both nodes have their NIs: makes the
#						peer and the connections, with a little traffic
#	backend_unload				removes every module of the back end; LNet is unconfigured

# shellcheck source=tests/lib/wait.sh
. "$LAB_TOP/tests/lib/wait.sh"
# shellcheck source=tests/lib/example.sh
. "$LAB_TOP/tests/lib/example.sh"
# shellcheck source=tests/lib/routed.sh
. "$LAB_TOP/tests/lib/routed.sh"
# shellcheck source=tests/lib/filesystem.sh
[ -z "${LAB_FILESYSTEM:-}" ] || . "$LAB_TOP/tests/lib/filesystem.sh"
# shellcheck source=/dev/null
. "$LAB_TOP/tests/lib/$LAB_BACKEND.sh"

LNET=/sys/module/lnet/statistics
O2IB=/sys/module/$LAB_KO2IBLND/statistics
SOCK=/sys/module/ksocklnd/statistics

# Linux 6.18 can free the memory that it has just set aside for a module's code. KASAN makes that likely.
if [ "$LAB_KERNEL" = debug ]; then
	modprobe() { command modprobe "$@" || command modprobe "$@"; }
fi

real_lustre() { [ "$LAB_BACKEND" = lustre ]; }

# since RELEASE: the back end is that release of Lustre or a later one, or has its shape.
since() {
	local wanted actual
	# shellcheck disable=SC2086,SC2183
	printf -v wanted %03d%03d%03d ${1//./ } && printf -v actual %03d%03d%03d ${LAB_RELEASE//./ }
	[[ ! $actual < $wanted ]]
}

# The files whose members came after 2.15, by the release that brought them. 2.17.50 is master.
declare -gA NEW_IN=(
	[2.16]='lnd_tos late_msgs late_msgs_nsec connecting_ms'
	[2.17]='failed_resends successful_resends retry_count'
	[2.17.50]=$(echo {put_egress,get_rtt,put_ack}_{samples,{min,max,avg,sum}_nsec})
)

# Prints the names of the files that this release must not have, one a line.
files_of_other_releases() {
	local release
	! since 2.17 || echo health_sensitivity
	for release in "${!NEW_IN[@]}"; do since "$release" || tr ' ' '\n' <<<"${NEW_IN[$release]}"; done
}

# Returns once the directories match LNet.
refresh() { echo >"$LNET/refresh"; }

as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

# on_both TEXT...: on A, runs shell text on both nodes at once.
on_both() {
	local job status=0
	on_b "$@" &
	job=$!
	eval "$*" || status=$?
	wait "$job" && return "$status"
}

# example_nis [KEY=VALUE...]: configures LNet with this node's NIs, passing the keys to ni_add.
example_nis() {
	local -n nis=EXAMPLE_${LAB_NODE^^}
	local ni
	[ -d /sys/module/lnet ] || modprobe lnet || return
	lnet_configure || return
	for ni in "${nis[@]}"; do
		# shellcheck disable=SC2086
		ni_add $ni "$@" || return
	done
}

# single_ni KEY=VALUE...: leaves the node one o2ib NI, with those settings.
single_ni() { net_del o2ib && net_del tcp && ni_add o2ib ib0 "$@"; }

# Before Linux 6.4, soft-RoCE keeps the requester's error to itself, and goes on showing a failed QP1 as ready.
kernel_hides_failed_qp1() { printf '%s\n' "$(uname -r)" 6.4 | sort --version-sort --check=quiet; }

# Prints the interfaces whose soft-RoCE device has its QP1 in error, and so never connects again. A datagram
# of the connection manager that finds its link down does that. Where the kernel does not show it, this prints
# all whose link has been down.
failed_devices() {
	local path
	if ! kernel_hides_failed_qp1; then
		rdma resource show qp | sed -n 's|^link rxe_\([^/]*\)/1 lqpn 1 type GSI state ERR .*|\1|p'
		return
	fi
	for path in $(compgen -G '/sys/class/infiniband/rxe_*' || true); do
		[ "$(<"$path/ports/1/hw_counters/link_downed")" = 0 ] || echo "${path##*/rxe_}"
	done
}

# Makes those devices anew, and lists them in /run/renewed-devices. LNet must not be using them.
renew_failed_devices() {
	local interface
	for interface in $(failed_devices); do
		rdma link delete "rxe_$interface" && rdma link add "rxe_$interface" type rxe netdev "$interface" || return
		echo "$interface" >>/run/renewed-devices
	done
}

# example_restore [KEY=VALUE...]: on A, builds the example anew on both nodes, from any state.
example_restore() {
	traffic_stop
	on_both "lnet_unconfigure 2>/dev/null; renew_failed_devices; example_nis ${*@Q}" && example_connect &&
		{ [ -d /sys/module/lnet_sysfs ] || modprobe lnet_sysfs; } && refresh
}

# For a case whose ping makes a first o2ib connection. See without_timeout_checks.
suspend_timeout_checks() {
	local file=/sys/module/wait_for_connd/parameters/no_timeouts
	real_lustre && ! since 2.16 || return 0
	defer eval "echo $(<$file) >$file"
	echo 1 >$file
}
