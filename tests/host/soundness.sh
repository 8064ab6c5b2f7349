#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Safe code that would misuse Lustre's memory does not compile, and neither does code that can panic.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

COPY=$BUILD/soundness

# Compiles a copy of the module with tests/soundness/NAME.rs added to it.
compile_with() {
	rm -rf "$COPY"
	mkdir -p "$COPY/scripts/module"
	cp -R "$TOP"/{rust,include} "$COPY"
	cp "$TOP"/scripts/module/{compile-rust,lib.sh,bindgen_parameters} "$COPY/scripts/module"
	cp "$TOP/tests/soundness/$1.rs" "$COPY/rust/lustre/misuse.rs"
	echo 'mod misuse;' >>"$COPY/rust/lustre.rs"
	"$COPY/scripts/module/compile-rust" "$COPY/out.s" &>"$COPY/log"
}

# The errors are on exactly the lines that say so, and have the codes that those name.
is_refused() {
	local expected found
	not compile_with "$1"
	expected=$(grep -n '// error' "$TOP/tests/soundness/$1.rs" | sed -E 's|:.*// | |')
	# An error within a macro names the macro's own line first.
	found=$(awk -F: '/^error/ { code = $1 } code && /misuse\.rs:/ { print $(NF - 1), code; code = "" }' "$COPY/log" | sort -nu)
	same "$found" "$expected" "lines with errors"
}

a_member_needs_its_lock_and_must_be_lustres() { is_refused without_the_lock; }
nothing_outlives_its_lock() { is_refused beyond_the_lock; }

code_that_can_panic_is_refused() {
	not compile_with panic
	grep -q '^lnet_sysfs: the Rust code can panic' "$COPY/log"
	not test -e "$COPY/out.s"
}

test_case a_member_needs_its_lock_and_must_be_lustres
test_case nothing_outlives_its_lock
test_case code_that_can_panic_is_refused
run_cases
