#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat fleet with a real clush and a real Prometheus, on loopback. The nodes are recordings of real Lustre.
# lab: cargo
top=$(cd "$(dirname "$0")/../.." && pwd)
[ -n "${TOOLCHAIN_TAR:-}" ] || exec "$top/scripts/toolchain" bash "$top/tests/host/fleet.sh"
# shellcheck source=tests/lib/ktap.sh
. "$top/tests/lib/ktap.sh"
# shellcheck source=tests/lib/wait.sh
. "$top/tests/lib/wait.sh"
cd "$top" || exit

INCIDENTS=$top/tools/lnetstat/tests/data/incidents
DRAWN=$top/tools/lnetstat/tests/data/drawn
PORT_DOWN="cannot reach 192.168.2.3@o2ib; server's ib1 is down since"

# begin INCIDENT: makes a directory with the recording of each node, and changes to it.
begin() {
	local file node
	scratch=$(mktemp -d)
	defer rm -rf "$scratch"
	cd "$scratch" || return
	mkdir bin
	cp "$CARGO_TARGET_DIR/debug/lnetstat" bin
	PATH=$scratch/bin:$PATH
	for file in "$INCIDENTS/$1".*; do
		node=${file%.lnetrec.gz}
		zcat "$file" >"${node##*.}"
	done
	# Like ssh, it gives the command to a shell. A node is its recording.
	cat >bin/ssh <<-'END'
		#!/bin/bash
		host=${*: -2:1}
		case $host in
		frozen*) exec sleep 1000 ;;
		off*) echo "ssh: connect to host $host port 22: No route to host" >&2 && exit 255 ;;
		locked*) printf '%s\n' 'Authorized uses only.' "admin@$host: Permission denied (publickey)." >&2 && exit 255 ;;
		bare*) echo 'Authorized uses only.' >&2 && PATH=/nowhere exec /bin/sh -c "${*: -1}" ;;
		esac
		echo 'Welcome to this node'
		[[ ${*: -1} == *--from=* ]] || exec sh -c "${*: -1} --from $host"
		cd "$host.home" && exec sh -c "${*: -1}"
	END
	chmod +x bin/ssh
}

# ask ARGUMENT...: leaves the JSON in $diagnosis, and the exit status in $verdict.
ask() {
	verdict=0
	diagnosis=$(lnetstat fleet doctor --json "$@") || verdict=$?
}

answer() { jq -r "$1" <<<"$diagnosis"; }

refused() {
	ask "${@:2}" 2>/dev/null
	equal "$verdict" 3
	matches "$(answer .error)" "$1"
}

clush_gives_what_the_recordings_give() {
	local findings
	begin fault_servers_port_down_under_io
	ask router1 server
	findings=$(answer '.findings[] | del(.first_seen, .last_seen, .summary)')
	ask -w 'router[1-2] server,' -x router2
	same "$(answer '.findings[] | del(.first_seen, .last_seen, .summary)')" "$findings"
	matches "$verdict $(answer '.findings[0].summary')" "^2 1 of 1 node $PORT_DOWN"

	for node in router1 server; do mkdir "$node.home" && mv "$node" "$node.home/a ring; \$(touch it)"; done
	# shellcheck disable=SC2016
	ask -w router1,server --ring 'a ring; $(touch it)' --at 2026-01-01
	same "$(answer '.findings[] | del(.first_seen, .last_seen, .summary)')" "$findings"
	test ! -e server.home/it
}

a_node_that_does_not_answer_is_evidence() {
	begin fault_killed_router
	ask -w 'client,server,frozen[1-3],off[1-2],bare1' --timeout 5s
	equal "$(answer '"\(.nodes_read) of \(.nodes)", (.not_read[] | "\(.hosts): \(.text)")')" "2 of 8
frozen[1-3]: nothing came within 9 s
off[1-2]: ssh: connect to host port 22: No route to host
bare1: /bin/sh: 1: lnetstat: not found"
	matches "$(answer '.findings[].summary')" '^2 of 2 nodes cannot reach 192.168.8.11@tcp; .* frozen\[1-3\],off\[1-2\] did not answer.$'
	ask -w off1
	equal "$verdict $(answer .status)" '3 unknown'
}

