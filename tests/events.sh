#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Connection events and totals, from hooks and by polling.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"

# events_of ID FIELD...
events_of() { records event id "${@:2}" | sed -n "s/^$1 //p" | paste -sd,; }

has_events() { equal "$(events_of "$1" lnd type peer_nid local_nid direction errno)" "$2"; }

an_o2ib_connection_is_counted_with_its_id_and_lifetime() {
	local id born lifetime
	one_rail
	suspend_timeout_checks
	file_is "$O2IB/updates" hooks
	born=${EPOCHREALTIME/./}
	ping_peer "$B_NID" "$A_NID"
	eventually totals_are "$O2IB" 1 1 0 0 0
	eventually totals_are "$O2IB/peers/$B_NID/$A_NID" 1 1 0 0 0
	refresh
	id=$(connection_ids "$O2IB")
	through_device del_conn "$id" "$B_NID"
	eventually totals_are "$O2IB" 1 1 0 1 0
	has_events "$id" "ko2iblnd connect $B_NID $A_NID active 0,ko2iblnd close $B_NID $A_NID active 0"
	lifetime=$(events_of "$id" lifetime_ns)
	test "${lifetime#*,}" -gt 0 -a "${lifetime#*,}" -lt $(((${EPOCHREALTIME/./} - born) * 1000))

	on_b "eventually ping_peer $A_NID $B_NID"
	eventually totals_are "$O2IB" 2 1 1 1 0
}

tcp_totals_agree_with_ss() {
	local active passive
	active=$(ss -Htn state established 'dport = :988' | wc -l)
	passive=$(ss -Htn state established 'sport = :988' | wc -l)
	test $((active + passive)) -gt 0
	totals_are "$SOCK" $((active + passive)) "$active" "$passive" 0 0
}

tcp_connections_are_counted_by_direction() {
	one_rail
	file_is "$SOCK/updates" hooks
	ping_peer "$B_TCP" "$A_TCP"
	eventually tcp_totals_agree_with_ss
	file_is "$SOCK/active_connects" -gt 0
	through_device close_conns "$B_TCP"
	eventually file_is "$SOCK/closes" "$(<"$SOCK/connects")"
	echo >"$SOCK/reset"
	on_b "eventually ping_peer $A_TCP $B_TCP"
	eventually tcp_totals_agree_with_ss
	file_is "$SOCK/passive_connects" -gt 0
}

# refusal_is_remembered TREE PEER LOCAL ERRNO
refusal_is_remembered() {
	local record=$1/failed_peers/$2/$3 start=$EPOCHSECONDS
	on_b net_del "${2#*@}"
	not ping_peer "$2" "$3" 2>/dev/null
	eventually file_is "$record/errors" -gt 0
	file_is "$record/last_error" "$4"
	file_is "$record/last_error_time" -ge "$start"
	file_is "$record/connects" 0
	records event type peer_nid errno | grep -x "failure $2 $4" >/dev/null

	# Without the net, nothing tries again and the LND knows no peer.
	net_del "${2#*@}"
	refresh
	absent "$1/peers/$2"
	file_is "$record/errors" "$(<"$1/errors")"
	echo >"$1/reset"
	refresh
	has_subdirectories "$1/failed_peers"
	totals_are "$1" 0 0 0 0 0
	file_is "$1/last_error_time" 0
}

a_refused_connection_is_remembered_until_a_reset() {
	one_rail
	# ko2iblnd takes "no listener" for EHOSTUNREACH.
	refusal_is_remembered "$O2IB" "$B_NID" "$A_NID" -113
	refusal_is_remembered "$SOCK" "$B_TCP" "$A_TCP" -111
}

has_no_tcp_socket() { equal "$(ss -Htn state established 'dport = :988')" ''; }

# set_until_the_end FILE VALUE
set_until_the_end() {
	defer eval "echo $(<"$1") >$1"
	echo "$2" >"$1"
}

a_tcp_peer_keeps_the_error_of_its_last_close_until_it_connects() {
	local peer=$SOCK/peers/$B_TCP/$A_TCP silence="blackhole ${A_TCP%@*}"
	one_rail
	ping_peer "$B_TCP" "$A_TCP"
	eventually file_is "$peer/active_conns" 3
	file_is "$peer/error" 0

	# B's answers are lost, and both TCP and the LND give up soon.
	set_until_the_end /proc/sys/net/ipv4/tcp_retries2 1
	set_until_the_end /sys/module/ksocklnd/parameters/sock_timeout 4
	await_pings_at_the_end
	defer on_b "ip route flush type $silence"
	on_b "ip route add $silence"
	ping_in_background "$B_TCP" "$A_TCP"
	eventually file_is "$peer/active_conns" 0
	# The LND releases the sockets only after it has cleared its own copy of the error.
	eventually has_no_tcp_socket
	file_is "$peer/error" -110
	equal "$(python3 -c "
import device
print(*(found['error'] for found in device.Device().records(device.LND_PEERS) if 'error' in found))")" -110

	on_b "ip route del $silence"
	eventually ping_peer "$B_TCP" "$A_TCP"
	file_is "$peer/error" 0
}

