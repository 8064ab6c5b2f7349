# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the tests that run on the Debian 12 server. The packages are in /srv.

# shellcheck source=tests/lib/ktap.sh
. /srv/tests/lib/ktap.sh

RELEASE=$(basename /lib/modules/*[0-9]-amd64)
DEBS=(/srv/lnet-sysfs-dkms_*.deb /srv/lnetstat_*.deb)

# step COMMAND...: it must succeed. Its output is left in $log.
step() { log=$("$@" 2>&1) || fail "$*: $log"; }

# Debian's packages are not in rpm's database.
rpm_step() { step rpm --nodeps "$@"; }

ours() { find /etc /usr /var/lib/dkms /var/lib/systemd -iname '*lnet*sysfs*' -o -iname '*lnetstat*' | sort; }

nothing_is_left() {
	equal "$(ours)" ''
	lacks lnet_sysfs find /lib/modules/ -name modules.dep -exec cat {} +
}

# installed RELEASE MODULE
installed() { find "/lib/modules/$1/" -name "$2.ko" | grep .; }

# Ours is installed for that kernel, and made for the lnet that is installed beside it.
fits() {
	local id
	installed "$1" lnet_sysfs >/dev/null || fail "it is not installed for $1; the last step said: ${log:-}"
	id=$(readelf --notes "$(installed "$1" lnet)" | sed -n 's/.*Build ID: //p')
	matches "$(modinfo -F lustre_build "$(installed "$1" lnet_sysfs)")" "${id:?}"
}
