/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of ksocklnd that lnet_sysfs reads, under Lustre's names. */
#ifndef STANDIN_SOCKLND_H
#define STANDIN_SOCKLND_H

#include <linux/lnet/lib-lnet.h>
#include <net/sock.h>

#define SOCKNAL_PEER_HASH_BITS	7
#define SOCKNAL_INIT_NOTHING	0
#define SOCKNAL_INIT_ALL	2
#define SOCKLND_CONN_ANY	0
#define SOCKLND_CONN_CONTROL	1
#define SOCKLND_CONN_BULK_IN	2
#define SOCKLND_CONN_BULK_OUT	3

struct ksock_nal_data {
	DECLARE_HASHTABLE(ksnd_peers, SOCKNAL_PEER_HASH_BITS);
	rwlock_t ksnd_global_lock;
	int ksnd_init;
	struct ksock_sched **ksnd_schedulers;
	spinlock_t ksnd_connd_lock;	/* guards the next four */
	struct list_head ksnd_connd_routes, ksnd_connd_connreqs;
	int ksnd_connd_connecting;
	unsigned int ksnd_connd_running;
	spinlock_t ksnd_reaper_lock;	/* guards the rest */
	struct list_head ksnd_enomem_conns, ksnd_deathrow_conns;
};

struct ksock_tunables {
	int *ksnd_timeout;
};

struct ksock_net {
	atomic_t ksnn_npeers;
};

struct ksock_sched {
	int kss_cpt, kss_nthreads;
	spinlock_t kss_lock;	/* guards these lists, and ksnc_tx_queue */
	struct list_head kss_tx_conns, kss_rx_conns;
};

struct ksock_tx {
	struct lnet_msg *tx_lnetmsg;
	struct list_head tx_list;
};

struct ksock_conn_cb {
	time64_t ksnr_retry_interval, ksnr_timeout;
	unsigned int ksnr_max_conns;
#ifndef STANDIN_2_15
	unsigned int ksnr_retry_count;
#endif
	unsigned int ksnr_connecting:1;
	unsigned int ksnr_scheduled:1;
};

struct ksock_peer_ni {
	struct lnet_processid ksnp_id;
	struct lnet_ni *ksnp_ni;
	struct hlist_node ksnp_list;
	struct list_head ksnp_conns, ksnp_tx_queue;
	struct ksock_conn_cb *ksnp_conn_cb;
	refcount_t ksnp_refcount;
	int ksnp_accepting, ksnp_error;
	time64_t ksnp_last_alive;
	u64 ksnp_incarnation;
	spinlock_t ksnp_lock;	/* guards the list */
	struct list_head ksnp_zc_req_list;
};

struct ksock_conn {
	struct ksock_peer_ni *ksnc_peer;
	struct ksock_sched *ksnc_scheduler;
	struct socket *ksnc_sock;
	struct list_head ksnc_list, ksnc_tx_queue;
	struct sockaddr_storage ksnc_myaddr, ksnc_peeraddr;
	refcount_t ksnc_conn_refcount;
	atomic_t ksnc_tx_nob;
	time64_t ksnc_rx_deadline, ksnc_tx_deadline;
	u8 ksnc_rx_state, ksnc_rx_started;
	unsigned int ksnc_closing:1;
	signed int ksnc_type:3;
};

int ksocknal_lib_zc_capable(struct ksock_conn *conn);
void ksocknal_close_conn_locked(struct ksock_conn *conn, int error);
void ksocknal_peer_failed(struct ksock_peer_ni *peer);
void ksocknal_destroy_peer(struct ksock_peer_ni *peer);

#endif