without_hooks_polling_sees_connections_come_and_go() {
	local id
	reload_with hooks=0
	one_rail
	suspend_timeout_checks
	file_is "$LNET/updates" polling
	file_is "$O2IB/updates" polling
	ping_peer "$B_NID" "$A_NID"
	eventually totals_are "$O2IB" 1 0 0 0 0
	eventually total_is "$O2IB/peers/*/*/conns/*/qp_num" -gt 0
	id=$(connection_ids "$O2IB")
	on_b net_del o2ib
	eventually totals_are "$O2IB" 1 0 0 1 0
	has_events "$id" "ko2iblnd connect $B_NID $A_NID unknown 0,ko2iblnd close $B_NID $A_NID unknown 0"
}

arm_kprobes() { echo "$1" >/sys/kernel/debug/kprobes/enabled; }

while_kprobes_are_disarmed_the_module_polls() {
	one_rail
	suspend_timeout_checks
	defer arm_kprobes 1
	arm_kprobes 0
	eventually file_is "$LNET/updates" polling
	eventually file_is "$O2IB/updates" polling
	ping_peer "$B_NID" "$A_NID"
	eventually totals_are "$O2IB" 1 0 0 0 0
	arm_kprobes 1
	eventually file_is "$LNET/updates" hooks
	eventually file_is "$O2IB/updates" hooks
	on_b net_del o2ib
	eventually file_is "$O2IB/closes" 1
	file_is "$O2IB/connects" 1
}

a_call_that_a_kprobe_misses_is_a_lost_event() {
	local dropped scans=/sys/module/lnet_sysfs/parameters/scans scanned
	modprobe nested_kprobe
	defer rmmod nested_kprobe
	dropped=$(<"$LNET/events_dropped") scanned=$(<"$scans")
	awk '$3 == "lnet_connect_console_error" { print $1 }' /proc/kallsyms >/sys/module/nested_kprobe/parameters/call
	eventually file_is "$LNET/events_dropped" $((dropped + 1))
	eventually file_is "$scans" -gt "$scanned"
	refresh
	file_is "$LNET/events_dropped" $((dropped + 1))
}

each_closed_connection_has_one() {
	same "$(records event type id | sed -n "s/^$1 //p" | grep -xFf /tmp/closed | sort)" "$(sort /tmp/closed)"
}

# count_events_after SEQUENCE TYPE
count_events_after() { records event sequence type | awk -v after="$1" -v type="$2" '$1 > after && $2 == type' | wc -l; }

totals_agree_with_the_events_after() {
	file_is "$O2IB/connects" "$(count_events_after "$1" connect)"
	file_is "$O2IB/closes" "$(count_events_after "$1" close)"
}

a_thousand_quick_connections_are_each_counted() {
	local before
	one_rail
	before=$(<"$LNET/event_count")
	python3 -m events open_and_close 1000 "$B_NID" "$A_NID" >/tmp/closed
	equal "$(sort -u /tmp/closed | wc -l)" 1000 "distinct ids"
	eventually each_closed_connection_has_one close
	each_closed_connection_has_one connect
	if real_lustre; then
		# ko2iblnd aborts a connection that B accepts while it closes the last one, and either node then makes another.
		eventually totals_agree_with_the_events_after "$before"
		file_is "$O2IB/connects" -lt 1100
	else
		eventually totals_are "$O2IB" 1000 1000 0 1000 0
		file_is "$LNET/event_count" $((before + 2000))
	fi
}

generation_wakes_poll_when_a_directory_comes() {
	defer idle_peers_del 1
	python3 -m events wakes_poll "$LNET/generation" 'idle_peers_add 1'
	test -d "$LNET/peers/$(idle_nid 0)"
}

event_count_wakes_poll_on_a_connection() {
	one_rail
	python3 -m events wakes_poll "$LNET/event_count" "ping_peer $B_NID $A_NID"
}

test_case an_o2ib_connection_is_counted_with_its_id_and_lifetime
test_case tcp_connections_are_counted_by_direction
test_case a_refused_connection_is_remembered_until_a_reset
test_case a_tcp_peer_keeps_the_error_of_its_last_close_until_it_connects
test_case without_hooks_polling_sees_connections_come_and_go
test_case while_kprobes_are_disarmed_the_module_polls
test_case a_call_that_a_kprobe_misses_is_a_lost_event
test_case a_thousand_quick_connections_are_each_counted
test_case generation_wakes_poll_when_a_directory_comes
test_case event_count_wakes_poll_on_a_connection
run_cases