a_node_that_refuses_the_login_is_up_whatever_its_banner() {
	begin fault_killed_router
	ask -w client,server,locked1
	equal "$(answer '.not_read[].text')" 'admin@locked1: Permission denied (publickey).'
	lacks 'did not answer' answer '.findings[].summary'
}

sudo_is_put_before_the_command() {
	begin fault_killed_router
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' 'echo "$1 $2" >sudo-ran' 'shift' 'exec "$@"' >bin/sudo
	chmod +x bin/sudo
	ask -w client --sudo
	equal "$(answer .nodes_read) $(<sudo-ran)" '1 -n lnetstat'
}

# ClusterShell 1.8 takes quadratic time to read such names one by one.
clush_is_given_the_hosts_as_one_set() {
	begin fault_killed_router
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/bash' 'while [ "$1" != --hostfile ]; do shift; done' 'cp "$2" given' >bin/clush
	chmod +x bin/clush
	ask -w "$(echo x1000c{0..3}s{0..7}b0n{0,1})"
	equal "$(<given)" 'x1000c[0-3]s[0-7]b0n[0-1]'
}

a_gateway_that_is_off_or_hangs_costs_only_its_branch() {
	local gateway
	begin fault_servers_port_down_under_io
	mkdir clustershell
	# Its ssh is this test's, which runs a gateway's command nowhere.
	for gateway in off1 frozen1; do
		printf '[routes]\n%s: %s\n%s: off[7-8]\n' "$(uname -n | cut -d. -f1)" "$gateway" "$gateway" >clustershell/topology.conf
		XDG_CONFIG_HOME=$scratch ask -w 'router1,server,off[7-8]' --timeout 5s
		matches "$(answer '.findings[0].summary')" "$PORT_DOWN"
		matches "$(answer '.not_read[] | "\(.hosts): \(.text)"')" '^off\[7-8\]: (clush: TREE MODE|clush did not end)'
	done
}

one_node_under_two_names_is_one_and_a_nid_may_pass_on() {
	begin healthy_routed_traffic
	lnetstat fleet view --from server >viewed
	cp server server-ib0
	ask -w server,server-ib0
	equal "$(answer '"\(.nodes) \(.status)"')" '1 ok'
	jq -c '., .host = "SERVER.example.org", (.host = "old" | .times[] -= 3e9)' viewed >views
	ask views
	equal "$(answer '"\(.nodes) \(.status)"')" '2 ok'
	jq -c '., .host = "other"' viewed >views
	ask views
	equal "$(answer '.findings[0].cause')" duplicate-nid
	jq -c '.boot_id = "1", (.boot_id = "2" | .host = "SERVER")' viewed >views
	ask views
	equal "$(answer '.findings[0].cause')" duplicate-nid
}

a_name_never_reaches_a_shell() {
	local set
	begin fault_killed_router
	# shellcheck disable=SC2016
	for set in 'a;touch it' '@$(touch it)' '`touch it`' -oProxyCommand=touch; do refused 'is not a node set' "--nodes=$set"; done
	refused 'is not the name of a host' -w a,-oBatchMode
	refused 'nodeset: ' -w 'a[1-'
	refused 'more than 200000 nodes' -w 'a[1-9999999999]'
	refused 'is empty' -w a -x a
	refused ruoters -w 'a[1,3],@ruoters'
	test ! -e it
}

folded_names_mean_to_clustershell_what_they_meant() {
	local names
	begin fault_killed_router
	names=$(echo n{7..12} n0{8,9} c{098..102} c99 r{1..3}n{01..11} oss{9,10}-ib{0,1} mds 10.0.0.{1..3} | xargs -n 1 | sort)
	jq -Rc '{lnetstat_view: 1, host: ., notes: ["a note"]}' <<<"$names" >views
	ask views
	same "$(nodeset --expand "$(answer '.notes[0].hosts')" | xargs -n 1 | sort)" "$names"
	matches "$(answer '.notes[0].hosts')" 'r2n\[01-11\]'
}

