# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Makes the deletion of the tcp NI wait, for topics that have loaded test.sh.

# Takes a reference to the tcp NI. On real Lustre a delayed message has it, until its time is up.
hold_the_ni() {
	if real_lustre; then
		eventually file_is "$LNET/msgs_alloc" 0
		silently lctl net_delay_add --source "$B_TCP" --dest "$A_TCP" --rate 1 --message GET --latency $((5 + 3 * LAB_SLOW))
		on_b "stock_lnetctl ping --timeout 1 --source $B_TCP $A_TCP &>/dev/null </dev/null &"
		eventually file_is "$LNET/msgs_alloc" -gt 0
	else
		echo "hold_ni $A_TCP 3600000" >/proc/standin &
		holder=$!
		defer eval "kill $holder 2>/dev/null || true"
		eventually grep -q msleep_interruptible "/proc/$holder/stack"
	fi
}

release_the_ni() { real_lustre || kill "$holder"; }
