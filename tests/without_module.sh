#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Reading LNet through its own ioctls.
# lab: both-builds long
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"

unload() {
	rmmod lnet_sysfs
	defer modprobe lnet_sysfs
}

# As doctor.sh's, but as root.
diagnose() {
	verdict=0
	diagnosis=$(lnetstat doctor --json --samples 2 --interval 100ms "$@") || verdict=$?
}

show_everything() {
	local command
	for command in 'stats show' 'routing show -v' 'net show -v 4' 'route show -v 4' 'peer show -v 4'; do
		# shellcheck disable=SC2086
		lnetstat $command --json
	done
}

# LNet pings its gateway and what has lost health, so both readings must fit between two pings.
# Nothing slow comes between them, such as removing thousands of peers' directories.
agrees_with_the_module() {
	modprobe lnet_sysfs max_peers=0
	show_everything >/tmp/with
	rmmod lnet_sysfs
	show_everything >/tmp/without
	python3 tests/cli/compare_sources.py /tmp/with /tmp/without
}

# Values that are otherwise 0, or equal to their neighbours, would hide a wrong offset.
make_values_differ() {
	local fault field value=1
	ni_add o2ib1 ib3 peer_credits=16 credits=512 conns_per_peer=3 cpts=1
	if real_lustre; then
		defer delete_policies
		stock_lnetctl udsp add --src "${A_NIDS[1]}" --priority 3
		stock_lnetctl udsp add --src tcp --priority 5
		stock_lnetctl udsp add --dst "${B_NIDS[1]}" --priority 7
		stock_lnetctl udsp add --src "${A_NIDS[2]}" --dst "${B_NIDS[1]}"
		stock_lnetctl udsp add --dst "$B_TCP" --rte 10.9.0.1@o2ib
		for fault in local_{interrupt,dropped,dropped,timeout,timeout,timeout} remote_{error,timeout,timeout}; do
			drop_gets "$fault"
			stock_lnetctl ping --timeout 1 --source "$A_NID" "$B_NID" &>/dev/null || true
			drop_nothing
		done
		return
	fi
	for field in lpni_{txqnob,{,min}{tx,rtr}credits,healthv,ping_count,next_ping,sel_priority} \
		lpni_hstats.hlt_{network_timeout,remote_{dropped,error,timeout}} lpni_stats.el_drop_stats.co_{ack,get,hello,put,reply}_count; do
		standin set_peer "$B_TCP" "$field" $((value += 3))
	done
	for field in ni_{healthv,ping_count,next_ping,sel_priority} ni_hstats.hlt_local_{aborted,dropped,error,interrupt,no_route,timeout}; do
		standin set_ni "$A_TCP" "$field" $((value += 3))
	done
	standin set_peer "${B_NIDS[1]}" lpni_txcredits -56
	standin set_peer "$B_TCP" lpni_recovery 1
	standin set_credits "$A_NID" 1 tq_credits -7
	standin prefer_gateway "$B_TCP" 10.9.0.1@o2ib
	standin prefer_source "${B_NIDS[1]}" "${A_NIDS[2]}"
}

every_field_agrees_with_the_modules() {
	defer example_restore
	make_values_differ
	route_add o2ib7 "$B_NID" 2 5
	# More than one request has room for.
	peer_add 1@gni {2..9}@gni
	routing_on
	within 60 agrees_with_the_module
	# A router that nobody pings marks its NIs down and pushes that to every peer. With thousands that
	# do not answer, its counts would never be at rest.
	routing_off
	if real_lustre; then idle_peers_add 2500; else idle_peers_add 300; fi
	within 60 agrees_with_the_module
}

# ioctls NUMBER COMMAND...: how many of LNet's ioctl with that number the command makes.
ioctls() {
	strace --follow-forks --trace=ioctl --const-print-style=raw --output=/tmp/trace "${@:2}" &>/dev/null
	grep -c "ioctl([0-9]*, $(printf 0xc0b865%02x "$1")" /tmp/trace || true
}

