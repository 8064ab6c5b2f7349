#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat's deletions. Node B says which connections are left.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"

tcp_of_b() { on_b "ss --tcp --no-header state established '( sport = 988 or dport = 988 )'" | wc -l; }

# b_sees RDMA TCP
b_sees() {
	equal "$(rdma_of_b)" "$1" "B's RDMA connections"
	equal "$(tcp_of_b)" "$2" "B's TCP connections"
}

EXAMPLE_TCP=3

# conn_ids PEER_NID: the ids of its connections to the first local NID.
conn_ids() {
	query ".peer[].\"peer ni\"[] | select(.nid == \"$1\") | .\"LND peer ni\"[0].connections[].connection" \
		peer show --connections
}

has_nids() { query_is '.peer[]."peer ni"[].nid' "$*" peer show; }

begin() {
	use_link
	exact_example
	eventually b_sees "$EXAMPLE_RDMA" "$EXAMPLE_TCP"
	defer example_restore
}

peer_del_closes_every_connection() {
	begin
	equal "$(lnetctl peer del --prim_nid "$B_NID" 2>&1)" '' "the output with nothing queued"
	eventually b_sees '' 0
	has_nids
}

peer_del_of_some_nids_closes_only_theirs() {
	begin
	lnetctl peer del --prim_nid "$B_NID" --nid "192.168.2.[3-3]@o2ib,$B_TCP"
	eventually b_sees '2.2-1.2 2.2-1.2 2.2-1.3' 0
	has_nids "$B_NID" "${B_NIDS[2]}"
}

a_refused_deletion_touches_nothing() {
	begin
	refuses 'no peer has' lnetstat peer del --prim_nid 192.168.2.9@o2ib
	refuses "belongs to peer $B_NID" lnetstat peer del --prim_nid "$B_TCP"
	refuses '192.168.2.9@o2ib is not a NID of peer' lnetstat peer del --prim_nid "$B_NID" --nid "$B_TCP,192.168.2.9@o2ib"
	refuses 'is not a NID: it is empty' lnetstat peer del --prim_nid "$B_NID" --nid ''
	refuses 'needs root' as_nobody lnetctl peer del --prim_nid "$B_NID"
	if real_lustre; then
		stock_lnetctl route add --net o2ib9 --gateway "$B_NID"
	else
		standin set_peer "$B_NID" lp_rtr_refcount 1
	fi
	local before
	before=$(conn_ids "$B_NID")
	refuses 'it is a gateway' lnetstat peer del --prim_nid "$B_NID"
	has_nids "$B_TCP" "${B_NIDS[@]:0:3}"
	same "$(conn_ids "$B_NID")" "$before"
	# Pinging its new gateway, Lustre may have made more connections.
	matches "$(rdma_of_b)" "${EXAMPLE_RDMA// /.*}"
	equal "$(tcp_of_b)" "$EXAMPLE_TCP"
}

# add_locked_peer PRIMARY NID
add_locked_peer() {
	if real_lustre; then
		stock_lnetctl peer add --prim_nid "$1" --nid "$2" --lock_prim
	else
		peer_add "$@" && standin set_peer "$1" lp_state 0x100009
	fi
}

a_locked_primary_is_reported_as_kept() {
	begin
	peer_del "$B_NID"
	add_locked_peer "$B_NID" "$B_TCP"
	refuses "locked the primary NID $B_NID: LNet kept it" lnetstat peer del --prim_nid "$B_NID"
	has_nids "$B_NID"
	eventually b_sees "$EXAMPLE_RDMA" 0
	lnetctl peer del --prim_nid "$B_NID" --force
	has_nids
	eventually b_sees '2.3-1.2 2.3-1.2 2.3-1.4' 0
}

long_nids_are_deleted_through_the_stock_lnetctl() {
	real_lustre || skip "needs the stock lnetctl"
	since 2.16 || skip "this lnetctl cannot read an IPv6 NID"
	begin
	peer_del "$B_NID"
	add_locked_peer 2001:db8::1@tcp "$B_TCP"
	peer_add 2001:db8::2@tcp 2001:db8::3@tcp
	lnetctl peer del --prim_nid 2001:db8::2@tcp --nid 2001:db8::3@tcp
	has_nids "$B_TCP" 2001:db8::1@tcp 2001:db8::2@tcp
	refuses 'LNet kept it' lnetstat peer del --prim_nid 2001:db8::1@tcp
	eventually b_sees "$EXAMPLE_RDMA" 0
	lnetctl peer del --prim_nid 2001:db8::1@tcp --force
	has_nids 2001:db8::2@tcp
}

