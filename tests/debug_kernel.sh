#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random requests, failing allocations and a short torture, under KASAN, lockdep and kmemleak.
# lab: debug
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

# shellcheck source=tests/torture/checks.sh
. "$LAB_TOP/tests/torture/checks.sh"

# Each attempt takes seconds. STRIDE=1 fails every allocation but those of single files, which are alike.
: "${STRIDE:=}" "${SEED:=1}"

the_kernel_is_preemptible_checks_memory_and_locks_and_has_two_partitions() {
	matches "$(</sys/kernel/debug/sched/preempt)" '\(full\)'
	grep -q ' __asan_load8' /proc/kallsyms
	test -e /sys/kernel/debug/kmemleak
	report_lockdep
	file_is "$LNET/cpt_count" 2
}

# fail_allocations ACTION [STRIDE [but_files]]
fail_allocations() {
	echo '<4>lab: failing allocations on purpose' >/dev/kmsg
	# The kernel's own report of each injected fault would count as a fault.
	echo 0 | tee /sys/kernel/debug/fail{slab,_page_alloc}/verbose >/dev/null
	echo N | tee /sys/kernel/debug/fail{slab,_page_alloc}/ignore-gfp-wait >/dev/null
	python3 -m allocations "$@"
}

a_request_without_memory_fails_and_changes_nothing() {
	fail_allocations snapshot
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
	fail_allocations peer 67
	fail_allocations peer "${STRIDE:-7}" but_files
	fail_allocations ni "${STRIDE:-13}" but_files
	real_lustre || fail_allocations connection "${STRIDE:-11}" but_files
	our_log_has_no_address
}

a_load_without_memory_fails_cleanly_or_recovers() {
	defer example_restore
	lnet_unconfigure
	fail_allocations load "${STRIDE:-61}" but_files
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
test_case a_request_without_memory_fails_and_changes_nothing
test_case a_tree_without_memory_is_short_says_so_and_recovers
test_case a_load_without_memory_fails_cleanly_or_recovers
test_case random_requests_get_only_documented_answers
test_case a_short_torture_finds_nothing
run_cases
