# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Node A's side of the requests that scripts/run-guests describes.

# request PORT TEXT: returns with the answer's output and status.
request() {
	local name=$$${EPOCHREALTIME/./} status deadline=$((SECONDS + ${ON_B_TIMEOUT:-120} * LAB_SLOW))
	local answer=/lab/run/answers/$name
	# A serial port can be open only once.
	{ flock 9 && printf '%s %s\n' "$name" "${2@Q}" >"$1"; } 9>/run/request.lock || return
	until read -r status 2>/dev/null <"$answer"; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "${0##*/}: no answer to: $2" >&2
			return 124
		fi
		sleep 0.1
	done
	[ ! -e "$answer.stdout" ] || dd if="$answer.stdout" bs=256K status=none
	[ ! -e "$answer.stderr" ] || dd if="$answer.stderr" bs=256K status=none >&2
	return "$status"
}
