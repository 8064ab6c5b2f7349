#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What fifty unprivileged readers do to lnet_selftest: LUSTRE=... scripts/lab run tests/torture/crowd.sh
#
# Fifty busy processes take CPU time from LNet whatever they read, so the same crowd on files that
# have nothing to do with LNet is the control.
set -eu -o pipefail
shopt -s inherit_errexit
# shellcheck source=tests/lib/node.sh
. "$LAB_TOP/tests/lib/node.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"
ROUNDS=5 WINDOW=3

# Messages sent each second, by the stock tool's count.
rate() {
	local before after
	before=$(sample)
	sleep $WINDOW
	after=$(sample)
	awk '{ print int(($4 - $2) / ($3 - $1)) }' <<<"$before $after"
}

sample() { stock_lnetctl stats show | awk -v now="$EPOCHREALTIME" '$1 == "send_count:" { print now, $2 }'; }

rate_beside() {
	start_crowd "$@"
	rate
	stop_crowd
}

summarise() { sort -n | awk -v name="$1" '{ v[NR] = $1 } END { print name, v[(NR + 1) / 2], "(" v[1] " to " v[NR] ")" }'; }

real_lustre || { echo "this needs real Lustre: set LUSTRE" >&2 && exit 1; }
traffic_start 8
sleep 1
mapfile -t ours < <(locking_files)
for ((round = 0; round < ROUNDS; round++)); do
	alone=$(rate)
	control=$(rate_beside /sys/class/net/lo/statistics/*)
	beside_ours=$(rate_beside "${ours[@]}")
	echo "$alone $control $beside_ours"
done >/tmp/rates
traffic_stop

awk '{ print $2 / $1 }' /tmp/rates | summarise control_against_no_readers
awk '{ print $3 / $1 }' /tmp/rates | summarise ours_against_no_readers
awk '{ print $3 / $2 }' /tmp/rates | summarise ours_against_control
