# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Polling with a deadline. Nothing in the tests sleeps and hopes.

# How many times slower than a quick machine this one may be. The lab sets it.
: "${LAB_SLOW:=1}"

# within SECONDS COMMAND...: repeats COMMAND until it succeeds. Only the last try's output is shown.
within() {
	local deadline=$((SECONDS + $1 * LAB_SLOW))
	shift
	until "$@" >/dev/null 2>&1; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "gave up waiting for: $*" >&2
			"$@"
			return
		fi
		sleep 0.1
	done
}

eventually() { within 30 "$@"; }

not() { ! "$@"; }
