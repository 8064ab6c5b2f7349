#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Routes as they are added and deleted, and each test that one can fail. routed.sh has routers that forward.
# lab: both-builds
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/routes.sh
. "$LAB_TOP/tests/lib/routes.sh"

PARAMETERS=/sys/module/lnet/parameters

# set_parameter NAME VALUE: until the case ends.
set_parameter() {
	defer eval "echo $(<"$PARAMETERS/$1") >$PARAMETERS/$1"
	echo "$2" >"$PARAMETERS/$1"
}

# shows NETS FILTER...
shows() { query_is '.route[].net' "$1" route show "${@:2}"; }

directories_follow_the_routes() {
	defer example_restore
	file_is "$LNET/has_routes" 0
	query_is '.route | length' 0 route show
	route_add o2ib7 "$B_NID" 2 5
	route_add tcp8 "$B_TCP"
	eventually has_subdirectories "$LNET/routes" o2ib7 tcp8
	eventually has_subdirectories "$LNET/gateways" "$B_NID"
	file_is "$LNET/has_routes" 1
	file_is "$LNET/gateways/$B_NID/routes" 2
	equal "$(cat "$LNET/routes/o2ib7/$B_NID"/{hop,priority,gateway_primary_nid} | xargs)" "2 5 $B_NID"
	equal "$(cat "$LNET/routes/tcp8/$B_TCP"/{hop,priority,gateway_primary_nid} | xargs)" "-1 0 $B_NID"
	eventually routes_agree_with_stock

	exec {held}<"$LNET/routes/o2ib7/$B_NID/state"
	route_del o2ib7 "$B_NID"
	fails_with 'No such device' cat <&"$held"
	eventually has_subdirectories "$LNET/routes" tcp8
	net_del tcp
	eventually file_is "$LNET/has_routes" 0
	eventually absent "$LNET/routes/tcp8"
	eventually absent "$LNET/gateways/$B_NID"
}

route_show_takes_the_stock_filters() {
	local source
	defer example_restore
	route_add o2ib7 "$B_NID" 2 5
	route_add o2ib8 "$B_NID" 3 5
	route_add tcp9 "$B_TCP" 2 0
	refresh
	for source in snapshot tree; do shows 'tcp9 o2ib7 o2ib8' --source "$source"; done
	shows o2ib8 --net o2ib8
	shows tcp9 --gateway "$B_TCP"
	shows 'tcp9 o2ib7' --hop 2
	shows o2ib7 --hop 2 --priority 5
	shows '' --net o2ib3
	refuses 'not a net' lnetstat route show --net ib
	refuses 'from 1 to 255 hops' lnetstat route show --hop 0
	# Master's lnetctl ignores --hop.
	eventually routes_agree_with_stock --net o2ib8
	eventually routes_agree_with_stock --gateway "$B_TCP"
}

# fails_by NID FIELD WRONG RIGHT FAILED_TEST REASON
fails_by() {
	standin set_peer "$1" "$2" "$3"
	route_is tcp7 "$B_NID" down "$5"
	matches "$(<"$LNET/routes/tcp7/$B_NID/reason")" "$6"
	standin set_peer "$1" "$2" "$4"
	route_is tcp7 "$B_NID" up
	file_is "$LNET/routes/tcp7/$B_NID/reason" ''
}

a_route_names_the_test_that_it_fails() {
	! real_lustre || skip "routed.sh provokes these"
	local far=${B_NID%@*}@tcp7 up=0x15aac0de down=0xdeadface
	defer example_restore
	set_parameter alive_router_check_interval 0
	route_add tcp7 "$B_NID" 1
	check_gateways
	eventually route_is tcp7 "$B_NID" up
	fails_by "$B_NID" lp_alive 0 1 gateway_alive 'does not answer'
	fails_by "$far" lpni_ns_status "$down" "$up" remote_net_alive 'down on the remote net'
	fails_by "$B_NID" lp_state 1 5 routing_enabled 'routing turned off'
	since 2.17 || fails_by "$far" lpni_healthv 999 1000 remote_net_alive 'too little health'

	# One NID on the local net is enough.
	standin set_peer "${B_NIDS[1]}" lpni_ns_status "$up"
	standin set_peer "$B_NID" lpni_ns_status "$down"
	route_is tcp7 "$B_NID" up
	fails_by "${B_NIDS[1]}" lpni_ns_status "$down" "$up" local_net_alive 'down on the local net'

	standin route_add "$B_NID" 10.0.0.1@tcp8 1 0
	eventually route_is tcp8 "$B_NID" down has_remote_net
	set_parameter avoid_asym_router_failure 0
	route_is tcp8 "$B_NID" up

	standin set_route "$B_NID" "$far" lr_alive 0
	route_is tcp7 "$B_NID" up
	set_parameter lnet_peer_discovery_disabled 1
	route_is tcp7 "$B_NID" down route_alive
}

test_case directories_follow_the_routes
test_case route_show_takes_the_stock_filters
test_case a_route_names_the_test_that_it_fails
run_cases
