#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Updates of the kernel and of Lustre under the Debian packages, with the real dpkg and dkms, in the
# server's root. The cases build on each other.
# shellcheck source=tests/install/site.sh
. /srv/tests/install/site.sh

NEXT=${RELEASE/amd64/cloud-amd64}

rebuild_stale() { step /usr/src/lnet-sysfs-*/rebuild-stale; }
built_at() { stat -c %y "$(installed "$1" lnet_sysfs)"; }

without_lustre_they_install_and_say_what_is_missing() {
	dkms --version
	step dpkg -i "${DEBS[@]}"
	matches "$log" "no Lustre is installed for Linux $RELEASE; install"
	matches "$(dkms status)" '^lnet-sysfs/[0-9.]+: added$'
}

what_an_earlier_lustre_left_in_dkms_fails_nothing() {
	mkdir /var/lib/dkms/lustre-client
	step dkms autoinstall -k "$RELEASE"
	step /etc/kernel/postinst.d/dkms "$RELEASE"
}

lustres_dkms_package_brings_the_module() {
	step dpkg -i /srv/lustre-dkms_1.deb
	fits "$RELEASE"
	matches "$(dkms status lnet-sysfs)" "$RELEASE, x86_64: installed"
}

a_kernel_that_has_only_headers_gets_it_once() {
	local first
	step dpkg -i /var/next-kernel/linux-headers-*.deb
	step dkms install lustre-client-modules/1 -k "$NEXT"
	rm -f "/lib/modules/$NEXT"/modules.*
	rebuild_stale
	fits "$NEXT"
	rm -f "/lib/modules/$NEXT"/modules.*
	first=$(built_at "$RELEASE" && built_at "$NEXT")
	rebuild_stale
	equal "$log" ''
	same "$(built_at "$RELEASE" && built_at "$NEXT")" "$first"
	step dkms remove lustre-client-modules/1 -k "$NEXT"
	step dkms remove "lnet-sysfs/$(dpkg-query -Wf '${Version}' lnet-sysfs-dkms)" -k "$NEXT"
	step dpkg --purge "linux-headers-$NEXT"
}

a_build_that_fails_does_not_fail_a_kernels_update() {
	local helper=(/usr/src/lnet-sysfs-*/helpers/params.c)
	echo '#error this kernel has changed' >>"${helper[0]}"
	defer sed -i /^#error/d "${helper[0]}"
	step dpkg -i /var/next-kernel/*.deb
	matches "$log" "the build for Linux $NEXT failed"
	equal "$(dpkg --audit)" ''
	installed "$NEXT" lnet >/dev/null
	not installed "$NEXT" lnet_sysfs
	step dkms autoinstall -k "$NEXT"
	step dpkg --purge "linux-image-$NEXT" "linux-headers-$NEXT"
}

a_kernels_update_brings_lustre_and_then_the_module() {
	step dpkg -i /var/next-kernel/*.deb
	fits "$NEXT"
	step dpkg --purge "linux-image-$NEXT" "linux-headers-$NEXT"
	not test -e "/lib/modules/$NEXT/updates/dkms/lnet_sysfs.ko"
	fits "$RELEASE"
}

lustres_update_rebuilds_it() {
	local before
	before=$(modinfo -F lustre_build "$(installed "$RELEASE" lnet_sysfs)")
	step dpkg -i /srv/lustre-dkms_2.deb
	fits "$RELEASE"
	test "$(modinfo -F lustre_build "$(installed "$RELEASE" lnet_sysfs)")" != "$before"
}

removal_leaves_nothing() {
	test -n "$(ours)"
	step dpkg --purge lnet-sysfs-dkms lnetstat
	nothing_is_left
	installed "$RELEASE" lnet >/dev/null
}

test_case without_lustre_they_install_and_say_what_is_missing
test_case what_an_earlier_lustre_left_in_dkms_fails_nothing
test_case lustres_dkms_package_brings_the_module
test_case a_kernel_that_has_only_headers_gets_it_once
test_case a_build_that_fails_does_not_fail_a_kernels_update
test_case a_kernels_update_brings_lustre_and_then_the_module
test_case lustres_update_rebuilds_it
test_case removal_leaves_nothing
run_cases
