#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat export, scraped by hand and by a real Prometheus server.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/exporter.sh
. "$LAB_TOP/tests/lib/exporter.sh"

SERVER=127.0.0.1:9090
SENT="lnet_ni_sent_messages_total{nid=\"$A_NID\"}"

start_exporter() {
	setpriv --reuid=65534 --regid=65534 --clear-groups lnetstat export "$@" 2>/tmp/exporter.log &
	defer eventually not kill -0 $!
	defer kill $!
	eventually scrape
}

has_a_series_for_each_connection() {
	local connections
	connections=$(rdma resource show cm_id | grep -c 'state CONNECT')
	same "$(lnetstat export --print --per-connection | grep -c '^lnet_connection_credits{')" "$connections"
}

every_metric_passes_promtool() {
	routing_on
	defer routing_off
	as_nobody lnetstat export --print --per-peer --per-connection >/tmp/metrics
	promtool check metrics </tmp/metrics
	not grep -vE '^(#|lnet_|$)' /tmp/metrics
	eventually has_a_series_for_each_connection
	lnetstat export --print --lustrefs-names >/tmp/metrics
	grep -qx "lustre_send_count_total{nid=\"$A_TCP\"} $(<"$LNET/tcp/eth0/send_count")" /tmp/metrics
}

it_listens_on_loopback_only() {
	start_exporter
	equal "$(ss -Htln 'sport = :9988' | awk '{ print $4 }')" 127.0.0.1:9988
	refuses 'cannot listen on 127.0.0.1:9988' lnetstat export
}

more_peers_make_no_more_series() {
	local before
	before=$(lnetstat export --print | wc -l)
	idle_peers_add 40
	defer idle_peers_del 40
	lnetstat export --print >/tmp/metrics
	grep -qx 'lnet_peers 41' /tmp/metrics
	same "$(wc -l </tmp/metrics)" "$before" lines
}

counters_carry_on_across_a_reset_and_lnet_unloading() {
	local sent
	defer example_restore
	start_exporter
	sent=$(<"$LNET/o2ib/ib0/send_count")
	metric_is "$SENT" "$sent"
	echo >"$LNET/reset"
	ping_peer "$B_NID" "$A_NID"
	ping_peer "$B_NID" "$A_NID"
	eventually metric_is "$SENT" $((sent + 2))

	lnet_unconfigure
	eventually metric_is lnet_up 0
	backend_unload
	eventually lacks '^lnet_exporter_module_loaded ' scrape
	metric_is lnet_up 0
	metric_is lnet_exporter_read_success 1
	example_restore
	eventually metric_is lnet_up 1
	eventually metric_is "$SENT" $((sent + 2 + $(<"$LNET/o2ib/ib0/send_count")))
}

idle_and_slow_clients_do_not_keep_a_scrape_out() {
	local client
	start_exporter
	for _ in {1..200}; do
		exec {client}<>/dev/tcp/127.0.0.1/9988
		printf 'GET /met' >&"$client"
	done
	metric_is lnet_up 1
	test "$(find "/proc/$(pgrep -x lnetstat)/fd" -ignore_readdir_race -type l | wc -l)" -lt 80
}

it_writes_a_textfile_and_graphite_lines() {
	mkdir /tmp/textfiles
	defer rm -r /tmp/textfiles
	(umask 077 && lnetstat export --textfile /tmp/textfiles/lnet.prom)
	equal "$(cd /tmp/textfiles && stat -c '%n %a' .[!.]* ./* | xargs)" '.lnet.prom.state 600 ./lnet.prom 644'
	grep -q '^lnet_diagnosis_age_seconds ' /tmp/textfiles/lnet.prom
	as_nobody grep -qx 'lnet_up 1' /tmp/textfiles/lnet.prom
	mkdir /tmp/textfiles/directory
	refuses 'not a regular file' lnetstat export --textfile /tmp/textfiles/directory --no-diagnosis
	test ! -e /tmp/textfiles/.directory.state
	lnetstat export --graphite >/tmp/graphite
	not grep -vE '^node-a(\.[a-zA-Z0-9_-]+)+ -?[0-9]+(\.[0-9]+)? [0-9]{10}$' /tmp/graphite
	grep -q '^node-a.lnet_ni_health.nid.192_168_1_2-o2ib 1000 ' /tmp/graphite
}

single_runs_carry_the_counters_on() {
	local sent
	write() { lnetstat export --textfile /tmp/carried.prom --no-diagnosis; }
	defer rm /tmp/carried.prom /tmp/.carried.prom.state
	write
	sent=$(<"$LNET/o2ib/ib0/send_count")
	grep -qxF "$SENT $sent" /tmp/carried.prom
	echo >"$LNET/reset"
	ping_peer "$B_NID" "$A_NID"
	eventually file_is "$LNET/o2ib/ib0/send_count" 1
	write
	grep -qxF "$SENT $((sent + 1))" /tmp/carried.prom

	refuses 'carried.prom. is not the state of an export' lnetstat export --print --state /tmp/carried.prom
	cp /tmp/carried.prom /tmp/.carried.prom.state
	matches "$(write 2>&1)" 'is not the state of an export.*the counters start anew'
	grep -qxF "$SENT 1" /tmp/carried.prom
	equal "$(write 2>&1)" ''
}

