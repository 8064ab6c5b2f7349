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
		bare*) PATH=/nowhere exec /bin/sh -c "${*: -1}" ;;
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

a_name_never_reaches_a_shell() {
	local set
	begin fault_killed_router
	# shellcheck disable=SC2016
	for set in 'a;touch it' '@$(touch it)' '`touch it`' -oProxyCommand=touch; do refused 'is not a node set' "--nodes=$set"; done
	refused 'is not the name of a host' -w a,-oBatchMode
	refused 'nodeset: ' -w 'a[1-'
	refused 'more than 200000 nodes' -w 'a[1-9999999999]'
	refused 'is empty' -w a -x a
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

# past_metrics NODE:SECONDS...: each node's last metrics and those in NODE.more, every 15 s for that long from $start.
past_metrics() {
	local entry
	for entry; do
		touch "${entry%:*}.more"
		lnetstat export --print --from "${entry%:*}" >page
		awk -v node="${entry%:*}" -v start="$start" -v span="${entry#*:}" '/^lnet_/ {
			labels = "cluster=\"lab\",instance=\"" node ":9988\""
			if (!sub(/\{/, "{" labels ",")) sub(/ /, "{" labels "} ")
			for (second = 0; second <= span; second += 15) print $0, start + second
		}' page "${entry%:*}.more"
	done
	echo '# EOF'
}

# serve NODE:SECONDS...: starts Prometheus with that history, and sets $url.
serve() {
	start=$(($(date +%s) - 7200))
	past_metrics "$@" >history
	promtool tsdb create-blocks-from openmetrics --quiet history data
	echo '{}' >prometheus.yml
	prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0 &>log &
	defer eventually not kill -0 $!
	defer kill $!
	eventually grep -q 'Server is ready' log
	url=http://$(grep -Po 'Listening on.*address=\K\S+' log)
}

prometheus_gives_the_cause_at_a_time_in_the_past() {
	begin fault_servers_port_down_under_io
	printf '%s\n' 'lnet_diagnosis_age_seconds 3' \
		'lnet_cause{cause="peer-rail-down",severity="warning",end="peer",peer_nid="192.168.2.3@o2ib"} 1' >router1.more
	serve router1:600 server:600
	ask "$url/graph?g0.expr=up" --at "$(date --date "@$((start + 300))" '+%F %T')" --label cluster=lab
	matches "$verdict $(answer '.findings[].summary')" "^2 1 of 1 node $PORT_DOWN [[:print:]]*$"
	equal "$(answer '.notes[].hosts')" server
	refused 'has no lnet_up' "$url" --at "@$start" --label 'cluster=lab"} or lnet_up{a="'
	refused 'has no lnet_up' "$url"
	refused 'did you mean .10m ago' "$url" --at 10m
	refused 'does not answer as Prometheus does' "$url/elsewhere"
	refused '^http://127.0.0.1:[0-9]+/elsewhere ' "http://user:secret@${url#*//}/elsewhere"
}

to_prometheus_a_node_whose_metrics_stop_is_evidence() {
	begin fault_routers_far_link_down
	zcat "$INCIDENTS/healthy_routed_traffic.router1.lnetrec.gz" >router1
	serve client:1800 router1:300
	ask "$url" --at "@$((start + 1200))" --until "@$((start + 1500))"
	matches "$(answer '.findings[] | .cause, .summary' | xargs -d '\n')" '^gateway-down 1 of 1 node cannot route through 192.168.8.11@tcp; router1 did not answer'
}

the_report_is_one_page_whose_text_stays_text() {
	begin fault_servers_port_down_under_io
	lnetstat fleet view --from router1 | jq -c '.host = "<script>x</script>\"\u001b"' >views
	lnetstat fleet report views server --output page.html
	lacks '<script|<link|src=|href="[^#]|url\(' cat page.html
	matches "$(<page.html)" "Timeline.*Who cannot reach whom.*to server.*&lt;script&gt;.*peer-rail-down"
	fails_with 'exists; --force replaces it' lnetstat fleet report server --output page.html
	lacks $'\e' eval 'lnetstat fleet doctor views server || test $? = 2'
}

a_file_that_cannot_be_read_costs_only_its_node() {
	begin fault_servers_port_down_under_io
	echo garbage >broken
	ask router1 server broken
	matches "$(answer '.findings[0].summary, .not_read[].text')" "$PORT_DOWN.*broken.*not a recording"
	refused 'missing.*No such file' server missing
	echo '{"lnetstat_view": 1} trailing' >views
	refused 'views", line 1' views
}

simulated_faults_are_named_first_and_noise_raises_no_alarm() {
	begin fault_killed_router
	python3 "$top/tests/bench/fleet.py" bin/lnetstat 1 1000 1 >figures
	equal "$(grep -E '^(faults|named_first|false_alarms) ' figures | xargs)" 'faults 15 named_first 15 false_alarms 0' "$(<figures)"
}

cargo build --quiet --locked --manifest-path tools/Cargo.toml --bin lnetstat || exit

test_case clush_gives_what_the_recordings_give
test_case a_node_that_does_not_answer_is_evidence
test_case a_name_never_reaches_a_shell
test_case folded_names_mean_to_clustershell_what_they_meant
test_case prometheus_gives_the_cause_at_a_time_in_the_past
test_case to_prometheus_a_node_whose_metrics_stop_is_evidence
test_case the_report_is_one_page_whose_text_stays_text
test_case a_file_that_cannot_be_read_costs_only_its_node
test_case simulated_faults_are_named_first_and_noise_raises_no_alarm
run_cases
