#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What `make dist` builds, on a server without Rust. `make test-install` installs, updates and removes it.
# lab: cargo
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

rpm() { command rpm --dbpath "$WORK/rpmdb" "$@"; }

# unpack_rpm FILE DIRECTORY
unpack_rpm() { mkdir -p "$2" && rpm2archive --nocompression - <"$1" | tar -x -C "$2"; }

# in_old_glibc PROGRAM [ARGUMENT...]: with nothing else of this system. $WORK is /tmp there.
in_old_glibc() {
	# shellcheck disable=SC2016
	unshare --map-root-user --mount sh -c 'mount --bind "$1" "$0/tmp" && shift && exec /usr/sbin/chroot "$0" "$@"' \
		"$SYSROOT" "$WORK" "$@"
}

the_dkms_package_has_its_version_everywhere() {
	local version
	version=$(dpkg-deb --field "$WORK"/lnet-sysfs-dkms_*.deb Version)
	grep -qx "PACKAGE_VERSION=$version" "$WORK/deb/usr/src/lnet-sysfs-$version/dkms.conf"
	not grep -rIE '@[A-Z]+@' --exclude=lnet_sysfs.s "$WORK"/{deb,rpm}
}

all_carry_the_same_prebuilt_files_and_the_program_is_static() {
	diff -r "$WORK"/lnet-sysfs-*/prebuilt "$WORK"/deb/usr/src/*/prebuilt
	diff -r "$WORK"/{deb,rpm}/usr/src
	matches "$(ldd "$WORK"/lnet-sysfs-*/prebuilt/lnet-sysfs-bind 2>&1 || true)" 'statically linked|not a dynamic executable'
}

the_tarball_builds_and_installs_without_rust_or_a_warning() {
	local log module=$WORK/staged/usr/lib/modules/$RELEASE/updates/lnet_sysfs.ko
	log=$(on_server make -j"$(nproc)" -C "$WORK"/lnet-sysfs-*/ module-install KDIR="$KERNEL" DESTDIR="$WORK/staged" 2>&1) ||
		fail "$log"
	not grep -i 'warning\|objtool' <<<"$log"
	same "$(modinfo -F lustre_build "$module" | sort)" "$(standins_ids)"
	# objtool has seen the Rust code if it made unwind tables for it.
	matches "$(readelf --sections "$WORK"/lnet-sysfs-*/build/helpers/portable_rust.o)" '\.orc_unwind'
}

uninstalling_leaves_the_modules_of_other_kernels() {
	local uninstall=(make -s -C "$WORK"/lnet-sysfs-*/ module-uninstall DESTDIR="$WORK/two") release
	for release in "$RELEASE" "$(uname -r)-other" "$(uname -r)"; do
		install -D /dev/null "$WORK/two/usr/lib/modules/$release/updates/lnet_sysfs.ko"
	done
	install -D /dev/null "$WORK/two/etc/udev/rules.d/70-lnet-sysfs.rules"
	fails_with 'KDIR=/nowhere is not a kernel' "${uninstall[@]}" KDIR=/nowhere
	"${uninstall[@]}" KDIR="$KERNEL"
	"${uninstall[@]}"
	equal "$(find "$WORK/two" -type f -printf '%P\n' | sort | xargs)" \
		"etc/udev/rules.d/70-lnet-sysfs.rules usr/lib/modules/$(uname -r)-other/updates/lnet_sysfs.ko"
	mv "$WORK/two/usr/lib/modules/$(uname -r)-other"/updates/* "$WORK/two/usr/lib/modules/$RELEASE/updates"
	"${uninstall[@]}" KDIR="$KERNEL"
	equal "$(find "$WORK/two" -type f)" ''
}

make_install_takes_the_module_if_lustre_is_installed() {
	local install=(make -s -C "$WORK"/lnet-sysfs-*/ --old-file=userspace-install install KDIR="$KERNEL" DESTDIR="$WORK/both")
	matches "$(on_server LUSTRE_ROOT="$WORK/bin" "${install[@]}" 2>&1)" '^lnet_sysfs: installed without the module'
	not test -e "$WORK/both"
	on_server "${install[@]}" &>/dev/null
	test -e "$WORK/both/usr/lib/modules/$RELEASE/updates/lnet_sysfs.ko"
}

