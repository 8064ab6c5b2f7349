#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The RPMs beside Lustre's kmod, with the real rpm and dkms, in the server's root. The cases build on each other.
# shellcheck source=tests/install/site.sh
. /srv/tests/install/site.sh

without_debug_files_they_install_and_name_the_package() {
	dkms --version
	rpm_step --install /srv/kmod-lustre-1.rpm
	rpm_step --install /srv/lnet-sysfs-dkms-*.rpm /srv/lnetstat-*.rpm
	matches "$log" 'install .*kmod-lustre.*-debuginfo'
	not installed "$RELEASE" lnet_sysfs
	matches "$(lnetstat --version)" "$(rpm --query --queryformat '%{VERSION}' lnetstat)"
}

the_debug_files_bring_the_module() {
	rpm_step --install /srv/kmod-lustre-debug-1.rpm
	fits "$RELEASE"
}

# It leaves the kmod for guest.sh.
the_source_rpm_builds_a_kmod() {
	local kmod
	step rpmbuild --nodeps --rebuild --define "kver $RELEASE" --define "kdir /lib/modules/$RELEASE/build" /srv/lnet-sysfs-kmod-*.src.rpm
	kmod=$(echo ~/rpmbuild/RPMS/x86_64/kmod-lnet-sysfs-"$RELEASE"-*.rpm)
	matches "$(rpm --query --list --package "$kmod")" "/usr/lib/modules/$RELEASE/updates/lnet_sysfs.ko"
	cp "$kmod" /srv
}

lustres_update_rebuilds_it() {
	rpm_step --upgrade /srv/kmod-lustre{,-debug}-2.rpm
	fits "$RELEASE"
}

installing_ours_again_keeps_the_module() {
	rpm_step --reinstall /srv/lnet-sysfs-dkms-*.rpm
	fits "$RELEASE"
}

the_debug_files_can_go_after_the_build() {
	rpm_step --erase kmod-lustre-debug
	step /usr/src/lnet-sysfs-*/rebuild-stale
	equal "$log" ''
	fits "$RELEASE"
}

removal_leaves_nothing() {
	test -n "$(ours)"
	rpm_step --erase lnet-sysfs-dkms lnetstat{,-devel}
	nothing_is_left
}

test_case without_debug_files_they_install_and_name_the_package
test_case the_debug_files_bring_the_module
test_case the_source_rpm_builds_a_kmod
test_case lustres_update_rebuilds_it
test_case installing_ours_again_keeps_the_module
test_case the_debug_files_can_go_after_the_build
test_case removal_leaves_nothing
run_cases
