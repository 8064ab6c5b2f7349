#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every way to Lustre's layout gives the same table, and an input that will not do is refused in one line.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

REAL=${LUSTRE:-}
unset MAKEFLAGS MAKELEVEL LUSTRE LUSTRE_MODULES O2IB
KERNEL=$("$TOP/scripts/build-kernel" lab)
RELEASE=$(cut -d'"' -f2 "$KERNEL/include/generated/utsrelease.h")
NAMES=(lnet ksocklnd ko2iblnd)
SOCKLND=lnet/klnds/socklnd
STANDIN=$BUILD/standin-lab
# A second build, with DWARF 4, whose socket LND the cases change.
VARIANT=$BUILD/standin-variant

begin() {
	scratch=$(mktemp -d)
	defer rm -r "$scratch"
	table=$scratch/out/lustre_layout.h
	export LUSTRE_ROOT=$scratch/root
	installed=$LUSTRE_ROOT/lib/modules/$RELEASE
	mkdir -p "$installed"
}

# lay_out VARIABLE...
lay_out() { env "$@" "$TOP/scripts/module/bind-lustre" "$KERNEL" "$scratch/out"; }

# gives_the_same VARIABLE...: as the stand-in's own modules give, and in silence.
gives_the_same() {
	LUSTRE=$STANDIN "$TOP/scripts/module/bind-lustre" "$KERNEL" "$scratch/expected"
	rm -f "$table"
	equal "$(lay_out "$@" 2>&1)" ''
	diff "$scratch/expected/lustre_layout.h" "$table"
}

# refuses REGEX VARIABLE...
refuses() {
	rm -f "$table"
	fails_with "^lnet_sysfs: $1[^"$'\n'"]*$" lay_out "${@:2}"
	not test -e "$table"
}

module_of() { find "$1/lnet" -name "$2.ko"; }
build_id() { readelf --notes "$1" | sed -n 's/.*Build ID: //p'; }
offset_of() { awk -v name="$1" '$9 == name { print $2 + 0 }' "$table"; }
macro() { sed -n "s/^#define $1 \"\(.*\)\"/\1/p" "$table"; }

# copy_modules DIRECTORY [OBJCOPY_OPTION...]
copy_modules() {
	local name
	mkdir -p "$1"
	for name in "${NAMES[@]}"; do objcopy "${@:2}" "$(module_of "$STANDIN" "$name")" "$1/$name.ko"; done
}

# with_another_id MODULE COPY
with_another_id() {
	objcopy --dump-section .note.gnu.build-id="$scratch/note" "$1" /dev/null
	printf other | dd of="$scratch/note" bs=1 seek=16 conv=notrunc status=none
	mkdir -p "$(dirname "$2")"
	objcopy --update-section .note.gnu.build-id="$scratch/note" "$1" "$2"
}

# with_modinfo MODULE SED_SCRIPT
with_modinfo() {
	objcopy --dump-section .modinfo="$scratch/modinfo" "$1"
	sed -zi "$2" "$scratch/modinfo"
	objcopy --update-section .modinfo="$scratch/modinfo" "$1"
}

# copy_tree DIRECTORY: the stand-in, without what only kbuild needs.
copy_tree() {
	mkdir -p "$1"
	flock "$BUILD/stage.lock" tar -C "$STANDIN" -c --exclude='*.o' --exclude='*.cmd' --exclude='*.mod*' . | tar -x -C "$1"
}

# build_variant SED_SCRIPT
build_variant() {
	local file
	for file in socklnd.h peer.c; do
		sed "$1" "$TOP/tests/standin/$SOCKLND/$file" >"$scratch/$file"
		cmp -s "$scratch/$file" "$VARIANT/$SOCKLND/$file" || install -D -m 644 -t "$VARIANT/$SOCKLND" "$scratch/$file"
	done
	KCFLAGS=-gdwarf-4 make -s -j"$(nproc)" -C "$TOP" standin KDIR="$KERNEL" O="$VARIANT"
}

# install_with_dkms: as Lustre 2.15's package leaves things.
install_with_dkms() {
	source=$LUSTRE_ROOT/usr/src/lustre-client-2.15.8
	kept=$LUSTRE_ROOT/var/lib/dkms/lustre-client/2.15.8/$RELEASE/x86_64
	copy_modules "$kept/module" --strip-debug
	copy_modules "$installed/extra" --strip-debug
	cp "$STANDIN/config.h" "$kept"
	mkdir -p "$source"
	cp -R "$TOP"/tests/standin/{include,lnet} "$source"
}

