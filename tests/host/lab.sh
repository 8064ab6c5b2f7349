#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab itself: a run that goes wrong must not look like one that went right.
# lab: any-kernel long
# shellcheck source=tests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
lab=$(dirname "$0")/../../scripts/lab

# run OPTION... <SCRIPT: sets status, and leaves stdout and stderr in $scratch.
run() {
	scratch=$(mktemp -d)
	defer rm -r "$scratch"
	cat >"$scratch/script"
	status=0
	"$lab" run --out "$scratch/out" "$@" "$scratch/script" 'two words' >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
}

a_script_gets_both_nodes_and_returns_its_output_and_status() {
	run --bare --env 'GREETING=a b' <<'EOF'
echo "$GREETING, $1, $(on_b hostname)"
on_b exit 3 || echo "status $?" >/dev/stderr
echo kept >"$LAB_OUT/file"
node_b pause
ping -q -c 1 -W 1 192.168.2.2 >/dev/null || echo paused
node_b resume
on_b touch /tmp/old
node_b kill
node_b start
on_b test ! -e /tmp/old && ping -q -c 1 -w 30 192.168.2.2 >/dev/null && echo restarted
exit 7
EOF
	equal "$status" 7 "status, after $(<"$scratch/stderr")"
	equal "$(<"$scratch/stdout")" $'a b, two words, node-b\npaused\nrestarted'
	matches "$(<"$scratch/stderr")" 'back end: .*status 3'
	file_is "$scratch/out/file" kept
}

# ask_for CACHE NAME: of a cache that keeps one.
ask_for() { bash -c ". '$TOP/scripts/lib.sh'; cached '$1' 1 $2" >/dev/null; }

a_site_that_another_run_is_removing_is_made_again() {
	local dir remover
	dir=$(mktemp -d)
	defer rm -rf "$dir"
	mkdir -p "$dir/sites/old" "$dir/bin"
	touch -d yesterday "$dir/sites/old"
	install /dev/stdin "$dir/bin/rm" <<<"#!/bin/sh
touch $dir/removing; sleep 1; exec /bin/rm \"\$@\""
	PATH=$dir/bin:$PATH ask_for "$dir/sites" new &
	remover=$!
	eventually test -e "$dir/removing"
	ask_for "$dir/sites" old
	wait "$remover"
	equal "$(ls "$dir/sites")" old
}

a_warning_in_node_bs_log_fails_the_run() {
	run --bare <<<'on_b "echo \"<4>WARNING: made up by the test\" >/dev/kmsg"'
	equal "$status" 125
	matches "$(<"$scratch/stderr")" "made up by the test.*node B's kernel reported a fault"
}

# judge BACKEND LINE...: of a console with Lustre's own lock inversion, and those lines within the report.
judge() {
	printf '%s\n' 'WARNING: possible circular locking dependency detected' '(the_lnet.ln_api_mutex)' \
		'(&id_priv->handler_mutex)' 'Call Trace:' "${@:2}" '</TASK>' | "${lab%lab}judge-console" "$1" /dev/stdin
}

only_lustres_own_reports_are_let_pass() {
	matches "$(judge lustre)" "a known fault of Lustre's"
	judge lustre >/dev/null
	judge lustre '</TASK>' 'Lustre: DEBUG MARKER: what lctl mark prints' >/dev/null
	fails_with WARNING judge standin
	fails_with WARNING judge lustre 'show+0x10/0x20 [lnet_sysfs]'
	fails_with KASAN judge lustre '</TASK>' 'BUG: KASAN: slab-use-after-free'
	fails_with Oops judge lustre '---[ end trace 0 ]---' 'Oops: 0000'
	judge lustre '</TASK>' 'WARNING: CPU: 0 PID: 0 at apic.c:2084 register_lapic_address+0xf/0x2b' >/dev/null
	fails_with other judge lustre '</TASK>' 'WARNING: CPU: 0 PID: 0 at apic.c:2084 other+0xf/0x2b'
}

# judge_edited BACKEND REPORT SED_SCRIPT: of one of the real reports in consoles/, edited.
judge_edited() { sed -E "$3" "$(dirname "$0")/consoles/$2.txt" | "${lab%lab}judge-console" "$1" /dev/stdin; }

