#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The link named lnetctl prints and returns what the stock one does.
# lab: lustre-only
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"

outcome() { "$@" 2>&1 && echo 'status 0' || echo "status $?"; }

is_as_stock() { same "$(outcome lnetctl "$@")" "$(outcome stock_lnetctl "$@")" "lnetctl $*"; }

text_and_status_are_the_stock_ones() {
	local command
	use_link
	for command in 'stats show' 'routing show' 'route show' 'net show' 'net show -v' 'net show --net tcp9' 'peer list' \
		'peer show'{,' -v',' -v 2',' -v 3',' -v 4'} "peer show --nid $B_TCP -v 4" 'peer show --nid 1.2.3.4@tcp' \
		'peer del --prim_nid '{1.2.3.4@tcp,foobar,"$B_TCP"} 'peer del --nid 1.2.3.4@tcp' 'peer show --help'; do
		# shellcheck disable=SC2086
		eventually is_as_stock $command
	done
}

# From 2.16 the stock one would oops on them all, so it is asked for one peer at a time.
one_by_one() {
	local nid
	echo peer:
	for nid in $(stock_lnetctl peer list | sed -n 's/.* nid: //p'); do stock_lnetctl peer show --nid "$nid" "$@" | sed 1d; done
}

many_peers_are_as_one_by_one() { same "$(lnetctl peer show "$@")" "$(one_by_one "$@")" "peer show $*"; }

many_peers_are_shown_in_the_stock_layout_and_order() {
	use_link
	defer example_restore
	idle_peers_add 30
	is_as_stock peer list
	is_as_stock peer show
	eventually many_peers_are_as_one_by_one -v 4
	rmmod lnet_sysfs
	is_as_stock peer show
	equal "$(lnetctl peer show -v 4 | grep -c 'health value: 1000')" 34 "healthy peer NIDs"
}

the_stock_list_is_not_run_if_the_release_is_unknown() {
	use_link
	mv /dev/lnet /dev/lnet.away
	defer mv /dev/lnet.away /dev/lnet
	refuses 'can crash some releases' lnetctl peer show -v 4
}

deleting_a_locked_primary_is_no_failure() {
	use_link
	defer example_restore
	stock_lnetctl peer add --prim_nid 10.7.0.1@tcp --nid 10.7.0.2@tcp --lock_prim
	lnetctl peer del --prim_nid 10.7.0.1@tcp 2>/tmp/warned
	matches "$(</tmp/warned)" 'LNet kept it'
	query_is '.peer[]."peer ni"[].nid' 10.7.0.1@tcp peer show --nid 10.7.0.1@tcp
}

test_case text_and_status_are_the_stock_ones
test_case many_peers_are_shown_in_the_stock_layout_and_order
test_case the_stock_list_is_not_run_if_the_release_is_unknown
test_case deleting_a_locked_primary_is_no_failure
run_cases