the_table_has_the_compilers_offsets_and_the_modules_ids() {
	begin
	lay_out LUSTRE="$STANDIN"
	same "$(macro BUILD_ID_LNET)" "$(build_id "$(module_of "$STANDIN" lnet)")"
	same "$(macro BUILD_ID_SOCK)" "$(build_id "$(module_of "$STANDIN" ksocklnd)")"
	same "$(macro BUILD_ID_O2IB)" "$(build_id "$(module_of "$STANDIN" ko2iblnd)")"
	equal "$(macro MODULE_NAME_O2IB)" ko2iblnd
	equal "$(tail -n 1 "$table")" $'\t{ 0, 1, 0, 0, 0 }, /* ksocknal_destroy_peer */'

	local entry='.*\{ ([0-9]+), ([1-9][0-9]*), [0-9]+, 0, 0 \}, /\* (\w+)\.(\S+) .*'
	local assertion='static_assert(offsetof(struct \3, \4) == \1 \&\& sizeof_field(struct \3, \4) == \2);'
	# A member that the list renames gets its path back. offsetof() cannot take a bit field.
	grep -oE '\w+ in \w+ \{|\w+ = [a-z][a-z0-9_.]+' "$TOP/rust/lustre/layout/members.rs" |
		awk '$2 == "in" { struct = $1; next } { printf "s/ %s\\.%s / %s.%s /; t\n", struct, $1, struct, $3 }' >"$scratch/paths.sed"
	{
		printf '#include "%s"\n' "$STANDIN"/{config.h,lnet/klnds/in-kernel-o2iblnd/o2iblnd.h,"$SOCKLND"/socklnd.h}
		sed -f "$scratch/paths.sed" "$table" | sed -nE "s|$entry|$assertion|p"
	} >"$scratch/offsets.c"
	test "$(grep -c static_assert "$scratch/offsets.c")" -gt 200
	printf 'obj-m := offsets.o\nccflags-y := -I%s/include\n' "$STANDIN" >"$scratch/Kbuild"
	make -s -C "$KERNEL" M="$scratch" offsets.o
}

an_unchanged_table_is_left_alone() {
	begin
	lay_out LUSTRE="$STANDIN"
	touch -d @0 "$table"
	lay_out LUSTRE_MODULES="$STANDIN"
	equal "$(stat -c %Y "$table")" 0
}

bindgen_and_dwarf_agree_on_the_standin() {
	begin
	gives_the_same LUSTRE="$STANDIN" USE_BINDGEN=1
	grep -q 'Offset of field: kib_conn::ibc_state' "$scratch/out/lustre_layout/bindgen/lustre.rs"
}

bindgen_and_dwarf_agree_on_real_lustre() {
	[ -n "$REAL" ] || skip "LUSTRE is not set"
	[[ $(modinfo -F vermagic "$REAL/lnet/lnet/lnet.ko") == "$RELEASE "* ]] || skip "LUSTRE is built for another kernel"
	begin
	lay_out LUSTRE="$REAL" USE_BINDGEN=1
	mv "$table" "$scratch/of-bindgen"
	lay_out LUSTRE="$REAL"
	diff "$scratch/of-bindgen" "$table"
}

bindgen_sees_a_changed_macro_and_a_changed_header() {
	begin
	local tree=$scratch/tree
	copy_tree "$tree"
	sed -i 's/^struct ksock_conn {/& long added;/' "$tree/$SOCKLND/socklnd.h"
	refuses 'the headers and the modules in .* disagree about ksock_conn; build' LUSTRE="$tree" USE_BINDGEN=1
	sed -i '/LNET_PEER_LOCK_PRIMARY/s/BIT(20)/BIT(1)/' "$tree/include/linux/lnet/lib-types.h"
	refuses 'LNET_PEER_LOCK_PRIMARY is 2, but 1048576 is expected; ' LUSTRE="$tree" USE_BINDGEN=1
}

a_tree_without_dwarf_is_compiled() {
	begin
	copy_tree "$scratch/tree"
	strip --strip-debug "$scratch/tree/$SOCKLND/ksocklnd.ko"
	gives_the_same LUSTRE="$scratch/tree"
}

