/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of ko2iblnd that lnet_sysfs reads, under Lustre's names. */
#ifndef STANDIN_O2IBLND_H
#define STANDIN_O2IBLND_H

#include <linux/lnet/lib-lnet.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#define IBLND_PEER_HASH_BITS		7
#define IBLND_INIT_NOTHING		0
#define IBLND_INIT_ALL			2
#define IBLND_CONN_INIT			0
#define IBLND_CONN_ACTIVE_CONNECT	1
#define IBLND_CONN_PASSIVE_WAIT		2
#define IBLND_CONN_ESTABLISHED		3
#define IBLND_CONN_CLOSING		4
#define IBLND_CONN_DISCONNECTED		5
#define IBLND_DEV_PORT_ACTIVE		1

#define IBLND_MSG_MAGIC			0x0be91b91
#define IBLND_MSG_VERSION		0x12
#define IBLND_MSG_CONNREQ		0xc0
#define IBLND_MSG_CONNACK		0xc1
#define IBLND_MAX_RDMA_FRAGS		257

#define IBLND_REJECT_CONN_RACE		1
#define IBLND_REJECT_FATAL		3
#define IBLND_REJECT_CONN_STALE		5
#define IBLND_REJECT_RDMA_FRAGS		6
#define IBLND_REJECT_MSG_QUEUE_SIZE	7

/* These three have the layout of the wire, so that one mock peer can test Lustre and this. */
struct kib_connparams {
	u16 ibcp_queue_depth, ibcp_max_frags;
	u32 unused;
} __packed;

struct kib_msg {
	u32 ibm_magic;
	u16 ibm_version;
	u8 ibm_type, unused[9];
	u64 ibm_srcnid, ibm_srcstamp, ibm_dstnid, ibm_dststamp;
	union {
		struct kib_connparams connparams;
	} ibm_u;
} __packed;

struct kib_rej {
	u32 ibr_magic;
	u16 ibr_version;
	u8 ibr_why, unused[9];
	struct kib_connparams ibr_cp;
} __packed;

struct kib_sched_info {
	int ibs_cpt, ibs_nthreads;
	spinlock_t ibs_lock;	/* guards ibs_conns */
	struct list_head ibs_conns;
};

struct kib_data {
	DECLARE_HASHTABLE(kib_peers, IBLND_PEER_HASH_BITS);
	rwlock_t kib_global_lock;
	int kib_init;
	struct kib_sched_info **kib_scheds;
	spinlock_t kib_connd_lock;	/* guards the rest */
	struct list_head kib_connd_conns, kib_connd_zombies, kib_reconn_list, kib_reconn_wait;
};

struct kib_tunables {
	int *kib_timeout;
};

struct kib_hca_dev {
	struct ib_device *ibh_ibdev;
	struct rdma_cm_id *ibh_cmid;
	int ibh_max_qp_wr, ibh_state;
	u8 ibh_port;
};

struct kib_dev {
	struct kib_hca_dev *ibd_hdev;
	int ibd_failed_failover;
};

struct kib_pool {
	int po_allocated, po_size;
	struct list_head po_list;
};

struct kib_poolset {
	struct kib_net *ps_net;	/* NULL on a partition that the NI does not use */
	spinlock_t ps_lock;	/* guards the rest */
	int ps_increasing;
	time64_t ps_next_retry;
	struct list_head ps_pool_list;
};

struct kib_tx_poolset {
	u64 tps_next_tx_cookie;
	struct kib_poolset tps_poolset;
};

struct kib_fmr_pool {
	int fpo_map_count;
	struct list_head fpo_list;
};

struct kib_fmr_poolset {
	struct kib_net *fps_net;
	spinlock_t fps_lock;	/* guards the rest */
	int fps_increasing, fps_pool_size;
	time64_t fps_next_retry;
	struct list_head fps_pool_list;
};

struct kib_tx {
	struct lnet_msg *tx_lntmsg[2];
	struct list_head tx_list;
};

struct kib_net {
	struct kib_dev *ibn_dev;
	atomic_t ibn_npeers, ibn_nconns;
	struct kib_tx_poolset **ibn_tx_ps;
	struct kib_fmr_poolset **ibn_fmr_ps;
};

struct kib_peer_ni {
#ifdef STANDIN_2_15
	u64 ibp_nid;
#else
	struct lnet_nid ibp_nid;
	struct list_head ibp_connreqs;
#endif
	struct lnet_ni *ibp_ni;
	struct hlist_node ibp_list;
	struct list_head ibp_conns, ibp_tx_queue;
	struct kref ibp_kref;
	time64_t ibp_last_alive;
	unsigned int ibp_reconnected;
	unsigned short ibp_accepting, ibp_connecting;
	unsigned char ibp_races, ibp_reconnecting;
	u16 ibp_max_frags, ibp_queue_depth, ibp_queue_depth_mod;
	u64 ibp_incarnation;
};

struct kib_conn {
	struct kib_peer_ni *ibc_peer;
	struct kib_sched_info *ibc_sched;
	struct list_head ibc_list;
	struct rdma_cm_id *ibc_cmid;
	struct ib_cq *ibc_cq;
	atomic_t ibc_refcount;
	int ibc_state, ibc_comms_error;
	u16 ibc_queue_depth, ibc_max_frags;
	u64 ibc_incarnation;
	u16 ibc_reconnect:1;
	spinlock_t ibc_lock;	/* guards the rest */
	int ibc_nsends_posted, ibc_noops_posted;
	int ibc_credits, ibc_outstanding_credits, ibc_reserved_credits;
	ktime_t ibc_last_send;
	struct list_head ibc_tx_queue, ibc_tx_queue_nocred, ibc_tx_queue_rsrvd;
	struct list_head ibc_tx_noops, ibc_active_txs;
};

#ifdef STANDIN_2_15
int kiblnd_create_peer(struct lnet_ni *ni, struct kib_peer_ni **peer, u64 nid);
#else
int kiblnd_create_peer(struct lnet_ni *ni, struct kib_peer_ni **peer, struct lnet_nid *nid);
#endif
void kiblnd_destroy_peer(struct kref *kref);
int kiblnd_cm_callback(struct rdma_cm_id *cmid, struct rdma_cm_event *event);
void kiblnd_close_conn_locked(struct kib_conn *conn, int error);

#endif