a_full_disk_leaves_no_stale_textfile() {
	mkdir /tmp/small
	defer rmdir /tmp/small
	mount -t tmpfs -o size=256k tmpfs /tmp/small
	defer umount /tmp/small
	lnetstat export --textfile /tmp/small/lnet.prom --interval 500ms --no-diagnosis 2>/tmp/exporter.log &
	defer eventually not kill -0 $!
	defer kill $!
	eventually grep -qx 'lnet_up 1' /tmp/small/lnet.prom
	eventually fill_and_find_no_textfile
	grep -q 'No space left on device.*the file is gone' /tmp/exporter.log
	rm /tmp/small/filler
	eventually grep -qx 'lnet_up 1' /tmp/small/lnet.prom
}

fill_and_find_no_textfile() {
	not dd if=/dev/zero of=/tmp/small/filler bs=4K oflag=append conv=notrunc status=none 2>/dev/null
	sleep 1
	test ! -e /tmp/small/lnet.prom
}

# ask QUERY: the server's answer, one value a line.
ask() { curl --silent --fail --data-urlencode "query=$1" "$SERVER"/api/v1/query | jq -r '.data.result[].value[1]'; }

answer_is() { same "$(ask "$1" | xargs)" "$2" "$1"; }

start_prometheus() {
	cat >/tmp/prometheus.yml <<-END
		global: {scrape_interval: 2s, evaluation_interval: 2s}
		rule_files: [$LAB_TOP/packaging/prometheus/lnet.rules.yml]
		scrape_configs:
		- job_name: lnet
		  static_configs: [{targets: ["127.0.0.1:9988", "${B_TCP%@*}:9988"]}]
	END
	prometheus --config.file=/tmp/prometheus.yml --storage.tsdb.path=/tmp/tsdb --web.listen-address="$SERVER" \
		&>/tmp/prometheus.log &
	defer rm -r /tmp/tsdb
	defer eventually not kill -0 $!
	defer kill $!
}

# Gives every panel of the dashboard something to show.
show_symptoms_at_rest() {
	routing_on
	if real_lustre; then
		silently stock_lnetctl set recovery_limit 1
		defer stock_lnetctl set recovery_limit 0
		peer_add 10.9.0.1@o2ib 10.9.0.2@o2ib
		silently stock_lnetctl peer set --nid 10.9.0.2@o2ib --health 500
	else
		standin set_peer "${B_NIDS[1]}" lpni_healthv 500
	fi
	not ping_peer 192.168.2.99@o2ib "$A_NID" 2>/dev/null
}

# panel_query TITLE ROLE
panel_query() {
	jq -r --arg title "$1" '.panels[] | select(.title == $title).targets[0].expr' packaging/grafana/lnet.json |
		sed "s/\$instance/.*/g; s/\$cluster/.*/g; s/\$role/$2/g"
}

has_an_answer() { test -n "$(ask "$1")"; }

prometheus_scrapes_both_nodes_and_answers_every_query_of_the_dashboard() {
	local queries query under_load=()
	defer example_restore
	start_exporter
	on_b "modprobe lnet_sysfs; setsid -f lnetstat export --listen ${B_TCP%@*}:9988 &>/dev/null"
	defer on_b pkill -x lnetstat
	start_prometheus
	within 60 answer_is 'sum(lnet_up)' 2
	ping_peer "$B_TCP" "$A_TCP"
	eventually answer_is "lnet_ni_received_messages_total{nid=\"$B_TCP\"}" "$(on_b cat "$LNET/tcp/eth0/recv_count")"

	show_symptoms_at_rest
	# shellcheck disable=SC2016
	mapfile -t queries < <(jq -r '.. | .expr? // empty' packaging/grafana/lnet.json |
		sed 's/$instance/.*/g; s/$cluster/.*/g; s/$role/.*/g; s/$__rate_interval/1m/g')
	test ${#queries[@]} -gt 20
	# A routes now, and B does not.
	eventually answer_is "$(panel_query 'Failed NIs' router | sed 's/^sum(1 -/count(/')" "$(lnetstat export --print | grep -c '^lnet_ni_up{')"
	equal "$(ask "$(panel_query 'Failed NIs' server)")" ''
	# An overload is kept short, as on a slow machine its transfers time out.
	for query in "${queries[@]}"; do has_an_answer "$query" || under_load+=("$query"); done
	overload_start
	for query in "${under_load[@]}"; do eventually has_an_answer "$query"; done
	traffic_stop

	ip link set ib1 down
	defer ip link set ib1 up
	eventually answer_is "ALERTS{alertname=\"LNetNIFailed\", nid=\"${A_NIDS[1]}\"}" 1
	within 60 answer_is "lnet_cause{cause=\"link-down\", nid=\"${A_NIDS[1]}\", end=\"local\"}" 1
}

without_the_module_it_exports_what_lnet_gives() {
	local sent
	sent=$(<"$LNET/tcp/eth0/send_count")
	rmmod lnet_sysfs
	defer modprobe lnet_sysfs
	lnetstat export --print >/tmp/metrics
	grep -qx 'lnet_exporter_module_loaded 0' /tmp/metrics
	grep -qx "lnet_ni_sent_messages_total{nid=\"$A_TCP\"} $sent" /tmp/metrics
	not grep lnet_lnd_ /tmp/metrics
}

test_case every_metric_passes_promtool
test_case it_listens_on_loopback_only
test_case more_peers_make_no_more_series
test_case it_writes_a_textfile_and_graphite_lines
test_case single_runs_carry_the_counters_on
test_case a_full_disk_leaves_no_stale_textfile
test_case idle_and_slow_clients_do_not_keep_a_scrape_out
test_case without_the_module_it_exports_what_lnet_gives
test_case counters_carry_on_across_a_reset_and_lnet_unloading
test_case prometheus_scrapes_both_nodes_and_answers_every_query_of_the_dashboard
run_cases
