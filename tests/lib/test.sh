# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# All that a topic needs in a guest: . "$LAB_TOP/tests/lib/test.sh"

# shellcheck source=tests/lib/ktap.sh
. "$LAB_TOP/tests/lib/ktap.sh"
# shellcheck source=tests/lib/node.sh
. "$LAB_TOP/tests/lib/node.sh"
# shellcheck source=tests/lib/tree.sh
. "$LAB_TOP/tests/lib/tree.sh"
