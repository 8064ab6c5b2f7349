#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs wrong_lustre.sh beside a stand-in whose structs differ, and whose version does not.
# lab: any-kernel
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

a_build_with_a_changed_struct_is_refused() {
	local kernel=lab shape=master work kdir
	[ -z "${PORTABLE:-}" ] || kernel=portable shape=2.15
	kdir=$("$TOP/scripts/build-kernel" "$kernel")
	work=$BUILD/changed-struct-$(digest <<<"$kdir")
	mkdir -p "$work/modules"
	cp -Rp "$TOP/tests/standin" "$work"
	sed -i 's/^struct lnet_peer_ni {/& long added;/' "$work/standin/include/linux/lnet/lib-types.h"
	sed -i 's/^struct kib_conn {/& long added;/' "$work/standin/lnet/klnds/in-kernel-o2iblnd/o2iblnd.h"
	make -s -j"$(nproc)" -f "$work/standin/rules.mk" KDIR="$kdir" O="$work/build" SHAPE="${SHAPE:-$shape}"
	find "$work/build" \( -name lnet.ko -o -name ko2iblnd.ko \) -exec cp -t "$work/modules" {} +
	LUSTRE='' LUSTRE_MODULES='' "$TOP/scripts/lab" run --in "$work/modules" "$TOP/tests/wrong_lustre.sh"
}

test_case a_build_with_a_changed_struct_is_refused
run_cases
