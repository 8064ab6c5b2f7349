# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# `set -e` for two places where bash does not give it: a command that is tried again, and a
# substitution whose status bash discards, as in `check "$(command)"` or `check <(command)`.
#
# A substitution is known by the pipe on its standard output. So a failure is missed in a function whose
# output goes elsewhere, as in `$(function 2>&1 >/dev/null)`. So is that of `a` in `$(a && b)`.

# errexit_on FILE: until errexit_off, each substitution that fails adds a line to FILE.
errexit_on() {
	errexit_log=$1 errexit_shell=$BASHPID errexit_trying=''
	trap 'errexit_failed $? "${BASH_SOURCE[0]:-}:$LINENO" "$BASH_COMMAND" || return $?' ERR
	set -eEu -o pipefail
	shopt -s inherit_errexit
}

errexit_off() {
	set +e
	trap - ERR
	errexit_log=''
}

# errexit_failed STATUS PLACE COMMAND: fails if the function that ran COMMAND is to return.
errexit_failed() {
	local report="${2##*/}: status $1: $3"
	if [ "$errexit_trying" = $BASHPID ]; then
		# Each function returns in turn, as far as try_once. An exit would lose the variables that they set.
		[ "${FUNCNAME[1]}" = try_once ] || return "$1"
		set +e
	elif [ "$errexit_shell" = $BASHPID ]; then
		echo "$report" >&2
	# A background job, which may fail, has no pipe. 141 is SIGPIPE: the reader had all that it wanted.
	elif [ -p /dev/fd/1 ] && [ "$1" != 141 ]; then
		echo "$report" >>"$errexit_log"
	fi
}

# try_once COMMAND...: stops it at its first failure, and sets try_status. Bash would not stop it if this
# were a condition, so the status is not returned. Without errexit_on, only COMMAND's own status counts.
try_once() {
	local - errexit_trying=$BASHPID errexit_log=${errexit_log:+$errexit_log.$BASHPID}
	[ -n "$errexit_log" ] || set +e
	errexit_call "$@"
	try_status=$?
	if [ -s "$errexit_log" ]; then
		: >"$errexit_log"
		try_status=1
	fi
}

# So that a failure within `eval` also has a function to return from.
errexit_call() { "$@"; }
