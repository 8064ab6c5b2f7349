#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tour of `make demo`.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

it_names_the_fault_and_fits_two_screens_of_80_by_24() {
	defer example_restore
	defer ip link set ib1 up
	bash scripts/guest/demo >/tmp/tour
	grep -q "^LNET CRITICAL.*${A_NIDS[1]}" /tmp/tour
	test "$(fold --width=80 /tmp/tour | wc -l)" -le 45 || fail "with the lab's three lines, this is too long: $(</tmp/tour)"
}

test_case it_names_the_fault_and_fits_two_screens_of_80_by_24
run_cases
