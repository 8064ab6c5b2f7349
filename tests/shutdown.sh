#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# While a shutdown waits, the LND's table cannot be read. Its connections are not written off.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/held_ni.sh
. "$LAB_TOP/tests/lib/held_ni.sh"

sockets() { ss -Htn state established '( sport = :988 or dport = :988 )' | grep -c .; }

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

a_net_del_that_hangs_says_what_it_waits_for() {
	local deletion=$LNET/deletions/$A_TCP started
	defer example_restore
	hold_the_ni
	file_is "$LNET/tcp/0/eth0/refcount" -gt 1
	started=$SECONDS
	net_del tcp &
	eventually file_is "$deletion/age_ms" -gt 1000
	file_is "$deletion/age_ms" -le $(((SECONDS - started + 1) * 1000))
	file_is "$deletion/waits_for" references
	equal "$(lnetstat queues show --json | jq -r '.queues.deletions[] | .local_nid, .waits_for' | xargs)" "$A_TCP references"
	release_the_ni
	wait $!
	eventually absent "$deletion"
}

test_case a_net_del_that_hangs_says_what_it_waits_for
test_case connections_keep_their_ids_while_net_del_waits
test_case polling_does_not_count_them_as_closed_meanwhile
test_case peers_and_connections_stay_while_unconfigure_waits
run_cases
