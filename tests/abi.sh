#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# docs/ABI and the running tree describe the same files.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/held_ni.sh
. "$LAB_TOP/tests/lib/held_ni.sh"

# One anchored regex for each What: line. A <placeholder> stands for all or part of one name.
documented() {
	grep -rh '^What:' "$LAB_TOP/docs/ABI" | sed -E 's/^What:\s*//; s/\./\\./g; s/<[^>]*>/[^\/]+/g; s/.*/^&$/'
}

# Several kinds have directories only after the fact.
make_every_kind_of_directory() {
	routing_on
	route_add o2ib7 "$B_NID"
	# Nothing in the lab has these addresses.
	ping_peer 192.168.2.99@o2ib "$A_NID" 2>/dev/null &
	ping_peer 192.168.8.99@tcp "$A_TCP" 2>/dev/null &
	eventually test -d "$LNET/router_buffers"
	eventually test -d "$O2IB/failed_peers/192.168.2.99@o2ib"
	eventually test -d "$SOCK/failed_peers/192.168.8.99@tcp"
	wait
	refresh
}

# Directories end in a slash.
list_tree() {
	find "$LNET" "$O2IB" "$SOCK" /sys/module/lnet_sysfs/parameters /dev/lnet_sysfs -ignore_readdir_race \
		-type d -printf '%p/\n' -o -print | sed "s|^/sys/module/$LAB_KO2IBLND/|/sys/module/ko2iblnd/|"
}

the_tree_can_show_everything() {
	defer example_restore
	make_every_kind_of_directory
	list_tree >/tmp/abi-listing
	hold_the_ni
	net_del tcp &
	eventually test -e "$LNET/deletions/$A_TCP/age_ms"
	find "$LNET/deletions" -type d -printf '%p/\n' -o -print >>/tmp/abi-listing
	release_the_ni
	wait $!
}

every_file_and_link_is_documented() {
	test -s /tmp/abi-listing
	equal "$(grep -v '/$' /tmp/abi-listing | grep -vEf <(documented) || true)" '' "undocumented"
}

# releases.sh checks the files that are left out here.
everything_documented_exists() {
	local patterns missing
	patterns=$(documented | grep -vFf <(files_of_other_releases | sed 's|.*|/&$|'))
	missing=$(awk 'NR == FNR { paths[$0]; next } { for (path in paths) if (path ~ $0) next; print }' /tmp/abi-listing - <<<"$patterns")
	equal "$missing" '' "documented, and not in the tree"
}

test_case the_tree_can_show_everything
test_case every_file_and_link_is_documented
test_case everything_documented_exists
run_cases
