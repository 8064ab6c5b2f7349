#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs wrong_lustre.sh beside a stand-in whose structs differ, and whose version does not.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

a_build_with_a_changed_struct_is_refused() {
	local work=$BUILD/changed-struct
	mkdir -p "$work/modules"
	cp -Rp "$TOP/tests/standin" "$work"
	sed -i 's/^struct lnet_peer_ni {/& long added;/' "$work/standin/include/linux/lnet/lib-types.h"
	sed -i 's/^struct kib_conn {/& long added;/' "$work/standin/lnet/klnds/in-kernel-o2iblnd/o2iblnd.h"
	make -s -j"$(nproc)" -f "$work/standin/rules.mk" KDIR="$("$TOP/scripts/build-kernel" lab)" O="$work/build"
	find "$work/build" \( -name lnet.ko -o -name ko2iblnd.ko \) -exec cp -t "$work/modules" {} +
	LUSTRE='' "$TOP/scripts/lab" run --in "$work/modules" "$TOP/tests/wrong_lustre.sh"
}

test_case a_build_with_a_changed_struct_is_refused
run_cases
