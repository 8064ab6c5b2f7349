#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The KTAP helpers, the tally, and the topics' checks against mock commands: nothing that goes wrong is counted as a pass.
# Shell text for another bash is in single quotes.
# shellcheck disable=SC2016
top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/lib/ktap.sh
. "$top/tests/lib/ktap.sh"

# [NAME=TOPIC] tally [OPTION] <TOPIC: runs the topic's text, and prints the tally of it.
tally() {
	local results status=0
	results=$(mktemp -d)
	CASES='' bash -c ". '$top/tests/lib/ktap.sh'; $(cat)" >"$results/${NAME:-topic}.log" 2>&1 || status=$?
	echo "$status" >"$results/${NAME:-topic}.status"
	"$top/scripts/tally" "$@" "$results" || echo "status $?"
	rm -r "$results"
}

passes_failures_and_skips_are_counted_apart() {
	matches "$(tally <<'EOF'
good() { true; }
fails_midway() { false; true; }
fails_in_a_pipe() { false | cat; }
skipped() { skip because; }
exits_like_a_skip() { exit 4; }
for name in good fails_midway fails_in_a_pipe skipped exits_like_a_skip; do test_case $name; done
run_cases
EOF
	)" $'1 skipped\n1 passed, 3 failed\nstatus 1$'
}

cleanup_runs_last_first_even_after_a_failure() {
	local log
	log=$(mktemp)
	defer rm "$log"
	tally >/dev/null <<EOF
note() { echo "\$1" >>$log; }
broken() { defer note 'made first'; defer note second; false; }
test_case broken; run_cases
EOF
	file_is "$log" $'second\nmade first'
}

a_topic_that_dies_or_breaks_its_plan_fails() {
	matches "$(tally <<<'echo 1..2; echo ok 1 one')" 'planned 2 cases and ran 1.*1 passed, 1 failed'
	matches "$(tally <<<'echo 1..1; echo ok 1 one; exit 9')" 'status 9.*1 passed, 1 failed'
	matches "$(tally <<<'true')" 'no plan.*0 passed, 1 failed'
}

a_requirement_without_a_case_fails() {
	matches "$(tally --requirements <<<'good() { true; }; test_case good sysfs-02; run_cases')" \
		'sysfs-01 +UNTESTED.*sysfs-02 +ok.*ctl-10 +UNTESTED.*1 passed, 29 failed'
}

portable_topics_have_a_count_of_their_own() {
	local topic='good() { true; }; bad() { false; }; test_case good; test_case bad; run_cases'
	matches "$(NAME=portable-topic tally <<<"$topic")" $'failed: portable-topic: bad\nportable topics: passed 1 failed 1 skipped 0\n1 passed'
	lacks portable tally <<<"$topic"
}

# run_case TEXT [PREAMBLE]: prints the KTAP of a case with that body. `eventually` tries twice.
run_case() {
	CASES='' LAB_SLOW=0 bash -c ". '$top/tests/lib/ktap.sh'
		crash() { sh -c 'ulimit -c 0; kill -SEGV \$\$'; }
		${2:-}
		it() { $1; }; test_case it; run_cases" 2>&1 || true
}

passes() { matches "$(run_case "$@")" $'\nok 1 it$' || fail "it should pass: $1"; }
fails() { matches "$(run_case "$@")" $'\nnot ok 1 it$' || fail "it should fail: $1"; }

a_failure_within_a_substitution_fails_the_case() {
	fails 'equal "$(crash)" ""'
	fails 'equal "$(crash | sort)" ""'
	fails 'equal "$(echo "$(crash)")" ""'
	fails 'local output=$(crash)'
	fails 'cat <(crash)'
	fails 'for word in $(crash); do false; done'
	fails 'while read -r; do false; done < <(crash)'
	fails 'equal "$(crash)" ""; skip because'
	matches "$(run_case ': "$(grep -q x /dev/null)"')" 'in a subshell: .*status 1: grep -q x /dev/null'
}

a_failure_that_is_handled_or_in_the_background_does_not() {
	passes 'equal "$(crash || true)" ""'
	passes 'output=$(crash) || true'
	passes 'fails_with why eval "echo why; false"'
	passes 'equal "$(env --default-signal=PIPE yes | head -n 1)" y'
	passes 'crash & wait'
	passes 'defer eventually late' 'late() { false; true; }'
}

