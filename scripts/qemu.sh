# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The QEMU of each node, and of the hub that joins more than two. Part of scripts/run-guests, in RUN.

MOUNT='mount -t 9p -o trans=virtio,msize=512000 -m'
# What process 1 of a guest does first, and again when it is resumed.
BOOT="$MOUNT -r -o cache=loose src /lab/src; $MOUNT run /lab/run; exec /lab/src/scripts/guest/init"

declare -A qemu=() mac=() monitor_in=() monitor_out=()
for index in "${!nodes[@]}"; do printf -v "mac[${nodes[index]}]" 02:00:00:00:%02x:ff $((0xa + index)); done
# How many seconds the guests' clocks are behind the host's.
clock_lag=0

has_hub() { [ ${#nodes[@]} -gt 2 ]; }

kernel_arguments() {
	echo root=/dev/vda rw console=ttyS0 loglevel=5 log_buf_len=4M oops=panic panic=-1 reboot=t no_timer_check bonding.max_bonds=0
	# A busy host can stop a virtual CPU for seconds, which the guest must not report as a lock-up.
	echo "watchdog_thresh=$((slow > 3 ? 60 : slow * 20)) rcupdate.rcu_cpu_stall_timeout=$((slow > 4 ? 300 : slow * 60))"
	# An emulated guest reads the host's counter, but cannot time it on a busy host, and would count ticks instead.
	[ -z "$emulated" ] || echo "tsc_early_khz=$(<"$TSC_KHZ") tsc=reliable"
}

# start_qemu NODE DRIVE [OPTION...]: DRIVE is QEMU's options for the root disk.
start_qemu() {
	local node=$1 memory=$base_memory fabric=server=off,reconnect-ms=100 input=/dev/null options=("${@:3}") cpus=2 clock='' socket=fabric to from
	! has_hub || socket=fabric-$node
	if [ "$node" = "$first" ]; then
		memory=${LAB_MEMORY:-$((base_memory + base_memory * LAB_PEERS / 25000))}
		has_hub || fabric=server=on
		[ -z "$LAB_COUNTED" ] || cpus=1 options+=(-icount shift=0) clock=tsc_early_khz=1000000
		cpus=${LAB_PARTITIONS:-$cpus}
		if [ -n "$LAB_SHELL" ]; then
			input=/dev/fd/4
			options+=(-chardev "stdio,id=shell,signal=off" -device "virtconsole,chardev=shell")
		fi
	fi
	if [ -n "$emulated" ]; then options+=(-accel "tcg${LAB_ONE_THREAD:+,thread=single}" -cpu "$EMULATED_CPU"); else options+=(-accel kvm -cpu host); fi
	[ ! -e initrd ] || options+=(-initrd initrd)
	rm -f "monitor-$node".{in,out}
	mkfifo "monitor-$node".{in,out}
	exec {to}<>"monitor-$node.in" {from}<>"monitor-$node.out"
	monitor_in[$node]=$to monitor_out[$node]=$from
	echo '{"execute": "qmp_capabilities"}' >&"$to"
	# Without ACPI, the firmware's table lists only one CPU of each socket.
	TMPDIR=$PWD qemu-system-x86_64 -machine pc,acpi=off -smp "$cpus,sockets=$cpus" -m "$memory" \
		-nodefaults -display none -no-reboot -qmp "pipe:monitor-$node" \
		-rtc "base=$(date -u -d "$clock_lag seconds ago" +%FT%T)" \
		-chardev "file,id=console,path=console-$node.log,append=on" -serial chardev:console \
		-drive "$2,if=virtio" -drive file=overlay.tar,format=raw,if=virtio,readonly=on \
		-virtfs "local,path=${TOP//,/,,},mount_tag=src,security_model=none,readonly=on,multidevs=remap" \
		-virtfs local,path=.,mount_tag=run,security_model=none \
		-netdev "stream,id=fabric,$fabric,addr.type=unix,addr.path=$socket" \
		-device "virtio-net-pci,netdev=fabric,romfile=,mac=${mac[$node]}" \
		-device virtio-serial-pci -chardev "pipe,id=requests,path=requests-$node" -device virtserialport,chardev=requests,nr=1 \
		-chardev pipe,id=host,path=host -device virtserialport,chardev=host,nr=2 \
		"${options[@]}" -kernel kernel \
		-append "$(kernel_arguments | xargs) LAB_NODE=$node $LAB_APPEND $clock init=/bin/sh -- -c \"$BOOT\"" \
		<"$input" 2>>"console-$node.log" &
	qemu[$node]=$!
}

# monitor NODE COMMAND [ARGUMENTS]: a QMP command, with the members of its JSON object. Leaves the answer in $reply.
monitor() {
	echo "{\"execute\": \"$2\", \"arguments\": {${3:-}}, \"id\": 1}" >&"${monitor_in[$1]}"
	while read -r -t 60 reply <&"${monitor_out[$1]}"; do
		[[ $reply == *'"id": 1'* ]] || continue
		[[ $reply == *'"return"'* ]] || break
		return
	done
	give_up 125 "the QEMU of $(title "$1") failed to $2: ${reply:-no answer}"
}

# A QEMU without a machine, which copies each node's frames to the others. A paused guest would stop a hub of its own.
start_hub() {
	local node links=()
	for node in "${nodes[@]}"; do
		links+=(-netdev "stream,id=$node,server=on,addr.type=unix,addr.path=fabric-$node"
			-netdev "hubport,id=port-$node,hubid=0,netdev=$node")
	done
	qemu-system-x86_64 -machine none -nodefaults -display none "${links[@]}" </dev/null 2>hub.log &
	hub=$!
	await_socket "fabric-$node" $hub
}

# await_socket PATH PID
await_socket() {
	until [ -S "$1" ]; do
		kill -0 "$2" 2>/dev/null || give_up 125 "QEMU did not start"
		sleep 0.02
	done
}

# start_all FUNCTION: that starts one node.
start_all() {
	local node
	rm -f fabric*
	! has_hub || start_hub
	"$1" "$first"
	has_hub || await_socket fabric "${qemu[$first]}"
	for node in "${nodes[@]:1}"; do "$1" "$node"; done
}

stop_node() {
	[ -n "${qemu[$1]:-}" ] || return 0
	kill -KILL "${qemu[$1]}" 2>/dev/null || true
	wait "${qemu[$1]}" 2>/dev/null || true
	unset "qemu[$1]"
}

stop_all() {
	local node
	for node in "${!qemu[@]}"; do stop_node "$node"; done
	[ -z "${hub:-}" ] || { kill -KILL "$hub" && wait "$hub"; } 2>/dev/null || true
	hub=''
}
