# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the topics that test lnetstat.

# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"

# query JQ-FILTER ARGUMENT...: what the filter picks from `lnetstat ARGUMENT...`, on one line.
# Unlike a plain filter, `input` fails if there is none.
query() { lnetstat "${@:2}" --json | jq --null-input -r "input | [$1] | join(\" \")"; }

# query_is JQ-FILTER EXPECTED ARGUMENT...
query_is() {
	local answer
	answer=$(query "$1" "${@:3}") || return
	equal "$answer" "$2" "lnetstat ${*:3}"
}

# prints REGEX COMMAND...
prints() {
	local output
	output=$("${@:2}") && matches "$output" "$1"
}

# refuses REGEX COMMAND...: it fails with one matching line on standard error, and no output.
refuses() {
	local complaint
	if complaint=$("${@:2}" 2>&1 >/tmp/refused); then
		echo "succeeded, and should not have: ${*:2}" >&2
		return 1
	fi
	file_is /tmp/refused ''
	equal "$(wc -l <<<"$complaint")" 1 "lines in '$complaint'"
	matches "$complaint" "^lnetstat: .*$1"
}

# The o2ib connections as B sees them: its address, then A's, for each.
rdma_of_b() {
	on_b rdma --json resource show cm_id |
		jq -r '.[] | select(.state == "CONNECT") | "\(."src-addr")-\(."dst-addr")"' | sed 's/:[0-9]*//g; s/192.168.//g' |
		sort | xargs
}

EXAMPLE_RDMA='2.2-1.2 2.2-1.2 2.2-1.3 2.3-1.2 2.3-1.2 2.3-1.4'

has_only_the_examples_connections() { [ "$(rdma_of_b)" = "$EXAMPLE_RDMA" ]; }

# Real Lustre joins other pairs of NIDs whenever it has more to send.
exact_example() {
	for _ in 1 2 3; do
		has_only_the_examples_connections && return
		example_restore
	done
	has_only_the_examples_connections
}

# Puts a link named lnetctl first on the PATH, until the case ends.
use_link() {
	mkdir /tmp/link
	defer rm -r /tmp/link
	ln -s "$(command -v lnetstat)" /tmp/link/lnetctl
	PATH=/tmp/link:$PATH
}

# Makes /etc/hosts the only source of host names, and adds a line to it, until the case ends.
use_hosts() {
	local file
	for file in /etc/hosts /etc/nsswitch.conf; do
		touch $file
		cp $file $file.saved
		defer mv $file.saved $file
	done
	echo 'hosts: files' >/etc/nsswitch.conf
	printf '127.0.0.1 localhost\n%s\n' "$*" >/etc/hosts
}
