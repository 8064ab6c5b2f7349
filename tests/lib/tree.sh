# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Questions about the tree. Arguments called PATTERN are globs, expanded afresh on each call.

# subdirectories DIRECTORY: their names, sorted, on one line.
subdirectories() { find "$1/" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort | xargs; }

# has_subdirectories DIRECTORY NAME...: those and no others.
has_subdirectories() {
	local actual names
	actual=$(subdirectories "$1") || return
	names=$(printf '%s\n' "${@:2}" | sort | xargs)
	[ "$actual" = "$names" ] && return
	echo "$1: got '$actual', expected '$names'" >&2
	return 1
}

# has_numbers DIRECTORY FILE...: each is one decimal number and a newline.
has_numbers() {
	local file value
	for file in "${@:2}"; do
		IFS= read -r -d '' value <"$1/$file" || true
		matches "$file=$value" $'^[a-z_]+=-?[0-9]+\n$' || return
		value=
	done
}

# links_to LINK TARGET
links_to() { test -L "$1" && same "$(realpath -e "$1")" "$(realpath "$2")" "$1"; }

# find also fails when a directory vanishes under it, so the peers' directory is the proof that it ran.
no_link_dangles() {
	same "$(find "$LNET/" -xtype l -o -path "$LNET/peers" 2>/dev/null || true)" "$LNET/peers" "dangling links"
}

# absent PATH: not even as a dangling link.
absent() { test ! -e "$1" -a ! -L "$1"; }

# values PATTERN: fails if nothing matches.
values() {
	local files
	mapfile -t files < <(compgen -G "$1")
	[ ${#files[@]} -gt 0 ] || { echo "nothing matches $1" >&2 && return 1; }
	cat "${files[@]}"
}

# total PATTERN
total() {
	local numbers
	numbers=$(values "$1") || return
	matches "$numbers" '[0-9]' || return
	echo $((${numbers//$'\n'/ + }))
}

# total_is PATTERN OPERATOR NUMBER
total_is() {
	local sum
	sum=$(total "$1") || return
	test "$sum" "$2" "$3" && return
	echo "$1: the total is $sum, expected $2 $3" >&2
	return 1
}

# some_value_is PATTERN OPERATOR NUMBER
some_value_is() {
	local value
	for value in $(values "$1"); do
		test "$value" "$2" "$3" && return
	done
	echo "$1: no value is $2 $3" >&2
	return 1
}

# connection_ids TREE: sorted, one a line.
connection_ids() { find "$1/peers" -ignore_readdir_race -mindepth 4 -maxdepth 4 -path '*/conns/*' -printf '%f\n' | sort -n; }
