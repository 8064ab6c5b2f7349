#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ways to get the library and the command: make, cargo install, and a static binary.
# lab: cargo
top=$(cd "$(dirname "$0")/../.." && pwd)
[ -n "${TOOLCHAIN_TAR:-}" ] || exec "$top/scripts/toolchain" bash "$top/tests/host/tools.sh"
# shellcheck source=tests/lib/ktap.sh
. "$top/tests/lib/ktap.sh"
cd "$top" || exit

# Until the case ends. scripts/stage-guests and packaging/make-dist link the same files, and may run meanwhile.
lock_the_release_build() {
	mkdir -p "$CARGO_TARGET_DIR"
	exec 9>"$CARGO_TARGET_DIR/../stage.lock"
	flock 9
}

# Makes $scratch, with a tree that has one peer in $scratch/tree.
begin() {
	scratch=$(mktemp -d)
	defer rm -rf "$scratch"
	local peer=$scratch/tree/lnet/statistics/peers/10.0.0.1@tcp/10.0.0.1@tcp
	mkdir -p "$peer"
	echo -56 >"$peer/available_tx_credits"
}

the_c_header_is_up_to_date() {
	cargo run --quiet --locked --manifest-path tools/Cargo.toml --package lnet-sysfs-header |
		diff tools/capi/include/liblnet_sysfs.h -
}

the_c_headers_words_are_in_the_manual() {
	local words word
	words=$(grep -Po '^#define \w+ "\K[^"]+' tools/capi/include/liblnet_sysfs.h)
	for word in $words; do
		grep -rqw "$word" docs/ABI docs/dev/snapshot.md || fail "$word is not documented"
	done
}

# c_test_passes PROGRAM: one of tools/capi/tests.
c_test_passes() {
	local directory library=$CARGO_TARGET_DIR/release
	directory=$(mktemp -d -p "$scratch")
	gcc -Wall -Wextra -Werror -Itools/capi/include "tools/capi/tests/$1" -L"$library" -llnet_sysfs -o "$directory/test"
	env --chdir="$directory" LD_LIBRARY_PATH="$library" ./test
}

c_programs_work() {
	begin
	lock_the_release_build
	make -s tools CARGO='cargo --quiet'
	c_test_passes samples.c
	c_test_passes series.c
}

make_installs_a_library_that_pkg_config_finds() {
	local flags
	begin
	lock_the_release_build
	make -s tools-install DESTDIR="$scratch" PREFIX=/usr CARGO='cargo --quiet'
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$scratch PKG_CONFIG_PATH=$scratch/usr/lib/pkgconfig \
		pkgconf --cflags --libs lnet_sysfs)
	gcc -Wall -Werror tests/cli/dump.c "${flags[@]}" -o "$scratch/dump"
	matches "$(LD_LIBRARY_PATH=$scratch/usr/lib "$scratch/dump" "$scratch/tree")" 'available_tx_credits=-56'
	matches "$("$scratch/usr/lib/lnet-sysfs/bin/lnetctl" peer show -v --root "$scratch/tree")" 'credits: -56'
	matches "$(MANWIDTH=200 man --local-file "$scratch/usr/share/man/man1/lnetstat-peer-show.1")" 'implies --lnd_peer'
	# shellcheck disable=SC2016
	equal "$(bash -c '. "$0"; COMP_WORDS=(lnetstat peer show --pr) COMP_CWORD=3; _lnetstat lnetstat --pr show; echo "$COMPREPLY"' \
		"$scratch/usr/share/bash-completion/completions/lnetstat")" --prim_nid
}

make_uninstalls_all_that_it_installed_and_nothing_else() {
	begin
	lock_the_release_build
	local root="$scratch/staging area" foreign
	foreign=$root/opt/lnet/share/man/man1/lnetctl.1
	install -D /dev/null "$foreign"
	make -s install DESTDIR="$root" PREFIX=/opt/lnet LUSTRE= CARGO='cargo --quiet'
	grep -q '^ExecStart=/opt/lnet/bin/lnetstat ' "$root/opt/lnet/lib/systemd/system/lnetstat-exporter.service"
	grep -q '^ExecStart=/opt/lnet/bin/lnetstat ' "$root/opt/lnet/lib/systemd/system/lnetstat-textfile.service"
	test -x "$root/opt/lnet/bin/lnetstat"
	make -s uninstall DESTDIR="$root" PREFIX=/opt/lnet LUSTRE=
	same "$(find "$root" ! -type d)" "$foreign"
}

a_tilde_that_the_shell_left_means_home() {
	begin
	lock_the_release_build
	HOME=$scratch make -s tools-install 'PREFIX=~/.local' CARGO='cargo --quiet'
	test -x "$scratch/.local/bin/lnetstat"
	grep -qF "$scratch/.local/lib" "$scratch/.local/lib/pkgconfig/lnet_sysfs.pc"
}

cargo_installs_it_from_a_git_url() {
	begin
	mkdir "$scratch/repository"
	# tar fails on a directory that changes meanwhile, so it is given only files.
	git ls-files -z --cached --others --exclude-standard | tar -c --ignore-failed-read --null --files-from=- | tar -x -C "$scratch/repository"
	git -C "$scratch/repository" init --quiet
	git -C "$scratch/repository" add .
	git -C "$scratch/repository" -c user.name=test -c user.email=test@localhost commit --quiet -m test
	cargo install --quiet --debug --locked --root "$scratch" --git "file://$scratch/repository" lnetstat
	matches "$("$scratch/bin/lnetstat" --root "$scratch/tree" peer show -v)" 'credits: -56'
}

# The root has no libc, and names a way of looking hosts up that only a shared object provides.
the_static_binary_needs_nothing_of_the_system() {
	begin
	lock_the_release_build
	make -s tools-static CARGO='cargo --quiet' >/dev/null
	cp "$CARGO_TARGET_DIR/release/lnetstat-static" "$scratch"
	mkdir "$scratch/etc"
	echo '10.0.0.1 storage' >"$scratch/etc/hosts"
	echo 'hosts: sss [UNAVAIL=return] files' >"$scratch/etc/nsswitch.conf"
	alone() { unshare --map-root-user --net --root="$scratch" /lnetstat-static --root /tree peer show -v --nid "$1"; }
	matches "$(alone storage)" 'credits: -56'
	fails_with '"other" is not a NID: failed to lookup' alone other
}

test_case the_c_header_is_up_to_date
test_case the_c_headers_words_are_in_the_manual
test_case c_programs_work
test_case make_installs_a_library_that_pkg_config_finds
test_case make_uninstalls_all_that_it_installed_and_nothing_else
test_case a_tilde_that_the_shell_left_means_home
test_case cargo_installs_it_from_a_git_url
test_case the_static_binary_needs_nothing_of_the_system
run_cases
