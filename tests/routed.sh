#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A client, two routers and a server. Routers fail in each way that LNet tells apart.
# lab: --site=routed --timeout=1500 long
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"
# shellcheck source=tests/lib/routes.sh
. "$LAB_TOP/tests/lib/routes.sh"

# exports LINE...
exports() {
	local line metrics
	metrics=$(as_nobody lnetstat export --print)
	for line; do grep -qxF "$line" <<<"$metrics" || fail "no '$line' in $(grep route <<<"$metrics")"; done
}

# after_a_check COMMAND...: spares the wait for LNet's next ping of the gateways.
after_a_check() { check_gateways && "$@"; }

# router1_is_lost FAILED_TEST REASON: every view says so.
router1_is_lost() {
	route_is o2ib "$ROUTER1_TCP" down "$1"
	route_is o2ib "$ROUTER2_TCP" up
	eventually routes_agree_with_stock
	query_is '.route[] | select(.state == "down") | .gateway, .failed_test' "$ROUTER1_TCP $1" route show
	finds routes-down net=o2ib severity=warning
	matches "$diagnosis" "1 of its 2 routes is down. Through $ROUTER1_TCP: [^\"]*$2"
	exports "lnet_route_up{net=\"o2ib\",gateway=\"$ROUTER1_TCP\"} 0" 'lnet_remote_net_live_routes{net="o2ib"} 1'
	matches "$(lnetstat show_route --gateway '192.168.8.[10-11]@tcp')" $'REASON\no2ib +'"$ROUTER1_TCP .* down +the gateway [[:print:]]*$2[[:print:]]*$"
	matches "$(lnetstat doctor --source ioctl --samples 2 --interval 100ms || true)" "1 of its 2 routes is down. Through $ROUTER1_TCP"
}

