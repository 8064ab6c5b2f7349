# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest's side of the requests that scripts/run-guests describes.

# request NODE ACTION [TEXT]: returns with the answer's output and status.
request() {
	local name=$$${EPOCHREALTIME/./} status deadline=$((SECONDS + ${ON_TIMEOUT:-${ON_B_TIMEOUT:-120}} * LAB_SLOW))
	local answer=/lab/run/answers/$name
	if [[ $1 == *' '* || " $LAB_NODES " != *" $1 "* ]]; then
		echo "${0##*/}: this site has no node '$1', only: $LAB_NODES" >&2
		return 2
	fi
	[ $# = 2 ] || printf %s "$3" >"$answer.text" || return
	# A serial port can be open only once.
	{ flock 9 && echo "$name $1 $2" >/dev/lab-host; } 9>/run/request.lock || return
	until read -r status 2>/dev/null <"$answer"; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "${0##*/}: no answer to: ${3:-$2}" >&2
			return 124
		fi
		# Nothing writes to it. Starting `sleep` would take as long as the wait.
		read -r -t "0.$((SECONDS < 2 ? 0 : 1))3" <>/dev/lab-silence || true
	done
	[ ! -e "$answer.stdout" ] || dd if="$answer.stdout" bs=256K status=none
	[ ! -e "$answer.stderr" ] || dd if="$answer.stderr" bs=256K status=none >&2
	return "$status"
}