dkms_takes_the_lustre_that_its_settings_name() {
	local name check=("$WORK"/deb/usr/src/*/build-module --check "$RELEASE" "$KERNEL")
	export LUSTRE_ROOT=$WORK/bin
	fails_with 'no Lustre is installed' on_server "${check[@]}"
	defer rm "$LNET_SYSFS_CONFIG"
	ln -s "$STANDIN" "$WORK/lustre-$RELEASE"
	for name in LUSTRE LUSTRE_MODULES; do
		echo "$name=$WORK/lustre-\$kernelver" >"$LNET_SYSFS_CONFIG"
		same "$(on_server "${check[@]}" | sort)" "$(standins_ids)"
	done
}

dkms_uses_the_kernels_rust_where_it_is_all_there() {
	local kdir log
	kdir=$("$TOP/scripts/build-kernel" lab)
	flock "$BUILD/stage.lock" make -s -j"$(nproc)" -C "$TOP" standin KDIR="$kdir" O="$BUILD/standin-lab"
	defer rm "$LNET_SYSFS_CONFIG"
	echo "LUSTRE=$BUILD/standin-lab" >"$LNET_SYSFS_CONFIG"
	cp -R "$WORK"/deb/usr/src/*/ "$WORK/with-rust"
	log=$("$WORK/with-rust/build-module" lab "$kdir" 2>&1) || fail "$log"
	matches "$log" 'RUSTC .*lnet_sysfs_main'
}

the_command_and_the_library_run_on_glibc_2_28() {
	local format peer=$WORK/tree/lnet/statistics/peers/10.0.0.1@tcp/10.0.0.1@tcp library
	mkdir -p "$peer"
	echo -56 >"$peer/available_tx_credits"
	matches "$(in_old_glibc /lib64/libc.so.6)" 'version 2\.28'
	matches "$(dpkg-deb --field "$WORK"/lnetstat_*.deb Depends)" 'libc6 \(>= 2\.28\)'
	for format in deb rpm; do
		matches "$(in_old_glibc "/tmp/$format/usr/bin/lnetstat" --root /tmp/tree peer show -v)" 'credits: -56'
		library=$(dirname "$(find "$WORK/$format" -name liblnet_sysfs.so)")
		gcc --sysroot="$SYSROOT" -B"$SYSROOT/usr/lib64" -L"$SYSROOT/lib64" -I"$WORK/$format/usr/include" "$TOP/tests/cli/dump.c" \
			-L"$library" "-Wl,-rpath,/tmp${library#"$WORK"},-rpath-link,$SYSROOT/lib64" -llnet_sysfs -o "$WORK/dump"
		matches "$(in_old_glibc /tmp/dump /tmp/tree)" 'available_tx_credits=-56'
	done
}

# Hardened nodes have no user namespaces, and on a diskless one the ring counts as the unit's memory.
the_units_fit_hardened_and_diskless_nodes() {
	local units=$WORK/rpm/usr/lib/systemd/system ring limit
	lacks '^PrivateUsers' cat "$units"/*.service
	ring=$("$WORK/rpm/usr/bin/lnetstat" record -h | sed -n 's/.*--max-size.*\[default: \(.*\)B\]/\1/p')
	limit=$(sed -n 's/^MemoryMax=//p' "$units/lnetstat-record.service")
	test "$(numfmt --from=iec "$limit")" -gt $(($(numfmt --from=si "$ring") + (512 << 20)))
}

the_manual_comes_with_the_upgrade_steps() {
	local format
	for format in deb rpm; do cmp "$TOP/CHANGELOG.md" "$WORK/$format/usr/share/doc/lnetstat/CHANGELOG.md"; done
}

# What RHEL 8's rpm, 4.14, provides of what a package can ask for.
the_rpms_ask_for_no_newer_rpm() {
	equal "$(rpm --query --requires --package "$WORK"/*.rpm | grep -o '^rpmlib([A-Za-z]*)' | sort -u | xargs)" \
		'rpmlib(CompressedFileNames) rpmlib(FileDigests) rpmlib(PayloadFilesHavePrefix) rpmlib(PayloadIsXz)'
}

# EL9 has a file attribute that makes a requirement of each kernel symbol that a module uses.
the_kmod_requires_no_kernel_symbols() {
	local top=$WORK/kmod log
	mkdir -p "$top"
	log=$(on_server rpmbuild --nodeps --rebuild --define "_topdir $top" --define "_dbpath $top/db" --define "_tmppath $top" \
		--define '_local_file_attrs symbols' --define '__symbols_path [.]ko$' \
		--define '__symbols_requires /bin/sed s/.*/needed-symbol/' --define '__symbols_provides /bin/sed s/.*/given-symbol/' \
		--define "kver $RELEASE" --define "kdir $KERNEL" \
		"$WORK"/lnet-sysfs-kmod-*.src.rpm 2>&1) || fail "$log"
	matches "$(rpm --query --provides --package "$top"/RPMS/x86_64/kmod-*.rpm)" given-symbol
	lacks needed-symbol rpm --query --requires --package "$top"/RPMS/x86_64/kmod-*.rpm
}

# EL's weak-modules links what DKMS has built into each later kernel.
removing_the_dkms_rpm_removes_its_weak_links() {
	local modules=$WORK/weak name
	mkdir -p "$modules"/{old/extra,new/weak-updates}
	for name in lnet lnet_sysfs; do
		touch "$modules/old/extra/$name.ko.xz"
		ln -s "$modules/old/extra/$name.ko.xz" "$modules/new/weak-updates"
	done
	{
		echo "dkms() { rm $modules/old/extra/lnet_sysfs.ko.xz; }"
		rpm --query --queryformat '%{PREUN}' --package "$WORK"/lnet-sysfs-dkms-*.rpm |
			sed "s|/lib/modules|$modules|; s|/run/systemd|$modules/no-systemd|"
	} | sh -s 0
	equal "$(ls "$modules/new/weak-updates")" lnet.ko.xz
}

the_debian_packages_pass_lintian() { lintian --allow-root --fail-on error,warning "$WORK"/*.deb; }

the_rpms_pass_rpmlint() {
	local report
	report=$(rpmlint --strict --config "$TOP/packaging/rpm/rpmlint.toml" "$WORK"/*.rpm) || fail "$report"
}

set -e
rm -rf "$WORK"
mkdir -p "$WORK"
make_server >&2
"$TOP/packaging/make-dist" "$WORK" >/dev/null
tar -xf "$WORK"/*.tar.gz -C "$WORK"
dpkg-deb --raw-extract "$WORK"/lnet-sysfs-dkms_*.deb "$WORK/deb"
dpkg-deb --extract "$WORK"/lnetstat_*.deb "$WORK/deb"
for file in "$WORK"/*.x86_64.rpm; do unpack_rpm "$file" "$WORK/rpm"; done
SYSROOT=$("$TOP/packaging/glibc-sysroot")
mkdir -p "$SYSROOT/tmp"

test_case the_dkms_package_has_its_version_everywhere
test_case all_carry_the_same_prebuilt_files_and_the_program_is_static
test_case the_tarball_builds_and_installs_without_rust_or_a_warning
test_case make_install_takes_the_module_if_lustre_is_installed
test_case uninstalling_leaves_the_modules_of_other_kernels
test_case dkms_takes_the_lustre_that_its_settings_name
test_case dkms_uses_the_kernels_rust_where_it_is_all_there
test_case the_command_and_the_library_run_on_glibc_2_28
test_case the_units_fit_hardened_and_diskless_nodes
test_case the_manual_comes_with_the_upgrade_steps
test_case the_rpms_ask_for_no_newer_rpm
test_case the_kmod_requires_no_kernel_symbols
test_case removing_the_dkms_rpm_removes_its_weak_links
test_case the_debian_packages_pass_lintian
test_case the_rpms_pass_rpmlint
run_cases