lustres_nested_locks_pass_only_with_their_exact_signature() {
	local report edit first
	for report in lp_lock scd_lock; do
		matches "$(judge_edited lustre "$report" '')" "a known fault of Lustre's: .* $report "
		fails_with WARNING judge_edited standin "$report" ''
		first=$(grep -m 1 -oE 'ffff[0-9a-f]{12}' "$(dirname "$0")/consoles/$report.txt")
		for edit in \
			'/<TASK>/a show+0x10/0x20 [lnet_sysfs]' \
			'/<TASK>/a BUG: KASAN: slab-use-after-free' \
			'/<.TASK>/a BUG: KASAN: slab-use-after-free' \
			's/recursive locking/circular locking dependency/' \
			"s/$report/other_lock/" \
			'/is trying to acquire/{n;s/at: /at: other_/}' \
			'/is already holding/{n;s/at: /at: other_/}' \
			's/\[lnet(_selftest)?\]/[other]/' \
			"s/ffff[0-9a-f]{12}/$first/"; do
			fails_with 'WARNING|KASAN' judge_edited lustre "$report" "$edit"
		done
	done
	edit='s/.&lp->lp_lock.(.*at: )lnet_peer_discovery(.*)\[lnet\]/(sb_writers#8)\1osd_write\2[osd_wbcfs]/'
	matches "$(judge_edited lustre lp_lock "$edit")" 'nesting of sb_writers'
	fails_with WARNING judge_edited lustre lp_lock "$edit; s/osd_write/other/"
}

# The kernel's log gives the time at which it started init, to the microsecond.
a_site_is_booted_once_and_each_run_finds_it_as_it_came_up() {
	local first script='. tests/lib/node.sh; on_both "test ! -e /tmp/old && touch /tmp/old" && dmesg | grep "Run /"'
	export LAB_KVM=0
	run --bare <<<"$script"
	first=$(<"$scratch/stdout")
	run --bare <<<"$script"
	equal "$status" 0 "status, after $(<"$scratch/stderr")"
	same "$(<"$scratch/stdout")" "$first" "the time of the boot's last step"
	matches "$(<"$scratch/stderr")" 'resumed in'
	run --bare --cold <<<"$script"
	equal "$status" 0 "status, after $(<"$scratch/stderr")"
	not test "$(<"$scratch/stdout")" = "$first"
}

# freeze_once WORD: stops the first QEMU of node B whose kernel has that argument.
freeze_once() { eventually pkill -STOP --full "^qemu.* LAB_NODE=b .*$1"; }

a_boot_that_hangs_is_tried_again() {
	freeze_once "marker=$$" &
	run --bare --cold --append "marker=$$" <<<'on_b hostname'
	wait $!
	equal "$status $(<"$scratch/stdout")" '0 node-b' "status and output, after $(<"$scratch/stderr")"
	matches "$(<"$scratch/stderr")" 'node B did not boot within [0-9]+ s, so it boots again'
}

a_site_that_does_not_come_up_in_time_ends_the_run() {
	LAB_SLOW=0 run --bare --cold <<<true
	equal "$status" 125
	matches "$(<"$scratch/stderr")" 'the site did not come up within 0 s'
}

a_hung_run_is_timed_out_and_its_console_shown() {
	run --bare --timeout 3 <<<'sleep infinity'
	equal "$status" 124
	matches "$(<"$scratch/stderr")" "node A's console.*timed out after 3 s"
}

bad_arguments_are_named() {
	fails_with "--peers needs a whole number.*'many'" "$lab" run --peers many "$0"
	fails_with "cannot read the script '/nonexistent'" "$lab" run /nonexistent
	LUSTRE=/nonexistent fails_with "'/nonexistent', which is not a directory" "$lab" run "$0"
	LUSTRE=$(dirname "$0") LUSTRE_MODULES='' fails_with 'is not built' "$lab" run "$0"
	LUSTRE_MODULES=$(dirname "$0") fails_with 'is not built' "$lab" run "$0"
	PORTABLE_KERNEL=$(dirname "$0") fails_with 'is not a built kernel' "$lab" run "$0"
	fails_with "--partitions needs a number from 1 to 16, not '17'" "$lab" run --partitions 17 "$0"
	LUSTRE='' LUSTRE_MODULES='' SHAPE=2.12 fails_with "SHAPE is master or 2.15, not '2.12'" "$lab" run "$0"
}

test_case a_script_gets_both_nodes_and_returns_its_output_and_status
test_case a_site_that_another_run_is_removing_is_made_again
test_case a_warning_in_node_bs_log_fails_the_run
test_case only_lustres_own_reports_are_let_pass
test_case lustres_nested_locks_pass_only_with_their_exact_signature
test_case a_site_is_booted_once_and_each_run_finds_it_as_it_came_up
test_case a_boot_that_hangs_is_tried_again
test_case a_site_that_does_not_come_up_in_time_ends_the_run
test_case a_hung_run_is_timed_out_and_its_console_shown
test_case bad_arguments_are_named
run_cases
