#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tortures every node of the routed site, while the client writes files and reads them back:
#
#	LUSTRE=... scripts/lab run --filesystem tests/torture/routed.sh [OPTION...]
set -euo pipefail
# shellcheck source=tests/lib/node.sh
. "$LAB_TOP/tests/lib/node.sh"

write_and_compare() {
	local files=0
	while [ -e /run/tortured ]; do
		head --bytes 1M /dev/urandom >/run/data
		dd if=/run/data of="$MOUNT/data" bs=256K oflag=direct conv=notrunc status=none
		dd if="$MOUNT/data" bs=256K iflag=direct status=none | cmp - /run/data
		files=$((files + 1))
	done
	echo "files_compared $files"
	[ "$files" -gt 1 ]
}

touch /run/tortured
write_and_compare &
io=$!
# Each node reports its own hangs.
ON_TIMEOUT=86400 on_each "$LAB_NODES" "set -o pipefail
	PYTHONPATH=tests/lib python3 tests/torture/routed.py ${*@Q} 2>&1 | sed \"s/^/\$LAB_NODE: /\""
rm /run/tortured
wait $io
