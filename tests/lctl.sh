#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The commands that take the place of lctl's, and the tables.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"

# rows JQ-FILTER ARGUMENT...: what the filter picks from each line of a table, sorted, on one line.
rows() { lnetstat "${@:2}" --json | jq -r "$1" | sort | xargs; }

every_ni_lists_its_peers_and_connections() {
	exact_example
	equal "$(as_nobody lnetstat list_nids | xargs)" "$A_TCP ${A_NIDS[*]:0:3}"
	same "$(rows '"\(.peer)-\(.local)" | gsub("192.168.|@o2ib"; "")' conn_list --net o2ib)" "$(rdma_of_b)"
	equal "$(rows '.connections' peer_list --nid "${A_NIDS[1]},${A_NIDS[2]}")" '1 1'
	equal "$(lnetstat peer show --nid "$B_NID" --connections --table | wc -l)" 10 "lines for nine connections"
}

without_the_module_the_lists_are_those_of_lctl() {
	real_lustre || skip "needs the stock lctl"
	local tcp o2ib
	exact_example
	tcp=$(rows '"\(.peer)/\(.port)"' conn_list --net tcp)
	o2ib=$(lctl --net o2ib conn_list | awk '{ sub(/^[0-9]*-/, "", $1); print $1 "/" $3 }' | sort | xargs)
	rmmod lnet_sysfs
	defer modprobe lnet_sysfs
	same "$(lnetstat list_nids | sort)" "$(lctl list_nids | sort)"
	same "$(rows '"\(.peer)/\(.port)"' conn_list --net tcp 2>/dev/null)" "$tcp"
	same "$(rows '"\(.peer)/\(.mtu)"' conn_list --net o2ib 2>/tmp/warned)" "$o2ib"
	matches "$(</tmp/warned)" "those of ${A_NIDS[1]}, ${A_NIDS[2]} are left out"
	equal "$(rows .connections peer_list 2>/dev/null)" '2 2 3'
}

# best_is NID CANDIDATE...
best_is() {
	equal "$(lnetstat which_nid "${@:2}")" "$1" "the best of ${*:2}"
	# Over netlink the stock one answers with a NID of this node.
	since 2.16 || equal "$(lctl which_nid "${@:2}")" "$1" "lctl's best of ${*:2}"
}

which_nid_chooses_the_fewest_hops_and_then_the_first_net() {
	real_lustre || skip "needs LNet's distances"
	route_add o2ib7 "$B_NID" 2
	defer example_restore
	best_is "$B_NID" "$B_TCP" "$B_NID"
	best_is "$B_TCP" 1.2.3.4@o2ib7 "$B_TCP"
	best_is 1.2.3.4@o2ib7 1.2.3.4@o2ib9 1.2.3.4@o2ib7
	best_is "$A_TCP" "$B_NID" "$A_TCP"
	refuses 'no NI and no route' lnetstat which_nid 1.2.3.4@o2ib9
}

ping_goes_from_every_ni() {
	real_lustre || skip "needs the stock lnetctl"
	local gets
	defer example_restore
	gets=$(<"$LNET/o2ib/0/ib2/sent_get")
	same "$(without_timeout_checks rows '"\(.local)=\(.result)"' ping "$B_NID" --timeout 30s)" "$(printf '%s=ok\n' "${A_NIDS[@]:0:3}" | xargs)"
	file_is "$LNET/o2ib/0/ib2/sent_get" -gt "$gets"
	same "$(rows '.detail / "," | .[]' ping "$B_TCP" --timeout 30s)" "$(printf '%s\n' "${B_NIDS[@]}" | sort | xargs)"
	refuses 'no NI and no route leads to 1.2.3.4@o2ib9' lnetstat ping 1.2.3.4@o2ib9
	on_b lnet_unconfigure
	not lnetstat ping "$B_TCP" --timeout 2s >/tmp/shown 2>/tmp/warned
	matches "$(</tmp/shown)" "$B_TCP +$A_TCP +failed +[a-z]"
	file_is /tmp/warned 'lnetstat: 1 of 1 pings failed'
}