compressed_modules_and_sections_are_read() {
	begin
	local compressor
	for compressor in 'xz --check=crc32' 'zstd -q --rm' gzip; do
		copy_modules "$scratch/$compressor"
		$compressor "$scratch/$compressor"/*.ko
		gives_the_same LUSTRE_MODULES="$scratch/$compressor"
	done
	for compressor in zlib zstd; do
		copy_modules "$scratch/$compressor" --compress-debug-sections="$compressor"
		gives_the_same LUSTRE_MODULES="$scratch/$compressor"
	done
}

debug_files_are_matched_by_build_id() {
	begin
	local net=$installed/extra/lustre-client/net debug=$LUSTRE_ROOT/usr/lib/debug id
	copy_modules "$net" --strip-debug
	copy_modules "$scratch/split" --only-keep-debug
	with_another_id "$scratch/split/lnet.ko" "$debug/a/lnet.ko.debug"
	refuses '.*/lnet.ko has no debug information, .*; install kmod-lustre-client-debuginfo of the same version'
	refuses '.*/lnet.ko has no debug information, .*; install kmod-lustre-client-debuginfo, or' LUSTRE_MODULES="$net"

	install -D "$scratch/split/lnet.ko" "$debug/lib/modules/lnet.ko-2.15.8-1.el8.x86_64.debug"
	refuses '.*/ksocklnd.ko has no debug information, .*; install kmod-lustre-client-lnet-socklnd-debuginfo'
	id=$(build_id "$net/ksocklnd.ko")
	install -D "$scratch/split/ksocklnd.ko" "$debug/.build-id/${id:0:2}/${id:2}.debug"
	cp "$scratch/split/ko2iblnd.ko" "$debug/ko2iblnd.ko.debug"
	gives_the_same

	mv "$LUSTRE_ROOT" "$scratch/unpacked"
	mkdir "$LUSTRE_ROOT"
	gives_the_same LUSTRE_MODULES="$scratch/unpacked"
}

the_installed_lustre_is_the_one_that_modprobe_loads() {
	begin
	refuses "no Lustre is installed for Linux $RELEASE; install kmod-lustre-client"
	copy_modules "$installed/extra/lustre/net"
	gives_the_same

	with_another_id "$installed/extra/lustre/net/lnet.ko" "$installed/updates/lnet.ko"
	lay_out
	same "$(macro BUILD_ID_LNET)" "$(build_id "$installed/updates/lnet.ko")"

	echo 'search extra updates' >"$scratch/depmod.conf"
	depmod -b "$LUSTRE_ROOT" -C "$scratch/depmod.conf" "$RELEASE" 2>/dev/null
	equal "$(modinfo -b "$LUSTRE_ROOT" -k "$RELEASE" -n lnet)" "$installed/extra/lustre/net/lnet.ko"
	gives_the_same

	rm "$installed/extra/lustre/net/ksocklnd.ko"
	refuses '.* has no ksocklnd.ko; install kmod-lustre-client-lnet-socklnd'
}

another_kernels_modules_count_only_as_weak_updates() {
	begin
	local other=9${RELEASE:1} name
	copy_modules "$installed/../$other/extra"
	mkdir "$installed/extra"
	for name in "${NAMES[@]}"; do
		with_modinfo "$installed/../$other/extra/$name.ko" "s/^vermagic=./vermagic=9/"
		ln -s "/lib/modules/$other/extra/$name.ko" "$installed/extra"
	done
	refuses ".*/lnet.ko was built for Linux $other, but KDIR is $RELEASE; name"
	refuses ".*/lnet.ko was built for Linux $other, " LUSTRE_MODULES="$installed/../$other"
	mv "$installed/extra" "$installed/weak-updates"
	gives_the_same
}

what_dkms_kept_is_compiled() {
	begin
	install_with_dkms
	gives_the_same
	sed -i 's/^struct ksock_nal_data {/& long added;/' "$source/$SOCKLND/socklnd.h"
	refuses 'ksocknal_data has [0-9]+ bytes in .*/ksocklnd.ko, but [0-9]+ in Lustre.s source; build'
	echo '#error' >"$source/$SOCKLND/socklnd.h"
	refuses 'the source in .* does not compile for Linux .*; see .*/make.log'
}

