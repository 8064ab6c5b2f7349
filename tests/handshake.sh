#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which of ko2iblnd's attempts to connect are errors. Mostly the other end is tests/mock.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"
# shellcheck source=tests/lib/mock.sh
. "$LAB_TOP/tests/lib/mock.sh"

# rejects_are SEQUENCE PEER REJECT...: who rejected and why, and the type, for each such event of the peer.
rejects_are() {
	same "$(lnetstat events --after "$1" --json | jq -r --arg peer "$2" \
		'[.events[]? | select(.peer_nid == $peer and .reason) | "\(.reject) \(.reason) \(.type)"] | join(",")')" \
		"$(IFS=, && echo "${*:3}")" "the rejects of $2"
}

a_smaller_queue_depth_is_agreed_without_an_error_at_either_end() {
	one_rail peer_credits=16
	suspend_timeout_checks
	on_b "echo >$O2IB/reset"
	ping_peer "$B_NID" "$A_NID"
	refresh
	equal "$(values "$O2IB/peers/$B_NID/$A_NID/conns/*/queue_depth")" 8
	totals_are "$O2IB" 1 1 0 0 0
	has_subdirectories "$O2IB/failed_peers"
	equal "$(on_b "cat $O2IB/{passive_connects,errors}" | xargs)" '1 0' "B's connects and errors"
	equal "$(cat "$O2IB/peers/$B_NID/$A_NID"/{rejects_received,rejects_sent,last_reject} | xargs)" '1 0 msg_queue_size'
	equal "$(on_b "cat $O2IB/{rejects_received,rejects_sent,last_reject}" | xargs)" '0 1 msg_queue_size' "B's rejects"
}

# Each answer waits for a request, so the next one shows that the LND has tried again.
negotiate() {
	# 2.15 may have timed out the message that makes it try again.
	if real_lustre && ! since 2.16; then ping_in_background "$B_NID"; fi
	mock_of_b reject "$(refusal "$@")"
}

our_attempts_fail_only_on_a_final_refusal_or_a_bad_reply() {
	local before
	one_rail
	suspend_timeout_checks
	on_b net_del o2ib
	await_pings_at_the_end
	load_mock_on_b
	mock_of_b listen "${B_NID%@*}:987"
	before=$(<"$LNET/event_count")

	ping_in_background "$B_NID"
	negotiate "$RACE"
	negotiate "$STALE"
	negotiate "$DEPTH" 4
	negotiate "$FRAGS" 4 128
	mock_of_b await
	# With no message left to send, the LND does not try again after a lost race.
	through_device close_conns "$B_NID"
	mock_of_b reject "$(refusal "$RACE")"
	o2ib_events_are "$before" "$B_NID"

	ping_in_background "$B_NID"
	mock_of_b reject "$(refusal "$FATAL")"
	eventually o2ib_events_are "$before" "$B_NID" 'failure active -111'
	# It cannot raise its number of fragments.
	ping_in_background "$B_NID"
	mock_of_b reject "$(refusal "$FRAGS" 8 1000)"
	eventually file_is "$O2IB/failed_peers/$B_NID/$A_NID/errors" 2
	ping_in_background "$B_NID"
	mock_of_b accept 00
	eventually file_is "$O2IB/failed_peers/$B_NID/$A_NID/last_error" -71
	o2ib_events_are "$before" "$B_NID" 'failure active -111' 'failure active -111' 'failure active -71'
	totals_are "$O2IB/failed_peers/$B_NID/$A_NID" 0 0 0 0 3
	rejects_are "$before" "$B_NID" 'received '{conn_race,conn_stale,msg_queue_size,rdma_frags,conn_race}' reject' \
		'received '{fatal,rdma_frags}' failure'
	file_is "$O2IB/rejects_received" 7
}

our_refusals_are_counted_once_unless_they_negotiate() {
	local answer before wrong=${A_NID}7
	load_mock_on_b
	defer eval "echo >$O2IB/reset"
	echo >"$O2IB/reset"
	before=$(<"$LNET/event_count")

	is_refused 987 "$(request "$A_NID" 1)" "$STALE"
	is_refused 987 "$(request "$A_NID" 0 200)" "$DEPTH"
	is_refused 987 "$(request "$A_NID" 0 8 1000)" "$FRAGS"
	file_is "$O2IB/errors" 0

	is_refused 987 "$(request "$wrong")" "$FATAL"
	file_is "$O2IB/errors" 1
	refresh
	totals_are "$O2IB/failed_peers/$STRANGER/$wrong" 0 0 0 0 1
	o2ib_events_are "$before" "$STRANGER" 'failure passive -111'
	rejects_are "$before" "$STRANGER" 'sent '{conn_stale,msg_queue_size,rdma_frags}' reject' 'sent fatal failure'
	equal "$(cat "$O2IB"/{rejects_sent,last_reject} | xargs)" '4 fatal'

	# This names no peer.
	is_refused 987 00 "$FATAL"
	file_is "$O2IB/errors" 2
	refresh
	has_subdirectories "$O2IB/failed_peers" "$STRANGER"

	# Another user of the RDMA stack refuses the same request, with the same bytes.
	modprobe rdma_mock
	defer rmmod rdma_mock
	echo "${A_NID%@*}:9870" >"$MOCK"/listen
	# A command is one write.
	answer=$(refusal "$FATAL")
	echo "$answer" >"$MOCK"/reject &
	is_refused 9870 "$(request "$wrong")" "$FATAL"
	wait $!
	file_is "$O2IB/errors" 2
}

test_case a_smaller_queue_depth_is_agreed_without_an_error_at_either_end
test_case our_attempts_fail_only_on_a_final_refusal_or_a_bad_reply
test_case our_refusals_are_counted_once_unless_they_negotiate
run_cases
