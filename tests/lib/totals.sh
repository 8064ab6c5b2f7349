# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the topics that count connections, and have loaded test.sh.

# one_rail [KEY=VALUE...]: both nodes have only one NI on each net, so that a ping makes exactly the
# connections that it needs. The keys are for A's o2ib.
one_rail() {
	local renew='lnet_unconfigure && lnet_configure && ni_add o2ib ib0'
	defer example_restore
	eval "$renew $* && ni_add tcp eth0"
	on_b "$renew && ni_add tcp eth0"
	if real_lustre; then
		defer eval 'stock_lnetctl set discovery 1; on_b stock_lnetctl set discovery 1'
		stock_lnetctl set discovery 0
		on_b stock_lnetctl set discovery 0
	fi
	refresh
	echo >"$O2IB/reset"
	echo >"$SOCK/reset"
}

totals() { (cd "$1" && cat connects active_connects passive_connects closes errors | xargs); }

totals_are() { equal "$(totals "$1")" "${*:2}" "connects, active, passive, closes and errors"; }

# ping_in_background NID [LOCAL_NID]: it may fail. Lustre's message stays queued after the timeout, which
# only spares the wait for a lost reply.
ping_in_background() {
	if real_lustre; then
		stock_lnetctl ping --timeout 2 --source "${2:-$A_NID}" "$1" &>/dev/null &
	else
		ping_peer "$1" "${2:-$A_NID}" &>/dev/null &
	fi
}

# LNet cannot be unconfigured under a ping.
await_pings_at_the_end() { defer eventually not pgrep --exact lnetctl; }

# o2ib_events_are SEQUENCE PEER EVENT...: the type, direction and errno of each of its later events, rejects apart.
o2ib_events_are() {
	local found
	found=$(lnetstat events --after "$1" --json |
		jq -r --arg peer "$2" '[.events[]? | select(.peer_nid == $peer and .type != "reject") | "\(.type) \(.direction) \(.errno)"] | join(",")')
	equal "$found" "$(IFS=, && echo "${*:3}")" "the events of $2"
}