an_external_ofeds_headers_are_used_for_what_dkms_kept() {
	begin
	local ofed=$scratch/ofed before
	install_with_dkms
	lay_out LUSTRE="$STANDIN"
	before=$(offset_of ib_qp.qp_num)
	mkdir -p "$ofed/rdma" "$kept/log"
	sed 's/^struct ib_qp {/& long added;/' "$KERNEL/source/include/rdma/ib_verbs.h" >"$ofed/rdma/ib_verbs.h"
	echo "EXTRA_OFED_INCLUDE=' -I$ofed'" >"$kept/log/config.log"
	mv "$source"/lnet/klnds/{in-kernel-,}o2iblnd
	copy_modules "$scratch/unstripped"
	cp "$scratch"/unstripped/{lnet,ksocklnd}.ko "$installed/extra"
	with_modinfo "$installed/extra/ko2iblnd.ko" 's/^depends=/&mlx_compat,/'
	lay_out
	equal "$(offset_of ib_qp.qp_num)" $((before + 8))
}

what_dkms_did_not_keep_is_named() {
	begin
	install_with_dkms
	with_modinfo "$installed/extra/ko2iblnd.ko" 's/^depends=/&mlx_compat,/'
	refuses '.*/config.log does not say which RDMA headers ko2iblnd was built with; install lustre-client-dkms'
	rm "$kept/config.h"
	refuses '.*/config.h is missing; install lustre-client-dkms'
	rm -r "$source"
	refuses '.*/usr/src/lustre-client-2.15.8/lnet/lnet is missing; install lustre-client-dkms'
	with_another_id "$installed/extra/lnet.ko" "$kept/module/lnet.ko"
	refuses '.*/lnet.ko has no debug information, .*; install kmod-lustre-client-debuginfo or'
}

ko2iblnd_may_be_absent_or_there_twice() {
	begin
	local modules=$scratch/modules
	copy_modules "$modules"
	with_another_id "$modules/ko2iblnd.ko" "$modules/in-kernel-ko2iblnd.ko"
	with_modinfo "$modules/in-kernel-ko2iblnd.ko" 's/^name=/&in_kernel_/'
	gives_the_same LUSTRE_MODULES="$modules"
	lay_out LUSTRE_MODULES="$modules" O2IB=in-kernel
	same "$(macro BUILD_ID_O2IB)" "$(build_id "$modules/in-kernel-ko2iblnd.ko")"
	equal "$(macro MODULE_NAME_O2IB)" in_kernel_ko2iblnd

	rm "$modules"/*ko2iblnd.ko
	equal "$(lay_out LUSTRE_MODULES="$modules" 2>&1)" ''
	grep -qx '#define BUILD_ID_O2IB ""' "$table"
	equal "$(macro MODULE_NAME_O2IB)" ko2iblnd
	sed -E '/\/\* (kib|ib_|rdma_|sa_)/s/[0-9]+([, ])/0\1/g' "$scratch/expected/lustre_layout.h" |
		diff -I BUILD_ID_O2IB - "$table"
}

a_directory_that_will_not_do_is_refused() {
	begin
	local modules=$scratch/modules
	refuses "LUSTRE_MODULES=$modules is not a directory; " LUSTRE_MODULES="$modules"
	refuses '.* has no lnet.ko; name' LUSTRE_MODULES="$scratch"
	refuses 'both LUSTRE and LUSTRE_MODULES are set; ' LUSTRE="$STANDIN" LUSTRE_MODULES="$STANDIN"
	refuses 'O2IB=mofed is not known; ' LUSTRE="$STANDIN" O2IB=mofed

	copy_modules "$modules/a" --strip-debug
	copy_modules "$modules/b"
	gives_the_same LUSTRE_MODULES="$modules"
	with_another_id "$modules/a/lnet.ko" "$modules/b/lnet.ko"
	refuses '.*/a/lnet.ko and .*/b/lnet.ko are different builds; name' LUSTRE_MODULES="$modules"
	objcopy --remove-section .note.gnu.build-id "$modules/b/lnet.ko"
	refuses '.*/lnet.ko has no GNU build ID' LUSTRE_MODULES="$modules/b"
	truncate -s 1000 "$modules/b/lnet.ko"
	refuses 'cannot read .*/lnet.ko .*; build or install it again' LUSTRE_MODULES="$modules/b"
}

# The copy is a fork that has lnd_get_timeout, which came in the same release, and not that change.
the_rule_for_an_nis_status_follows_its_own_change() {
	begin
	install_with_dkms
	lay_out
	grep -qx '#define NI_STATUS_FOLLOWS_HEALTH true' "$table"
	sed -i s/lnet_dec_ni_healthv_locked/lnet_dec_healthv_locked/ "$source/lnet/lnet/traffic.c"
	lay_out
	grep -qx '#define NI_STATUS_FOLLOWS_HEALTH false' "$table"
	test "$(offset_of lnet_lnd.lnd_get_timeout)" -gt 0
}

