#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat doctor names the faults of this host's IP stack, without privilege. Without the module, it reads the sockets.
# lab: lustre-only
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"

# names CAUSE REGEX: that is the first finding, at this end, and its summary matches.
names() {
	diagnose
	matches "$(jq -r '.findings[0] | "\(.cause) \(.end): \(.summary)"' <<<"$diagnosis")" "^$1 local: .*$2"
}

begin() {
	eventually ping_peer "$B_TCP" "$A_TCP"
	ping_each_second "$B_TCP" "$A_TCP"
}

waits_for_tcp() {
	diagnosis=$(lnetstat doctor --json --source ioctl) || test $? -le 2
	matches "$(jq -r '.findings[] | select(.rule == "no-answer") | "\(.subject): \(.evidence)"' <<<"$diagnosis")" \
		"peer $B_TCP from $A_TCP: .* TCP to acknowledge it"
}

without_the_module_a_socket_shows_what_is_not_acknowledged() {
	begin
	lacks '"rule":"no-answer"' lnetstat doctor --json --source ioctl
	on_b tc qdisc add dev eth0 root netem loss 100%
	defer on_b tc qdisc del dev eth0 root
	eventually prints 'timer:\(on,[^,]*,[4-9]\)' ss --no-header --numeric --tcp --options dst "${B_TCP%@*}"
	within 30 waits_for_tcp
}

a_rule_that_drops_the_port_is_named() {
	begin
	ip rule add pref 5 ipproto tcp dport 988 blackhole
	defer ip rule del pref 5
	ip rule add pref 6 ipproto tcp sport 988 blackhole
	defer ip rule del pref 6
	ip route flush cache
	ping -q -c 1 -W 10 "${B_TCP%@*}"
	within 30 names ip-rule "${B_TCP%@*}"
}

a_peer_without_a_route_is_not_blamed() {
	begin
	ip rule add pref 5 to "${B_TCP%@*}" unreachable
	defer ip rule del pref 5
	ip route flush cache
	not ip route get "${B_TCP%@*}"
	within 30 names ip-route "no IP route to ${B_TCP%@*}"
}

test_case without_the_module_a_socket_shows_what_is_not_acknowledged
test_case a_rule_that_drops_the_port_is_named
test_case a_peer_without_a_route_is_not_blamed
run_cases
