#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A module from another build of Lustre is refused. host/changed_struct.sh brings modules of its own.
# lab: both-builds
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=tests/lib/readers.sh
. "$LAB_TOP/tests/lib/readers.sh"

build_id() { readelf --notes "$1" | sed -n 's/.*Build ID: //p'; }

# other_build MODULE: prints the path of one from $LAB_IN, or else of a copy with another build ID.
other_build() {
	local original
	original=$(modinfo -n "$1")
	if [ -e "$LAB_IN/$1.ko" ]; then
		cp "$LAB_IN/$1.ko" /tmp
	else
		python3 -m other_build "$original" "/tmp/$1.ko"
	fi
	same "$(modinfo -F version "/tmp/$1.ko")" "$(modinfo -F version "$original")" version
	echo "/tmp/$1.ko"
}

log_names_both_builds() {
	matches "$(dmesg | grep "refusing $(modinfo -F name "/tmp/$1.ko"):" | tail -n 1)" \
		"build $(build_id "/tmp/$1.ko"),.* build $(build_id "$(modinfo -n "$1")")"
	our_log_has_no_address
}

# version_blames_the_build MODULE OTHER_BUILD STATE
version_blames_the_build() {
	lnetstat version --json >/tmp/version
	matches "$(jq -r ".version.modules[] | select(.name == \"$1\") | [.state, .why, .remedy] | join(\"; \")" /tmp/version)" \
		"^$3; lnet_sysfs was made for another build of $2 .*rebuild"
	same "$(jq -r ".version.modules[] | select(.name == \"$2\").build_id" /tmp/version)" "$(build_id "/tmp/$2.ko")"
}

unload_everything() {
	[ ! -d /sys/module/lnet_sysfs ] || rmmod lnet_sysfs
	[ ! -d /sys/module/lnet ] || { lnet_unconfigure && backend_unload; }
}

another_lnet_is_refused_at_load() {
	defer example_restore
	defer unload_everything
	unload_everything
	if real_lustre; then modprobe libcfs; fi
	insmod "$(other_build lnet)"
	lnet_configure
	fails_with 'Exec format error' modprobe lnet_sysfs
	log_names_both_builds lnet
	version_blames_the_build lnet_sysfs lnet 'not loaded'
	absent "$LNET"
	absent /dev/lnet_sysfs
}

another_lnet_that_comes_after_us_is_left_alone() {
	defer example_restore
	defer unload_everything
	lnet_unconfigure
	backend_unload
	dmesg --clear
	if real_lustre; then modprobe libcfs; fi
	insmod "$(other_build lnet)"
	log_names_both_builds lnet
	lnet_configure
	# Where symbols have versions, an LND does not load on an lnet whose structs differ.
	[ -e "$LAB_IN/lnet.ko" ] || ni_add tcp eth0
	absent "$LNET"
	absent "$SOCK"
	absent /dev/lnet_sysfs
	fails_with 'has not attached to this LNet' lnetstat stats reset
	version_blames_the_build lnet lnet refused

	lnet_unconfigure
	backend_unload
	modprobe lnet
	file_is "$LNET/configured" 0
}

# As after weak-modules has linked it: the kernel accepts the copy, whose own record names another release.
a_build_for_another_kernel_is_refused() {
	defer modprobe lnet_sysfs
	rmmod lnet_sysfs
	python3 - "$(modinfo -n lnet_sysfs)" <<-'END'
		import os, re, sys
		# The compiler may put the release into instructions, eight bytes in each.
		start = (os.uname().release.encode() + b"\0")[:8]
		module = open(sys.argv[1], "rb").read()
		open("/tmp/lnet_sysfs.ko", "wb").write(re.sub(b"(?<!vermagic=)" + re.escape(start), b"9" + start[1:], module))
	END
	not insmod /tmp/lnet_sysfs.ko 2>/dev/null
	matches "$(dmesg | tail -n 5)" 'lnet_sysfs: this module was built for another kernel'
	absent "$LNET"
}

only_ko2iblnd_is_left_alone() {
	ping_peer "$B_NID" "$A_NID"
	ping_peer "$B_TCP" "$A_TCP"
	refresh
	log_names_both_builds ko2iblnd
	version_blames_the_build ko2iblnd ko2iblnd refused
	absent "$O2IB"
	absent "$LNET/o2ib/0/ib0/lnd_ntx"
	absent "$LNET"/peers/*/"$B_NID/LND_peers"
	file_is "$LNET/o2ib/0/ib0/send_count" -gt 0
	file_is "$SOCK/peers/$B_TCP/$A_TCP/active_conns" -gt 0
	equal "$(records conn module | sort -u)" ksocklnd "modules with connections in the snapshot"
}

another_lnd_is_left_alone_whether_it_comes_after_us_or_before() {
	defer example_restore
	defer unload_everything
	net_del o2ib
	rmmod "$LAB_KO2IBLND"
	insmod "$(other_build ko2iblnd)"
	ni_add o2ib ib0
	only_ko2iblnd_is_left_alone
	rmmod lnet_sysfs
	modprobe lnet_sysfs
	only_ko2iblnd_is_left_alone

	net_del o2ib
	rmmod "$LAB_KO2IBLND"
	ni_add o2ib ib0
	eventually test -d "$O2IB/peers"
}

test_case a_build_for_another_kernel_is_refused
test_case another_lnet_is_refused_at_load
test_case another_lnet_that_comes_after_us_is_left_alone
test_case another_lnd_is_left_alone_whether_it_comes_after_us_or_before
run_cases
