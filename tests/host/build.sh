#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A build that cannot work stops with one line, which names the cause and the remedy.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

KERNEL=$("$TOP/scripts/build-kernel" lab)

begin() {
	scratch=$(mktemp -d)
	defer rm -r "$scratch"
}

# stops_with REGEX VARIABLE...
stops_with() {
	not make -C "$TOP" -s KDIR="$KERNEL" LUSTRE="$TOP/tests/standin" O="$scratch/out" "${@:2}" &>"$scratch/log"
	matches "$(grep -v '^make: \*\*\*' "$scratch/log")" "^lnet_sysfs: $1[^"$'\n'"]*$"
}

a_kernel_without_rust() {
	begin
	grep -vx CONFIG_RUST=y "$KERNEL/.config" >"$scratch/.config"
	stops_with '.* has no Rust support \(CONFIG_RUST\); use a kernel with' KDIR="$scratch"
}

a_directory_that_is_no_kernel() {
	begin
	stops_with '.* is not a kernel build directory' KDIR="$scratch"
}

another_rustc() {
	begin
	printf '#!/bin/sh\necho rustc 1.0.0\n' >"$scratch/rustc"
	chmod +x "$scratch/rustc"
	stops_with "the kernel was built with 'rustc 1\.[0-9]{2}.*is 'rustc 1.0.0'; install" RUSTC="$scratch/rustc"
}

a_lustre_that_is_missing_or_not_built() {
	begin
	stops_with 'LUSTRE is not set; name' LUSTRE=
	stops_with '.* is not a Lustre source tree' LUSTRE="$scratch"
	stops_with '.* has not been built .*; configure and make it'
}

test_case a_kernel_without_rust
test_case a_directory_that_is_no_kernel
test_case another_rustc
test_case a_lustre_that_is_missing_or_not_built
run_cases
