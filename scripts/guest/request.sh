# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Node A's side of the requests that scripts/run-guests describes.

# request PORT COMMAND: returns with the answer's output and status.
request() {
	local port=$1 directory status deadline=$((SECONDS + ${ON_B_TIMEOUT:-120} * LAB_SLOW))
	directory=$(mktemp -d /lab/run/requests/XXXXXXXX)
	printf '%s\n' "$2" >"$directory/command"
	touch "$directory"/{stdout,stderr,status}
	# A serial port can be open only once.
	{ flock 9 && echo "${directory##*/}" >"$port"; } 9>/run/request.lock
	until read -r status <"$directory/status"; do
		if [ $SECONDS -ge $deadline ]; then
			echo "${0##*/}: no answer to: $2" >&2
			return 124
		fi
		sleep 0.05
	done
	cat "$directory/stdout"
	cat "$directory/stderr" >&2
	return "$status"
}
