#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Real messages are made to wait at each place, for a time that the test measures.
# lab: lustre-only long
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
# shellcheck source=tests/lib/totals.sh
. "$LAB_TOP/tests/lib/totals.sh"

milliseconds() { echo $((${EPOCHREALTIME/./} / 1000)); }

greatest() { values "$1" | sort -n | tail -n 1; }

# waits_since EARLIEST PATTERN: the greatest of those ages began after EARLIEST, and runs with the clock.
waits_since() {
	local seen age
	eventually some_value_is "$2" -gt 1000
	seen=$(milliseconds)
	sleep 1
	seen=$(($(milliseconds) - seen))
	age=$(greatest "$2")
	((age >= 1000 + seen && age <= $(milliseconds) - $1)) || fail "$2 is $age ms, $(($(milliseconds) - $1)) ms after the start"
}

# beside FILE NAME: the file NAME of the partition whose FILE is not empty.
beside() { cat "$(dirname "$(grep -l . "$LNET"/messages/*/"$1")")/$2"; }

a_delayed_message_shows_its_age_its_sender_and_the_rule() {
	local started
	defer example_restore
	eventually file_is "$LNET/msgs_alloc" 0
	total_is "$LNET/messages/*/oldest_msg_ms" -eq 0
	delay_gets "$B_TCP" "$A_TCP"
	defer drop_delays
	equal "$(cat "$LNET"/{delay,drop}_rules | xargs)" '1 0'
	started=$(milliseconds)
	on_b "stock_lnetctl ping --timeout 1 --source $B_TCP $A_TCP &>/dev/null </dev/null &"
	waits_since "$started" "$LNET/messages/*/oldest_msg_ms"
	equal "$(beside oldest_msg_peer oldest_msg_peer) $(beside oldest_msg_peer oldest_msg_type)" "$B_TCP GET"
	equal "$(beside oldest_msg_peer oldest_msg_state)" receiving
	drop_delays
	eventually total_is "$LNET/messages/*/oldest_msg_ms" -eq 0
	drop_gets remote_dropped
	defer drop_nothing
	equal "$(cat "$LNET"/{delay,drop}_rules | xargs)" '0 1'
}

answered_trackers_make_the_awaited_replies_unknown() {
	local pings
	defer example_restore
	mapfile -t pings < <(yes "$B_TCP" | head -n 100)
	fill() {
		taskset 1 /usr/sbin/lnetctl ping --source "$A_TCP" "${pings[@]}" >/dev/null
		file_is "$LNET/rst_alloc" -gt 600
		beside_is trackers_unseen 1
		file_is "$directory/oldest_response_ms" ''
		file_is "$directory/awaited_responses" ''
		lacks "^lnet_awaited_responses.*cpt=.${directory##*/}." lnetstat export --print
	}
	beside_is() { directory=$(dirname "$(grep -lx "$2" "$LNET"/messages/*/"$1" | head -n 1)"); }
	eventually fill
}

an_awaited_reply_shows_its_wait_and_its_peer() {
	local started
	defer example_restore
	await_pings_at_the_end
	on_b delay_gets "$A_TCP" "$B_TCP"
	defer on_b drop_delays
	started=$(milliseconds)
	stock_lnetctl ping --timeout 30 --source "$A_TCP" "$B_TCP" &>/dev/null &
	eventually waits_since "$started" "$LNET/messages/*/oldest_response_ms"
	eventually total_is "$LNET/messages/*/awaited_responses" -eq 1
	eventually prints "^$B_TCP$" beside oldest_response_peer oldest_response_peer
}

ages_stay_right_when_the_timeout_is_raised() {
	local started timeout=/sys/module/lnet/parameters/lnet_transaction_timeout
	defer example_restore
	await_pings_at_the_end
	delay_gets "$B_TCP" "$A_TCP"
	defer drop_delays
	on_b delay_gets "$A_TCP" "$B_TCP"
	defer on_b drop_delays
	started=$(milliseconds)
	on_b "stock_lnetctl ping --timeout 1 --source $B_TCP $A_TCP &>/dev/null </dev/null &"
	stock_lnetctl ping --timeout 30 --source "$A_TCP" "$B_TCP" &>/dev/null &
	eventually some_value_is "$LNET/messages/*/oldest_response_ms" -gt 0
	eventually some_value_is "$LNET/messages/*/oldest_msg_ms" -gt 1000
	defer stock_lnetctl set transaction_timeout "$(<"$timeout")"
	stock_lnetctl set transaction_timeout $(($(<"$timeout") + 600))
	waits_since "$started" "$LNET/messages/*/oldest_msg_ms"
	waits_since "$started" "$LNET/messages/*/oldest_response_ms"
}

# The request for a session is sent at once, and B holds it back.
a_request_without_a_reply_leaves_a_posted_buffer() {
	local cookie
	defer example_restore
	total_is "$LNET/messages/*/posted_buffers" -eq 0
	on_both modprobe lnet_selftest
	defer on_both rmmod lnet_selftest
	lst_do new_session --force lab
	defer lst_do end_session
	# shellcheck disable=SC2016
	on_b 'for net in o2ib tcp; do silently lctl net_delay_add --source "*@$net" --dest "*@$net" --rate 1 --message PUT --latency 100; done'
	defer on_b drop_delays
	lst_do add_group b "$B_NID" &
	eventually total_is "$LNET/messages/*/posted_buffers" -eq 1
	equal "$(beside oldest_posted_peer oldest_posted_peer)" "$B_NID"
	cookie=$(beside oldest_posted_peer oldest_posted_cookie)
	sleep 1
	same "$(beside oldest_posted_peer oldest_posted_cookie)" "$cookie"
	on_b drop_delays
	wait $! || true
	eventually total_is "$LNET/messages/*/posted_buffers" -eq 0
}

a_message_waits_for_discovery() {
	local peer=$LNET/peers/$B_TCP started=$EPOCHSECONDS
	defer example_restore
	on_b delay_gets "$A_TCP" "$B_TCP"
	defer on_b drop_delays
	peer_del "$B_NID"
	modprobe lnet_selftest
	defer rmmod lnet_selftest
	lst_do new_session --force lab
	defer lst_do end_session
	lst_do add_group b "$B_TCP" 2>/dev/null &
	eventually file_is "$peer/discovery_msgs" 1
	eventually grep -q 'discovering.*ping_sent' "$peer/peer_flags"
	eventually file_is "$LNET/discovery_working" 1
	file_is "$peer/last_discovery" -ge "$started"
	file_is "$peer/last_discovery" -le "$EPOCHSECONDS"
	on_b drop_delays
	wait $! || true
	eventually total_is "$LNET/peers/*/discovery_msgs" -eq 0
	eventually file_is "$LNET/discovery_working" 0
}

# Eight pings wait for a connection that B never answers, and the ninth for one of their credits.
messages_wait_for_a_connection_and_for_a_credit() {
	local started pair=$O2IB/peers/$B_NID/$A_NID
	one_rail peer_credits=8
	suspend_timeout_checks
	on_b 'net_del o2ib && modprobe rdma_mock'
	await_pings_at_the_end
	defer on_b rmmod rdma_mock
	on_b "echo ${B_NID%@*}:987 >/sys/module/rdma_mock/parameters/listen"
	started=$(milliseconds)
	for _ in {1..9}; do ping_in_background "$B_NID"; done
	eventually file_is "$LNET/peers/$B_NID/$B_NID/available_tx_credits" -lt 0
	waits_since "$started" "$pair/oldest_msg_ms"
	waits_since "$started" "$LNET/peers/$B_NID/$B_NID/oldest_msg_ms"
	if since 2.16; then waits_since "$started" "$pair/connecting_ms"; fi
	file_is "$LNET/o2ib/0/ib0/descriptors_used" -ge 8
}

# B sends three requests for a test whose buffers A lost when lnet_selftest was loaded anew.
a_request_waits_for_its_services_buffer() {
	local portal=$LNET/portals/50 started
	defer example_restore
	# On tcp, a request that waits keeps the next from being received.
	on_both net_del tcp
	on_b modprobe lnet_selftest rpc_timeout=$((2 * LAB_SLOW))
	modprobe lnet_selftest
	defer on_both rmmod lnet_selftest
	on_b bulk_batch "$A_NID" 3 read 1
	# Master hangs if a session ends before its requests have, so this waits until they time out.
	defer on_b 'lst_do stop bulk && lst_do end_session'
	eventually file_is "$portal/cpts_with_buffers" -gt 0
	rmmod lnet_selftest
	eventually absent "$portal"
	modprobe lnet_selftest
	started=$(milliseconds)
	on_b lst_do run bulk
	waits_since "$started" "$portal/oldest_msg_ms"
	query_is '.queues.portals[] | select(.portal == 50) | .service, .waiting_msgs, .oldest_msg_peer' \
		"lnet_selftest 3 $B_NID" queues show
}

recovery_is_what_the_stock_tools_list() {
	local peer_ni=$LNET/peers/$B_NID/$B_NID started=$EPOCHSECONDS
	defer example_restore
	ping_peer "$B_NID" "$A_NID"
	file_is "$peer_ni/last_alive" -ge $((started - 1))
	file_is "$peer_ni/last_alive" -le "$EPOCHSECONDS"
	equal "$(cat {"$peer_ni","$LNET/o2ib/0/ib0"}/in_recovery | xargs)" '0 0'
	drop_gets remote_dropped
	defer drop_nothing
	silently stock_lnetctl peer set --nid "$B_NID" --health 0
	silently stock_lnetctl net set --nid "$A_NID" --health 0
	eventually prints "$B_NID" stock_lnetctl debug recovery --peer
	eventually prints "$A_NID" stock_lnetctl debug recovery --local
	equal "$(cat {"$peer_ni","$LNET/o2ib/0/ib0"}/in_recovery | xargs)" '1 1'
	file_is "$LNET/tcp/0/eth0/in_recovery" 0
}

# pool_size PARAMETER: ko2iblnd shares it among the partitions, and gives each at least 256.
pool_size() {
	local cpts share
	cpts=$(subdirectories "$LNET/messages" | wc -w)
	share=$(($(<"/sys/module/$LAB_KO2IBLND/parameters/$1") / cpts))
	echo $((cpts * (share > 256 ? share : 256)))
}

has_as_many_threads() { file_is "$1/threads" "$(pgrep --count "$2")"; }

threads_pools_and_the_mtu_are_what_the_system_shows() {
	local ni=$LNET/o2ib/0/ib0 queues=$LNET/lnd_queues
	total_is "$queues/ko2iblnd/scheduler_*/threads" -eq "$(pgrep --count ^kiblnd_sd_)"
	total_is "$queues/ksocklnd/rx_*/threads" -eq "$(pgrep --count ^socknal_sd)"
	eventually has_as_many_threads "$queues/ksocklnd/connd_connect" ^socknal_cd
	file_is "$ni/descriptors" "$(pool_size ntx)"
	file_is "$ni/registrations" "$(pool_size fmr_pool_size)"
	same "$(values "$O2IB/peers/*/$A_NID/conns/*/path_mtu" | xargs)" "$(lctl --net o2ib conn_list | sed -n 's/.* mtu //p' | xargs)"
	file_is "$ni/allocated_conns" "$(lctl --net o2ib conn_list | grep -c mtu)"
	matches "$(rdma link show)" "rxe_ib0/$(<"$ni/port") state $(tr '[:lower:]' '[:upper:]' <"$ni/port_state")"
}

test_case threads_pools_and_the_mtu_are_what_the_system_shows
test_case a_delayed_message_shows_its_age_its_sender_and_the_rule
test_case an_awaited_reply_shows_its_wait_and_its_peer
test_case ages_stay_right_when_the_timeout_is_raised
test_case a_request_without_a_reply_leaves_a_posted_buffer
test_case a_message_waits_for_discovery
test_case messages_wait_for_a_connection_and_for_a_credit
test_case a_request_waits_for_its_services_buffer
test_case recovery_is_what_the_stock_tools_list
test_case answered_trackers_make_the_awaited_replies_unknown
run_cases
