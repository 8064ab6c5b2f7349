#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `lnetstat version`. wrong_lustre.sh has what it says of another build of Lustre.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

why() { query '.version.modules[0] | .state, .why, .remedy' version; }

it_gives_anyone_the_versions_the_source_and_the_hooks() {
	local ours release=unknown
	ours=$(sed -n 's/^version = "\(.*\)"/\1/p' tools/Cargo.toml)
	! real_lustre || release=$LAB_RELEASE
	matches "$(query '.version | .lnetstat, .modules[0].version, .kernel, .source, .lustre' version)" \
		"^$ours $ours $(uname -r) snapshot $release"
	query_is '.version.modules[1:][] | .name, .state, .hooks' 'lnet attached placed ko2iblnd attached placed ksocklnd attached placed' version
	same "$(query '.version.modules[1].build_id' version)" "$(readelf --notes "$(modinfo -n lnet)" | sed -n 's/.*Build ID: //p')"
	same "$(as_nobody env PATH=/usr/local/bin:/usr/bin lnetstat version | python3 -c 'import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))' | jq -c)" \
		"$(lnetstat version --json)"
	refuses 'describes this machine' lnetstat --root / version
}

it_says_when_the_module_polls() {
	reload_with hooks=0
	matches "$(query '.version.modules[3] | .hooks, .why' version)" '^not placed .*hooks=0'
}

what_a_user_may_not_read_is_unknown() {
	reload_with root_only=1
	matches "$(as_nobody lnetstat version --json | jq -r '.version.modules[1] | .state + " " + .hooks')" '^attached unknown .*denied'
}

it_says_why_the_module_is_not_loaded() {
	local file
	file=$(modinfo -n lnet_sysfs)
	defer modprobe lnet_sysfs
	rmmod lnet_sysfs
	query_is '.version | .source, .modules[1].state' 'stock loaded' version
	matches "$(why)" '^not loaded it fits this LNet.* modprobe lnet_sysfs'

	defer rm /etc/modprobe.d/site.conf
	echo 'blacklist lnet-sysfs' >/etc/modprobe.d/site.conf
	matches "$(why)" 'blacklisted'

	defer mv /tmp/hidden.ko "$file"
	mv "$file" /tmp/hidden.ko
	matches "$(why)" "not installed for Linux $(uname -r).*rebuild-stale"
}

without_lnet_it_says_that() {
	defer example_restore
	rmmod lnet_sysfs
	lnet_unconfigure
	backend_unload
	query_is .version.source 'none (LNet is not loaded)' version
	matches "$(why)" 'loads with LNet, which is not loaded'
}

test_case it_gives_anyone_the_versions_the_source_and_the_hooks
test_case it_says_when_the_module_polls
test_case what_a_user_may_not_read_is_unknown
test_case it_says_why_the_module_is_not_loaded
test_case without_lnet_it_says_that
run_cases
