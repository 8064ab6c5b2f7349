# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Questions for `lnetstat doctor`, asked without privilege.

# diagnose [OPTION...]: leaves the JSON in $diagnosis and the exit status in $verdict.
diagnose() {
	verdict=0
	diagnosis=$(as_nobody lnetstat doctor --json "$@") || verdict=$?
}

# has_finding RULE [KEY=VALUE...]: prints true or false, and fails if $diagnosis has no list of findings.
has_finding() {
	jq --null-input --args 'input | [$ARGS.positional[] | split("=")] as $wanted |
		any(.findings[]; . as $finding | all($wanted[]; ($finding[.[0]] | tostring) == .[1]))' \
		"rule=$1" "${@:2}" <<<"$diagnosis"
}

# found RULE [KEY=VALUE...]: the last diagnosis has such a finding.
found() { equal "$(has_finding "$@")" true "a finding '$*' in $diagnosis"; }

not_found() { equal "$(has_finding "$@")" false "a finding '$*' in $diagnosis"; }

# finds RULE [KEY=VALUE...]: a new, short diagnosis has such a finding.
finds() {
	diagnose --samples 3 --interval 200ms
	found "$@"
}

# raises_no_alarm [OPTION...]
raises_no_alarm() {
	diagnose "$@"
	equal "$verdict" 0 "the status for $diagnosis"
}