a_healthy_site_has_its_routes_up_and_raises_no_alarm() {
	local node
	route_is o2ib "$ROUTER1_TCP" up
	route_is o2ib "$ROUTER2_TCP" up
	routes_agree_with_stock
	exports "lnet_route_up{net=\"o2ib\",gateway=\"$ROUTER2_TCP\"} 1" 'lnet_remote_net_live_routes{net="o2ib"} 2'
	equal "$(on server "cat $LNET/routes/tcp/*/state" | xargs)" 'up up' "the server's routes"
	for node in $LAB_NODES; do matches "$(on "$node" lnetstat doctor --samples 3 --interval 200ms)" '^LNET OK'; done
}

forwarded() { echo $(($(on router1 "cat $LNET/route_count") + $(on router2 "cat $LNET/route_count"))); }

routers_count_what_they_forward() {
	real_lustre || skip "the stand-in forwards nothing"
	local before
	ping_peer "$SERVER_NID"
	before=$(forwarded)
	for _ in {1..10}; do ping_peer "$SERVER_NID"; done
	# Each is a GET and a REPLY.
	eventually prints "^$((before + 20))$" forwarded
}

# On real Lustre the demo does the killing, under traffic and with the default timers.
a_killed_router_is_named_and_its_route_comes_back() {
	defer routed_restore
	defer node router1 start
	if real_lustre; then
		matches "$(bash scripts/guest/demo-routed)" "reason: the gateway .*LNET (WARNING|CRITICAL).*Through $ROUTER1_TCP"
	else
		node router1 kill
		check_gateways
	fi
	within 200 route_is o2ib "$ROUTER1_TCP" down gateway_alive
	router1_is_lost gateway_alive 'does not answer'
	file_is "$LNET/gateways/$ROUTER1_TCP/alive" 0
	file_is "$LNET/gateways/$ROUTER2_TCP/last_alive" -gt "$(<"$LNET/gateways/$ROUTER1_TCP/last_alive")"

	tmux -u new-session -d -x 80 -y 24 lnetstat top
	defer tmux kill-server
	eventually prints "Routes down: 1 of 2.*$ROUTER2_TCP gw" tmux capture-pane -p
	tmux send-keys r
	eventually prints "o2ib via $ROUTER1_TCP +DOWN .* does not answer" tmux capture-pane -p
}

no_live_route_is_critical() {
	defer routed_restore
	on_each 'router1 router2' lnet_unconfigure
	within 60 after_a_check route_is o2ib "$ROUTER1_TCP" down gateway_alive
	within 60 after_a_check route_is o2ib "$ROUTER2_TCP" down gateway_alive
	finds routes-down net=o2ib severity=critical
	equal "$verdict $(jq -r '.findings[0].rule' <<<"$diagnosis")" '2 routes-down'
	matches "$diagnosis" "Through $ROUTER1_TCP.*Through $ROUTER2_TCP"
	exports 'lnet_remote_net_live_routes{net="o2ib"} 0' 'lnet_remote_net_routes{net="o2ib"} 2'
}

a_router_whose_far_link_is_down_is_named() {
	real_lustre || skip "needs discovery"
	defer routed_restore
	on router1 ip link set ib0 down
	defer on router1 ip link set ib0 up
	within 60 after_a_check route_is o2ib "$ROUTER1_TCP" down remote_net_alive
	router1_is_lost remote_net_alive 'down on the remote net'
	file_is "$LNET/gateways/$ROUTER1_TCP/alive" 1
}

a_router_without_the_far_net_is_named() {
	real_lustre || skip "needs discovery"
	defer routed_restore
	on router1 net_del o2ib
	within 60 after_a_check route_is o2ib "$ROUTER1_TCP" down has_remote_net
	router1_is_lost has_remote_net 'no NI on the remote net'
}

a_router_that_does_not_route_is_named() {
	real_lustre || skip "needs discovery"
	defer routed_restore
	# Under routing_off's short timers the router may mark its quiet NIs down for good, which LNet tests first.
	on router1 silently stock_lnetctl set routing 0
	defer on router1 within 150 routing_is 0
	within 60 after_a_check route_is o2ib "$ROUTER1_TCP" down routing_enabled
	router1_is_lost routing_enabled 'routing turned off'
	file_is "$LNET/gateways/$ROUTER1_TCP/routing" 0
}

without_discovery_the_routes_own_flag_decides() {
	real_lustre || skip "needs discovery"
	defer routed_restore
	defer stock_lnetctl set discovery 1
	stock_lnetctl set discovery 0
	# At a gateway's next reply, lnet_peer_deletion removes its routes and adds them again.
	after_a_check refresh
	eventually route_is o2ib "$ROUTER1_TCP" up
	eventually route_is o2ib "$ROUTER2_TCP" up
	on router1 routing_off
	within 100 after_a_check route_is o2ib "$ROUTER1_TCP" down route_alive
	router1_is_lost route_alive 'without discovery'
}

router1_finds() {
	diagnosis=$(on router1 lnetstat doctor --json --samples 3 --interval 200ms) || test $? -le 2
	found "$@"
}

# The client takes in nothing, and the server may fill all of the one router's large buffers.
a_router_out_of_buffers_names_the_pool_and_the_sender() {
	real_lustre || skip "the stand-in forwards nothing"
	local buffers pool started
	defer routed_restore
	# A pool shrinks only as its buffers are used, or when it is made anew.
	on router1 'stock_lnetctl set large_buffers 256 && lnet_unconfigure && routed_nis peer_buffer_credits=2048'
	buffers=$(on router1 stock_lnetctl routing show | awk '/large:/ { found = 1 } found && /nbuffers/ && !done++ { print $2 }')
	routes_come_up
	route_del o2ib "$ROUTER2_TCP"
	on server route_del tcp "$ROUTER2_O2IB"
	routed_batch 1024 read 1
	# lnet_selftest can hang if it is stopped with so many transfers under way.
	defer eventually file_is "$LNET/recv_length" -ge $(($(<"$LNET/recv_length") + 1024 * 16 * 1024))
	defer drop_delays
	silently lctl net_delay_add --source '*@o2ib' --dest "$CLIENT_NID" --rate 1 --message PUT --latency 5
	started=$SECONDS
	lst_do run bulk
	within 60 router1_finds router-buffers pool=large
	pool=$LNET/router_buffers/$(jq -r 'first(.findings[] | select(.rule == "router-buffers")).cpt' <<<"$diagnosis")/large
	# Netlink carries credits as unsigned.
	matches "$(on router1 stock_lnetctl routing show)" ' credits: (-[1-9]|429496)'
	matches "$(on router1 "cat $pool/{requested_buffers,oldest_msg_peer}" | xargs)" "^$buffers 192\.168\.2\.[23]@o2ib$"
	on router1 "cat $pool/oldest_msg_ms" >/tmp/age
	file_is /tmp/age -ge 400
	file_is /tmp/age -le $(((SECONDS - started + 1) * 1000))
}

test_case a_healthy_site_has_its_routes_up_and_raises_no_alarm
test_case routers_count_what_they_forward
test_case no_live_route_is_critical
test_case a_router_whose_far_link_is_down_is_named
test_case a_router_without_the_far_net_is_named
test_case a_router_that_does_not_route_is_named
test_case without_discovery_the_routes_own_flag_decides
test_case a_router_out_of_buffers_names_the_pool_and_the_sender
test_case a_killed_router_is_named_and_its_route_comes_back
run_cases