# past_metrics NODE:SECONDS...: each node's last metrics and those in NODE.more, every $scrape seconds for that long from $start.
# $labels can replace the target's labels, with NODE for its name, $until can choose an earlier time,
# and $no_diagnosis leaves that out.
past_metrics() {
	local entry
	for entry; do
		touch "${entry%:*}.more"
		lnetstat export --textfile page --from "${entry%:*}" ${no_diagnosis:+--no-diagnosis} ${until:+--until "@$until"}
		awk -v node="${entry%:*}" -v start="$start" -v span="${entry#*:}" -v scrape="${scrape:-15}" \
			-v labels="${labels:-cluster=\"lab\",instance=\"NODE:9988\"}" '/^(lnet|node)_/ {
			sub(/NODE/, node, labels)
			if (!sub(/\{/, "{" labels ",")) sub(/ /, "{" labels "} ")
			for (second = 0; second <= span; second += scrape) print $0, start + second
		}' page "${entry%:*}.more"
	done
	echo '# EOF'
}

# serve NODE:SECONDS...: starts Prometheus with that history, and sets $url.
serve() {
	start=$(($(date +%s) - 7200))
	past_metrics "$@" >history
	start_prometheus
}

start_prometheus() {
	promtool tsdb create-blocks-from openmetrics --quiet history data
	echo "{${settings:-}}" >prometheus.yml
	prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0 \
		--query.max-samples="${most_samples:-50000000}" &>log &
	defer eventually not kill -0 $!
	defer kill $!
	eventually grep -q 'Server is ready' log
	url=http://$(grep -Po 'Listening on.*address=\K\S+' log)
}

prometheus_gives_the_cause_at_a_time_in_the_past() {
	begin fault_servers_port_down_under_io
	printf '%s\n' 'lnet_diagnosis_age_seconds 3' \
		'lnet_cause{cause="peer-rail-down",severity="warning",end="peer",peer_nid="192.168.2.3@o2ib"} 1' >router1.more
	# Those two lines are what an earlier release's exporter gives.
	no_diagnosis=1 serve router1:600 server:600
	ask "$url/graph?g0.expr=up" --at "$(date --date "@$((start + 300))" '+%F %T')" --label cluster=lab
	matches "$verdict $(answer '.findings[].summary')" "^2 1 of 1 node $PORT_DOWN [[:print:]]*$"
	equal "$(answer '.notes[].hosts')" server
	refused 'has no lnet_up' "$url" --at "@$start" --label 'cluster=lab"} or lnet_up{a="'
	refused 'has no lnet_up' "$url"
	refused 'did you mean .10m ago' "$url" --at 10m
	refused 'does not answer as Prometheus does' "$url/elsewhere"
	refused '^http://127.0.0.1:[0-9]+/elsewhere ' "http://user:secret@${url#*//}/elsewhere"
}

# One Prometheus has all the incidents, each as a cluster.
prometheus_gives_what_the_recordings_give() {
	local directory incident first='.findings[0] | "\(.cause) at \(.object), or \(.other_suspects): \(.remedy)"' until
	begin healthy_routed_traffic
	start=$(($(date +%s) - 7200))
	for directory in "$DRAWN"/*; do
		incident=${directory##*/}
		cp -r "$directory" .
		ask "$directory"/*.lnetrec
		# One fault ends by itself, just before the recordings do.
		until=$(($(date --date "$(answer .ended)" +%s) - 3))
		ask "$directory"/*.lnetrec --at "@$((until - 5))" --until "@$until"
		equal "$((verdict == 1 || verdict == 2))" 1 "$incident has an alarm"
		answer "$first" >"$incident/expected"
		# shellcheck disable=SC2046
		(cd "$incident" && labels="cluster=\"$incident\",instance=\"NODE\"" past_metrics $(printf '%s:120 ' *.lnetrec))
	done >all
	sed '/^# EOF/d' all >history
	echo '# EOF' >>history
	start_prometheus
	for directory in "$DRAWN"/*; do
		ask "$url" --at "@$((start + 30))" --label "cluster=${directory##*/}"
		same "$(answer "$first")" "$(<"${directory##*/}/expected")"
	done
}

