#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The KTAP helpers and the tally: nothing that goes wrong is counted as a pass.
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
	not grep portable <(tally <<<"$topic")
}

test_case passes_failures_and_skips_are_counted_apart
test_case cleanup_runs_last_first_even_after_a_failure
test_case a_topic_that_dies_or_breaks_its_plan_fails
test_case a_requirement_without_a_case_fails
test_case portable_topics_have_a_count_of_their_own
run_cases
