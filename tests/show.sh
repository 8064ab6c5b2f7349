#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat's show commands and its reset, typed as the requirements type them.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"

PEER_NIS='.peer[]."peer ni"[]'
PAIRS="$PEER_NIS"'."LND peer ni"[]'
B_SORTED="$B_TCP ${B_NIDS[*]:0:3}"

the_tree_is_printed_as_yaml() {
	use_link
	as_nobody /tmp/link/lnetctl stats show | grep -qx "  send_length: $(<"$LNET/send_length")"
	query_is '.net[] | ."net type", ."local NI(s)"[].nid' "lo 0@lo tcp $A_TCP o2ib ${A_NIDS[*]:0:3}" net show
	query_is '.net[]."local NI(s)"[].statistics.send_count' "$(cat "$LNET"/o2ib/0/ib?/send_count | xargs)" \
		net show --net o2ib -v
	query_is '.lnd[] | .module, .connects' "ko2iblnd $(<"$O2IB/connects") ksocklnd $(<"$SOCK/connects")" lnd show
	routing_on
	defer routing_off
	refresh
	query_is '.routing[0]."cpt[0]".small.nbuffers' "$(<"$LNET/router_buffers/0/small/nbuffers")" routing show
	eventually python3 tests/cli/compare_output.py json
}

every_stock_key_has_the_same_value() {
	real_lustre || skip "needs the stock lnetctl"
	routing_on
	defer routing_off
	stock_lnetctl udsp add --dst "$B_NID" --rte 10.9.9.9@o2ib
	defer stock_lnetctl udsp del --idx 0
	eventually python3 tests/cli/compare_output.py stock
}

peers_have_the_required_hierarchy() {
	use_link
	lnetctl peer show --connections | sed -nE 's/^( *(- )?(peer|primary nid|Multi-Rail|peer ni|nid|LND peer ni|ni|connections|connection)):.*/\1/p' >/tmp/keys
	equal "$(head -n 9 /tmp/keys)" "peer
- primary nid
  Multi-Rail
  peer ni
  - nid
    LND peer ni
    - ni
      connections
      - connection"
	query_is '.peer[] | ."primary nid", ."Multi-Rail", ."peer ni"[].nid' "$B_NID true $B_SORTED" peer show
}

lnd_peers_are_shown_only_on_request() {
	exact_example
	use_link
	lacks 'LND|connection' lnetstat peer show -v 4
	lacks connection lnetctl peer show --lnd_peer
	query_is "$PAIRS | .ni, .active_conns" \
		"${A_NIDS[0]} 2 ${A_NIDS[1]} 1 ${A_NIDS[0]} 2 ${A_NIDS[2]} 1" peer show --lnd_peer --net o2ib
}

peers_are_filtered_by_primary_nid() {
	use_link
	idle_peers_add 11
	defer idle_peers_del 11
	query_is '.peer[]."primary nid"' "$(for index in {0..10}; do idle_nid "$index"; done | xargs) $B_NID" peer show
	equal "$(lnetctl peer show --prim_nid "$(idle_nid 9)" | grep 'primary nid')" "- primary nid: $(idle_nid 9)"
	query_is "$PEER_NIS.nid" "$B_SORTED" peer show --prim_nid "$B_NID"
	query_is "$PEER_NIS.nid" "$B_SORTED" peer show --nid "$B_TCP"
	refuses "belongs to peer $B_NID" lnetctl peer show --prim_nid "$B_TCP"
	refuses 'no peer has the NID 0.0.0.0@o2ib' lnetctl peer show --prim_nid 0.0.0.0@o2ib
}