# The recovery queues (104) and each partition's router buffers (89) take every partition of the net lock.
a_sample_makes_no_request_that_it_does_not_need() {
	defer example_restore
	idle_peers_add 20
	unload
	equal "$(ioctls 104 lnetstat export --print)" 0 "requests for a recovery queue"
	if real_lustre; then
		equal "$(ioctls 109 lnetstat peer show -v 4)" 0 "requests for policies"
		within 60 agrees_with_the_module
		defer delete_policies
		stock_lnetctl udsp add --dst "$B_TCP" --priority 7
		equal "$(ioctls 109 lnetstat peer show -v 4)" 24 "requests for policies"
		delete_policies
		within 60 agrees_with_the_module
	fi
	idle_peers_del 20
	routing_on
	equal "$(ioctls 89 lnetstat routing show)" 3 "requests for the buffers of two partitions"
}

a_nid_that_may_be_in_recovery_is_not_shown_as_out_of_it() {
	local nid=10.9.0.1@o2ib
	defer example_restore
	peer_add "$nid"
	unload
	query_is '.. | .in_recovery? // empty' 0 peer show -v 4 --nid "$nid"
	# LNet does not queue a NID that it has never heard from.
	if real_lustre; then silently stock_lnetctl peer set --nid "$nid" --health 500; else standin set_peer "$nid" lpni_healthv 500; fi
	query_is '.. | .in_recovery? // empty' '' peer show -v 4 --nid "$nid"
	if real_lustre; then
		drop_gets remote_dropped
		defer drop_nothing
		silently stock_lnetctl peer set --nid "$B_NID" --health 0
	else
		standin set_peer "$B_NID" lpni_healthv 0
		standin set_peer "$B_NID" lpni_recovery 1
	fi
	eventually query_is ".peer[].\"peer ni\"[] | select(.nid == \"$B_NID\") | .. | .in_recovery? // empty" 1 peer show -v 4
}

no_process_runs_for_a_peer() {
	defer idle_peers_del 100
	idle_peers_add 100
	unload
	strace --follow-forks --successful-only --trace=execve --output=/tmp/trace lnetstat export --print --per-peer >/tmp/metrics
	equal "$(grep -c '^lnet_peer_health{' /tmp/metrics)" 104 "peer NIDs with a health"
	# Itself, and from 2.17 the stock lnetctl for the NIs' latencies.
	test "$(grep -c execve /tmp/trace)" -le 2
	lacks '"peer"' cat /tmp/trace
	refuses 'not loaded.*needs root' as_nobody lnetstat net show
}

peers_that_come_and_go_are_no_error() {
	local round
	defer idle_peers_del 300
	idle_peers_add 300
	unload
	touch /tmp/churn
	while [ -e /tmp/churn ]; do idle_peers_add 30 500 && idle_peers_del 30 500; done &
	defer eventually not kill -0 $!
	defer rm /tmp/churn
	for round in {1..10}; do
		lnetstat peer show --table >/tmp/shown 2>/tmp/warned
		equal "$(grep -c '^10\.1\.[01]\..* 1000$' /tmp/shown)" 300 "lasting peers in round $round"
		equal "$(wc -l </tmp/warned)" 1 "lines in $(</tmp/warned)"
	done
}

long_nids_are_not_cut_short_or_lost() {
	since 2.16 || skip "needs IPv6"
	defer example_restore
	peer_add 2001:db8::1@tcp 10.7.0.1@tcp
	peer_add 10.7.0.2@tcp 2001:db8::2@tcp
	unload
	if real_lustre; then
		query_is '.peer[] | ."primary nid", (."peer ni"[] | .nid, ."health stats"."health value")' \
			"10.7.0.2@tcp 10.7.0.2@tcp 1000 2001:db8::2@tcp 1000 2001:db8::1@tcp 10.7.0.1@tcp 1000 2001:db8::1@tcp 1000" \
			peer show -v 2 --nid '10.7.0.*'
	else
		# There is no stock lnetctl to ask.
		query_is '.peer[]."peer ni"[].nid' 10.7.0.2@tcp peer show --nid '10.7.0.*'
		diagnose
		equal "$verdict" 3
		matches "$diagnosis" 'IPv6 addresses are left out'
	fi
}

