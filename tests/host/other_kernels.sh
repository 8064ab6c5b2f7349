#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What would stop the build on a distribution's kernel, though the lab's small one lets it pass.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

OUTPUT=$BUILD/module-other-kernels
KSYM_NAME_LEN=512

build() {
	local kdir lustre=${LUSTRE:-$BUILD/standin-other-kernels}
	kdir=$("$TOP/scripts/build-kernel" lab)
	[ -n "${LUSTRE:-}" ] || make -s -j"$(nproc)" -C "$TOP" standin KDIR="$kdir" O="$lustre"
	make -s -j"$(nproc)" -C "$TOP" module KDIR="$kdir" LUSTRE="$lustre" O="$OUTPUT"
}

# bindgen lays out Debian's pid_namespace wrongly, and most of the kernel is reached through these.
the_bindings_leave_out_the_rest_of_the_kernel() {
	build
	grep -qw 'struct shim_member' "$OUTPUT/shims.rs"
	not grep -owE 'struct (pid_namespace|mm_struct|net_device|inode)' "$OUTPUT/shims.rs"
}

# With CONFIG_PREFIX_SYMBOLS, objtool gives each function a second name.
every_symbol_has_room_for_a_prefix() {
	local longest prefix=__pfx_
	build
	longest=$(nm --just-symbols "$OUTPUT/lnet_sysfs.ko" | sed "s/^$prefix//" | wc --max-line-length)
	test "$longest" -gt 0
	test $((longest + ${#prefix})) -lt "$KSYM_NAME_LEN"
}

test_case the_bindings_leave_out_the_rest_of_the_kernel
test_case every_symbol_has_room_for_a_prefix
run_cases