# Of the LNDs that the lab can run, only lo has no lnd_ctl.
a_disconnect_fails_only_if_the_lnd_cannot_close() {
	fails_with 'Operation not supported' through_device close_conns 0@lo
	through_device close_conns "$(idle_nid 0)"
}

a_deletion_names_the_nids_whose_lnd_closed_nothing() {
	! real_lustre || skip "needs kfi and gni"
	local result=/sys/module/lnet/parameters/gni_ctl_result
	begin
	standin net_add 1@kfi cxi0
	standin net_add 1@gni ipogif0
	peer_add "$B_NID" 2@kfi 3@kfi 4@kfi 2@gni 3@gni
	matches "$(lnetctl peer del --prim_nid "$B_NID" --nid 2@gni 2>&1)" 'not known how many sends fail'
	defer eval "echo $(<"$result") >$result"
	echo -12 >"$result"
	refuses 'deleted what was asked, but the connections to 3@gni were not closed: their LND failed' \
		lnetstat peer del --prim_nid "$B_NID" --nid 3@gni
	refuses 'connections to 2@kfi, 3@kfi were not closed: their LND offers no way' \
		lnetstat peer del --prim_nid "$B_NID" --nid "[2-3]@kfi,$B_TCP"
	has_nids "${B_NIDS[@]:0:3}" 4@kfi
	eventually b_sees "$EXAMPLE_RDMA" 0
	standin set_peer "$B_NID" lp_state 0x100009
	refuses "all but the peer's locked primary NID, but the connections to 4@kfi were not" lnetstat peer del --prim_nid "$B_NID"
	has_nids "$B_NID"
	eventually b_sees '2.2-1.2 2.2-1.2 2.2-1.3' 0
}

one_o2ib_connection_closes_and_its_siblings_stay() {
	local first second other
	begin
	read -r first second <<<"$(conn_ids "$B_NID")"
	refuses "connection $first does not lead to ${B_NIDS[1]}" lnetctl peer del connection --nid "${B_NIDS[1]}" --id "$first"
	refuses 'does not lead to' lnetctl peer del connection --nid "$(idle_nid 0)" --id "$first"
	refuses 'needs root' as_nobody lnetctl peer del connection --nid "$B_NID" --id "$first"
	b_sees "$EXAMPLE_RDMA" "$EXAMPLE_TCP"

	lnetctl peer del connection --nid "$B_NID" --id "$first"
	eventually b_sees "${EXAMPLE_RDMA#* }" "$EXAMPLE_TCP"
	eventually same_ids "$B_NID" "$second"
	refuses "no connection has the id $first" lnetctl peer del connection --nid "$B_NID" --id "$first"

	# The primary NID stands for the peer's others.
	read -r other _ <<<"$(conn_ids "${B_NIDS[1]}")"
	lnetctl peer del connection --nid "$B_NID" --id "$other"
	eventually b_sees '2.2-1.2 2.2-1.3 2.3-1.2 2.3-1.4' "$EXAMPLE_TCP"
}

same_ids() { same "$(conn_ids "$1")" "$2"; }

a_tcp_connection_takes_its_siblings_and_says_so() {
	local first
	begin
	read -r first _ <<<"$(conn_ids "$B_TCP")"
	matches "$(lnetctl peer del connection --nid "$B_TCP" --id "$first" 2>&1)" "also closes the sibling connections to $B_TCP"
	eventually b_sees "$EXAMPLE_RDMA" 0
}

NI=$LNET/o2ib/ib0
PAIR=$O2IB/peers/$B_NID/$A_NID

local_errors_are() {
	if real_lustre; then
		equal "$(stock_lnetctl net show --net o2ib -v 3 | sed -n 's/^ *error: //p')" "$1" "the stock tool's local errors"
	else
		file_is "$NI/health_error" "$1"
	fi
}

# LNet's own pings soon raise the health again, so this does not sleep.
await_lower_health() {
	local health deadline=$((SECONDS + 10 * LAB_SLOW))
	until read -r health <"$NI/health_value" && [ "$health" -lt 1000 ]; do
		[ "$SECONDS" -lt "$deadline" ] || return 1
	done
}

# costs_health COMMAND...: leaves its standard error in $warning.
costs_health() {
	file_is "$NI/health_value" 1000
	if real_lustre; then file_is /sys/module/lnet/parameters/lnet_health_sensitivity 100; fi
	await_lower_health &
	warning=$("$@" 2>&1 >/dev/null)
	wait $!
}

# sends_are COUNT CREDITS: that many are queued, or have each used one of those credits.
sends_are() { equal $(($(total "$PAIR/conns/*/tx_queue") + $2 - $(total "$PAIR/conns/*/credits"))) "$1"; }