without_debugfs_only_the_credits_of_partitions_are_missing() {
	unload
	diagnose
	equal "$verdict $(jq '.not_checked | has("ni-credits")' <<<"$diagnosis")" '0 false'
	umount /sys/kernel/debug
	defer mount -t debugfs debugfs /sys/kernel/debug
	diagnose
	equal "$verdict $(jq '.not_checked | has("ni-credits"), has("health")' <<<"$diagnosis" | xargs)" '0 true false'
	query_is '.peer[]."peer ni"[]."health stats"."health value"' '1000 1000 1000 1000' peer show -v 2
}

# IOC_LIBCFS_ADD_LOCAL_NI loads the LND with the mutex held. The netlink request of later releases loads it first.
add_gip_ni() {
	python3 - <<-'END'
		import fcntl, struct
		request = bytearray(struct.pack("IIQ", 4096, 0x1000B, 14 << 48) + b"eth1").ljust(4096, b"\0")
		fcntl.ioctl(open("/dev/lnet"), 0xC0B8655F, request)
	END
}

hold_the_mutex() {
	if real_lustre; then
		mkdir -p /etc/modprobe.d
		echo 'install kgnilnd /bin/sleep 3600' >/etc/modprobe.d/hang.conf
		defer rm /etc/modprobe.d/hang.conf
		add_gip_ni &>/dev/null &
		eventually pgrep --full '^/bin/sleep 3600' >/dev/null
		holder=$(pgrep --full '^/bin/sleep 3600')
	else
		echo hold 3600000 >/proc/standin &
		holder=$!
		eventually grep -q msleep_interruptible "/proc/$holder/stack"
	fi
	defer eval "kill $holder 2>/dev/null || true"
}

helpers() { ps -e -o stat= -o comm= | awk '$2 == "lnet_ioctl" && $1 !~ /Z/' | wc -l; }

# Each substitution also shows that no stuck process keeps the pipe open.
a_held_mutex_is_a_finding_and_strands_one_process() {
	unload
	hold_the_mutex
	diagnose --timeout 1s
	equal "$verdict" 2
	found api-mutex-held severity=critical
	not_found lnet-down
	refuses 'did not answer within 1s.*ln_api_mutex' lnetstat peer show --timeout 1s
	refuses 'did not answer within 1s.*ln_api_mutex' lnetstat stats show --timeout 1s --source stock
	not lnetstat export --timeout 1s --textfile /tmp/lnet.prom 2>/dev/null
	equal "$(grep -v '^#' /tmp/lnet.prom | xargs)" \
		'lnet_up 0 lnet_exporter_read_success 0 lnet_api_mutex_held 1 lnet_node_info{host=node-a,role=none} 1'
	lnetstat record --timeout 1s --count 1 --force /tmp/held.lnetrec
	chown nobody /tmp/held.lnetrec
	eventually prints '^1$' helpers

	kill "$holder"
	eventually prints '^0$' helpers
	diagnose
	not_found api-mutex-held
	diagnose --from /tmp/held.lnetrec
	found api-mutex-held
}

lnet_is_down_when_it_is_unconfigured_or_unloaded() {
	defer example_restore
	rmmod lnet_sysfs
	lnet_unconfigure
	refuses 'LNet is not configured' lnetstat peer show
	diagnose
	found lnet-down severity=critical
	backend_unload
	refuses 'LNet is not loaded' lnetstat peer show
	diagnose
	equal "$verdict $(jq -r '.findings[].evidence' <<<"$diagnosis")" '2 LNet is not loaded.'
	matches "$(lnetstat export --print)" $'\nlnet_up 0\n.*\nlnet_exporter_read_success 1\n'
}

test_case no_process_runs_for_a_peer
test_case peers_that_come_and_go_are_no_error
test_case without_debugfs_only_the_credits_of_partitions_are_missing
test_case a_held_mutex_is_a_finding_and_strands_one_process
test_case long_nids_are_not_cut_short_or_lost
test_case a_sample_makes_no_request_that_it_does_not_need
test_case a_nid_that_may_be_in_recovery_is_not_shown_as_out_of_it
test_case every_field_agrees_with_the_modules
test_case lnet_is_down_when_it_is_unconfigured_or_unloaded
run_cases
