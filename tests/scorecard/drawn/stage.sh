#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stages the incident in $LAB_IN/plan.sh, and leaves each node's recordings and the file `staged` in $LAB_OUT.
# Without that file, the fault did not take hold, or the site was not healthy where it was meant to be.
# shellcheck disable=SC2016,SC2154 # Other nodes expand the quoted text. The plan sets the variables.
set -euo pipefail
# shellcheck source=tests/lib/test.sh
. "$LAB_TOP/tests/lib/test.sh"
# shellcheck source=/dev/null
. "$LAB_IN/plan.sh"

AFTER=17
ACTIONS='. "$LAB_TOP/tests/scorecard/drawn/actions.sh"'
HARMED=''

# act "NODE..." TEXT
act() { on_each "$1" "$ACTIONS; HARMED='$HARMED'; $2" || fail "on $1, this failed: $2"; }

# harmed_since TIME "NODE..."
harmed_since() {
	local node
	for node in $2; do on "$node" "$ACTIONS; ! suffered $1 || echo $node"; done | xargs
}

set_the_scene
act "$NODES" 'rmmod lnet_sysfs && modprobe lnet_sysfs'
start_the_load
act "$NODES" 'for way in snapshot ioctl; do
	setsid lnetstat record --source $way --interval 1s /run/$way.lnetrec &>/dev/null &
done; eventually test -s /run/snapshot.lnetrec -a -s /run/ioctl.lnetrec'
recorded=$EPOCHREALTIME
sleep "$BEFORE"
[ -z "$(harmed_since "$recorded" "$NODES")" ] || fail "pings suffered before anything was done"

began=$EPOCHREALTIME
inject
injected=$EPOCHREALTIME
# A node whose clock is ahead dates its samples of a restart after that.
[ "$FAULTS" != 0 ] || injected=$(on_each "$SURVIVORS" 'echo $EPOCHREALTIME' | sort -n | tail -n 1)
sleep $AFTER

HARMED=$(harmed_since "$began" "$SURVIVORS")
act "$SURVIVORS" 'pkill -x lnetstat; for way in snapshot ioctl; do cp /run/$way.lnetrec $LAB_OUT/$LAB_NODE.$way.lnetrec; done'
confirm
echo "$recorded $began $injected $HARMED" >"$LAB_OUT/staged"
