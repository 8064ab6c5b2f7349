#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A mounted file system behind two routers, with Lustre's default settings.
# lab: --filesystem --timeout=1500 lustre-only long
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"
# shellcheck source=tests/lib/routes.sh
. "$LAB_TOP/tests/lib/routes.sh"

MIB=$((1024 * 1024))
head --bytes 8M /dev/urandom >/tmp/data

write_data() { dd if=/tmp/data of="$MOUNT/$1" bs=1M oflag=direct status=none; }
read_data() { dd if="$MOUNT/$1" bs=1M iflag=direct status=none | cmp - /tmp/data; }

# counted "NODE..." FILE: the sum over those nodes.
counted() {
	local node sum=0
	for node in $1; do sum=$((sum + $(on "$node" "cat $LNET/$2"))); done
	echo "$sum"
}

# grows_by LEAST MOST "NODES:FILE"... -- COMMAND...
grows_by() {
	local least=$1 most=$2 counter growth shifted
	local -A before=()
	for ((shifted = 3; ; shifted++)); do
		counter=${!shifted}
		[ "$counter" != -- ] || break
		before[$counter]=$(counted "${counter%:*}" "${counter#*:}")
	done
	"${@:shifted+1}"
	for counter in "${!before[@]}"; do
		growth=$(($(counted "${counter%:*}" "${counter#*:}") - before[$counter]))
		((least <= growth && growth <= most)) || equal "$growth" "$least to $most" "the growth of $counter"
	done
}

# The margin is for the requests, their replies and Lustre's pings.
bytes_are_those_of_the_files() {
	local range=($((8 * MIB)) $((8 * MIB + 64 * 1024)))
	grows_by "${range[@]}" client:send_length server:recv_length 'router1 router2:route_length' -- write_data bytes
	grows_by "${range[@]}" client:recv_length server:send_length 'router1 router2:route_length' -- read_data bytes
}

# LNet counts a routed message against the gateway and not the far end, and a node's REPLY as a GET sent.
eight_mib_are_eight_gets_and_eight_replies() {
	local before gets="$LNET/peers/192.168.8.1?@tcp/*@tcp/received_get"
	before=$(total "$gets")
	grows_by 8 8 client:tcp/0/eth0/{received_get,sent_get} -- write_data counts
	total_is "$gets" -eq $((before + 8))
}

# Once a minute the client also pings each gateway, with a GET.
each_mib_that_is_written_is_one_get_and_one_reply() { eventually eight_mib_are_eight_gets_and_eight_replies; }

the_servers_primary_nid_is_locked() {
	local state
	state=$(stock_lnetctl peer show --nid "$SERVER_NID" -v 4 | sed -n 's/^ *peer state: //p')
	file_is "$LNET/peers/$SERVER_NID/peer_state" "$state"
	matches "$(<"$LNET/peers/$SERVER_NID/peer_flags")" '^multi_rail .*lock_primary$'
	has_subdirectories "$LNET/peers/$SERVER_NID" "${SERVER_NIDS[@]}"
	file_is "$LNET/lnet_refcount" -gt 1
	not lnetstat peer del --prim_nid "$SERVER_NID" 2>/dev/null
	read_data bytes
}

each_service_has_its_portal() {
	matches "$(on server lnetstat queues show --json | jq -r '[.queues.portals[].service] | join(" ")')" \
		'ost_io ost_create mdt .*ldlm_canceld .*mgs ost'
	query_is '.queues.portals[0:2][].service' 'lnet ldlm_cbd' queues show
}

no_node_raises_an_alarm_under_file_io() {
	local node
	io_start
	defer io_stop
	for node in $LAB_NODES; do matches "$(on "$node" lnetstat doctor)" '^LNET OK'; done
}

evictions() { lctl get_param -n 'osc.*.state' | grep -c EVICTED || true; }

an_eviction_is_no_fault_of_the_network() {
	local before ids
	before=$(evictions) ids=$(connection_ids "$SOCK")
	write_data evicted
	on server "lctl set_param obdfilter.$FILESYSTEM-OST0000.evict_client=nid:$CLIENT_NID" >/dev/null
	within 60 write_data evicted
	test "$(evictions)" -gt "$before"
	grows_by $((8 * MIB)) $((8 * MIB + 64 * 1024)) client:recv_length server:send_length -- read_data evicted
	same "$(connection_ids "$SOCK")" "$ids" connections
	raises_no_alarm --samples 3 --interval 200ms
}

io_goes_on_through_the_other_router() {
	io_start
	defer io_stop
	node router1 kill
	within 200 route_is o2ib "$ROUTER1_TCP" down gateway_alive
	eventually routes_agree_with_stock
	finds routes-down net=o2ib severity=warning
	matches "$diagnosis" "Through $ROUTER1_TCP"
	within 200 on server "grep -qx down $LNET/routes/tcp/$ROUTER1_O2IB/state"
	io_stop
	grows_by $((8 * MIB)) $((8 * MIB + 64 * 1024)) client:send_length router2:route_length -- write_data failed_over
	read_data failed_over
}

test_case bytes_are_those_of_the_files
test_case each_mib_that_is_written_is_one_get_and_one_reply
test_case the_servers_primary_nid_is_locked
test_case each_service_has_its_portal
test_case no_node_raises_an_alarm_under_file_io
test_case an_eviction_is_no_fault_of_the_network
test_case io_goes_on_through_the_other_router
run_cases
