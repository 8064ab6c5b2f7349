# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# Saves the guests of a site that has just come up, and resumes them for each run. Part of scripts/run-guests, in RUN.
#
# QEMU cannot save a guest that has 9p mounted. So the host sends each node the line "park": it unmounts, says
# "parked", and runs the next line that it gets. The guests' clocks are not set when they resume, as Lustre would
# take the step for silence from its peers.

SITES=$CACHE/sites
SITES_KEPT=16

# All that a site that has just come up depends on. A guest keeps the rate of this machine's time-stamp counter.
site_digest() {
	{
		cat site modprobe.conf /proc/sys/kernel/random/boot_id "$TOP"/{scripts/qemu.sh,tests/lib/*.sh}
		find "$TOP/scripts/guest" -type f -print0 | sort -z | xargs -0 cat
		realpath disk
		stat -Lc '%i %Y' kernel disk
	} | digest
}

# migrate NODE migrate|migrate-incoming: to or from its file.
migrate() {
	monitor "$1" migrate-set-capabilities '"capabilities": [{"capability": "mapped-ram", "state": true}]'
	monitor "$1" migrate-set-parameters '"max-bandwidth": 1000000000000, "announce-rounds": 0'
	monitor "$1" "$2" "\"uri\": \"file:saved/$1.memory\""
}

await_migrations() {
	local node
	for node in "${nodes[@]}"; do
		until monitor "$node" query-migrate && [[ $reply == *'"status": "completed"'* ]]; do
			[[ $reply != *'"status": "failed"'* ]] || give_up 125 "cannot save or resume $(title "$node"): $reply"
			sleep 0.02
		done
	done
}

all_are_parked() { [ "$parked" = ${#nodes[@]} ]; }

save_site() {
	local node saving=1 parked=0 timeout=0
	trap stop_all EXIT
	touch saving
	start_all boot_node
	supervise site_is_up
	for node in "${nodes[@]}"; do echo park >"requests-$node.in"; done
	deadline[parking]=$((SECONDS + BOOT_SECONDS * slow))
	supervise all_are_parked
	for node in "${nodes[@]}"; do monitor "$node" stop; done
	echo "$EPOCHSECONDS" >saved/time
	for node in "${nodes[@]}"; do migrate "$node" migrate; done
	await_migrations
	stop_all
	mv console-*.log saved
	rm saving
}

resume_node() {
	cp "saved/console-$1.log" .
	start_qemu "$1" "file=saved/$1.qcow2,format=qcow2,snapshot=on" -S -incoming defer
}

resume_site() {
	local node
	ln -s "$(cached "$SITES" $SITES_KEPT "$(site_digest)")" saved
	once saved/done save_site
	SECONDS=0 began=$EPOCHREALTIME came_up=resumed
	deadline[site]=$((SITE_SECONDS * slow))
	start_all resume_node
	for node in "${nodes[@]}"; do migrate "$node" migrate-incoming; done
	await_migrations
	clock_lag=$((EPOCHSECONDS - $(<saved/time)))
	touch site-is-up
	for node in "${nodes[@]}"; do echo "$BOOT" >"requests-$node.in"; done
	for node in "${nodes[@]}"; do monitor "$node" cont; done
}
