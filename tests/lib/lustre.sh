# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The functions that node.sh lists, on real Lustre, through its own tools.

# By its full name, because a test may put a link to lnetstat first on the PATH.
stock_lnetctl() { /usr/sbin/lnetctl "$@"; }

# Shows what a tool printed only if it failed.
silently() {
	local output
	output=$("$@" 2>&1) && return
	echo "$*: $output" >&2
	return 1
}

comma_list() {
	local IFS=,
	echo "$*"
}

lnet_configure() { avoid_races_of_connd && avoid_hang_of_acceptor && silently stock_lnetctl lnet configure; }
lnet_unconfigure() { silently stock_lnetctl lnet unconfigure; }

is_2_16() { since 2.16 && ! since 2.17; }

# These modules are in tests/mock.
avoid_races_of_connd() {
	local module=wait_for_connd
	! is_2_16 || module=quarantine_connd
	since 2.17 || [ -d /sys/module/$module ] || modprobe $module
}

# From 2.17 the acceptor can spin while the last tcp NI is deleted. Unless it yields, that deletion never ends.
avoid_hang_of_acceptor() {
	local file=/sys/kernel/debug/sched/preempt
	if since 2.17 && grep -qsF '(none)' $file; then echo voluntary >$file; fi
}

ni_add() {
	local options=(--net "$1" --if "$2" --skip-mr-route-setup) setting key
	for setting in "${@:3}"; do
		key=${setting%%=*}
		case $key in
		cpts) options+=(--cpt "[${setting#*=}]") ;;
		*) options+=("--${key//_/-}" "${setting#*=}") ;;
		esac
	done
	if [[ $LAB_KERNEL == debug && $1 == o2ib* ]]; then
		while_dormant "$2" silently stock_lnetctl net add "${options[@]}"
	elif [[ ${options[*]} == *--cpt* ]] && is_2_16; then
		# That lnetctl frees the list of CPTs twice, and so may crash once the NI is added.
		stock_lnetctl net add "${options[@]}" &>/dev/null || matches "$(stock_lnetctl net show --net "$1")" ": $2\b"
	else
		silently stock_lnetctl net add "${options[@]}"
	fi
}

# while_dormant INTERFACE COMMAND...: ko2iblnd takes a mutex under a spinlock when it is given an
# interface that is up, and lockdep switches itself off at its first report.
while_dormant() {
	local status=0
	ip link set "$1" state dormant
	"${@:2}" || status=$?
	ip link set "$1" state up
	return $status
}

ni_del() { silently stock_lnetctl net del --net "$1" --if "$2"; }
net_del() { silently stock_lnetctl net del --net "$1"; }

peer_add() { silently stock_lnetctl peer add --prim_nid "$1" ${2:+--nid "$(comma_list "${@:2}")"}; }
peer_del() { silently stock_lnetctl peer del --prim_nid "$1" ${2:+--nid "$(comma_list "${@:2}")"}; }

# Without discovery, LNet takes each NID that it pings for a peer of its own.
peer_split() {
	stock_lnetctl set discovery 0 && peer_del "$B_NID" &&
		without_timeout_checks ping_peer "$B_NID" && without_timeout_checks ping_peer "${B_NIDS[1]}"
}

discover_b() { stock_lnetctl set discovery 1 && silently stock_lnetctl discover --force "$B_NID"; }

# LNet can cancel a ping while discovery is still merging the peer.
peer_merge() { without_timeout_checks eventually discover_b; }

# idle_nids COUNT [FIRST]
idle_nids() {
	local index first=${2:-0}
	for ((index = first; index < first + $1; index++)); do idle_nid "$index"; done
}

# import_peers --add|--del <NIDS: lnetctl fails on a list of more than about 100.
import_peers() { sed -e '1~50i peer:' -e 's/^/  - primary nid: /' | silently stock_lnetctl import "$1"; }

# An import of many thousands runs out of memory.
idle_peers_add() {
	if [ "$1" -le 1000 ]; then
		idle_nids "$@" | import_peers --add
	else
		idle_nids "$@" | python3 "$LAB_TOP/tests/lib/add_peers.py"
	fi
}

idle_peers_del() { idle_nids "$@" | import_peers --del; }

ping_peer() { silently ping_for $((10 * LAB_SLOW)) "$@"; }

# ping_for SECONDS NID [LOCAL_NID]
ping_for() {
	local options=(--timeout "$1" ${3:+--source "$3"})
	# With a timeout 2.16's lnetctl always sends a source, and LNet refuses an unset one.
	if [ -z "${3:-}" ] && is_2_16; then options=(); fi
	stock_lnetctl ping "${options[@]}" "$2"
}

# ping_each_second NID [SOURCE]: as a client does, without waiting for answers, until the case ends.
ping_each_second() {
	while true; do
		ping_for 50 "$@" &
		sleep 1
	done &>/dev/null </dev/null &
	defer kill $!
}

# drop_gets ERROR: until drop_nothing, each GET on o2ib fails with that health error.
drop_gets() { silently lctl net_drop_add --source '*@o2ib' --dest '*@o2ib' --rate 1 --message GET --health_error "$1"; }
drop_nothing() { silently lctl net_drop_del --all; }

# delay_gets SOURCE DESTINATION: until drop_delays.
delay_gets() { silently lctl net_delay_add --source "$1" --dest "$2" --rate 1 --message GET --latency 100; }
# lctl fails if there is no rule.
drop_delays() { lctl net_delay_del --all &>/dev/null || true; }

delete_policies() {
	while [[ $(stock_lnetctl udsp show 2>/dev/null) == *idx:* ]]; do silently stock_lnetctl udsp del --idx 0 || return; done
}

lst_do() { LST_SESSION=1 silently lst "$@"; }

