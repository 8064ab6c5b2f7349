#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A build that cannot work stops with one line, which names the cause and the remedy.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

unset LUSTRE_MODULES PORTABLE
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

# kernel_with SED_SCRIPT: makes $scratch as much of a kernel as check-kernel reads, with that change.
kernel_with() {
	local file
	for file in .config include/generated/uapi/linux/version.h; do
		mkdir -p "$(dirname "$scratch/$file")"
		sed "$1" "$KERNEL/$file" >"$scratch/$file"
	done
}

each_kernel_gets_its_build() {
	begin
	local check=$TOP/scripts/module/check-kernel
	equal "$("$check" "$KERNEL")" rust
	equal "$(PORTABLE=1 "$check" "$KERNEL")" portable
	kernel_with /^CONFIG_RUST=/d
	equal "$("$check" "$scratch")" portable
	kernel_with "s/VERSION_CODE .*/VERSION_CODE $((6 << 16 | 12 << 8))/"
	equal "$("$check" "$scratch")" portable
}

a_kernel_that_takes_neither_build() {
	begin
	kernel_with /^CONFIG_X86_64=/d
	stops_with '.* is not for x86-64' KDIR="$scratch"
	kernel_with /^CONFIG_KALLSYMS_ALL=/d
	stops_with '.* \(CONFIG_KALLSYMS_ALL\), .*; use a kernel with' KDIR="$scratch"
	kernel_with '/^CONFIG_X86_64=/a CONFIG_PREEMPT_RT=y'
	stops_with '.* is a real-time one' KDIR="$scratch"
	kernel_with '/^CONFIG_X86_64=/a CONFIG_CFI=y'
	stops_with '.* \(CONFIG_CFI\)' KDIR="$scratch"
	kernel_with "s/VERSION_CODE .*/VERSION_CODE $((4 << 16 | 17 << 8))/"
	stops_with '.* is older than Linux 4.18' KDIR="$scratch"
}

a_clone_without_cargo() {
	begin
	stops_with 'absent is not installed; install Rust .*, or build from a release' CARGO=absent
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
	stops_with 'no Lustre is installed for Linux .*; install kmod-lustre' LUSTRE= LUSTRE_ROOT="$scratch"
	stops_with '.* is not a Lustre source tree' LUSTRE="$scratch"
	stops_with '.* has not been built .*; configure and make it'
}

test_case each_kernel_gets_its_build
test_case a_kernel_that_takes_neither_build
test_case a_clone_without_cargo
test_case a_directory_that_is_no_kernel
test_case another_rustc
test_case a_lustre_that_is_missing_or_not_built
run_cases