prometheus_gives_each_episode_apart() {
	begin healthy_routed_traffic
	start=$(($(date +%s) - 7200))
	past_metrics server:900 | sed '/^# EOF/d' >history
	for second in {0..120..15} {600..720..15}; do
		echo "lnet_complaint{cluster=\"lab\",instance=\"server:9988\",cause=\"fault-rules\",severity=\"warning\",end=\"local\"} 1 $((start + second))"
	done >>history
	echo '# EOF' >>history
	start_prometheus
	ask "$url" --at "@$start" --until "@$((start + 900))"
	equal "$(answer '[.findings[].cause] | join(" ")')" 'fault-rules fault-rules'
}

to_prometheus_a_node_whose_metrics_stop_is_evidence() {
	begin fault_routers_far_link_down
	zcat "$INCIDENTS/healthy_routed_traffic.router1.lnetrec.gz" >router1
	no_diagnosis=1 serve client:1800 router1:300
	ask "$url" --at "@$((start + 1200))" --until "@$((start + 1500))"
	matches "$(answer '.findings[] | .cause, .summary' | xargs -d '\n')" '^gateway-down 1 of 1 node cannot route through 192.168.8.11@tcp; router1 did not answer'
}

# is_ok SECONDS: for a span of that length.
is_ok() {
	ask "$url" --at "@$((start + 307))" --until "@$((start + 307 + $1))"
	equal "$(answer '"\(.status), \(.nodes_read) of \(.nodes)"')" 'ok, 3 of 3' "$diagnosis"
}

a_healthy_site_is_ok_at_the_default_interval_with_an_agent_on_each_node() {
	begin healthy_routed_traffic
	scrape=60 labels='instance="127.0.0.1:9988",node="NODE"' serve {client,router1,server}:1800
	is_ok 60
	is_ok 300
}

nodes_that_no_label_tells_apart_are_refused() {
	begin healthy_routed_traffic
	echo 'lnet_node_info{host="other",role="client"} 1' >server.more
	labels='instance="127.0.0.1:9988"' serve server:600
	refused 'are both 127.0.0.1:9988' "$url" --at "@$start" --until "@$((start + 60))"
}

a_span_that_is_over_the_servers_limit_is_read_in_parts() {
	local node
	begin healthy_routed_traffic
	for node in client router1 server; do seq -f 'lnet_route_up{net="o2ib9",gateway="10.9.0.%g@tcp"} 1' 50 >"$node.more"; done
	most_samples=12000 serve {client,router1,server}:1800
	is_ok 900
}

a_reply_that_is_partial_is_not_ok() {
	begin healthy_routed_traffic
	# Nothing can listen on port 0.
	settings="remote_read: [{url: 'http://127.0.0.1:0/read', read_recent: true}]" serve server:600
	ask "$url" --at "@$((start + 300))"
	matches "$verdict $(answer '.notes[].text')" '^3 .*reply is partial'
}

an_old_textfile_is_not_read() {
	begin healthy_routed_traffic
	echo 'node_textfile_mtime_seconds{file="/var/lib/lnetstat/lnet.prom"} 1000' >server.more
	echo 'node_textfile_mtime_seconds{file="other.prom"} 1000' >client.more
	serve server:600 client:600
	ask "$url" --at "@$((start + 300))"
	equal "$verdict $(answer '.not_read[] | "\(.hosts): \(.text)"')" '3 server: its textfile is over 10 minutes old'
}

has_all_nodes() { [ "$(curl -s "$url/api/v1/query" -d "query=count(lnet_up)&time=$((start + 5000))&nocache=1" | jq -r '.data.result[0].value[1]')" = 3 ]; }