dwarf_4_gives_what_dwarf_5_does() {
	begin
	build_variant ''
	matches "$(readelf --debug-dump=info --dwarf-depth=1 "$VARIANT/$SOCKLND/ksocklnd.ko")" 'Version: +4'
	matches "$(readelf --debug-dump=info --dwarf-depth=1 "$STANDIN/$SOCKLND/ksocklnd.ko")" 'Version: +5'
	lay_out LUSTRE="$STANDIN"
	mv "$table" "$scratch/of-dwarf-5"
	lay_out LUSTRE="$VARIANT"
	diff -I BUILD_ID_ "$scratch/of-dwarf-5" "$table"
}

a_changed_width_is_named() {
	begin
	build_variant 's/u8 ksnc_rx_state/u16 ksnc_rx_state/'
	refuses 'ksock_conn.ksnc_rx_state is an integer of 16 bits, but an integer of 8 bits is expected; ' LUSTRE="$VARIANT"
}

a_missing_member_is_named() {
	begin
	build_variant 's/^struct ksock_peer_ni {/#define ksnp_conns renamed\n&/'
	refuses 'ksock_peer_ni.ksnp_conns is missing, but struct list_head is expected; ' LUSTRE="$VARIANT"
}

a_changed_argument_of_a_hook_is_named() {
	begin
	build_variant 's/zc_capable(struct ksock_conn \*/zc_capable(void */'
	refuses 'argument 1 of ksocknal_lib_zc_capable is .*void.*, but a pointer to struct ksock_conn is expected; ' \
		LUSTRE="$VARIANT"
}

an_inlined_hook_means_polling() {
	begin
	build_variant 's/^__probed \(int ksocknal_lib_zc_capable(.*\)/\1 { return READ_ONCE(conn->ksnc_rx_state); }\nstatic __maybe_unused int unused(void)/'
	matches "$(lay_out LUSTRE="$VARIANT" 2>&1)" \
		'^lnet_sysfs: ksocknal_lib_zc_capable is inlined into [a-z_]+, so ksocklnd will be polled$'
	grep -qF '{ 0, 0, 0, 0, 0 }, /* ksocknal_lib_zc_capable */' "$table"
	grep -qF '{ 0, 1, 0, 0, 0 }, /* ksocknal_peer_failed */' "$table"
}

an_inlined_hint_means_polling_for_directories() {
	begin
	build_variant 's/^__probed \(void ksocknal_destroy_peer(.*\)/\1 { kfree(peer); }\nstatic __maybe_unused void unused(struct ksock_peer_ni *peer)/'
	matches "$(lay_out LUSTRE="$VARIANT" 2>&1)" \
		'^lnet_sysfs: ksocknal_destroy_peer is inlined into [a-z_]+, so the directories will be polled$'
	grep -qF '{ 0, 0, 0, 0, 0 }, /* ksocknal_destroy_peer */' "$table"
	grep -qF '{ 0, 1, 20, 0, 0 }, /* kiblnd_create_peer */' "$table"
}

mkdir -p "$BUILD"
flock "$BUILD/stage.lock" make -s -j"$(nproc)" -C "$TOP" standin KDIR="$KERNEL" O="$STANDIN" SHAPE=master >&2
export SHAPE=master

test_case the_table_has_the_compilers_offsets_and_the_modules_ids
test_case an_unchanged_table_is_left_alone
test_case bindgen_and_dwarf_agree_on_the_standin
test_case bindgen_and_dwarf_agree_on_real_lustre
test_case bindgen_sees_a_changed_macro_and_a_changed_header
test_case a_tree_without_dwarf_is_compiled
test_case compressed_modules_and_sections_are_read
test_case debug_files_are_matched_by_build_id
test_case the_installed_lustre_is_the_one_that_modprobe_loads
test_case another_kernels_modules_count_only_as_weak_updates
test_case what_dkms_kept_is_compiled
test_case an_external_ofeds_headers_are_used_for_what_dkms_kept
test_case what_dkms_did_not_keep_is_named
test_case ko2iblnd_may_be_absent_or_there_twice
test_case a_directory_that_will_not_do_is_refused
test_case the_rule_for_an_nis_status_follows_its_own_change
test_case dwarf_4_gives_what_dwarf_5_does
test_case a_changed_width_is_named
test_case a_missing_member_is_named
test_case a_changed_argument_of_a_hook_is_named
test_case an_inlined_hook_means_polling
test_case an_inlined_hint_means_polling_for_directories
run_cases
