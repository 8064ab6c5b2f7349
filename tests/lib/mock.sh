# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Has tests/mock on B speak to A's ko2iblnd, for topics that have loaded test.sh.

MOCK=/sys/module/rdma_mock/parameters
RACE=1 FATAL=3 STALE=5 FRAGS=6 DEPTH=7
STRANGER=10.9.9.9@o2ib

# mock_of_b COMMAND ARGUMENT...
mock_of_b() { on_b "echo ${*:2} >$MOCK/$1"; }

load_mock_on_b() {
	on_b modprobe rdma_mock
	defer on_b rmmod rdma_mock
}

# little_endian BYTES:NUMBER...
little_endian() {
	local item byte
	for item; do
		for ((byte = 0; byte < ${item%:*}; byte++)); do printf %02x $((${item#*:} >> 8 * byte & 255)); done
	done
}

# number_of NID: for one on o2ib or o2ibN.
number_of() {
	local a b c d net
	IFS=.@ read -r a b c d net <<<"$1"
	echo $((5 << 48 | 10#0${net#o2ib} << 32 | a << 24 | b << 16 | c << 8 | d))
}

# refusal WHY [DEPTH [FRAGS]]
refusal() { little_endian 4:0x0be91b91 2:0x12 2:"$1" 8:0 2:"${2:-8}" 2:"${3:-257}" 4:4096; }

# request TO [INCARNATION [DEPTH [FRAGS]]]: from the stranger.
request() {
	little_endian 4:0x0be91b91 2:0x12 2:0xc0 4:56 4:0 8:"$(number_of "$STRANGER")" 8:1 8:"$(number_of "$1")" \
		8:"${2:-0}" 2:"${3:-8}" 2:"${4:-257}" 4:4096
}

# is_refused PORT REQUEST WHY: by A.
is_refused() {
	local answer
	answer=$(on_b "echo ${B_NID%@*}:0 ${A_NID%@*}:$1 $2 >$MOCK/connect && cat $MOCK/refusal")
	equal "${answer:12:2}" "0$3" "the reason for the refusal"
}
