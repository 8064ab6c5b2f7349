/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The ioctls of /dev/lnet_sysfs. docs/dev/snapshot.md describes what read() returns.
 *
 * Every request fails with EPROTONOSUPPORT for another version, and with EINVAL
 * for an unknown flag, a malformed NID or a reserved field that is not zero.
 */
#ifndef _UAPI_LNET_SYSFS_H
#define _UAPI_LNET_SYSFS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define LNET_SYSFS_VERSION	1

/* A NID as LNet sends it. All zeroes stand for no NID. */
struct lnet_sysfs_nid {
	__u8 size;		/* bytes of address beyond the first four */
	__u8 type;		/* 2 is tcp, 5 is o2ib */
	__be16 num;
	__u8 addr[16];		/* big-endian; unused bytes are zero */
};

#define LNET_SYSFS_SELECT_LOCAL		0x01	/* node counters ni ni_cpt router_pool lnd */
#define LNET_SYSFS_SELECT_PEERS		0x02	/* peer_ni */
#define LNET_SYSFS_SELECT_LND_PEERS	0x04	/* lnd_peer failed_peer */
#define LNET_SYSFS_SELECT_CONNS		0x08	/* conn */
#define LNET_SYSFS_SELECT_EVENTS	0x10	/* event */

/* Restarts the stream from its beginning. Needs no privilege. */
struct lnet_sysfs_select {
	__u32 version;
	__u32 objects;			/* LNET_SYSFS_SELECT_*; at least one */
	__u64 after;			/* only events with a greater sequence */
	struct lnet_sysfs_nid peer;	/* only the peer that has this NID */
	__u32 net;			/* only peer NIDs on type << 16 | num; 0 is all */
};

#define LNET_SYSFS_DEL_FORCE		0x01	/* even a primary NID that Lustre has locked */
#define LNET_SYSFS_DEL_CONNS_ONLY	0x02	/* leave LNet's peer alone; only @nid is set */

/* Returned in place of 0 when LNet kept a locked primary NID and deleted the others. */
#define LNET_SYSFS_PRIMARY_KEPT		1

/*
 * Deletes a peer, or one NID of it, and then closes the connections to what was
 * deleted. Needs CAP_SYS_ADMIN. After these errors nothing is deleted or closed:
 *
 * ENOENT        no such peer or NID
 * ENODEV        @primary belongs to a peer but is not its primary NID
 * ECHILD        @nid belongs to another peer
 * EBUSY         the peer is a gateway
 * ENETDOWN      LNet is not configured
 * EAFNOSUPPORT  a NID is longer than 64 bits, and LNet offers modules no way to
 *               delete those: delete it over netlink, then use CONNS_ONLY
 *
 * After these two the deletion is done, and all other connections are closed:
 *
 * EOPNOTSUPP    an LND, such as kfilnd or efalnd, offers no way to close any
 * EREMOTEIO     an LND failed to close them; the kernel's log has its errno
 *
 * An attempt to connect that is under way is not stopped.
 */
struct lnet_sysfs_del_peer {
	__u32 version;
	__u32 flags;			/* LNET_SYSFS_DEL_* */
	struct lnet_sysfs_nid primary;
	struct lnet_sysfs_nid nid;	/* none, or the primary, is the whole peer */
};

/*
 * Closes one connection. Needs CAP_SYS_ADMIN. On an error nothing is closed:
 *
 * ENOENT  no connection has this id now
 * EXDEV   the connection leads to another NID
 */
struct lnet_sysfs_del_conn {
	__u32 version;
	__u32 flags;			/* none yet */
	__u64 id;
	struct lnet_sysfs_nid nid;	/* the peer NID that it leads to */
	__u32 reserved;
};

#define LNET_SYSFS_IOC_SELECT	_IOW(0xBC, 1, struct lnet_sysfs_select)
#define LNET_SYSFS_IOC_DEL_PEER	_IOW(0xBC, 2, struct lnet_sysfs_del_peer)
#define LNET_SYSFS_IOC_DEL_CONN	_IOW(0xBC, 3, struct lnet_sysfs_del_conn)

#endif
