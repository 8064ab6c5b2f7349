#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A node with more CPU partitions than the usual two.
# lab: --partitions=4 both-builds races
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"

each_partition_has_its_directories() {
	equal "$(nproc)" 4 CPUs
	if real_lustre; then equal "$(lctl get_param -n cpu_partition_table | wc -l)" 4 "Lustre's partitions"; fi
	file_is "$LNET/cpt_count" 4
	has_subdirectories "$LNET/messages" {0..3}
	has_subdirectories "$LNET/tcp/0/eth0/cpt" {0..3}
}

# LNet counts a message on the partition that its two NIDs hash to.
the_totals_are_those_of_all_partitions() {
	eventually file_is "$LNET/msgs_alloc" 0
	echo >"$LNET/reset"
	example_ping
	eventually file_is "$LNET/send_count" 5
	query_is .statistics.send_count 5 stats show
}

test_case each_partition_has_its_directories
test_case the_totals_are_those_of_all_partitions
run_cases
