# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Questions for `lnetstat doctor`, asked without privilege.

# diagnose [OPTION...]: leaves the JSON in $diagnosis and the exit status in $verdict.
diagnose() {
	verdict=0
	diagnosis=$(as_nobody lnetstat doctor --json "$@") || verdict=$?
}

# found RULE [KEY=VALUE...]: the last diagnosis has such a finding.
found() {
	jq -e --args '[$ARGS.positional[] | split("=")] as $wanted |
		any(.findings[]; . as $finding | all($wanted[]; ($finding[.[0]] | tostring) == .[1]))' \
		"rule=$1" "${@:2}" <<<"$diagnosis" >/dev/null && return
	echo "no finding '$*' in: $diagnosis" >&2
	return 1
}

# finds RULE [KEY=VALUE...]: so does a new, short one.
finds() {
	diagnose --samples 3 --interval 200ms
	found "$@"
}

# raises_no_alarm [OPTION...]
raises_no_alarm() {
	diagnose "$@"
	equal "$verdict" 0 "the status for $diagnosis"
}