a_try_ends_at_its_first_failure() {
	fails 'eventually check' 'check() { false; true; }'
	fails 'eventually check' 'check() { inner; true; }; inner() { for _ in 1 2; do false | cat; done; true; }'
	fails 'eventually check' 'check() { equal "$(crash)" ""; }'
	fails 'eventually check' 'check() { eventually true; false; true; }'
	fails 'eventually eval "false; true"'
	fails 'eventually true; false; true'
}

a_later_try_can_pass_and_keeps_its_variables() {
	local check
	for check in 'test $tries = 3' '(test $tries = 3)' ': "$(test $tries = 3)"' 'eval "test $tries = 3; true"'; do
		passes 'LAB_SLOW=1 tries=0; eventually check; equal $tries 3' "check() { tries=\$((tries + 1)); $check; true; }"
	done
	passes 'true & job=$!; eventually true; equal $! $job'
}

outside_a_case_only_the_last_status_of_a_try_counts() {
	bash -ec ". '$top/tests/lib/wait.sh'; tries=0; check() { false; ((++tries == 2)); }; eventually check; [[ \$- == *e* ]]"
}

no_answer_is_not_a_no() {
	passes 'not false; not grep x /dev/null'
	fails 'not true'
	fails 'not crash'
	fails 'not no_such_command'
	fails 'not grep x /nonexistent'
}

nothing_is_not_compared_with_nothing() {
	passes 'same a a; lacks b echo a; matches a a'
	fails 'same a b'
	fails 'same "" ""'
	fails 'matches a ""'
	fails 'lacks a echo a'
	fails 'lacks a true'
	fails 'lacks a eval "echo b; false"'
}

# topic NAME: makes $functions the preamble that defines the functions of tests/NAME.sh.
topic() {
	export LAB_TOP=$top LAB_BACKEND=standin LAB_KO2IBLND=ko2iblnd
	functions=$(sed -E '/^(gcc |refresh$|test_case |run_cases$)/d' "$top/tests/$1.sh")$'\n'
}

tcp_totals_need_sockets() {
	local check='eventually tcp_totals_agree_with_ss'
	topic events
	passes "$check" "$functions"'ss() { echo socket; }; totals() { echo 2 1 1 0 0; }'
	fails "$check" "$functions"'ss() { :; }; totals() { echo 0 0 0 0 0; }'
}

# needs_output CHECK COMMAND: the check compares two outputs of that command.
needs_output() {
	passes "$1" "$functions $2() { echo records; }"
	fails "$1" "$functions $2() { echo \$BASHPID; }"
	fails "$1" "$functions $2() { :; }"
	fails "$1" "$functions $2() { echo error; echo error >&2; return 1; }"
}

sources_do_not_agree_on_an_error_or_on_nothing() {
	topic sources
	needs_output 'eventually shows_agree peer show' lnetstat
	needs_output 'eventually dumps_agree /sys/module' /tmp/dump
}

a_replay_does_not_agree_on_an_error_or_on_nothing() {
	topic record
	functions+='as_nobody() { :; };'
	needs_output 'eventually replay_agrees' lnetstat
}

the_stock_fields_must_be_there_to_be_the_modules() {
	local check='dumps_only "lnet ni credits role1"'
	topic sources
	passes "$check" "$functions"'/tmp/dump() { echo lnet ni credits=8 role1; }'
	fails "$check" "$functions"'/tmp/dump() { echo lnet ni credits=8 role2; }'
	fails "$check" "$functions"'/tmp/dump() { :; }'
	fails "$check" "$functions"'/tmp/dump() { crash; }'
}

a_crash_does_not_hide_lnd_peers() {
	local check=lnd_peers_are_shown_only_on_request
	topic show
	functions+='exact_example() { :; }; use_link() { :; }; query_is() { :; }; lnetstat() { lnetctl; };'
	passes "$check" "$functions"'lnetctl() { echo peer:; }'
	fails "$check" "$functions"'lnetctl() { echo LND peer ni:; }'
	fails "$check" "$functions"'lnetctl() { echo peer:; crash; }'
}

