# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153,SC2154,SC2086
# What faults.toml and routine.toml call on a node. draw.py sets the variables in capitals.

# repeat TEXT: in the background, until the lab ends.
repeat() { while true; do eval "$1"; done &>/dev/null </dev/null & }

logged() { [[ $(dmesg) == *"$1"* ]]; }

# reaches ADDRESS [OPTION...]: with Linux's ping, from this interface.
reaches() { ping -q -c 2 -i 0.2 -W 1 -I "$IF" "${@:2}" "$1" &>/dev/null; }

has_dropped() { [[ $(tc -statistics qdisc show dev "$IF") =~ dropped\ [1-9] ]]; }

# The load. Each ping of the stock lnetctl leaves a line when it begins, and one when it ends.

ask() {
	local began=$EPOCHREALTIME status=0
	[ ! -e /run/hush ] && [ ! -e "/run/hush.$1" ] || return 0
	echo "$began" >>/run/asked
	ping_for 50 "$1" || status=$?
	echo "$began $EPOCHREALTIME $status" >>/run/asked
}

# keep_asking SECONDS NID...: it does not wait for an answer before it asks again.
keep_asking() {
	local nid
	for nid in "${@:2}"; do repeat "ask $nid & sleep $1"; done
}

# suffered SINCE: one of this node's pings since then has failed, or has taken two seconds.
suffered() {
	[ -e /run/asked ] && awk -v since="$1" -v now="$EPOCHREALTIME" '
		NF == 1 && $1 >= since { took[$1] = now - $1 }
		NF == 3 && $1 >= since { took[$1] = $3 ? 1e9 : $2 - $1 }
		END { for (ping in took) if (took[ping] >= 2) exit 0; exit 1 }' /run/asked
}

some_ping_suffered() { [ -n "$HARMED" ]; }

no_ping_is_under_way() { [ ! -e /run/asked ] || awk '{ open += NF == 1 ? 1 : -1 } END { exit open > 0 }' /run/asked; }

# hushed COMMAND...: this node asks nothing until `resume`. A ping that is under way would keep LNet from stopping.
hushed() {
	touch /run/hush
	LAB_SLOW=1 within 3 no_ping_is_under_way || true
	KEEP_HUSHED=1 "$@"
}

resume() { [ -n "${KEEP_HUSHED:-}" ] || rm -f /run/hush; }

# The server no longer asks for this client.
take_leave() { on "$SERVER_NODE" touch "/run/hush.$NID" && sleep 1; }

# LNet

# The recorder that uses LNet's ioctls can make the command fail, and LNet stops all the same.
stop_lnet() {
	hushed lnet_unconfigure || true
	LAB_SLOW=1 within 10 not lctl list_nids
}

# start_lnet [KEY=VALUE...]: with the node's NIs and routes.
start_lnet() {
	local ni gateway
	lnet_configure || return
	for ni in $NIS; do ni_add "${ni%:*}" "${ni#*:}" "$@" || return; done
	for gateway in $GATEWAYS; do route_add "$REMOTE" "$gateway" 1 || return; done
	[ "$ROLE" != router ] || routing_on || return
	resume
}

disconnect() { lctl --net "$NET" disconnect &>/dev/null || true; }

# add_rule COMMAND OPTION...: for all that arrives.
add_rule() {
	local net
	for net in tcp o2ib; do
		for source in tcp o2ib; do silently lctl "$1" --source "*@$source" --dest "*@$net" "${@:2}" || return; done
	done
}

delete_routes() {
	local gateway
	for gateway; do route_del "$REMOTE" "$gateway" || return; done
}

leave_the_routes() {
	local -n addresses=ADDRESS_${LAB_NODE^^}
	on client route_del o2ib "${addresses[eth0]%/*}@tcp" && on server route_del tcp "${addresses[ib0]%/*}@o2ib"
}

reload_with_accept_port() {
	local options=("accept_port=$1")
	[[ $(modinfo --parameters lnet) != *accept_port_bulk* ]] || options+=("accept_port_bulk=$1")
	stop_lnet && eventually backend_unload && modprobe lnet "${options[@]}" && start_lnet
}

# The server stops asking, or its own connection would serve both.
connect_from_an_ordinary_port() {
	take_leave && stop_lnet && echo 0 >"/sys/module/$LAB_KO2IBLND/parameters/use_privileged_port" && start_lnet
}

# Linux

# A macvlan in this mode takes frames only from a list of senders, which is empty.
deafen() { ip link set "$IF" type macvlan mode source; }

# drop_large_frames PLACE...: at the root, the sender is told of each drop. Behind netem it is not, as with a switch.
drop_large_frames() { tc qdisc add dev "$IF" "$@" tbf rate 10gbit burst 2000 mtu 2000 limit 10mb; }

# The other host's ARP requests tell the neighbours where the address is.
let_another_host_take_the_address() {
	local address
	ip netns add other && ip link add twin link fabric netns other type macvlan mode bridge &&
		ip -n other address add "$ADDRESS/$PREFIX" dev twin && ip -n other link set twin up || return
	for address in $NEIGHBOURS; do
		repeat "ip -n other neighbour flush $address; ip netns exec other ping -q -c 1 -W 1 $address; sleep 0.5"
	done
}

# The entries stand for neighbours that are in constant use.
fill_the_neighbour_table() {
	local index interface
	ip link add crowd link fabric up type macvlan mode bridge && ip address add 10.20.0.1/16 dev crowd &&
		sysctl -q net.ipv4.neigh.crowd.base_reachable_time_ms=3600000 || return
	for ((index = 0; index < 1100; index++)); do
		echo "neighbour add 10.20.$((1 + index / 250)).$((1 + index % 250)) lladdr 02:00:00:00:77:01 nud reachable dev crowd"
		[ $index != 1000 ] || for interface in $NIS; do echo "neighbour flush dev ${interface#*:}"; done
	done >/run/neighbours
	repeat "ip -force -batch /run/neighbours; sleep 1"
	eventually logged 'neighbor table overflow'
}

route_back_through_another_interface() {
	local address
	ip link add management link fabric up type macvlan mode bridge || return
	for address in $NEIGHBOURS; do ip route add "$address" dev management || return; done
	sysctl -q net.ipv4.conf.all.rp_filter=1
}

# The hog ends by itself, as it may keep the lab's own commands from running.
starve_the_lnd() {
	local thread
	for thread in $(pgrep '^(kiblnd_sd|socknal_sd)'); do taskset --pid 2 "$thread" >/dev/null || return; done
	sysctl -q kernel.sched_rt_runtime_us=-1
	[ ! -e /sys/kernel/debug/sched/fair_server ] || echo 0 >/sys/kernel/debug/sched/fair_server/cpu1/runtime
	taskset 2 chrt --fifo 1 bash -c 'while ((SECONDS < 17)); do :; done' &>/dev/null </dev/null &
}
