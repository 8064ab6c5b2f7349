/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of /dev/lnet, laid out as Lustre's are. */
#ifndef STANDIN_IOCTL_H
#define STANDIN_IOCTL_H

#define SHOWN_NIDS	128
#define ROUTE_ALIVE	BIT(0)
#define ROUTE_MULTI_HOP	BIT(1)

struct config_request {
	struct libcfs_ioctl_hdr header;
	u32 net, index;
	u64 nid;
	u32 cpt_count, hops, priority, flags, sensitivity;
	u8 unused[140];
};

struct buffers_request {
	struct {
		u32 unused[3], index, more_unused[41];
	} config;
	struct {
		u32 pages, buffers, credits, fewest;
	} pools[LNET_NRBPOOLS];
	u32 routing, padding;
};

struct counters_request {
	struct libcfs_ioctl_hdr header;
	struct {
		u32 counts[7];
		u64 lengths[4];
#ifdef STANDIN_2_15
		u32 health[13];
#else
		u32 health[15];
#endif
	} __packed sums;
};

struct by_type {
	u32 get, put, reply, ack, hello;
};

/* Sent, received and dropped. */
struct message_counts {
	struct libcfs_ioctl_hdr header;
	u32 index;
	struct by_type counts[3];
};

struct ni_request {
	struct libcfs_ioctl_hdr header;
	u64 nid;
	char interface[128], unused[128];
	u32 cpts[128], cpt_count, status, index;
	s32 dev_cpt, padding;
	u32 totals[3], version;
	s32 peer_timeout, peer_credits, peer_buffer_credits, credits;
	union {
		struct {
			u32 version, hiw, map_on_demand, concurrent_sends;
			u32 pool_size, flush_trigger, cache;
			u16 conns_per_peer, ntx;
#ifndef STANDIN_2_15
			u32 timeout;
			s16 tos;
#endif
		} o2ib;
		struct {
			u32 version;
			u16 conns_per_peer, padding;
			u32 timeout;
			s16 tos;
		} sock;
#ifndef STANDIN_2_15
		u8 kfi[152];
#endif
	};
};

struct health_request {
	struct libcfs_ioctl_hdr header;
	u64 nid;
	u32 interrupts, dropped, aborted, no_route, timeouts, errors;
	s32 fatal, health;
	u32 ping_count;
	u64 next_ping;
};

struct peer_request {
	struct libcfs_ioctl_hdr header;
	u64 primary, nid;
	u32 count, multi_rail, state, size;
	u64 bulk;
};

struct process_id {
	u64 nid;
	u32 pid, padding;
};

struct peer_ni_answer {
	u64 nid;
	char state[128];
	s32 refcount, max_credits, credits, fewest, queued_bytes;
	s32 router_credits, fewest_router, unused;
	u32 totals[3];
	struct message_counts counts;
	u32 dropped, timeouts, errors, network_timeouts;
	s32 health;
	u32 ping_count;
	u64 next_ping;
} __packed;

struct policy_request {
	struct libcfs_ioctl_hdr header;
	u32 is_peer;
	u64 nid;
	u32 nid_priority, net_priority;
	u64 sources[SHOWN_NIDS], gateways[SHOWN_NIDS];
};

struct recovery_request {
	struct libcfs_ioctl_hdr header;
	u32 is_peer, count;
	u64 nids[SHOWN_NIDS];
};

#endif
