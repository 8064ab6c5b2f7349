#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random requests, failing allocations and a short torture, under KASAN, lockdep and kmemleak.
# lab: --debug --timeout=3000 long both-builds races
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

# shellcheck source=tests/torture/checks.sh
. "$LAB_TOP/tests/torture/checks.sh"

# Each attempt takes seconds. STRIDE=1 fails every allocation but those of single files, which are alike.
# Labs can share that work: STRIDE=2 with FIRST=1 in one, and FIRST=2 in another.
: "${STRIDE:=}" "${SEED:=1}"

the_kernel_is_preemptible_checks_memory_and_locks_and_has_two_partitions() {
	matches "$(</sys/kernel/debug/sched/preempt)" '\(full\)'
	grep -q ' __asan_load8' /proc/kallsyms
	test -e /sys/kernel/debug/kmemleak
	report_lockdep
	file_is "$LNET/cpt_count" 2
}

# The portable build imports nothing from the kernel's Rust. It calls KASAN for each access, where the C checks in line.
the_build_is_the_one_asked_for_and_kasan_checks_its_rust() {
	local symbols
	symbols=$(nm "$(modinfo -n lnet_sysfs)")
	if [ -n "$LAB_PORTABLE" ]; then
		matches "$symbols" ' U __asan_load8_noabort'
		lacks ' U _R' echo "$symbols"
	else
		matches "$symbols" ' U _R'
	fi
}

# fail_allocations ACTION [STRIDE [but_files]]
fail_allocations() { python3 -m allocations "$@"; }

a_request_without_memory_fails_and_changes_nothing() {
	fail_allocations snapshot
	fail_allocations peer_snapshot
	fail_allocations delete
}

a_tree_without_memory_is_short_says_so_and_recovers() {
	defer example_restore
	# The whole tree is listed at each attempt.
	lnet_unconfigure
	lnet_configure
	ni_add o2ib ib0
	# Without hooks, the refresh that is made to fail gets to the change before the module's thread does.
	reload_with hooks=0
	fail_allocations peer 23
	fail_allocations peer "${STRIDE:-5}" but_files
	fail_allocations ni "${STRIDE:-7}" but_files
	real_lustre || fail_allocations connection "${STRIDE:-5}" but_files
	our_log_has_no_address
}

# What the hooks report is entered by the module's own thread.
a_connection_without_memory_is_counted_and_gets_its_directory_later() {
	local peer=${B_NIDS[1]} thread
	defer example_restore
	drop_connections
	eventually has_no_connection
	echo >"$O2IB/reset"
	thread=/proc/$(pgrep --exact lnet_sysfs)
	python3 -m injectors
	defer eval "echo 0 >$thread/make-it-fail"
	echo 1 >"$thread/make-it-fail"
	eventually ping_peer "$peer" "$A_NID"
	eventually some_value_is "$LNET/incomplete" -gt 0
	some_value_is "$O2IB/connects" -gt 0
	some_value_is "$O2IB/totals_evicted" -gt 0
	has_no_connection
	echo 0 >"$thread/make-it-fail"
	eventually file_is "$LNET/incomplete" 0
	test -n "$(subdirectories "$O2IB/peers/$peer/$A_NID/conns")"
}

has_no_connection() { equal "$(connection_ids "$O2IB")" '' connections; }

a_load_without_memory_fails_cleanly_or_recovers() {
	defer example_restore
	lnet_unconfigure
	fail_allocations load "${STRIDE:-19}" but_files
}

going_without_memory_leaks_nothing() {
	defer modprobe lnet_sysfs
	check_for_leaks
}

random_requests_get_only_documented_answers() {
	defer example_restore
	python3 -m ioctls "$SEED" 1000
}

# This also looks for leaks, those of the cases above included.
a_short_torture_finds_nothing() {
	tests/torture/run.sh --seed "$SEED" --operations 100 --round 50 --cycles 2
}

test_case the_kernel_is_preemptible_checks_memory_and_locks_and_has_two_partitions
test_case the_build_is_the_one_asked_for_and_kasan_checks_its_rust
test_case a_request_without_memory_fails_and_changes_nothing
test_case a_tree_without_memory_is_short_says_so_and_recovers
test_case a_connection_without_memory_is_counted_and_gets_its_directory_later
test_case a_load_without_memory_fails_cleanly_or_recovers
test_case going_without_memory_leaks_nothing
test_case random_requests_get_only_documented_answers
test_case a_short_torture_finds_nothing
run_cases
