#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A server's life with the packages, under systemd and udev. The kernel's command line says which boot
# this is, and the cases build on each other.
# shellcheck source=tests/install/site.sh
. /srv/tests/install/site.sh

NID=192.168.8.2@tcp
LAB_SLOW=10

# has_tree [SECONDS]
has_tree() { within "${1:-10}" file_is /sys/module/lnet/statistics/tcp/0/eth0/nid "$NID"; }

restart_lnet() {
	systemctl --quiet restart lnet 2>/dev/null || fail "LNet did not restart: $(journalctl --boot --unit lnet --lines 20)"
	udevadm settle
}

as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

the_server_runs_lustre_without_rust_or_a_build_tree() {
	not command -v rustc cargo
	not grep CONFIG_RUST=y "/boot/config-$RELEASE"
	step dpkg -i /srv/lustre_1.deb
	equal "$(find /usr/src -iname '*lustre*')" ''
	restart_lnet
	not test -e /sys/module/lnet/statistics
}

one_command_installs_it_and_the_tree_is_there() {
	step dpkg -i "${DEBS[@]}"
	fits "$RELEASE"
	has_tree
	matches "$(as_nobody lnetstat net show)" "nid: $NID"
	matches "$(as_nobody /usr/lib/lnet-sysfs/bin/lnetctl stats show)" send_count
	matches "$(pkgconf --libs lnet_sysfs)" -llnet_sysfs
	man -w lnetstat-version >/dev/null
	not systemctl --quiet is-active lnetstat-exporter
	step systemctl enable lnetstat-exporter
}

it_is_there_after_a_reboot() {
	has_tree
	lnetstat version
	eventually not systemctl --quiet is-active lnet-sysfs-dkms
	lacks '[Bb]uilding' journalctl --boot --unit lnet-sysfs-dkms
}

scrape() { exec 3<>/dev/tcp/127.0.0.1/9988 && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3 && cat <&3; }

the_exporter_runs() { eventually eval 'scrape | grep -x "lnet_exporter_module_loaded 1"'; }

it_goes_with_lnet_and_is_there_after_its_restart() {
	step systemctl stop lnet
	eventually not test -e /sys/module/lnet_sysfs
	not test -e /sys/module/lnet
	for _ in 1 2 3; do
		restart_lnet
		has_tree
	done
}

the_blacklist_keeps_it_out() {
	echo 'blacklist lnet_sysfs' >/etc/modprobe.d/site.conf
	restart_lnet
	rm /etc/modprobe.d/site.conf
	not test -e /sys/module/lnet_sysfs
	restart_lnet
	has_tree
}

# 2.16's lnetctl cannot stop 2.15's LNet, with or without our module. The stand-in has no lnetctl.
unconfigure_with_the_old_lnetctl() {
	dpkg-deb --extract /srv/lustre_1.deb /tmp/old
	[ ! -e /tmp/old/usr/sbin/lnetctl ] || step env LD_LIBRARY_PATH=/tmp/old/usr/lib /tmp/old/usr/sbin/lnetctl lnet unconfigure
}

after_lustres_update_it_serves_the_old_lnet_and_then_the_new() {
	local old
	old=$(cksum </sys/module/lnet/notes/.note.gnu.build-id)
	step dpkg -i /srv/lustre_2.deb
	fits "$RELEASE"
	has_tree
	unconfigure_with_the_old_lnetctl
	restart_lnet
	has_tree
	test "$(cksum </sys/module/lnet/notes/.note.gnu.build-id)" != "$old"
	lnetstat version
}

# The next boot finds a Lustre that no package manager has seen.
lustre_is_replaced_by_hand() {
	dpkg-deb --fsys-tarfile /srv/lustre_1.deb | tar -x --keep-directory-symlink -C /
	depmod
	ldconfig
	not fits "$RELEASE" 2>/dev/null
}

the_next_boot_rebuilds_it() {
	has_tree 120
	fits "$RELEASE"
}

removal_leaves_nothing() {
	test -n "$(ours)"
	step dpkg --purge lnet-sysfs-dkms lnetstat
	nothing_is_left
	not test -e /sys/module/lnet_sysfs
	not pidof lnetstat
	restart_lnet
}

the_kmod_and_the_command_install_as_rpms() {
	rpm_step --install /srv/kmod-lnet-sysfs-*.rpm /srv/lnetstat-[0-9]*.rpm
	has_tree
	matches "$(as_nobody lnetstat net show)" "nid: $NID"
}

the_kmod_is_there_after_a_reboot_and_a_restart() {
	has_tree
	restart_lnet
	has_tree
}

removing_the_rpms_leaves_nothing() {
	rpm_step --erase "kmod-lnet-sysfs-$RELEASE" lnetstat
	nothing_is_left
	not test -e /sys/module/lnet_sysfs
}

what_make_installs_loads_with_lnet_and_is_uninstalled() {
	tar -xf /srv/lnet-sysfs-*.tar.gz -C /tmp
	cd /tmp/lnet-sysfs-*/ || return
	# The kmod's build was the same `make`, and was not emulated.
	rpm2cpio /srv/kmod-lnet-sysfs-*.rpm | cpio --quiet --extract --to-stdout '*.ko' | install -D /dev/stdin build/lnet_sysfs.ko
	step make --old-file=module module-install
	restart_lnet
	has_tree
	step make uninstall
	nothing_is_left
}

case $(grep -o 'site_boot=[0-9]*' /proc/cmdline) in
*=1)
	test_case the_server_runs_lustre_without_rust_or_a_build_tree
	test_case one_command_installs_it_and_the_tree_is_there
	;;
*=2)
	test_case it_is_there_after_a_reboot
	test_case the_exporter_runs
	test_case it_goes_with_lnet_and_is_there_after_its_restart
	test_case the_blacklist_keeps_it_out
	test_case after_lustres_update_it_serves_the_old_lnet_and_then_the_new
	test_case lustre_is_replaced_by_hand
	;;
*=3)
	test_case the_next_boot_rebuilds_it
	test_case removal_leaves_nothing
	test_case the_kmod_and_the_command_install_as_rpms
	;;
*=4)
	test_case the_kmod_is_there_after_a_reboot_and_a_restart
	test_case removing_the_rpms_leaves_nothing
	test_case what_make_installs_loads_with_lnet_and_is_uninstalled
	;;
esac
run_cases
