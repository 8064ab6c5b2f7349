#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat top in a real terminal of 80 by 24.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

NOBODY='setpriv --reuid=65534 --regid=65534 --clear-groups'

# start_top COMMAND: afterwards the terminal says how it was left.
start_top() {
	tmux -u new-session -d -x 80 -y 24 bash -c \
		"echo before; was=\$(stty -g); $1; echo \"status \$? \$([ \$was = \$(stty -g) ] && echo restored)\"; sleep 3600"
	defer eventually not tmux has-session
	defer tmux kill-server
	eventually shows 'PEERS \('
}

shows() { matches "$(tmux capture-pane -p)" "$1"; }

terminal_is_restored() {
	eventually shows "^before.*status $1 restored"
	equal "$(tmux display -p '#{alternate_on} #{cursor_flag}')" '0 1' "the alternate screen and the cursor"
}

it_shows_rates_and_leads_down_to_a_connection() {
	local id number
	defer example_restore
	traffic_start
	start_top "$NOBODY lnetstat top --interval 100ms"
	eventually shows "$B_NID +[1-9][^"$'\n'"]*█"
	tmux send-keys Enter
	eventually shows "peer $B_NID.*CONNECTIONS"
	traffic_stop
	tmux send-keys Enter
	eventually shows 'connection [0-9]+'
	id=$(tmux capture-pane -p | grep -oP 'connection \K[0-9]+')
	# A connection has one of the two files.
	number=$(cat /sys/module/*/statistics/peers/*/*/conns/"$id"/{qp_num,local_port} 2>/dev/null || true)
	shows "(qp_num|local_port) +${number:?}\\b"
	tmux send-keys q
	terminal_is_restored 0
}

a_filter_narrows_the_peers() {
	idle_peers_add 30
	defer idle_peers_del 30
	start_top "$NOBODY lnetstat top"
	shows 'PEERS \(31\)'
	tmux send-keys / 0.17@ Enter
	eventually shows 'PEERS \(1 of 31\).*10\.1\.0\.17@o2ib'
}

a_signal_restores_the_terminal() {
	start_top "$NOBODY lnetstat top"
	pkill -x lnetstat
	terminal_is_restored 143
}

it_plays_a_recording() {
	lnetstat record --force --count 3 --interval 100ms /tmp/top.lnetrec
	start_top "lnetstat top --from /tmp/top.lnetrec"
	shows " [0-9]{2}:[0-9]{2}:[0-9]{2} at [0-9.]+ of [0-9.]+ s.*$B_NID"
}

it_shows_the_diagnosis_while_that_is_an_alarm() {
	defer example_restore
	start_top "$NOBODY lnetstat top"
	ip link set ib1 down
	defer ip link set ib1 up
	eventually shows "CRITICAL: link-down at NI ${A_NIDS[1]}"
}

without_the_module_it_says_what_is_missing() {
	rmmod lnet_sysfs
	defer modprobe lnet_sysfs
	start_top "lnetstat top"
	shows "Without the lnet_sysfs module.*$A_NID.*$B_NID"
}

test_case it_shows_rates_and_leads_down_to_a_connection
test_case a_filter_narrows_the_peers
test_case a_signal_restores_the_terminal
test_case it_plays_a_recording
test_case it_shows_the_diagnosis_while_that_is_an_alarm
test_case without_the_module_it_says_what_is_missing
run_cases
