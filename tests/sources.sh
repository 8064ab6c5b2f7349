#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The library's ways to read a node, and its C interface.
# lab: races
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

gcc -Wall -Wextra -Werror -Itools/capi/include tests/cli/dump.c -llnet_sysfs -o /tmp/dump

# One regex for each field that docs/ABI gives no file.
snapshot_only() {
	grep -r 'Snapshot only: ' docs/ABI | sed -E 's/.*sysfs-statistics-([a-z-]+):.*only: ([a-z_]+).*/ \1\/[^ ]* \2=/; y/-/_/'
}

# dumps_agree ROOT: the snapshot and a walk of ROOT give the same fields, values and kinds.
dumps_agree() {
	snapshot=$(/tmp/dump | grep -vf <(snapshot_only) | sort)
	same "$(/tmp/dump "$1" | sort)" "$snapshot" records
}

dump_has_the_files_send_count() {
	/tmp/dump | grep -x "lnet peer_ni/$B_NID/$B_NID send_count=$(<"$LNET/peers/$B_NID/$B_NID/send_count") .* bits32" >/dev/null
}

shows_agree() {
	same "$(lnetstat "$@" --source tree 2>&1)" \
		"$(lnetstat "$@" --source snapshot 2>&1 | grep -vf <(snapshot_only | sed -E 's/.* (.*)=/^ *\1: /'))" "$*"
}

the_snapshot_and_the_tree_give_the_same_records() {
	defer example_restore
	routing_on
	defer routing_off
	route_add o2ib7 "$B_NID"
	idle_peers_add 2
	defer idle_peers_del 2
	refresh
	# Two reads agree only at rest. After a message times out, real Lustre pings the NI until its health is back.
	within 120 dumps_agree /sys/module
	equal "$(cut -d' ' -f2 <<<"$snapshot" | cut -d/ -f1 | grep -v failed_peer | sort -u | xargs)" \
		'conn counters gateway lnd lnd_peer lnd_queue messages ni ni_cpt node peer_ni portal route router_pool'
	eventually dump_has_the_files_send_count
	eventually shows_agree peer show -v 4 --connections --nid "$B_TCP" --net o2ib
	eventually shows_agree peer show -v 4 --connections --net tcp
}

a_copied_tree_can_be_read() {
	exact_example
	mkdir /tmp/copy
	defer rm -r /tmp/copy
	# cp cannot read the write-only files, and says so.
	cp -r --parents "$LNET" "$O2IB" "$SOCK" /tmp/copy 2>/dev/null || true
	query_is '.peer[]."peer ni"[]."LND peer ni"[].active_conns' '3 2 1 2 1' --root /tmp/copy peer show --lnd_peer
	chmod 0 "/tmp/copy$LNET/send_count"
	as_nobody lnetstat --root /tmp/copy stats show >/tmp/shown 2>/tmp/warned
	matches "$(</tmp/warned)" '^lnetstat: [^:]*/send_count": Permission denied[^:]*$'
	grep -q recv_count /tmp/shown
}

c_programs_get_differences_and_errors() {
	equal "$(/tmp/dump --delta send_count "bash -c '. tests/lib/node.sh; ping_peer $B_NID; ping_peer $B_NID'")" 2
	equal "$(/tmp/dump --errors)" '-22 an argument is NULL
-22 "ib" is not a net: unknown type of net
-22 the NID needs a buffer of 6 bytes
-2 no peer has the NID 1@gni
-2 no connection has the id 999999
-2 the record has no field "nothing"'
}

a_busy_device_makes_it_walk_the_tree() {
	exact_example
	# shellcheck disable=SC2016
	as_nobody bash -c 'while exec {held}</dev/lnet_sysfs; do :; done 2>/dev/null
		lnetstat peer show --source snapshot; lnetstat peer show --connections' >/tmp/shown 2>/tmp/warned
	matches "$(</tmp/warned)" '^lnetstat: "/dev/lnet_sysfs": Device or resource busy[^:]*.lnetstat: /dev/lnet_sysfs: .*, so this is from the tree$'
	equal "$(grep -c qp_num /tmp/shown)" 6
}

a_walk_leaves_out_only_the_peers_that_vanish() {
	local round generation
	generation=$(<"$LNET/generation")
	touch /tmp/churn
	while [ -e /tmp/churn ]; do idle_peers_add 20 && refresh && idle_peers_del 20; done &
	defer eventually not kill -0 $!
	defer rm /tmp/churn
	eventually file_is "$LNET/generation" -gt "$generation"
	for round in {1..20}; do
		lnetstat peer show -v 4 --source tree >/tmp/shown 2>/tmp/warned
		file_is /tmp/warned ''
		equal "$(grep -c -e '- nid: 1[79]2' /tmp/shown)" 4 "B's NIDs in round $round"
		same "$(grep -c 'health value' /tmp/shown)" "$(grep -c -e '- nid: ' /tmp/shown)" "whole peers"
	done
}