peers_are_filtered_by_net() {
	use_link
	idle_peers_add 1
	defer idle_peers_del 1
	equal "$(lnetctl peer show --net o2ib1 | grep -o '[0-9.]*@.*' | xargs)" "$B_NID ${B_NIDS[2]}"
	query_is "$PEER_NIS.nid" "$(idle_nid 0) ${B_NIDS[*]:0:2}" peer show --net o2ib0
	query_is "$PEER_NIS.nid" "$B_TCP" peer show --net tcp --prim_nid "$B_NID"
	query_is "$PEER_NIS.nid" '' peer show --net tcp --prim_nid "$(idle_nid 0)"
	refuses 'no peer is on net o2ib7' lnetctl peer show --net o2ib7
	refuses '"ib0" is not a net' lnetctl peer show --net ib0
}

nids_may_be_host_names_or_numbers() {
	use_hosts "${B_NID%@*} storage-b"$'\n'"${B_TCP%@*} b.example"
	peer_add 27@gni
	defer peer_del 27@gni
	query_is '.peer[]."primary nid"' "$B_NID" peer show --prim_nid storage-b@o2ib0
	query_is '.peer[]."primary nid"' "$B_NID" peer show --nid b.example
	query_is '.peer[]."primary nid"' 27@gni peer show --prim_nid 0x1b@gni
	refuses '"storage-c@o2ib" is not a NID' lnetstat peer show --prim_nid storage-c@o2ib
	refuses '"1.2.3@tcp" is not a NID' lnetstat peer show --prim_nid 1.2.3@tcp
}

nids_are_read_as_lustre_reads_them() {
	real_lustre || skip "needs Lustre's parser"
	use_hosts
	python3 tests/cli/compare_nids.py tools/lnet-sysfs/tests/nid_spellings.tsv
}

connections_are_shown_only_on_request() {
	exact_example
	use_link
	same "$(lnetctl peer show --prim_nid "$B_NID" --connections | sed -n 's/.*- connection: //p' | sort -n)" \
		"$(find {"$O2IB","$SOCK"}/peers/*/*/conns/* -maxdepth 0 -printf '%f\n' | sort -n)"
	equal "$(lnetctl peer show --connection | grep -c -e '- ni: ')" 5
	same "$(query "[$PAIRS.connections[].qp_num] | sort[]" peer show --connections --net o2ib)" \
		"$(rdma --json resource show cm_id | jq '.[] | select(.state == "CONNECT") | .lqpn' | sort -n | xargs)"
}

statistics_reset_resets_lnet_and_every_lnd() {
	local spelling tree resets
	use_link
	for spelling in statistics stats; do
		ping_peer "$B_NID"
		file_is "$LNET/send_count" -gt 0
		resets=$(cat {"$LNET","$O2IB","$SOCK"}/reset_count | awk '{ print $1 + 1 }')
		lnetctl "$spelling" reset
		same "$(cat {"$LNET","$O2IB","$SOCK"}/reset_count)" "$resets"
		query_is '.statistics.send_count' 0 stats show
		for tree in "$O2IB" "$SOCK"; do file_is "$tree/connects" 0; done
	done
	defer example_restore
}

anyone_may_show_and_only_root_may_reset() {
	local resets
	resets=$(<"$LNET/reset_count")
	exact_example
	equal "$(as_nobody lnetstat peer show -v 4 --connections | grep -c qp_num)" 6 connections
	refuses 'needs root' as_nobody lnetstat statistics reset
	file_is "$LNET/reset_count" "$resets"
}

any_interface_name_stays_text() { python3 tests/cli/odd_names.py; }

test_case the_tree_is_printed_as_yaml ctl-01
test_case every_stock_key_has_the_same_value
test_case peers_have_the_required_hierarchy ctl-02
test_case lnd_peers_are_shown_only_on_request ctl-03
test_case peers_are_filtered_by_primary_nid ctl-04
test_case peers_are_filtered_by_net ctl-05
test_case nids_may_be_host_names_or_numbers ctl-06
test_case nids_are_read_as_lustre_reads_them
test_case connections_are_shown_only_on_request ctl-07
test_case anyone_may_show_and_only_root_may_reset
test_case any_interface_name_stays_text
test_case statistics_reset_resets_lnet_and_every_lnd ctl-10
run_cases
