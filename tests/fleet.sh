#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat fleet doctor in the routed site, by each of its inputs: rings, a real clush and a real Prometheus.
# lab: --site=routed --timeout=2400 lustre-only long
# shellcheck disable=SC2016 # Other nodes expand the quoted text.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"

# router2 is on both nets, and no case harms it.
PROMETHEUS=http://${ROUTER2_TCP%@*}:9090
NODES='client,router[1-2],server'
declare -A named_at

start_prometheus() {
	local settings
	settings=$(cat <<-END
		global: {scrape_interval: 5s, scrape_timeout: 5s}
		scrape_configs:
		- job_name: lnet
		  static_configs:
		  - labels: {cluster: lab}
		    targets: [${CLIENT_NID%@*}:9988, ${ROUTER1_TCP%@*}:9988, 127.0.0.1:9988, ${SERVER_NID%@*}:9988]
	END
	)
	on router2 "echo ${settings@Q} >/run/prometheus.yml
		setsid -f prometheus --config.file=/run/prometheus.yml --storage.tsdb.path=/run/tsdb --web.listen-address=${PROMETHEUS#*//} &>/run/prometheus.log"
}

# The lab has no sshd. Like ssh, this takes options, a host and a command, and is silent if the host is.
use_the_labs_own_channel_as_ssh() {
	mkdir /tmp/bin
	cat >/tmp/bin/ssh <<-'END'
		#!/bin/bash
		[ "${*: -2:1}" != "$(cat /run/killed 2>/dev/null)" ] || exec sleep 1000
		exec on "${@: -2}"
	END
	chmod +x /tmp/bin/ssh
	PATH=/tmp/bin:$PATH
	printf '127.0.0.1 localhost\n%s router1\n%s router1-ib0\n' "${ROUTER1_TCP%@*}" "${ROUTER1_O2IB%@*}" >/etc/hosts
	echo 'hosts: files' >/etc/nsswitch.conf
}

start_daemons() {
	on_each "$1" 'setsid -f lnetstat record --ring /run/ring &>/run/recorder.log
		setsid -f lnetstat export --listen 0.0.0.0:9988 &>/run/exporter.log'
}

start_site() {
	# The server's clock is an hour ahead.
	on server 'date --set "+1 hour" >/dev/null'
	start_daemons "$LAB_NODES"
	start_prometheus
	use_the_labs_own_channel_as_ssh
}

# keep_asking_the_server [NID]: again and again, as a client does, until the case ends.
keep_asking_the_server() {
	local source=''
	# On 2.16 only a ping with a source can be told how long to wait.
	! is_2_16 || source=$CLIENT_NID
	ping_each_second "${1:-$SERVER_NID}" "$source"
}

# fetch NODE...: the last quarter of a minute of each one's ring.
fetch() {
	local node
	for node; do on "$node" "lnetstat bundle --from /run/ring --at '15s ago' -" >"/tmp/$node.lnetrec"; done
}

ask() {
	diagnosis=$(lnetstat fleet doctor --json "$@") || test $? -le 3
	alarms=$(jq -r '.findings[] | select(.severity != "notice") | "\(.cause) \(.hosts) \(.nids | join(",")) seen by \(.seen_by)"' <<<"$diagnosis")
}

by_recordings() {
	local node
	for node in $LAB_NODES; do [ "$node" = "$(cat /run/killed 2>/dev/null)" ] || fetch "$node"; done
	ask /tmp/{client,router1,router2,server}.lnetrec
}

by_clush() { ask -w "$NODES" --timeout "$((8 * LAB_SLOW))s"; }

by_prometheus() { ask "$PROMETHEUS" --label cluster=lab --timeout "$((8 * LAB_SLOW))s"; }

# only_alarm_is REGEX COMMAND...
only_alarm_is() {
	"${@:2}"
	[[ $alarms =~ ^$1$ && $alarms != *$'\n'* ]] || matches "${*:2}: $diagnosis" "^only this alarm: $1"
}

is_healthy() {
	"$@"
	equal "$(jq -r '"\(.status) \(.nodes_read)"' <<<"$diagnosis")" 'ok 4' "$*: $diagnosis"
}

# Leaves in named_at the time at which each input did.
every_input_names() {
	local input
	for input in by_recordings by_clush by_prometheus; do
		within 60 only_alarm_is "$1" "$input"
		named_at[$input]=$(date +%T)
		echo "$SECONDS s, $input: $(jq -r '.findings[0].summary' <<<"$diagnosis")"
	done
}

a_healthy_site_raises_no_alarm() {
	local input
	keep_asking_the_server
	for input in by_prometheus by_recordings by_clush; do within 60 is_healthy "$input"; done
	equal "$(jq -r '.notes[] | select(.text | test("clock differs")).hosts' <<<"$diagnosis")" server
	same "$(lnetstat describe --from /tmp/server.lnetrec --json | jq -r .recording.settings.lnet.lnet_transaction_timeout)" \
		"$(on server cat /sys/module/lnet/parameters/lnet_transaction_timeout)"
}

a_slow_server_is_named() {
	keep_asking_the_server
	defer on server drop_delays
	on server "silently lctl net_delay_add --source $CLIENT_NID --dest '*@o2ib' --rate 1 --latency 2"
	every_input_names 'fault-rules server (192\.168\.2\.[23]@o2ib)? seen by client.*'
	# Of a ping, unlike an RPC, a client knows only the gateway.
	within 60 only_alarm_is '(peer-slow|no-reply) .* seen by client.*' ask -w "$NODES" -x server --timeout "$((8 * LAB_SLOW))s"
	matches "$(jq -r '.findings[0].object' <<<"$diagnosis")" 'o2ib$'
}

a_dead_router_is_named() {
	keep_asking_the_server
	within 100 is_healthy by_recordings
	echo router1 >/run/killed
	defer revive_router1
	node router1 kill
	every_input_names "gateway-down router1 ($ROUTER1_TCP|$ROUTER1_O2IB) seen by .*client.*"
	matches "$diagnosis" 'router1 did not answer'
}

revive_router1() { rm /run/killed && node router1 start && start_daemons router1 && routes_come_up; }

# This comes last, as 2.15 can hang if LNet is stopped afterwards.
a_bad_server_port_is_named() {
	local started
	on server 'date --set "-1 hour" >/dev/null'
	keep_asking_the_server
	within 100 is_healthy by_recordings
	within 100 is_healthy by_prometheus
	started=$(date +%T)
	on server ip link set ib1 down
	keep_asking_the_server "${SERVER_NIDS[1]}"
	every_input_names "link-down server ${SERVER_NIDS[1]} seen by .*router.*"
	matches "$diagnosis" "${SERVER_NIDS[1]}[^;]*; server's ib1 is down since"
	# Afterwards, by its time. The rings' span ends early: later on, the pings to the dead port can cost a router its routes.
	ask "$PROMETHEUS" --at "$started" --until now --timeout 1m
	matches "$alarms" "^link-down server ${SERVER_NIDS[1]} "
	ask -w "$NODES" --ring /run/ring --at "$started" --until "${named_at[by_recordings]}" --timeout "$((60 * LAB_SLOW))s"
	matches "$alarms" "^link-down server ${SERVER_NIDS[1]} "
}

start_site || fail "the site did not start"
test_case a_healthy_site_raises_no_alarm
test_case a_slow_server_is_named
test_case a_dead_router_is_named
test_case a_bad_server_port_is_named
run_cases
