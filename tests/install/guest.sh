#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A site's life with the packages (install, use, upgrade Lustre, remove), and then with `make install`.
# The cases build on each other.
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

RELEASE=$(uname -r)
MODULES=/usr/lib/modules/$RELEASE
LUSTRELESS=/usr/lib/modules/6.18.0-lustreless
PACKAGES=(lnet-sysfs-dkms lnetstat)

ours() { find /etc /usr /var/lib/dkms -iname '*lnet*sysfs*' -o -iname '*lnetstat*' | sort; }
is_built_with_kernels_rust() { grep -q 'RUSTC .*lnet_sysfs_main' /var/lib/dkms/lnet-sysfs/*/"$RELEASE"/*/log/make.log; }

a_site_has_its_own_kernels_and_lustre() {
	ours | xargs rm -rf
	depmod
	mkdir -p /usr/src/{linux-headers,lustre-site} "$LUSTRELESS"/build/include/generated/uapi/linux
	tar -xf "$LAB_IN/headers.tar" -C /usr/src/linux-headers
	tar -xf "$LAB_IN/lustre.tar" -C /usr/src/lustre-site
	ln -s /usr/src/linux-headers "$MODULES/build"
	(cd "$MODULES/build" && cp --parents .config include/generated/uapi/linux/version.h "$LUSTRELESS/build")
	echo "#define UTS_RELEASE \"${LUSTRELESS##*/}\"" >"$LUSTRELESS/build/include/generated/utsrelease.h"
	not modprobe lnet_sysfs 2>/dev/null
}

the_packages_install_and_find_lustre() {
	local log
	log=$(cd / && dpkg -i "$LAB_IN"/*.deb 2>&1) || fail "$log"
	matches "$log" 'no Lustre is installed for Linux 6.18.0-lustreless; install'
	matches "$(dkms status)" "lnet-sysfs/[0-9.]+, $RELEASE, x86_64: installed"
	not is_built_with_kernels_rust
}

a_kernel_without_lustre_is_skipped_and_its_upgrade_goes_on() {
	matches "$(dkms status)" lnet-sysfs/
	dkms autoinstall -k "${LUSTRELESS##*/}"
	not test -e "$LUSTRELESS/updates"
}

the_installed_module_and_command_work() {
	cd /
	hash -r
	example_nis
	modprobe lnet_sysfs
	equal "$(command -v lnetstat)" /usr/bin/lnetstat
	file_is "$LNET/o2ib/ib0/nid" "$A_NID"
	matches "$(as_nobody lnetstat net show)" "nid: $A_NID"
	matches "$(as_nobody /usr/lib/lnet-sysfs/bin/lnetctl stats show)" send_count
	matches "$(pkg-config --libs lnet_sysfs)" -llnet_sysfs
	man -w lnetstat-export
	systemd-analyze verify lnetstat-exporter.service
	rmmod lnet_sysfs
}

only_another_lustre_causes_a_rebuild() {
	local stub=/tmp/stub
	mkdir "$stub"
	# The build itself was seen above, and takes minutes.
	printf '#!/bin/sh\necho "dkms $*"\n' >"$stub"/dkms
	chmod +x "$stub"/dkms
	equal "$(env PATH="$stub:$PATH" /usr/src/lnet-sysfs-*/rebuild-stale 2>/dev/null)" ''
	mv "$MODULES/extra/ko2iblnd.ko" /tmp
	defer mv /tmp/ko2iblnd.ko "$MODULES/extra"
	matches "$(env PATH="$stub:$PATH" /usr/src/lnet-sysfs-*/rebuild-stale 2>/dev/null)" "dkms build --force .* -k $RELEASE"
}

the_kernels_rust_and_a_named_tree_are_used_once_they_are_there() {
	tar -xf "$LAB_IN/rust-libraries.tar" -C /usr/src/linux-headers
	echo LUSTRE=/usr/src/lustre-site >>/etc/lnet-sysfs.conf
	local package=(/usr/src/lnet-sysfs-*)
	dkms build --force "lnet-sysfs/${package[0]##*-}" >/dev/null
	dkms install --force "lnet-sysfs/${package[0]##*-}" >/dev/null
	is_built_with_kernels_rust
	modprobe lnet_sysfs
	file_is "$LNET/o2ib/ib0/nid" "$A_NID"
	rmmod lnet_sysfs
}

nothing_is_left_after_removal() {
	test -n "$(ours)"
	dpkg --purge "${PACKAGES[@]}" >/dev/null
	equal "$(ours)" ''
	not modprobe lnet_sysfs 2>/dev/null
}

what_make_installs_works_and_is_uninstalled() {
	tar -xf "$LAB_IN/staged.tar" -C / --no-overwrite-dir
	depmod
	modprobe lnet_sysfs
	file_is "$LNET/o2ib/ib0/nid" "$A_NID"
	matches "$(as_nobody /usr/local/bin/lnetstat net show)" "nid: $A_NID"
	rmmod lnet_sysfs
	tar -xf "$LAB_IN"/lnet-sysfs-*.tar.gz -C /tmp
	make -s -C /tmp/lnet-sysfs-*/ uninstall
	equal "$(ours)" ''
	not grep lnet_sysfs "$MODULES/modules.dep"
}

test_case a_site_has_its_own_kernels_and_lustre
test_case the_packages_install_and_find_lustre
test_case a_kernel_without_lustre_is_skipped_and_its_upgrade_goes_on
test_case the_installed_module_and_command_work
test_case only_another_lustre_causes_a_rebuild
test_case the_kernels_rust_and_a_named_tree_are_used_once_they_are_there
test_case nothing_is_left_after_removal
test_case what_make_installs_works_and_is_uninstalled
run_cases
