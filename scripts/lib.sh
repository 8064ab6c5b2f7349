# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths and helpers shared by the host-side scripts.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
CACHE=${LNET_SYSFS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lnet-sysfs}
mkdir -p "$CACHE"
CACHE=$(cd "$CACHE" && pwd -P)
export TOP LNET_SYSFS_CACHE=$CACHE

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 1; }

# shellcheck source=scripts/module/lib.sh
. "$TOP/scripts/module/lib.sh"

# What is built from this checkout, apart from what other checkouts build.
# shellcheck disable=SC2034
BUILD=$CACHE/build-$(digest <<<"$TOP")

# once STAMP COMMAND...: runs COMMAND unless STAMP says that it has finished before.
# An interrupted step leaves no stamp, so the next run repeats it.
once() {
	local stamp=$1
	shift
	[ -e "$stamp" ] && return
	(
		flock 9
		[ -e "$stamp" ] && exit
		"$@" 9>&-
		touch "$stamp"
	) 9>"$stamp.lock"
}

# logged TITLE LOG COMMAND...: runs COMMAND into LOG, with a progress line twice a minute.
# With QUIET set, a step that ends before the first of those prints nothing.
logged() {
	local title=$1 log=$2 start=$SECONDS job
	shift 2
	[ -n "${QUIET:-}" ] || say "$title (log: $log)"
	"$@" >"$log" 2>&1 </dev/null &
	job=$!
	until timeout --foreground 30 tail --pid=$job -s 0.1 -f /dev/null; do
		say "  ${QUIET:+$title, }$((SECONDS - start)) s: $(tail -n 1 "$log" | cut -c1-90)"
	done
	wait $job && return
	tail -n 60 "$log" >&2
	die "failed: $title"
}

# cached DIRECTORY COUNT NAME: makes and prints DIRECTORY/NAME, and removes all but the COUNT that were asked for last.
cached() {
	mkdir -p "$1"
	{
		# Another run may be removing NAME.
		flock 9
		mkdir -p "$1/$3"
		touch "$1/$3"
		find "$1" -mindepth 1 -maxdepth 1 -printf '%T@ %p\0' | sort -znr | tail -zn "+$(($2 + 1))" |
			cut -zd' ' -f2- | xargs -0 rm -rf
	} 9>"$1.lock"
	echo "$1/$3"
}

# seconds_since EPOCHREALTIME: to one decimal place.
seconds_since() {
	local tenths=$(((${EPOCHREALTIME/[.,]/} - ${1/[.,]/}) / 100000))
	echo "$((tenths / 10)).$((tenths % 10))"
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# record TOPIC COMMAND...: leaves TOPIC.log, TOPIC.status and TOPIC.time in $results, for scripts/tally.
# shellcheck disable=SC2154
record() {
	local name=${1//\//-} status=0 start=$EPOCHREALTIME
	echo "# $1"
	shift
	"$@" </dev/null 2>&1 | tee "$results/$name.log" || status=$?
	echo $status >"$results/$name.status"
	seconds_since "$start" >"$results/$name.time"
}

# Told that string instructions are fast, a guest copies by the byte, and QEMU emulates each one.
# shellcheck disable=SC2034
EMULATED_CPU=max,la57=off,erms=off,fsrm=off,fsrs=off,fzrm=off,fsrc=off

# /dev/kvm is not enough: without VMX or SVM, as with PVM, it runs only kernels made for it.
kvm_works() {
	[ "${LAB_KVM:-1}" != 0 ] && [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo &&
		qemu-system-x86_64 -accel kvm -cpu host -nodefaults -display none -S -monitor stdio <<<quit &>/dev/null
}

# The variables that name a directory.
INPUTS=(LUSTRE LUSTRE_MODULES LUSTRE_DEBUG LUSTRE_UPGRADE LNETSTAT_BIN DEBIAN_KERNEL PORTABLE_KERNEL)

# Makes the directories that the environment names absolute, as the toolchain mounts them.
resolve_inputs() {
	local name
	for name in "${INPUTS[@]}"; do
		[ -n "${!name:-}" ] || continue
		[ -d "${!name}" ] || die "$name is set to '${!name}', which is not a directory"
		export "$name=$(realpath -- "${!name}")"
	done
}

real_lustre_is_given() { [ -n "${LUSTRE:-}${LUSTRE_MODULES:-}" ]; }

has_in_memory_osd() { real_lustre_is_given && [ -n "$(find_module "${LUSTRE_MODULES:-$LUSTRE}" osd_wbcfs)" ]; }

# find_module DIRECTORY NAME: prints its path, or nothing. Of two ko2iblnd, the lab needs the in-kernel one.
find_module() {
	find -H "$1" -type f -regextype posix-extended -regex ".*/(in-kernel-)?$2\.ko(\.xz|\.zst)?" |
		awk '/in-kernel/ || !path { path = $0 } END { if (path) print path }'
}

# copy_with_dependencies ROOT RELEASE DIRECTORY MODULE...: from ROOT/lib/modules/RELEASE.
copy_with_dependencies() {
	modprobe -d "$1" -S "$2" --show-depends -a "${@:4}" | awk '$1 == "insmod" { print $2 }' | sort -u | xargs cp -t "$3"
}

unpacked() {
	case $1 in
	*.xz) xz -dc "$1" ;;
	*.zst) zstd -dcq "$1" ;;
	*) cat "$1" ;;
	esac
}

# copy_program DIRECTORY ROOT NAME TEXT: takes the first file of that name that starts with TEXT.
copy_program() {
	local path
	while read -r path; do
		cmp -s -n ${#4} "$path" - <<<"$4" && install "$path" "$2/usr/sbin" && return
	done < <(find -H "$1" -type f -name "$3")
	die "$1 has no $3: build Lustre's utilities too, or name a tree that has them with LUSTRE"
}

# copy_lustres_tools DIRECTORY ROOT PROGRAM...: with lustre_rmmod and the libraries.
copy_lustres_tools() {
	local name
	# In a tree, libtool keeps the real programs in .libs, behind scripts that only work in place.
	for name in "${@:3}"; do copy_program "$1" "$2" "$name" $'\x7fELF'; done
	copy_program "$1" "$2" lustre_rmmod '#!'
	find -H "$1" \( -name 'liblnetconfig.so*' -o -name 'liblustreapi.so*' \) -exec cp -P -t "$2/usr/lib" {} +
}

# built_for MODULE: the release of its kernel.
built_for() { "$TOP/scripts/toolchain" modinfo -F vermagic "$1" | cut -d' ' -f1; }

# Sets PORTABLE to 1 if the inputs call for the kernel without Rust, and otherwise to nothing.
choose_kernel() {
	local lnet
	case ${PORTABLE:-} in
	'' | 0) export PORTABLE=${PORTABLE_KERNEL:+1} ;;
	1) ;;
	*) die "PORTABLE is 1 or 0, not '$PORTABLE'; PORTABLE_KERNEL names a kernel" ;;
	esac
	if [ -z "$PORTABLE" ] && real_lustre_is_given; then
		lnet=$(find_module "${LUSTRE_MODULES:-$LUSTRE}" lnet)
		[[ -z $lnet || $(built_for "$lnet") != 6.1.0-*-amd64 ]] || PORTABLE=1
	fi
}