a_close_says_how_many_sends_it_fails() {
	local credits
	one_rail
	suspend_timeout_checks
	ping_peer "$B_NID" "$A_NID"
	refresh
	credits=$(total "$PAIR/conns/*/credits")
	if real_lustre; then
		# B returns no credit for a message that it delays.
		await_pings_at_the_end
		defer on_b silently lctl net_delay_del --all
		on_b silently lctl net_delay_add --source "$A_NID" --dest "$B_NID" --rate 1 --latency 600 --message GET
		for _ in {1..11}; do ping_in_background "$B_NID"; done
	else
		standin set_lnd "$B_NID" "$A_NID" ibc_credits $((credits - 7))
		standin set_lnd "$B_NID" "$A_NID" ibc_tx_queue 4
	fi
	eventually sends_are 11 "$credits"
	costs_health lnetstat peer del connection --nid "$B_NID" --id "$(connection_ids "$O2IB")"
	matches "$warning" "^lnetstat: sends that fail: ([3-9]) queued and [0-9]+ under way; .*local NI's health"
	eventually local_errors_are "${BASH_REMATCH[1]}"
}

a_deletion_fails_the_waiting_sends_and_the_attempt_goes_on() {
	local before
	one_rail
	suspend_timeout_checks
	# So that A knows B's address.
	ping_peer "$B_NID" "$A_NID"
	through_device close_conns "$B_NID"
	eventually b_sees '' 0
	before=$(<"$LNET/event_count")
	await_pings_at_the_end
	node_b pause
	defer node_b resume
	ping_in_background "$B_NID"
	eventually file_is "$PAIR/connecting" 1
	real_lustre || standin set_lnd "$B_NID" "$A_NID" ibp_tx_queue 1
	costs_health lnetstat peer del --prim_nid "$B_NID"
	node_b resume
	matches "$warning" 'sends that fail: 1 queued and 0 under way; .*; attempts to connect that go on: 1$'
	local_errors_are 1
	eventually o2ib_events_are "$before" "$B_NID" 'failure active -103'
}

closes_are_events() {
	local first after
	begin
	read -r first _ <<<"$(conn_ids "$B_NID")"
	after=$(<"$LNET/event_count")
	lnetstat events --follow --json --after "$after" >/tmp/events.json &
	defer kill $!
	lnetstat events --follow >/tmp/events.yaml &
	defer kill $!
	eventually grep -q "sequence: $after" /tmp/events.yaml
	lnetctl peer del connection --nid "$B_NID" --id "$first"
	eventually grep -q "sequence: $((after + 1))" /tmp/events.yaml
	eventually test -s /tmp/events.json
	equal "$(jq -r '[.type, .peer_nid, .id] | join(" ")' /tmp/events.json)" "close $B_NID $first"
	query_is '.events[] | .type, .local_nid, .id' "close $A_NID $first" events --after "$after"
}

# The program polls without a timeout, so only the descriptor can wake it.
a_close_wakes_a_c_program() {
	local first after
	begin
	gcc -Wall -Werror -I"$LAB_TOP/tools/capi/include" "$LAB_TOP/tests/cli/dump.c" -llnet_sysfs -o /tmp/dump
	read -r first _ <<<"$(conn_ids "$B_NID")"
	after=$(<"$LNET/event_count")
	/tmp/dump --events "$after" -1 >/tmp/followed &
	defer kill $!
	eventually file_is /tmp/followed "cursor $after lost 0"
	lnetctl peer del connection --nid "$B_NID" --id "$first"
	eventually grep -qx "cursor $((after + 1)) lost 0" /tmp/followed
	equal "$(sed -En 's/^lnet event.[0-9]+ (type|peer_nid|id)=([^ ]*) .*/\2/p' /tmp/followed | xargs)" "close $B_NID $first"
	test "$(grep -c ^cursor /tmp/followed)" -le 4
}

test_case peer_del_closes_every_connection ctl-08
test_case peer_del_of_some_nids_closes_only_theirs ctl-08
test_case a_refused_deletion_touches_nothing ctl-08
test_case a_locked_primary_is_reported_as_kept ctl-08
test_case long_nids_are_deleted_through_the_stock_lnetctl
test_case a_disconnect_fails_only_if_the_lnd_cannot_close
test_case a_deletion_names_the_nids_whose_lnd_closed_nothing
test_case one_o2ib_connection_closes_and_its_siblings_stay ctl-09
test_case a_tcp_connection_takes_its_siblings_and_says_so ctl-09
test_case a_close_says_how_many_sends_it_fails
test_case a_deletion_fails_the_waiting_sends_and_the_attempt_goes_on
test_case closes_are_events
test_case a_close_wakes_a_c_program
run_cases