no_series_do_not_match_no_connections() {
	local check='eventually has_a_series_for_each_connection'
	topic export
	passes "$check" "$functions"'rdma() { echo state CONNECT; }; lnetstat() { echo "lnet_connection_credits{"; }'
	fails "$check" "$functions"'rdma() { echo state CONNECT; }; lnetstat() { crash; }'
	fails "$check" "$functions"'rdma() { :; }; lnetstat() { :; }'
}

no_answer_is_not_an_empty_list() {
	topic delete
	passes "eventually b_sees '' 0" "$functions"'on_b() { :; }'
	fails "eventually b_sees '' 0" "$functions"'on_b() { [ "$1" != rdma ]; }'
	passes has_nids "$functions"'lnetstat() { echo "{\"peer\":[]}"; }'
	fails has_nids "$functions"'lnetstat() { :; }'
	fails has_nids "$functions"'lnetstat() { crash; }'
}

no_diagnosis_neither_has_nor_lacks_a_finding() {
	topic doctor
	passes 'diagnose; found a; not_found b' "$functions"'as_nobody() { echo "{\"findings\":[{\"rule\":\"a\"}]}"; return 2; }'
	fails 'diagnose; found a' "$functions"'as_nobody() { crash; }'
	fails 'diagnose; not_found b' "$functions"'as_nobody() { crash; }'
	fails 'diagnose; not_found b' "$functions"'as_nobody() { echo "{\"status\":\"unknown\"}"; return 3; }'
}

# What errexit.sh cannot see at run time, each with its remedy.
declare -A UNSAFE=(
	['\bequal .*(" "\$\([^(]|\)" "\$[a-z_]+")']='both may be empty: use same'
	['\b(diff|cmp|comm) .*<\(.*<\(']='both may be empty: use same'
	['\bnot grep .*<\([^<]*$']='the input may be empty: use lacks'
	['\b(equal|same) .*\)"[^()]* (&&|\|\|)( |$)']='a condition hides a failed substitution: write one check a line'
	['(\b(if|while|until|not)|!) (eventually|within) |^[^#]*\b(eventually|within) [^|&]*(&&|\|\|)']='a condition turns errexit off for each try'
)

# unsafe_lines FILE...: continued lines count as one.
unsafe_lines() {
	local regex file
	for file; do
		for regex in "${!UNSAFE[@]}"; do
			sed -e :more -e '/\\$/ { N; s/\\\n\s*//; b more }' "$file" | sed -nE "\\~$regex~s~^\\s*~${file#"$top"/}: ${UNSAFE[$regex]}: ~p"
		done
	done
}

no_test_has_a_shape_that_hides_a_failure() {
	local file line
	for file in "$top"/tests/{,host/,install/}*.sh; do
		[[ $file == */harness.sh ]] || equal "$(unsafe_lines "$file")" ''
	done
	file=$(mktemp)
	defer rm "$file"
	for line in $'equal "$(a)" \\\n\t"$(b)"' 'equal "$(a)" "$before"' 'diff <(a) <(b)' 'not grep x <(a)' \
		'equal "$(a)" "" && b' 'if eventually a; then' 'within 5 a || b'; do
		echo "$line" >"$file"
		test -n "$(unsafe_lines "$file")"
	done
}

test_case passes_failures_and_skips_are_counted_apart
test_case cleanup_runs_last_first_even_after_a_failure
test_case a_topic_that_dies_or_breaks_its_plan_fails
test_case a_requirement_without_a_case_fails
test_case portable_topics_have_a_count_of_their_own
test_case a_failure_within_a_substitution_fails_the_case
test_case a_failure_that_is_handled_or_in_the_background_does_not
test_case a_try_ends_at_its_first_failure
test_case a_later_try_can_pass_and_keeps_its_variables
test_case outside_a_case_only_the_last_status_of_a_try_counts
test_case no_answer_is_not_a_no
test_case nothing_is_not_compared_with_nothing
test_case tcp_totals_need_sockets
test_case sources_do_not_agree_on_an_error_or_on_nothing
test_case a_replay_does_not_agree_on_an_error_or_on_nothing
test_case the_stock_fields_must_be_there_to_be_the_modules
test_case a_crash_does_not_hide_lnd_peers
test_case no_series_do_not_match_no_connections
test_case no_answer_is_not_an_empty_list
test_case no_diagnosis_neither_has_nor_lacks_a_finding
test_case no_test_has_a_shape_that_hides_a_failure
run_cases
