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
# A case runs in a subshell under `set -e`, so its first failing command fails it, also within `$(...)`,
# `<(...)` and `eventually`. Bash exempts conditions, `! command` and all but the last of `a && b` and
# `a || b`, with every function that they call: write `not command`, and one check a line.

# shellcheck source=tests/lib/wait.sh
. "$(dirname "${BASH_SOURCE[0]}")/wait.sh"

KTAP_SKIP=4
# A case that takes this many seconds says how many.
KTAP_LONG=3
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

# equal ACTUAL EXPECTED [WHAT]: for an expected value that the test spells out.
equal() {
	[ "$1" = "$2" ] && return
	echo "${3:-value}: got '$1', expected '$2'" >&2
	return 1
}

# same ACTUAL EXPECTED [WHAT]: for an expected value that a command gave. Two empty ones prove nothing.
same() {
	if [ -z "$2" ]; then
		echo "${3:-value}: got '$1', and nothing to compare it with" >&2
		return 1
	fi
	[ "$1" = "$2" ] && return
	diff --unified --label "${3:-value}: expected" --label got <(echo "$2") <(echo "$1") >&2
	return 1
}

# lacks REGEX COMMAND...: COMMAND must succeed and print something, and no line may match.
lacks() {
	local output
	output=$("${@:2}") || { echo "status $?: ${*:2}" >&2 && return 1; }
	[ -n "$output" ] || { echo "no output: ${*:2}" >&2 && return 1; }
	not grep -E -e "$1" <<<"$output"
}

# matches TEXT REGEX
matches() {
	[[ -n $2 && $1 =~ $2 ]] && return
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
	if [ -s "$errexit_log" ]; then
		sed 's/^/in a subshell: /' "$errexit_log" >&2
		status=1
	fi
	errexit_off
	for cleanup in "${ktap_deferred[@]}"; do
		(eval "$cleanup") && continue
		echo "cleanup failed: $cleanup" >&2
		status=1
	done
	exit "$status"
}

ktap_run_case() (
	ktap_deferred=()
	trap ktap_end_case EXIT
	errexit_on "$ktap_dir/failures-$1"
	"$1"
)

# Runs the cases in order, or those matching the regex $CASES, and exits. A case's output becomes comments.
run_cases() {
	local entry name requirements title status start number=0 failed=0 chosen=()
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
		start=$SECONDS
		ktap_run_case "$name" >"$ktap_dir/output" 2>&1 </dev/null
		status=$?
		[ ! -s "$ktap_dir/output" ] || awk '{ print "# " $0 }' "$ktap_dir/output"
		[ $((SECONDS - start)) -lt $KTAP_LONG ] || echo "# took $((SECONDS - start)) s"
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
