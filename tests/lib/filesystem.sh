# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The routed site's file system: an MDT with the MGS, and one OST, in the server's memory.

FILESYSTEM=lab MOUNT=/mnt/lustre

# mount_target TYPE: mount.lustre finds its plug-in under $LUSTRE.
mount_target() {
	mkdir -p "/mnt/$1" &&
		LUSTRE=/usr/lib/lustre OSD_WBC_TGT_TYPE=$1 OSD_WBC_INDEX=0 OSD_WBC_PRIMARY_MDT=1 OSD_WBC_FSNAME=$FILESYSTEM \
			OSD_WBC_MGS_NID=$SERVER_NID silently mount.lustre lustre-wbcfs "/mnt/$1"
}

# Linux 6.18 can free the memory that it has just set aside for a module's code, and these are large.
load_large_modules() { modprobe --all "$@" || modprobe --all "$@"; }

# The guests have no users to look up.
start_targets() {
	load_large_modules lustre osd_wbcfs mgs mdt mdd lod osp ofd && mount_target MDT && mount_target OST &&
		silently lctl set_param 'mdt.*.identity_upcall=NONE'
}

ost_is_connected() { [[ $(lctl get_param -n 'osc.*.ost_server_uuid') =~ FULL|IDLE ]]; }

# On the client. It returns once a file can be written.
filesystem_start() {
	load_large_modules lustre &
	on server start_targets && wait $! && mkdir -p $MOUNT &&
		silently mount.lustre "$SERVER_NID:/$FILESYSTEM" $MOUNT && within 60 ost_is_connected &&
		echo >$MOUNT/first && rm $MOUNT/first
}

# Writes one file again and again, in the background.
io_start() {
	touch /run/io
	while [ -e /run/io ]; do
		dd if=/dev/zero of=$MOUNT/io bs=256K count=4 oflag=direct conv=notrunc status=none || break
	done &>/run/io.log </dev/null &
	io_job=$!
}

# Returns once the last write has, and fails if any failed.
io_stop() {
	[ -e /run/io ] || return 0
	rm /run/io
	within 200 not kill -0 "$io_job" && not grep . /run/io.log
}
