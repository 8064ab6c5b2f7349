/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_O2IBLND_INTERNAL_H
#define STANDIN_O2IBLND_INTERNAL_H

#include <linux/lnet/standin.h>
#include "o2iblnd.h"

#define QUEUE_DEPTH 8

/* A connection, with what only the stand-in needs. */
struct connection {
	struct kib_conn conn;
	bool fake;
	bool disconnected;		/* by the other end, perhaps before it was listed */
	int status;			/* of the last step of connecting */
	struct kib_connparams offered;	/* for the next attempt, if ibc_reconnect is set */
	struct completion stepped;
	struct work_struct accept, destroy;
	struct ib_pd *pd;
	struct ib_cqe received;
};

#define to_connection(kib) container_of(kib, struct connection, conn)

extern struct kib_data kiblnd_data;
extern struct kib_tunables kiblnd_tunables;
extern struct workqueue_struct *kiblnd_workers;

/* The lock variants that Lustre uses. Not every kernel has guards for them. */
DEFINE_LOCK_GUARD_0(table, write_lock_irqsave(&kiblnd_data.kib_global_lock, _T->flags),
		    write_unlock_irqrestore(&kiblnd_data.kib_global_lock, _T->flags),
		    unsigned long flags)
DEFINE_LOCK_GUARD_0(table_read, read_lock_irqsave(&kiblnd_data.kib_global_lock, _T->flags),
		    read_unlock_irqrestore(&kiblnd_data.kib_global_lock, _T->flags),
		    unsigned long flags)

/* 2.15 keeps a peer's NID in 64 bits, which is also its key in the table, and so has no IPv6. */
#ifdef STANDIN_2_15
#define to_ibp_nid(nid)		lnet_nid_to_nid4(nid)
#define nid_of(peer)		standin_widen_nid((peer)->ibp_nid)
#define key_of(nid)		lnet_nid_to_nid4(nid)
#else
#define to_ibp_nid(nid)		(*(nid))
#define nid_of(peer)		((peer)->ibp_nid)
#define key_of(nid)		nidhash(nid)
#endif

static inline bool is_supported(const struct lnet_nid *nid)
{
#ifdef STANDIN_2_15
	return !nid->nid_size;
#else
	return true;
#endif
}

static inline struct kib_connparams limits_of(struct lnet_ni *ni)
{
	return (struct kib_connparams){
		.ibcp_queue_depth = ni->ni_net->net_tunables.lct_peer_tx_credits,
		.ibcp_max_frags = IBLND_MAX_RDMA_FRAGS,
	};
}

/* peer.c */
struct connection *begin_connection(struct lnet_ni *ni, struct lnet_nid *nid, bool active,
				    struct kib_connparams parameters);
void kiblnd_connreq_done(struct kib_conn *conn, int status);
void kiblnd_peer_connect_failed(struct kib_peer_ni *peer, int active, int error);
int delete_peers(struct lnet_ni *ni, struct lnet_nid *nid);
int fake_connection(struct lnet_ni *ni, struct lnet_nid *nid, int error);
int close_newest(struct lnet_ni *ni, struct lnet_nid *nid, int error);
int send_on_newest(struct lnet_ni *ni, struct lnet_nid *nid, enum standin_message message);
int set_in_newest(struct lnet_ni *ni, struct lnet_nid *nid, const char *field, u64 value);

/* pools.c */
void start_threads(void);
void stop_threads(void);
void make_pools(struct lnet_ni *ni);
void free_pools(struct kib_net *net);
int set_own(struct lnet_ni *ni, const char *field, u64 value);

/* handshake.c */
struct kib_msg make_message(struct kib_conn *conn, u8 type);
struct connection *take_request(struct rdma_cm_id *cmid, const struct kib_msg *request);
void check_reply(struct kib_conn *conn, const struct kib_msg *reply);
int check_refusal(struct kib_conn *conn, int reason, const struct kib_rej *refusal);

/* rdma.c */
struct rdma_cm_id *bind_address(struct sockaddr_storage address);
struct rdma_cm_id *listen_on_all_devices(void);
int cm_connect(struct lnet_ni *ni, struct lnet_nid *nid);
int post_message(struct connection *connection, enum standin_message message);
void release_rdma(struct connection *connection);

#endif
