# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Test cases with KTAP output. Works on the host too.
#
#	send_count_is_a_number() {
#		defer rm -f /tmp/copy
#		...
#	}
#	test_case send_count_is_a_number sysfs-05
#	run_cases
#
# A case runs in a subshell under `set -e`, so its first failing command fails it. Bash exempts
# `! command` and all but the last of `a && b` from that: write `not command`, and one check a line.

# shellcheck source=tests/lib/wait.sh
. "$(dirname "${BASH_SOURCE[0]}")/wait.sh"

KTAP_SKIP=4
ktap_cases=()
ktap_deferred=()

# test_case FUNCTION [REQUIREMENT...]: the function's name is the case's description.
test_case() { ktap_cases+=("$*"); }

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*" >"$ktap_dir/skip"
	exit $KTAP_SKIP
}

# defer COMMAND...: runs COMMAND when the case ends, however it ends, last first.
defer() { ktap_deferred=("${*@Q}" "${ktap_deferred[@]}"); }

# equal ACTUAL EXPECTED [WHAT]
equal() {
	[ "$1" = "$2" ] && return
	echo "${3:-value}: got '$1', expected '$2'" >&2
	return 1
}

# matches TEXT REGEX
matches() {
	[[ $1 =~ $2 ]] && return
	echo "'$1' does not match /$2/" >&2
	return 1
}

# file_is FILE VALUE, or file_is FILE OPERATOR NUMBER with one of test's operators, such as -gt.
file_is() {
	local file=$1 value
	shift
	[ $# = 2 ] || set -- = "$1"
	value=$(cat "$file") || return
	test "$value" "$@" && return
	echo "$file: got '$value', expected $*" >&2
	return 1
}

# fails_with REGEX COMMAND...: COMMAND must fail, and its output must match.
fails_with() {
	local regex=$1 output
	shift
	if output=$("$@" 2>&1); then
		echo "succeeded, and should not have: $*" >&2
		return 1
	fi
	matches "$output" "$regex"
}

ktap_end_case() {
	local status=$? cleanup
	set +e
	trap - ERR
	for cleanup in "${ktap_deferred[@]}"; do
		(eval "$cleanup") && continue
		echo "cleanup failed: $cleanup" >&2
		status=1
	done
	exit "$status"
}

# A command that fails within a substitution need not fail the case.
ktap_report() { [ "$BASH_SUBSHELL" != "$ktap_depth" ] || echo "$2: status $1: $3" >&2; }

ktap_run_case() (
	ktap_deferred=()
	trap ktap_end_case EXIT
	ktap_depth=$BASH_SUBSHELL
	trap 'ktap_report $? "${BASH_SOURCE[0]##*/}:$LINENO" "$BASH_COMMAND"' ERR
	set -eEu -o pipefail
	shopt -s inherit_errexit
	"$1"
)

# Runs the cases in order, or those matching the regex $CASES, and exits. A case's output becomes comments.
run_cases() {
	local entry name requirements title status number=0 failed=0 chosen=()
	set +e
	ktap_dir=$(mktemp -d)
	for entry in "${ktap_cases[@]}"; do
		[[ $entry =~ ${CASES:-.} ]] && chosen+=("$entry")
	done
	echo "KTAP version 1"
	echo "1..${#chosen[@]}"
	for entry in "${chosen[@]}"; do
		read -r name requirements <<<"$entry"
		title="$((++number)) ${name//_/ }${requirements:+ [$requirements]}"
		rm -f "$ktap_dir"/*
		ktap_run_case "$name" >"$ktap_dir/output" 2>&1 </dev/null
		status=$?
		awk '{ print "# " $0 }' "$ktap_dir/output"
		if [ $status = 0 ]; then
			echo "ok $title"
		elif [ $status = $KTAP_SKIP ] && [ -e "$ktap_dir/skip" ]; then
			echo "ok $title # SKIP $(<"$ktap_dir/skip")"
		else
			echo "not ok $title"
			failed=1
		fi
	done
	rm -r "$ktap_dir"
	exit $failed
}
