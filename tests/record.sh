#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lnetstat record, and --from.
# shellcheck source=tests/lib/command.sh
. "$LAB_TOP/tests/lib/command.sh"
# shellcheck source=tests/lib/doctor.sh
. "$LAB_TOP/tests/lib/doctor.sh"

FILE=/tmp/node.lnetrec

replay_agrees() {
	local command
	as_nobody lnetstat record --force --count 1 "$FILE"
	for command in 'stats show' 'net show -v 4' 'peer show -v 4 --connections' events; do
		# shellcheck disable=SC2086
		same "$(lnetstat $command --from $FILE)" "$(lnetstat $command)" "$command"
	done
}

a_recording_shows_what_the_node_showed() {
	defer rm "$FILE"
	eventually replay_agrees
	refuses 'exists; --force replaces it' lnetstat record --count 1 "$FILE"
}

a_diagnosis_is_repeated_after_the_fault_is_mended() {
	defer example_restore
	defer rm "$FILE"
	ip link set ib1 down
	eventually file_is "$LNET/o2ib/ib1/fatal_error" 1
	as_nobody lnetstat record --count 5 --interval 100ms "$FILE"
	ip link set ib1 up
	rmmod lnet_sysfs
	diagnose --from "$FILE"
	found ni-failed "local_nid=${A_NIDS[1]}"
}

a_full_disk_leaves_the_whole_samples() {
	mkdir /tmp/small
	defer rmdir /tmp/small
	# The first sample has the events and the kernel's messages of the earlier cases.
	mount -t tmpfs -o size=$(($(lnetstat record --count 1 - | wc -c) + 4096)) tmpfs /tmp/small
	defer umount /tmp/small
	refuses 'No space left on device' lnetstat record --interval 100ms /tmp/small/full
	lnetstat peer show --from /tmp/small/full >/tmp/shown 2>/tmp/warned
	grep -q "primary nid: $B_NID" /tmp/shown
	matches "$(</tmp/warned)" '^(lnetstat: .* is cut short; reading its [1-9][0-9]* whole samples)?$'
}

a_killed_recorder_leaves_a_recording() {
	defer rm "$FILE"
	lnetstat record --interval 100ms "$FILE" &
	eventually lnetstat stats show --from "$FILE" --at 200ms
	kill -KILL $!
	query_is '.peer[]."primary nid"' "$B_NID" peer show --from "$FILE"
}

without_the_module_it_records_what_lnet_gives() {
	rmmod lnet_sysfs
	defer modprobe lnet_sysfs
	defer rm "$FILE"
	matches "$(lnetstat record --count 2 --interval 100ms "$FILE" 2>&1)" "from LNet's ioctls"
	query_is '.peer[]."primary nid"' "$B_NID" peer show --from "$FILE"
	refuses 'lnet_sysfs module' lnetstat peer show --connections --from "$FILE"
}

# The kernel's own log and parameters are the reference.
a_ring_has_the_settings_and_the_kernels_messages_and_outlasts_a_full_disk() {
	mkdir /tmp/small
	defer rmdir /tmp/small
	mount -t tmpfs -o size=512k tmpfs /tmp/small
	defer umount /tmp/small
	lnetstat record --ring /tmp/small/ring --interval 100ms 2>/tmp/warned &
	defer eventually not kill -0 $!
	defer kill $!
	eventually lnetstat stats show --from /tmp/small/ring
	refuses 'another recorder is writing this ring' lnetstat record --ring /tmp/small/ring
	not dd if=/dev/zero of=/tmp/small/filler bs=4K status=none 2>/dev/null
	eventually grep -q 'for want of room the ring keeps only the last' /tmp/warned
	eventually lnetstat stats show --from /tmp/small/ring --at "@$((EPOCHSECONDS + 2))" --until now
	rm /tmp/small/filler
	same "$(stat -c %a /tmp/small/ring /tmp/small/ring/* | sort -u | xargs)" '600 700'
	echo 'LNet: a line of the test' >/dev/kmsg
	eventually query_is '.recording.kernel_messages[].text | select(test("of the test"))' 'LNet: a line of the test' describe --from /tmp/small/ring
	query_is '.recording | .host, .versions.kernel, .settings.lnet_sysfs.max_peers' \
		"$(uname -nr) $(</sys/module/lnet_sysfs/parameters/max_peers)" describe --from /tmp/small/ring
	query_is '.peer[]."primary nid"' "$B_NID" peer show --from /tmp/small/ring --until now
}

test_case a_ring_has_the_settings_and_the_kernels_messages_and_outlasts_a_full_disk
test_case a_recording_shows_what_the_node_showed
test_case a_full_disk_leaves_the_whole_samples
test_case a_killed_recorder_leaves_a_recording
test_case without_the_module_it_records_what_lnet_gives
test_case a_diagnosis_is_repeated_after_the_fault_is_mended
run_cases