events_and_findings_can_be_chosen_by_nid() {
	local after
	defer example_restore
	after=$(<"$LNET/event_count")
	drop_connections
	eventually prints "close +$B_TCP" lnetstat events --table --after "$after"
	equal "$(rows .peer events --table --after "$after" --nid "$A_TCP" | xargs -n 1 | uniq)" "$B_TCP"
	refuses 'no peer and no NI has any of those NIDs' lnetstat events --table --nid '10.*.*.*@o2ib9'
	test "$(date -d "$(lnetstat events --table | awk 'END { print $2 }')" +%s)" -gt $((EPOCHSECONDS - 600))

	ip link set ib1 down
	defer ip link set ib1 up
	eventually finds ni-failed "local_nid=${A_NIDS[1]}"
	diagnose --samples 2 --interval 100ms --nid '192.168.1.[3-4]@o2ib'
	found ni-failed
	diagnose --samples 2 --interval 100ms --nid "$A_TCP"
	not_found ni-failed
	matches "$diagnosis" 'findings about other objects'
	diagnose --samples 2 --interval 100ms --nid 9@gni 2>/dev/null
	equal "$verdict" 3
}

names_come_from_the_resolver() {
	use_hosts "${B_NID%@*} oss1"
	equal "$(rows .peer peer show --table --names)" oss1@o2ib
	query_is '.peer[]."peer ni"[] | select(.host) | .nid, .host' "$B_NID oss1" peer show --names
}

# It listens, and so draws no ICMP error, but never answers.
a_silent_name_server_stalls_nothing() {
	use_hosts
	echo 'hosts: dns' >/etc/nsswitch.conf
	touch /etc/resolv.conf
	cp /etc/resolv.conf /tmp/resolv.conf
	defer cp /tmp/resolv.conf /etc/resolv.conf
	printf 'nameserver 127.0.0.1\noptions timeout:30 attempts:5\n' >/etc/resolv.conf
	python3 -c 'import signal, socket; server = socket.socket(type=socket.SOCK_DGRAM); server.bind(("127.0.0.1", 53)); signal.pause()' &
	defer kill $!
	eventually prints ':53 ' ss --udp --listening --numeric
	equal "$(rows .peer peer show --table --names 2>/tmp/warned)" "$B_NID"
	matches "$(</tmp/warned)" 'has not named 1 addresses'
	refuses 'the resolver did not answer' lnetstat peer show --nid oss1@o2ib
}

# The rates times their intervals are what the test sent.
sent_by() { jq --slurp "[.[] | $1 | ((.time[0:19] + \"Z\" | fromdate) + (.time[19:23] | \"0\" + . | tonumber)) as \$t | [\$t, .\"sent/s\"]] |
	[range(1; length) as \$i | (.[\$i][0] - .[\$i - 1][0]) * .[\$i][1]] | add | round" "$2"; }

rates_are_printed_for_a_pipe() {
	local stats top
	lnetstat stats show --interval 500ms --json >/tmp/stats &
	stats=$!
	lnetstat top --batch --interval 500ms --json --nid "$B_TCP" >/tmp/top &
	top=$!
	defer kill "$stats" "$top"
	eventually test -s /tmp/stats -a -s /tmp/top
	for _ in {1..7}; do ping_peer "$B_TCP" "$A_TCP"; done
	eventually prints '^7$' sent_by . /tmp/stats
	eventually prints '^7$' sent_by 'select(.kind == "peer")' /tmp/top
	equal "$(lnetstat stats show --interval 100ms --count 2 | wc -l)" 3 lines
}

test_case every_ni_lists_its_peers_and_connections
test_case without_the_module_the_lists_are_those_of_lctl
test_case rates_are_printed_for_a_pipe
test_case names_come_from_the_resolver
test_case a_silent_name_server_stalls_nothing
test_case which_nid_chooses_the_fewest_hops_and_then_the_first_net
test_case ping_goes_from_every_ni
test_case events_and_findings_can_be_chosen_by_nid
run_cases
