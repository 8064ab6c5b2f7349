#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A reset zeroes counters, re-arms water marks, and touches nothing else.
# lab: both-builds races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

B=$LNET/peers/$B_NID
COUNTERS=("$LNET/"{send,recv}_{count,length} {"$LNET/"{o2ib,tcp}"/0/*","$B/*"}/{send,recv}_count)

gauges() {
	grep . "$LNET"/msgs_alloc "$LNET"/{o2ib,tcp}/0/*/{health_value,status,{available,max}_tx_credits} \
		"$B"/*/{health_value,available_{tx,rtr}_credits,refcount} \
		"$O2IB"/peers/*/*/{active_conns,last_alive,conns/*/{qp_num,{,outstanding_,reserved_}credits}} \
		"$SOCK"/peers/*/*/{active_conns,conns/*/local_port}
}

# A keep-alive can move a gauge, so callers try again; a reset that wrote one would do so every time.
reset_keeps_gauges() {
	local before
	before=$(gauges) && echo >"$1/reset" && same "$(gauges)" "$before" gauges
}

any_write_zeroes_lnets_counters() {
	local text pattern resets
	for text in $'\n' 0 'anything at all'; do
		ping_peer "$B_NID" "$A_NID"
		on_b ping_peer "$A_TCP" "$B_TCP"
		eventually file_is "$LNET/msgs_alloc" 0
		for pattern in "${COUNTERS[@]}"; do
			total_is "$pattern" -gt 0
		done
		resets=$(<"$LNET/reset_count")
		printf %s "$text" >"$LNET/reset"
		for pattern in "${COUNTERS[@]}"; do total_is "$pattern" -eq 0; done
		file_is "$LNET/reset_count" $((resets + 1))
	done
	ping_peer "$B_NID" "$A_NID"
	file_is "$LNET/o2ib/ib0/sent_get" 1
}

gauges_keep_their_values() {
	local tree
	ping_peer "$B_NID" "$A_NID"
	for tree in "$LNET" "$O2IB" "$SOCK"; do
		reset_keeps_gauges "$tree" || reset_keeps_gauges "$tree"
	done
}

water_marks_start_again_from_the_gauges() {
	local directory
	defer example_restore
	overload_start
	eventually some_value_is "$B/*/min_tx_credits" -lt 0
	traffic_stop
	eventually file_is "$LNET/msgs_alloc" 0
	file_is "$LNET/msgs_max" -gt 0
	echo >"$LNET/reset"
	file_is "$LNET/msgs_max" 0
	for directory in "$B"/*/ "$LNET"/o2ib/0/*/cpt/*; do
		file_is "$directory/min_tx_credits" "$(<"$directory/available_tx_credits")"
	done
}

traffic_in_flight_is_unharmed() {
	local ids
	defer example_restore
	traffic_start 8
	ids=$(connection_ids "$O2IB")
	for _ in {1..10}; do
		eventually file_is "$LNET/send_count" -gt 2
		echo | tee "$LNET/reset" "$O2IB/reset" "$SOCK/reset" >/dev/null
	done
	same "$(connection_ids "$O2IB" | grep -xF "$ids")" "$ids" "connections"
	traffic_stop
	# Zeroing this gauge with messages in flight, as `lnetctl stats reset` does, leaves it wrapped.
	eventually file_is "$LNET/msgs_alloc" 0
	eventually total_is "$B/*/available_tx_credits" -eq "$(total "$B/*/max_ni_tx_credits")"
}

# lnd_reset TREE OTHER_TREE
lnd_reset() {
	local resets others
	example_restore
	eventually file_is "$1/connects" -gt 0
	eventually file_is "$2/connects" -gt 0
	resets=$(<"$1/reset_count") others=$(<"$2/reset_count")
	echo >"$1/reset"
	total_is "$1/*connects" -eq 0
	total_is "$1/peers/*/*/*connects" -eq 0
	file_is "$1/closes" 0
	file_is "$1/reset_count" $((resets + 1))
	total_is "$1/peers/*/*/active_conns" -gt 0
	file_is "$2/reset_count" "$others"
	file_is "$2/connects" -gt 0
	file_is "$LNET/send_count" -gt 0
}

ko2iblnds_reset_clears_only_its_totals() { lnd_reset "$O2IB" "$SOCK"; }

ksocklnds_reset_clears_only_its_totals() { lnd_reset "$SOCK" "$O2IB"; }

only_root_can_reset() {
	local file before
	before=$(cat {"$LNET","$O2IB","$SOCK"}/reset_count)
	for file in {"$LNET","$O2IB","$SOCK"}/reset "$LNET/refresh"; do
		fails_with 'Permission denied' as_nobody tee "$file" <<<1
		equal "$(stat -c %a:%U "$file")" 200:root "$file"
	done
	same "$(cat {"$LNET","$O2IB","$SOCK"}/reset_count)" "$before"
}

any_user_can_read_everything_else() {
	local files=(find "$LNET" "$O2IB" "$SOCK" -type f ! -name reset ! -name refresh)
	equal "$("${files[@]}" ! -perm 444)" '' "files that are not 0444"
	same "$(as_nobody "${files[@]}" -exec cat {} + | wc -l)" "$("${files[@]}" | wc -l)" "lines read"
}

refresh
test_case any_write_zeroes_lnets_counters sysfs-18
test_case gauges_keep_their_values sysfs-18 sysfs-19 sysfs-20
test_case only_root_can_reset sysfs-18 sysfs-19 sysfs-20
test_case any_user_can_read_everything_else sysfs-05 sysfs-09 sysfs-17
test_case water_marks_start_again_from_the_gauges sysfs-18
test_case traffic_in_flight_is_unharmed sysfs-18 sysfs-19 sysfs-20
test_case ko2iblnds_reset_clears_only_its_totals sysfs-19
test_case ksocklnds_reset_clears_only_its_totals sysfs-20
run_cases