no_file_can_be_read_until_its_directory_has_them_all() {
	local preempt=/sys/kernel/debug/sched/preempt
	# It gets a new thread, on any CPU.
	defer reload
	defer eval "echo $(grep -oP '\(\K\w+' "$preempt") >$preempt"
	echo full >"$preempt"
	python3 -m half_made "$LNET/peers/$(idle_nid 0)/$(idle_nid 0)" 'idle_peers_add 1' 'idle_peers_del 1'
}

# reload [PARAMETER...]
reload() { rmmod lnet_sysfs && modprobe lnet_sysfs "$@"; }

past_max_peers_only_the_walk_is_short_and_says_so() {
	idle_peers_add 5
	defer idle_peers_del 5
	defer reload
	reload max_peers=2
	query_is '.peer | length' 6 peer show
	matches "$(lnetstat peer show --source tree 2>&1 >/dev/null)" 'peers of lnet are past max_peers'
	lnetstat doctor --samples 2 --interval 100ms >/dev/null
	matches "$(lnetstat doctor --samples 2 --interval 100ms --source tree || true)" '^LNET UNKNOWN.*past max_peers'
	prints $'\nlnet_peers' lnetstat export --print
	lacks '^lnet_peers' lnetstat export --print --source tree 2>/dev/null
}

root_only_is_one_clear_refusal() {
	defer reload
	reload root_only=1
	refuses 'permission denied' as_nobody lnetstat peer show
}

without_the_module_its_options_fail_naming_it() {
	local command
	defer modprobe lnet_sysfs
	lnetstat events --follow >/tmp/shown 2>/tmp/warned &
	# It waits in poll() or ppoll(), by their numbers.
	eventually grep -qE '^(7|271) ' "/proc/$!/syscall"
	eventually rmmod lnet_sysfs
	eventually not kill -0 $!
	not wait $!
	matches "$(</tmp/warned)" 'lnet_sysfs'
	for command in 'peer show --lnd_peer' 'peer show --connections' 'lnd show' events 'stats reset' \
		"peer del --prim_nid $B_NID" "peer del connection --nid $B_NID --id 1"; do
		# shellcheck disable=SC2086
		refuses 'lnet_sysfs module.* is not loaded' lnetstat $command
	done
}

dump_without_values() { /tmp/dump | sed 's/=[^ ]*//' | grep -v '^lnet node'; }

# dumps_only FIELDS: each field has a name and a kind that are among those lines.
dumps_only() {
	local dumped
	dumped=$(dump_without_values)
	not grep -vxFf <(echo "$1") <<<"$dumped"
}

without_the_module_fields_keep_their_names_and_kinds() {
	local modules_fields
	defer example_restore
	routing_on
	route_add o2ib7 "$B_NID"
	modules_fields=$(dump_without_values)
	rmmod lnet_sysfs
	dumps_only "$modules_fields"
}

the_stock_lnetctl_can_be_the_source() {
	real_lustre || skip "needs the stock lnetctl"
	defer example_restore
	routing_on
	rmmod lnet_sysfs
	eventually python3 tests/cli/compare_output.py stock --source stock
	matches "$(lnetstat peer show --source stock 2>&1 >/dev/null)" 'from the stock lnetctl: no LND peers'
	query_is '.peer[]."peer ni"[].nid' "$B_TCP" peer show --prim_nid "$B_NID" --net tcp --source stock
	refuses 'no peer has the NID' lnetstat peer show --nid 1.2.3.4 --source stock
	routing_off
	lnet_unconfigure
	refuses 'LNet is not configured' lnetstat peer show --source stock
}

# From 2.16, the stock `peer show -v 4` would oops the node with either number.
through_the_stock_lnetctl_many_peers_do_no_harm() {
	real_lustre || skip "needs the stock lnetctl"
	local credits='.peer[]."peer ni"[] | .nid, .available_tx_credits, .min_tx_credits, .min_rtr_credits'
	defer example_restore
	idle_peers_add 30
	query_is '[.peer[]."peer ni"[]."health stats" | values] | length' 34 peer show -v 4 --source stock 2>/dev/null
	idle_peers_add 50 30
	same "$(query "$credits" peer show -v 4 --net o2ib --source stock 2>/dev/null)" "$(query "$credits" peer show -v 4 --net o2ib)" credits
	since 2.16 || return 0
	matches "$(lnetstat peer show --source stock 2>&1 >/dev/null)" 'with only its credits'
	matches "$(lnetstat doctor --source stock --samples 2 --interval 100ms || true)" '^LNET UNKNOWN'
}

test_case the_snapshot_and_the_tree_give_the_same_records
test_case a_copied_tree_can_be_read
test_case c_programs_get_differences_and_errors
test_case a_busy_device_makes_it_walk_the_tree
test_case no_file_can_be_read_until_its_directory_has_them_all
test_case a_walk_leaves_out_only_the_peers_that_vanish
test_case past_max_peers_only_the_walk_is_short_and_says_so
test_case root_only_is_one_clear_refusal
test_case without_the_module_its_options_fail_naming_it
test_case without_the_module_fields_keep_their_names_and_kinds
test_case the_stock_lnetctl_can_be_the_source
test_case through_the_stock_lnetctl_many_peers_do_no_harm
run_cases
