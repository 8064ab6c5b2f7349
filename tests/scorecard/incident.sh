#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs one incident of the catalogue in a new lab, and leaves its recordings and right answers in $LAB_OUT.
#
# Usage: incident.sh CATALOGUE NAME
#
# An incident is a function. It sets the scene, says what it expects of which node, and calls `inject`.
# Nothing is put back, because the lab ends with it.
# shellcheck disable=SC2016 # Other nodes expand the quoted text.
set -euo pipefail
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=/dev/null
. "$LAB_TOP/tests/scorecard/catalogue/$1.sh"

# The seconds that are recorded before and after the injection.
BEFORE=6 AFTER=25
declare -A answers=()

# expect NODE CAUSE OBJECT END: each may list alternatives with |.
expect() { answers[$1]=${*:2}; }

# expect_silence NODE...
expect_silence() {
	local node
	for node; do answers[$node]='none none none'; done
}

# inject TEXT...: records each node, with the module and without, while the shell text runs.
inject() {
	local node
	on_each "${!answers[*]}" 'for way in snapshot ioctl; do
		setsid lnetstat record --source $way --interval 1s /run/$way.lnetrec &>/dev/null &
	done; eventually test -s /run/snapshot.lnetrec -a -s /run/ioctl.lnetrec'
	sleep $BEFORE
	for node in "${!answers[@]}"; do echo "$node $(on "$node" date +%s.%3N) ${answers[$node]}"; done >/run/answers
	eval "$*"
	sleep "$AFTER"
	on_each "${!answers[*]}" 'pkill -x lnetstat; for way in snapshot ioctl; do cp /run/$way.lnetrec $LAB_OUT/$LAB_NODE.$way.lnetrec; done'
	cp /run/answers "$LAB_OUT"
}

# keep_pinging NID [SECONDS]: asks again and again, as a client does, and does not wait for the last answer.
keep_pinging() {
	while true; do
		ping_for 50 "$1" &
		sleep "${2:-1}"
	done &>/dev/null </dev/null &
}

# The text of commands that add a rule for whatever arrives. DESTINATION may be a pattern of NIDs.
# delay SECONDS DESTINATION...
delay() {
	local nid
	for nid in "${@:2}"; do echo "silently lctl net_delay_add --source '*@${nid#*@}' --dest '$nid' --rate 1 --latency $1;"; done
}

# drop ONE_IN DESTINATION...
drop() {
	local nid
	for nid in "${@:2}"; do echo "silently lctl net_drop_add --source '*@${nid#*@}' --dest '$nid' --rate $1;"; done
}

"$2"
