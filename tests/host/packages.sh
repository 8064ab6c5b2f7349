#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The source tarball and the DKMS package, on a server without Rust. `make test-install` tries them in a guest.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lib/ktap.sh
. "$TOP/tests/lib/ktap.sh"

unset MAKEFLAGS MAKELEVEL LUSTRE LUSTRE_MODULES O2IB PORTABLE PORTABLE_KERNEL
KERNEL=$("$TOP/scripts/build-kernel" portable)
RELEASE=$(cut -d'"' -f2 "$KERNEL/include/generated/utsrelease.h")
STANDIN=$BUILD/standin-portable-2.15-$(digest <<<"$KERNEL")
WORK=$BUILD/packages
export LUSTRE_ROOT=$WORK/server LNET_SYSFS_CONFIG=$WORK/lnet-sysfs.conf

# The server has Lustre installed, and every program but Rust's.
make_server() {
	local modules=$LUSTRE_ROOT/lib/modules/$RELEASE/extra
	flock "$BUILD/stage.lock" make -s -j"$(nproc)" -C "$TOP" standin KDIR="$KERNEL" O="$STANDIN" SHAPE=2.15
	mkdir -p "$modules" "$WORK/bin"
	find "$STANDIN" -name '*.ko' -exec cp -t "$modules" {} +
	depmod -b "$LUSTRE_ROOT" "$RELEASE" 2>/dev/null
	ln -sf /usr/{s,}bin/* "$WORK/bin"
	rm -f "$WORK"/bin/{rust*,cargo*,clippy*,bindgen}
}

on_server() { env -u CARGO_TARGET_DIR PATH="$WORK/bin" "$@"; }

standins_ids() { find "$STANDIN" -name '*.ko' -exec readelf --notes {} + | sed -n 's/.*Build ID: //p' | sort; }

# dkms_setting NAME: its value once DKMS has read the package's dkms.conf.
dkms_setting() {
	# shellcheck disable=SC2016
	on_server source_tree="$WORK/deb/usr/src" dkms_tree="$WORK/dkms" kernelver="$RELEASE" kernel_source_dir="$KERNEL" \
		bash -c '. "$source_tree"/*/dkms.conf; echo "${!0}"' "$1"
}

the_dkms_package_has_its_version_everywhere() {
	local version
	version=$(dpkg-deb --field "$WORK"/*.deb Version)
	grep -qx "PACKAGE_VERSION=$version" "$WORK/deb/usr/src/lnet-sysfs-$version/dkms.conf"
	not grep -rIE '@[A-Z]+@' --exclude=lnet_sysfs.s "$WORK/deb"
}

both_carry_the_same_prebuilt_files_and_the_program_is_static() {
	diff -r "$WORK"/lnet-sysfs-*/prebuilt "$WORK"/deb/usr/src/*/prebuilt
	matches "$(ldd "$WORK"/lnet-sysfs-*/prebuilt/lnet-sysfs-bind 2>&1 || true)" 'statically linked|not a dynamic executable'
}

the_tarball_builds_and_installs_without_rust_or_a_warning() {
	local log module=$WORK/staged/usr/lib/modules/$RELEASE/updates/lnet_sysfs.ko
	log=$(on_server make -j"$(nproc)" -C "$WORK"/lnet-sysfs-*/ module-install KDIR="$KERNEL" DESTDIR="$WORK/staged" 2>&1) ||
		fail "$log"
	not grep -i 'warning\|objtool' <<<"$log"
	equal "$(modinfo -F lustre_build "$module" | sort)" "$(standins_ids)"
	# objtool has seen the Rust code if it made unwind tables for it.
	matches "$(readelf --sections "$WORK"/lnet-sysfs-*/build/helpers/portable_rust.o)" '\.orc_unwind'
	make -s -C "$WORK"/lnet-sysfs-*/ uninstall DESTDIR="$WORK/staged"
	not test -e "$module"
}

make_install_takes_the_module_if_lustre_is_installed() {
	local install=(make -s -C "$WORK"/lnet-sysfs-*/ --old-file=userspace-install install KDIR="$KERNEL" DESTDIR="$WORK/both")
	matches "$(on_server LUSTRE_ROOT="$WORK/bin" "${install[@]}" 2>&1)" '^lnet_sysfs: installed without the module'
	not test -e "$WORK/both"
	on_server "${install[@]}" &>/dev/null
	test -e "$WORK/both/usr/lib/modules/$RELEASE/updates/lnet_sysfs.ko"
}

dkms_builds_for_the_installed_lustre() {
	equal "$(dkms_setting BUILD_EXCLUSIVE_KERNEL)" ''
	cd "$WORK"/deb/usr/src/*/
	on_server bash -c "$(dkms_setting MAKE)" >/dev/null
	defer rm -r "$PWD/build"
	equal "$(modinfo -F lustre_build "$(dkms_setting BUILT_MODULE_LOCATION)/lnet_sysfs.ko" | sort)" "$(standins_ids)"
}

dkms_skips_a_kernel_without_lustre_unless_one_is_named() {
	local name
	export LUSTRE_ROOT=$WORK/bin
	equal "$(dkms_setting BUILD_EXCLUSIVE_KERNEL)" '^none$'
	defer rm "$LNET_SYSFS_CONFIG"
	ln -s "$STANDIN" "$WORK/lustre-$RELEASE"
	for name in LUSTRE LUSTRE_MODULES; do
		echo "$name=$WORK/lustre-\$kernelver" >"$LNET_SYSFS_CONFIG"
		equal "$(dkms_setting BUILD_EXCLUSIVE_KERNEL)" ''
		equal "$(on_server "$WORK"/deb/usr/src/*/build-module --check "$RELEASE" "$KERNEL" | sort)" "$(standins_ids)"
	done
}

set -e
rm -rf "$WORK"
mkdir -p "$WORK"
make_server >&2
"$TOP/packaging/make-dist" "$WORK" source dkms >/dev/null
tar -xf "$WORK"/*.tar.gz -C "$WORK"
dpkg-deb --raw-extract "$WORK"/*.deb "$WORK/deb"

test_case the_dkms_package_has_its_version_everywhere
test_case both_carry_the_same_prebuilt_files_and_the_program_is_static
test_case the_tarball_builds_and_installs_without_rust_or_a_warning
test_case make_install_takes_the_module_if_lustre_is_installed
test_case dkms_builds_for_the_installed_lustre
test_case dkms_skips_a_kernel_without_lustre_unless_one_is_named
run_cases
