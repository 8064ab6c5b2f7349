#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What differs between Lustre's releases. The expectations follow from the release's number alone.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

# places FILE: the directories that would have it, each with its object in the snapshot.
places() {
	case $1 in
	*_resends | late_msgs*) echo "$LNET counters" ;;
	retry_count) echo "$SOCK/peers/$B_TCP/$A_TCP lnd_peer" ;;
	connecting_ms) echo "$O2IB/peers/$B_NID/$A_NID lnd_peer" ;;
	*_sum_nsec) echo "$LNET/o2ib/0/ib0 ni" ;;
	lnd_tos) printf '%s ni\n' "$LNET"/{o2ib/0/ib0,tcp/0/eth0} ;;
	*) printf '%s\n' "$LNET/o2ib/0/ib0 ni" "$LNET/peers/$B_NID/$B_NID peer_ni" ;;
	esac
}

a_file_and_its_field_exist_only_where_lustre_has_the_member() {
	local release name directory object
	refresh
	python3 -c '
import device
for record in device.Device().records():
    print(*(record["object"] + "/" + name for name in record), sep="\n")' >/tmp/fields
	for release in "${!NEW_IN[@]}"; do
		for name in ${NEW_IN[$release]}; do
			while read -r directory object; do
				test -d "$directory"
				if since "$release"; then
					has_numbers "$directory" "$name"
					grep -qx "$object/$name" /tmp/fields
				else
					absent "$directory/$name"
					not grep -x "$object/$name" /tmp/fields
				fi
			done < <(places "$name")
		done
	done
}

# shown_only_since RELEASE REGEX TEXT
shown_only_since() {
	if since "$1"; then matches "$3" "$2"; else lacks "$2" echo "$3"; fi
}

lnetstat_shows_no_value_for_an_absent_member() {
	local shown
	shown=$(lnetstat stats show && lnetstat net show -v 4 && lnetstat peer show -v 4 --connections && lnetstat export --print)
	shown_only_since 2.16 'tos: ' "$shown"
	shown_only_since 2.17 failed_resends "$shown"
	shown_only_since 2.17.50 get_rtt "$shown"
}

lnets_timeout() {
	if real_lustre; then stock_lnetctl global show | sed -n 's/^ *lnd_timeout: //p'; else echo 16; fi
}

# timeout_follows NI PARAMETER
timeout_follows() {
	local default=0
	! since 2.17 || default=50
	file_is "$2" "$default"
	defer eval "echo $default >$2"
	echo 0 >"$2"
	file_is "$1/lnd_timeout" "$(lnets_timeout)"
	echo 77 >"$2"
	file_is "$1/lnd_timeout" 77
}

an_lnds_timeout_is_its_parameter_or_else_lnets() {
	timeout_follows "$LNET/o2ib/0/ib0" "/sys/module/$LAB_KO2IBLND/parameters/timeout"
	timeout_follows "$LNET/tcp/0/eth0" /sys/module/ksocklnd/parameters/sock_timeout
}

# A has no NI on this one's net, so no message restores its health.
GATEWAY_NI=${B_NIDS[2]}

# state_at_health HEALTH STATE
state_at_health() {
	if real_lustre; then
		silently stock_lnetctl peer set --nid "$GATEWAY_NI" --health "$1" &&
			matches "$(stock_lnetctl peer show --nid "$B_NID")" "nid: ${GATEWAY_NI}[[:space:]]+state: $2" || return
	else
		standin set_peer "$GATEWAY_NI" lpni_healthv "$1" || return
	fi
	file_is "$LNET/peers/$B_NID/$GATEWAY_NI/state" "$2"
}

up_to_2_16_a_gateway_is_up_only_with_enough_health() {
	local share=/sys/module/lnet/parameters/router_sensitivity_percentage unhealthy=up
	since 2.17 || unhealthy=down
	defer example_restore
	if real_lustre; then
		stock_lnetctl route add --net o2ib9 --gateway "$B_NID"
	else
		standin set_peer "$B_NID" lp_rtr_refcount 1
	fi
	eventually state_at_health 1000 up
	eventually state_at_health 999 "$unhealthy"
	defer eval "echo $(<"$share") >$share"
	echo 50 >"$share"
	eventually state_at_health 500 up
	eventually state_at_health 499 "$unhealthy"
}

# status_without_health STATUS
status_without_health() {
	if real_lustre; then
		silently stock_lnetctl net set --nid "$A_TCP" --health 0 &&
			matches "$(stock_lnetctl net show --net tcp)" "nid: ${A_TCP}[[:space:]]+status: $1" || return
	elif [ "$1" = down ]; then
		standin set_ni "$A_TCP" ni_status 0xdeadface || return
	fi
	file_is "$LNET/tcp/0/eth0/status" "$1"
}

from_2_17_an_ni_without_health_is_down() {
	local expected=up
	! since 2.17 || expected=down
	defer example_restore
	eventually status_without_health "$expected"
}

test_case a_file_and_its_field_exist_only_where_lustre_has_the_member
test_case lnetstat_shows_no_value_for_an_absent_member
test_case an_lnds_timeout_is_its_parameter_or_else_lnets
test_case up_to_2_16_a_gateway_is_up_only_with_enough_health
test_case from_2_17_an_ni_without_health_is_down
run_cases
