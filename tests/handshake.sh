#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which of ko2iblnd's attempts to connect are errors. Mostly the other end is tests/mock.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"

MOCK=/sys/module/rdma_mock/parameters
RACE=1 FATAL=3 STALE=5 FRAGS=6 DEPTH=7
STRANGER=10.9.9.9@o2ib

# mock_of_b COMMAND ARGUMENT...
mock_of_b() { on_b "echo ${*:2} >$MOCK/$1"; }

load_mock_on_b() {
	on_b modprobe rdma_mock
	defer on_b rmmod rdma_mock
}

# little_endian BYTES:NUMBER...
little_endian() {
	local item byte
	for item; do
		for ((byte = 0; byte < ${item%:*}; byte++)); do printf %02x $((${item#*:} >> 8 * byte & 255)); done
	done
}

# number_of NID: for one on o2ib or o2ibN.
number_of() {
	local a b c d net
	IFS=.@ read -r a b c d net <<<"$1"
	echo $((5 << 48 | 10#0${net#o2ib} << 32 | a << 24 | b << 16 | c << 8 | d))
}

# refusal WHY [DEPTH [FRAGS]]
refusal() { little_endian 4:0x0be91b91 2:0x12 2:"$1" 8:0 2:"${2:-8}" 2:"${3:-257}" 4:4096; }

# request TO [INCARNATION [DEPTH [FRAGS]]]: from the stranger.
request() {
	little_endian 4:0x0be91b91 2:0x12 2:0xc0 4:56 4:0 8:"$(number_of "$STRANGER")" 8:1 8:"$(number_of "$1")" \
		8:"${2:-0}" 2:"${3:-8}" 2:"${4:-257}" 4:4096
}

# is_refused PORT REQUEST WHY: by A.
is_refused() {
	local answer
	answer=$(on_b "echo ${B_NID%@*}:0 ${A_NID%@*}:$1 $2 >$MOCK/connect && cat $MOCK/refusal")
	equal "${answer:12:2}" "0$3" "the reason for the refusal"
}

a_smaller_queue_depth_is_agreed_without_an_error_at_either_end() {
	one_rail peer_credits=16
	check_timeouts_rarely
	on_b "echo >$O2IB/reset"
	ping_peer "$B_NID" "$A_NID"
	refresh
	equal "$(values "$O2IB/peers/$B_NID/$A_NID/conns/*/queue_depth")" 8
	totals_are "$O2IB" 1 1 0 0 0
	has_subdirectories "$O2IB/failed_peers"
	equal "$(on_b "cat $O2IB/{passive_connects,errors}" | xargs)" '1 0' "B's connects and errors"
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
	check_timeouts_rarely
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
