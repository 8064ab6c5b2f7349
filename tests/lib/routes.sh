# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Questions about routes, for topics that have loaded command.sh.

# route_is NET GATEWAY up, or route_is NET GATEWAY down FAILED_TEST
route_is() {
	file_is "$LNET/routes/$1/$2/state" "$3" && file_is "$LNET/routes/$1/$2/failed_test" "${4:-}"
}

routes_in_the_tree() {
	local route
	for route in "$LNET"/routes/*/*@*; do
		echo "$(basename "${route%/*}") ${route##*/} $(cat "$route"/{hop,priority,state} | xargs)"
	done | sort
}

# lctl prints a hop count of -1 without its sign in some releases.
routes_of_lctl() { lctl show_route | awk '{ print $2, $6, $4 == 4294967295 ? -1 : $4, $9, $7 }' | sort; }

# That of 2.16 prints only the last route.
routes_agree_with_lctl() {
	local ours theirs
	ours=$(routes_in_the_tree) && theirs=$(routes_of_lctl) || return
	! is_2_16 || ours=$(grep -xF "$theirs" <<<"$ours") || return
	same "$ours" "$theirs" "lctl show_route"
}

# routes_agree_with_stock [FILTER...]: the stand-in has no stock tools.
routes_agree_with_stock() {
	real_lustre || return 0
	routes_agree_with_lctl && python3 tests/cli/compare_routes.py "$@"
}