# bulk_batch SERVER CONCURRENCY [DIRECTION [LOOPS]]: checked bulk writes and reads, with this node as the client. It is
# named 0@lo, or its rails would connect to each other.
bulk_batch() {
	local direction
	lst_do new_session --timeout 86400 --force lab &&
		lst_do add_group a 0@lo && lst_do add_group b "$1" && lst_do add_batch bulk || return
	for direction in ${3:-write read}; do
		lst_do add_test --batch bulk --concurrency "$2" ${4:+--loop "$4"} --from a --to b \
			brw "$direction" check=full size=16k || return
	done
}

# bulk_start a|b SERVER CONCURRENCY: that node is the client.
bulk_start() {
	first_connection_timeouts_of_both >/run/timeouts-before-traffic
	rm -f /run/bulk-client-? && touch "/run/bulk-client-$1"
	on_both modprobe lnet_selftest && on_client bulk_batch "$2" "$3" && without_timeout_checks on_client run_bulk
}

on_client() { if [ -e /run/bulk-client-b ]; then on_b "$@"; else "$@"; fi; }

traffic_start() { bulk_start a "$B_NID" "${1:-2}"; }

# The server sends the data and the replies, so after the first seconds only it runs out of credits.
overload_start() { bulk_start b "$A_NID" 128; }

# Traffic joins pairs of NIs that the example leaves apart.
run_bulk() {
	lst_do run bulk || return
	since 2.16 || { sleep 1 && within 3 none_is_connecting; } || true
}

none_is_connecting() { ! { rdma resource show cm_id && rdma resource show qp; } | grep -E 'state (ADDR_|ROUTE_|RESET|INIT|RTR)'; }

# Ends the session, and prints what lst says of its errors.
bulk_stop() {
	LST_SESSION=1 lst show_error --session a b 2>&1 || true
	lst_do stop bulk || true
	lst_do end_session || true
}

# lnet_selftest keeps LNet configured, so it is unloaded again.
traffic_stop() {
	local errors
	[ -d /sys/module/lnet_selftest ] || return 0
	errors=$(on_client bulk_stop)
	on_both rmmod lnet_selftest || return
	[[ $errors =~ [1-9][0-9]*\ brw\ errors ]] || return 0
	echo "$errors" >&2
	! since 2.16 && [ "$(first_connection_timeouts_of_both)" -gt "$(</run/timeouts-before-traffic)" ] &&
		on_both 'dmesg >/run/dmesg && not grep "is corrupted" /run/dmesg' &&
		echo "let pass: 2.15 timed out a message that waited for its first connection, and no data was wrong" >&2
}

# See without_timeout_checks.
first_connection_timeouts() { dmesg | grep -c 'kiblnd_check_conns()) Timed out tx for' || true; }
first_connection_timeouts_of_both() { echo $(($(first_connection_timeouts) + $(on_b first_connection_timeouts))); }

# lctl reaches only a net's first NI, so B's LNet is restarted to close the rest.
# That cannot be done under traffic_start; the connections of A's and B's first NIs close then.
drop_connections() {
	if [ -d /sys/module/lnet_selftest ]; then
		disconnect_first_nis "${B_NIDS[@]}"
		on_b disconnect_first_nis "${A_NIDS[@]}"
	else
		on_b 'lnet_unconfigure && example_nis'
	fi
}

disconnect_first_nis() {
	local nid
	for nid; do
		# It fails where there is no connection.
		lctl --net "${nid#*@}" disconnect "$nid" &>/dev/null || true
	done
}

routing_is() { [[ $(stock_lnetctl routing show) == *"enable: $1"* ]]; }

# From 2.17 routing takes the sum of these two parameters to start or stop. They are put back,
# since an idle router pushes a change of its NIs' status as often, and so would never be at rest.
set_routing() {
	local files=(/sys/module/lnet/parameters/{alive_router_check_interval,router_ping_timeout}) saved status=0
	mapfile -t saved < <(cat "${files[@]}")
	since 2.17 && echo 1 | tee "${files[@]}" >/dev/null
	silently stock_lnetctl set routing "$1" && eventually routing_is "$1" || status=$?
	echo "${saved[0]}" >"${files[0]}"
	echo "${saved[1]}" >"${files[1]}"
	return $status
}

routing_on() { set_routing 1; }
routing_off() { set_routing 0; }

route_add() { silently stock_lnetctl route add --net "$1" --gateway "$2" ${3:+--hop "$3"} ${4:+--priority "$4"}; }
route_del() { silently stock_lnetctl route del --net "$1" --gateway "$2"; }

check_gateways() {
	local gateway
	for gateway in $(stock_lnetctl route show | sed -n 's/^ *gateway: //p' | sort -u); do
		stock_lnetctl discover --force "$gateway" &>/dev/null || true
	done
}

no_route_is_down() { [[ $(stock_lnetctl route show -v) =~ state:\ up && ! $(stock_lnetctl route show -v) =~ state:\ down ]]; }

example_connect() { without_timeout_checks eval 'eventually discover_b && example_ping eventually'; }

# without_timeout_checks COMMAND...: 2.15's ko2iblnd sets no deadline for a message that waits for
# its first connection, so it fails one that it happens to check, and the NI loses health.
without_timeout_checks() {
	local status=0 file=/sys/module/wait_for_connd/parameters/no_timeouts
	since 2.16 && { "$@"; return; }
	on_both "echo 1 >$file"
	"$@" || status=$?
	on_both "echo 0 >$file"
	return $status
}

backend_unload() {
	local module
	for module in "$LAB_KO2IBLND" ksocklnd lnet libcfs; do
		[ ! -d "/sys/module/$module" ] || rmmod "$module" || return
	done
}
