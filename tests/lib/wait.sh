# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Polling with a deadline. Nothing in the tests sleeps and hopes.

# shellcheck source=tests/lib/errexit.sh
. "${BASH_SOURCE[0]%/*}/errexit.sh"

# How many times slower than a quick machine this one may be. The lab sets it.
: "${LAB_SLOW:=1}"

# within SECONDS COMMAND...: repeats COMMAND until it succeeds. Only the last try's output is shown.
# In a case, a try ends at its first failing command or substitution.
within() {
	local deadline=$((SECONDS + $1 * LAB_SLOW)) try_began=$SECONDS try_pause try_status
	shift
	while true; do
		try_once "$@" >/dev/null 2>&1
		[ "$try_status" != 0 ] || return 0
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "gave up waiting for: $*" >&2
			"$@"
			return
		fi
		# A tenth of the wait so far, up to 3 s, which leaves the processors to other labs.
		try_pause=$((SECONDS - try_began))
		try_pause=$((try_pause < 1 ? 1 : try_pause > 30 ? 30 : try_pause))
		sleep $((try_pause / 10)).$((try_pause % 10))
	done
}

eventually() { within 30 "$@"; }

# not COMMAND...: it answers no. One that cannot run, times out, panics or is killed gives no answer,
# and neither does a grep that cannot read its file.
not() {
	local not_status=0
	"$@" || not_status=$?
	case $not_status:$1 in
	0:*) return 1 ;;
	# It exits with a negative errno. These are above any signal's status.
	19[3-9]:stock_lnetctl | 2??:stock_lnetctl) ;;
	2:grep | [12]??:*) echo "status $not_status, which is not a no: $*" >&2 && return 1 ;;
	esac
}
