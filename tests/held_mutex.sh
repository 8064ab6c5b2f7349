#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# While LNet holds its configuration mutex, reads go on, and a deletion that begins then can be killed.
# lab: standin-only both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

waits_in() { grep -q "$2" "/proc/$1/stack"; }

hold_mutex() {
	echo hold 3600000 >/proc/standin &
	holder=$!
	defer kill "$holder"
	eventually waits_in "$holder" msleep_interruptible
}

reading_refreshing_and_resetting_do_not_wait() {
	hold_mutex
	file_is "$LNET/o2ib/0/ib0/nid" "$A_NID"
	file_is "$LNET/peers/$B_NID/multi_rail" 1
	file_is "$O2IB/peers/$B_NID/$A_NID/active_conns" -gt 0
	records peer_ni peer_nid | grep -x "$B_NID" >/dev/null
	refresh
	echo >"$LNET/reset"
	waits_in "$holder" msleep_interruptible
}

doctor_and_the_exporter_say_that_it_is_held() {
	local started=$SECONDS
	eventually file_is "$LNET/api_mutex_held_ms" 0
	hold_mutex
	eventually file_is "$LNET/api_mutex_held_ms" -ge 5000
	file_is "$LNET/api_mutex_held_ms" -le $(((SECONDS - started + 5) * 1000))
	matches "$(lnetstat doctor --brief --samples 2 --interval 100ms || true)" '^LNET CRITICAL: lnet-hung'
	matches "$(lnetstat export --print)" $'\nlnet_api_mutex_held 1'
}

a_deletion_that_finds_it_held_can_be_killed_and_deletes_nothing() {
	local deleter
	hold_mutex
	python3 -c "import device; device.Device().del_peer('$B_NID')" &
	deleter=$!
	eventually waits_in "$deleter" lnet_sysfs
	kill "$deleter"
	eventually not kill -0 "$deleter"
	waits_in "$holder" msleep_interruptible
	refresh
	test -d "$LNET/peers/$B_NID/$B_NID/LND_peers"
}

test_case doctor_and_the_exporter_say_that_it_is_held
test_case reading_refreshing_and_resetting_do_not_wait
test_case a_deletion_that_finds_it_held_can_be_killed_and_deletes_nothing
run_cases