victoria_metrics_gives_the_same_for_a_long_span() {
	begin healthy_routed_traffic
	start=$(($(date +%s) / 60 * 60 - 14400))
	url=http://127.0.0.1:$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	victoria-metrics -storageDataPath=data -httpListenAddr="${url#*//}" -memory.allowedBytes=100MB &>log &
	defer eventually not kill -0 $!
	defer kill $!
	eventually curl -sf "$url/health"
	scrape=60 past_metrics {client,router1,server}:5400 | sed '/^#/d; s/$/000/' | curl -sf --data-binary @- "$url/api/v1/import/prometheus"
	eventually has_all_nodes
	is_ok 3600
}

the_report_is_one_page_whose_text_stays_text() {
	begin fault_servers_port_down_under_io
	lnetstat fleet view --from router1 | jq -c '.host = "<script>x</script>\"\u001b"' >views
	lnetstat fleet report views server --output page.html
	lacks $'\e' cat page.html
	lacks '<script|<link|src=|href="[^#]|url\(' cat page.html
	matches "$(<page.html)" "Timeline.*received by all nodes, up to [1-9].*Who cannot reach whom.*to server.*&lt;script&gt;.*peer-rail-down"
	fails_with 'exists; --force replaces it' lnetstat fleet report server --output page.html
	lacks $'\e' eval 'lnetstat fleet doctor views server || test $? = 2'
}

a_file_that_cannot_be_read_costs_only_its_node() {
	begin fault_servers_port_down_under_io
	echo garbage >broken
	ask router1 server broken
	matches "$(answer '.findings[0].summary, .not_read[].text')" "$PORT_DOWN.*broken.*not a recording"
	refused 'missing.*No such file' server missing
	{ echo 'Welcome to this node' && echo '{"lnetstat_view": 1, "ho' && lnetstat fleet view --from router1 | sed 's/^/router1: /'; } >views
	ask views server
	matches "$(answer '"\(.nodes_read) of \(.nodes)", .findings[0].summary, .not_read[].text')" "^2 of 3.*$PORT_DOWN.*views., line 2"
}

simulated_faults_are_named_first_and_noise_raises_no_alarm() {
	begin fault_killed_router
	python3 "$top/tests/bench/fleet.py" bin/lnetstat 1 1000 1 >figures
	equal "$(grep -E '^(faults|named_first|false_alarms) ' figures | xargs)" 'faults 24 named_first 24 false_alarms 0' "$(<figures)"
}

cargo build --quiet --locked --manifest-path tools/Cargo.toml --bin lnetstat || exit

test_case clush_gives_what_the_recordings_give
test_case a_node_that_does_not_answer_is_evidence
test_case a_node_that_refuses_the_login_is_up_whatever_its_banner
test_case sudo_is_put_before_the_command
test_case clush_is_given_the_hosts_as_one_set
test_case a_gateway_that_is_off_or_hangs_costs_only_its_branch
test_case one_node_under_two_names_is_one_and_a_nid_may_pass_on
test_case a_name_never_reaches_a_shell
test_case folded_names_mean_to_clustershell_what_they_meant
test_case prometheus_gives_the_cause_at_a_time_in_the_past
test_case prometheus_gives_what_the_recordings_give
test_case prometheus_gives_each_episode_apart
test_case to_prometheus_a_node_whose_metrics_stop_is_evidence
test_case a_healthy_site_is_ok_at_the_default_interval_with_an_agent_on_each_node
test_case nodes_that_no_label_tells_apart_are_refused
test_case a_span_that_is_over_the_servers_limit_is_read_in_parts
test_case a_reply_that_is_partial_is_not_ok
test_case an_old_textfile_is_not_read
test_case victoria_metrics_gives_the_same_for_a_long_span
test_case the_report_is_one_page_whose_text_stays_text
test_case a_file_that_cannot_be_read_costs_only_its_node
test_case simulated_faults_are_named_first_and_noise_raises_no_alarm
run_cases
