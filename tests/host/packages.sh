#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What can be checked of the packages in seconds. `make test-install` tries them in a guest.
# shellcheck source=tests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

the_dkms_package_has_its_version_everywhere() {
	local scratch version
	scratch=$(mktemp -d)
	defer rm -r "$scratch"
	"$(dirname "$0")/../../packaging/make-dist" "$scratch" dkms >/dev/null
	version=$(dpkg-deb --field "$scratch"/*.deb Version)
	dpkg-deb --raw-extract "$scratch"/*.deb "$scratch/root"
	grep -qx "PACKAGE_VERSION=$version" "$scratch/root/usr/src/lnet-sysfs-$version/dkms.conf"
	not grep -rE '@[A-Z]+@' "$scratch/root"
}

test_case the_dkms_package_has_its_version_everywhere
run_cases
