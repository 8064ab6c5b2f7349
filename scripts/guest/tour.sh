# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What both parts of `make demo` use.

# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

heading() { printf '\n== %s\n' "$*"; }

show() {
	echo "# $*"
	eval "$*"
}
