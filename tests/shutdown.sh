#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# While a shutdown waits, the LND's table cannot be read. Its connections are not written off.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

sockets() { ss -Htn state established '( sport = :988 or dport = :988 )' | grep -c .; }

# Takes a reference to the tcp NI. On real Lustre a delayed message has it, until its time is up.
hold_the_ni() {
	if real_lustre; then
		eventually file_is "$LNET/msgs_alloc" 0
		silently lctl net_delay_add --source "$B_TCP" --dest "$A_TCP" --rate 1 --message GET --latency $((5 + 3 * LAB_SLOW))
		on_b "stock_lnetctl ping --timeout 1 --source $B_TCP $A_TCP &>/dev/null </dev/null &"
		eventually file_is "$LNET/msgs_alloc" -gt 0
	else
		echo "hold_ni $A_TCP 3600000" >/proc/standin &
		holder=$!
		defer eval "kill $holder 2>/dev/null || true"
		eventually grep -q msleep_interruptible "/proc/$holder/stack"
	fi
}

release_the_ni() { real_lustre || kill "$holder"; }

has_as_many_ids_as_sockets() { same "$(connection_ids "$SOCK" | wc -l)" "$(sockets)"; }

# connections_outlast MESSAGE COMMAND...: the command shuts the tcp NI down, and lnetstat says that meanwhile.
connections_outlast() {
	local closes job ids
	eventually has_as_many_ids_as_sockets
	file_is "$SOCK/peers_unreadable" 0
	ids=$(connection_ids "$SOCK")
	closes=$(<"$SOCK/closes")
	hold_the_ni
	"${@:2}" &
	job=$!
	eventually file_is "$SOCK/peers_unreadable" 1
	refresh
	file_is "$SOCK/closes" "$closes"
	same "$(connection_ids "$SOCK")" "$ids"
	has_as_many_ids_as_sockets
	fails_with 'No such device' cat "$SOCK/peers/$B_TCP/$A_TCP/active_conns"
	matches "$(lnetstat peer show --connections 2>&1 || true)" "$1"

	release_the_ni
	wait "$job"
	eventually has_subdirectories "$SOCK/peers"
	file_is "$SOCK/peers_unreadable" 0
	eventually file_is "$SOCK/closes" $((closes + $(wc -l <<<"$ids")))
	same "$(records event lnd type id | sed -n 's/^ksocklnd close //p' | tail -n "$(wc -l <<<"$ids")" | sort -n)" "$ids" "closed"
}

connections_keep_their_ids_while_net_del_waits() {
	defer example_restore
	connections_outlast 'ksocklnd is shutting down' net_del tcp
}

polling_does_not_count_them_as_closed_meanwhile() {
	defer example_restore
	reload_with hooks=0
	connections_outlast 'ksocklnd is shutting down' net_del tcp
}

peers_and_connections_stay_while_unconfigure_waits() {
	! real_lustre || skip "LNet deletes its delay rules before it stops, so nothing here can make that wait"
	defer example_restore
	connections_outlast 'LNet is not configured' lnet_unconfigure
	eventually has_subdirectories "$LNET/peers"
}

test_case connections_keep_their_ids_while_net_del_waits
test_case polling_does_not_count_them_as_closed_meanwhile
test_case peers_and_connections_stay_while_unconfigure_waits
run_cases
