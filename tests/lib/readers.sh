# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Python helpers and background readers, for topics that have loaded test.sh.

export PYTHONPATH=$LAB_TOP/tests/lib:$LAB_TOP/tests/torture

# records OBJECT FIELD...: one line for each such record of the snapshot.
records() { python3 -m device "$@"; }

# through_device METHOD ARGUMENT...: calls a method of device.py's Device. Digits are passed as a number.
through_device() {
	python3 -c '
import sys, device
arguments = [int(word) if word.isdigit() else word for word in sys.argv[2:]]
getattr(device.Device(), sys.argv[1])(*arguments)' "$@"
}

# Returns once the torture's readers are at work.
start_readers() {
	python3 -m readers >/run/readers.log 2>&1 &
	readers=$!
	defer stop_readers_if_running
	eventually grep -q ^reading /run/readers.log
}

# Fails if any of them met a malformed value or an unexpected error.
stop_readers() {
	kill "$readers"
	wait "$readers" || fail "$(</run/readers.log)"
}

stop_readers_if_running() { ! kill "$readers" 2>/dev/null || eventually not kill -0 "$readers"; }

# is_gone DESCRIPTOR
is_gone() { fails_with 'No such device' cat <&"$1"; }

# There must be a line to look at. An address has 16 digits, hashed or not.
our_log_has_no_address() {
	dmesg | grep ' lnet_sysfs: ' >/tmp/our-log
	not grep -E '\b(0x)?[0-9a-f]{16}\b|ptrval' /tmp/our-log
}

# reload_with PARAMETER...: until the case ends.
reload_with() {
	defer eval 'rmmod lnet_sysfs; modprobe lnet_sysfs'
	rmmod lnet_sysfs
	modprobe lnet_sysfs "$@"
}

# The files that take each of Lustre's locks, and the device.
locking_files() {
	printf '%s\n' /dev/lnet_sysfs "$LNET"/{send_count,o2ib/0/ib0/status,peers/"$B_NID"/*/available_tx_credits} \
		"$O2IB"/peers/*/*/{active_conns,conns/*/tx_queue} "$SOCK"/peers/*/*/conns/*/tx_queue
}

# start_crowd FILE...: fifty unprivileged processes read them flat out.
start_crowd() {
	[ -e /tmp/crowd ] || gcc -o /tmp/crowd "$LAB_TOP/tests/lib/crowd.c"
	# Or this shell would get one part in fifty of the CPUs. The crowd has the usual priority.
	renice --priority -20 --pid $BASHPID >/dev/null
	nice -n 20 setpriv --reuid=65534 --regid=65534 --clear-groups /tmp/crowd 50 "$@" &
	crowd=$!
	eventually crowd_is 50
}

crowd_is() { [ "$(pgrep --count --runstates R,S,D --exact crowd || true)" = "$1" ]; }

stop_crowd() { kill "$crowd" && eventually crowd_is 0; }
