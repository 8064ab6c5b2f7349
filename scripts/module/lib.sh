# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts that build the module share. Unlike scripts/lib.sh it makes no cache, and is in the DKMS packages.

refuse() {
	echo "lnet_sysfs: $*" >&2
	exit 1
}

# Prints a short hash of standard input, to name what is cached after its inputs.
digest() { sha256sum | cut -c1-12; }
