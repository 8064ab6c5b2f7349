#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An NI whose interface is in a container's network namespace, while the host has another of its name.
# lab: lustre-only --bare
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

in_container() { nsenter --net=/run/netns/container "$@"; }

start() {
	ip -batch - <<<$'netns add container\nlink set eth0 netns container\nlink add eth0 type veth peer name other'
	ip -n container -batch - <<<$'link set lo up\nlink set eth0 up\naddress add '"${A_TCP%@*}/24 dev eth0"
	modprobe ksocklnd
	silently in_container /usr/sbin/lnetctl lnet configure
	silently in_container /usr/sbin/lnetctl net add --net tcp --if eth0 --skip-mr-route-setup
	on_b 'modprobe lnet && lnet_configure && ni_add tcp eth0'
	eventually on_b ping_peer "$A_TCP"
}

# doctor_says JQ_FILTER EXPECTED
doctor_says() {
	local diagnosis
	diagnosis=$(lnetstat doctor --json --samples 3 --interval 100ms) || test $? -le 2
	equal "$(jq -r "$1" <<<"$diagnosis")" "$2" "in $diagnosis"
}

is_healthy() { doctor_says '"\(.status) \(.not_checked | has("interface"))"' 'ok true'; }

without_the_module_root_finds_its_address() { is_healthy; }

the_module_says_where_it_is() {
	modprobe lnet_sysfs
	defer rmmod lnet_sysfs
	file_is "$LNET/tcp/0/eth0/other_namespace" 1
	is_healthy
}

a_namespace_without_a_name_is_found_by_its_process() {
	nsenter --net=/run/netns/container sleep 1000 &
	defer kill $!
	eventually grep -qx sleep /proc/$!/comm
	ip netns delete container
	defer ip netns attach container $!
	is_healthy
}

an_address_that_is_nowhere_is_an_alarm() {
	ip -n container address flush dev eth0
	doctor_says '"\(.status) \(.findings[0].object_nid)"' "critical $A_TCP"
}

start || fail "LNet did not start in the namespace"
test_case without_the_module_root_finds_its_address
test_case the_module_says_where_it_is
test_case a_namespace_without_a_name_is_found_by_its_process
test_case an_address_that_is_nowhere_is_an_alarm
run_cases
