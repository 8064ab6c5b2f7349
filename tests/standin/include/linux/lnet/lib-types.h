/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of LNet that lnet_sysfs reads, under Lustre's names. */
#ifndef STANDIN_LIB_TYPES_H
#define STANDIN_LIB_TYPES_H

#include <linux/ioctl.h>
#include <linux/kref.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/skbuff.h>
#include <linux/spinlock.h>
#include <linux/time64.h>

enum {
	SOCKLND = 2,
	O2IBLND = 5,
	LOLND = 9,
	GNILND = 13,
	KFILND = 16,
	NUM_LNDS
};

#define LNET_NIDSTR_SIZE	64
#define LNET_NID_ANY		(~0ULL)
#define LNET_PID_ANY		(~0U)
#define LNET_NI_STATUS_UP	0x15aac0de
#define LNET_NI_STATUS_DOWN	0xdeadface
#define LNET_MAX_HEALTH_VALUE	1000
#define LNET_STATE_SHUTDOWN	0
#define LNET_STATE_RUNNING	1
#define LNET_STATE_STOPPING	2
#define LNET_DC_STATE_RUNNING	1
#define LNET_MT_STATE_RUNNING	1
#define LNET_PTL_LAZY		BIT(0)
#define LNET_PTL_MATCH_UNIQUE	BIT(1)
#define LNET_MT_HASH_SIZE	256
#define LNET_ROUTING_DISABLED	0
#define LNET_ROUTING_ENABLED	1
#define LNET_NRBPOOLS		3
extern unsigned int peer_hash_bits;
#define LNET_PEER_HASH_BITS	peer_hash_bits
#define LNET_PEER_HASH_SIZE	(1 << LNET_PEER_HASH_BITS)
#define LNET_PEER_MULTI_RAIL	BIT(0)
#define LNET_PEER_ROUTER_ENABLED BIT(2)
#define LNET_PEER_CONFIGURED	BIT(3)
#define LNET_PEER_LOCK_PRIMARY	BIT(20)
#define IOC_LIBCFS_DEL_PEER	_IOWR('e', 74, long)
#define IOC_LIBCFS_DEL_PEER_NI	_IOWR('e', 93, struct lnet_ioctl_config_data)

struct lnet_nid {
	u8 nid_size;
	u8 nid_type;
	__be16 nid_num;
	__be32 nid_addr[4];
} __packed;

struct lnet_processid {
	u32 pid;
	struct lnet_nid nid;
};

struct lnet_nid_list {
	struct lnet_nid nl_nid;
	struct list_head nl_list;
};

struct libcfs_ioctl_hdr {
	u32 ioc_len, ioc_version;
};

struct libcfs_ioctl_data {
	struct libcfs_ioctl_hdr ioc_hdr;
	u64 ioc_nid;
};

/* Only its size matters, as part of an ioctl's number. It is not the size of Lustre's. */
struct lnet_ioctl_config_data {
	struct libcfs_ioctl_hdr cfg_hdr;
	u64 cfg_unused[5];
};

struct lnet_ni_status {
	u64 ns_nid;
	u32 ns_status;
} __packed;

struct lnet_ioctl_peer_cfg {
	struct libcfs_ioctl_hdr prcfg_hdr;
	u32 prcfg_count;	/* for a deletion: force */
	u64 prcfg_prim_nid, prcfg_cfg_nid;
};

struct lnet_counters_common {
	u32 lcc_msgs_alloc, lcc_msgs_max, lcc_errors;
	u32 lcc_send_count, lcc_recv_count, lcc_route_count, lcc_drop_count;
	u64 lcc_send_length, lcc_recv_length, lcc_route_length, lcc_drop_length;
} __packed;

struct lnet_counters_health {
	u32 lch_local_aborted_count, lch_local_dropped_count, lch_local_error_count;
	u32 lch_local_interrupt_count, lch_local_no_route_count, lch_local_timeout_count;
	u32 lch_remote_dropped_count, lch_remote_error_count, lch_remote_timeout_count;
	u32 lch_network_timeout_count, lch_response_timeout_count;
	u32 lch_resend_count;
#ifndef STANDIN_2_15
	u32 lch_failed_resends, lch_successful_resends;
#endif
	u32 lch_rst_alloc;
};

struct lnet_counters {
	struct lnet_counters_health lct_health;
	struct lnet_counters_common lct_common;
};

struct lnet_comm_count {
	atomic_t co_ack_count, co_get_count, co_hello_count, co_put_count, co_reply_count;
};

struct lnet_element_stats {
	struct lnet_comm_count el_drop_stats, el_recv_stats, el_send_stats;
};

#ifndef STANDIN_2_15
enum lnet_latency_op {
	LNET_LATENCY_PUT_EGRESS,
	LNET_LATENCY_GET_RTT,
	LNET_LATENCY_PUT_ACK_RTT,
	LNET_LATENCY_NR
};

struct lnet_latency_stats {
	atomic64_t lls_min_ns, lls_max_ns, lls_sum_ns;
	atomic_t lls_samples;
};
#endif

struct lnet_health_local_stats {
	atomic_t hlt_local_aborted, hlt_local_dropped, hlt_local_error;
	atomic_t hlt_local_interrupt, hlt_local_no_route, hlt_local_timeout;
};

struct lnet_health_remote_stats {
	atomic_t hlt_network_timeout, hlt_remote_dropped, hlt_remote_error, hlt_remote_timeout;
};

struct lnet_ioctl_config_lnd_cmn_tunables {
	s32 lct_max_tx_credits, lct_peer_rtr_credits, lct_peer_timeout, lct_peer_tx_credits;
};

struct lnet_ioctl_config_o2iblnd_tunables {
	u32 lnd_concurrent_sends, lnd_map_on_demand, lnd_peercredits_hiw;
	u32 lnd_fmr_cache, lnd_fmr_flush_trigger, lnd_fmr_pool_size;
	u16 lnd_conns_per_peer, lnd_ntx;
#ifndef STANDIN_2_15
	s16 lnd_tos;
#endif
};

struct lnet_ioctl_config_socklnd_tunables {
	u16 lnd_conns_per_peer;
#ifndef STANDIN_2_15
	s16 lnd_tos;
#endif
};

struct lnet_lnd_tunables {
	union {
		struct lnet_ioctl_config_o2iblnd_tunables lnd_o2ib;
		struct lnet_ioctl_config_socklnd_tunables lnd_sock;
	} lnd_tun_u;
};

struct lnet_ni;

enum lnet_msg_type { LNET_MSG_ACK, LNET_MSG_PUT, LNET_MSG_GET, LNET_MSG_REPLY };

struct lnet_msg {
	enum lnet_msg_type msg_type;
	struct list_head msg_list, msg_activelist;
	struct lnet_processid msg_target;
	struct lnet_nid msg_from, msg_initiator;
	struct lnet_ni *msg_rxni, *msg_txni;
	ktime_t msg_deadline;
#ifndef STANDIN_2_15
	ktime_t msg_t_start;
#endif
	int msg_retry_count;
	bool msg_no_resend;
	unsigned int msg_rx_cpt:15, msg_rx_delayed:1, msg_tx_cpt:15;
	unsigned int msg_tx_delayed:1, msg_tx_committed:1, msg_rx_committed:1;
};

struct lnet_msg_container {
	struct list_head msc_active;
};

struct lnet_handle_md {
	u64 cookie;
};

struct lnet_rsp_tracker {
	ktime_t rspt_deadline;
	struct list_head rspt_on_list;
	struct lnet_handle_md rspt_mdh;
	struct lnet_nid rspt_next_hop_nid;
};

struct lnet_libhandle {
	u64 lh_cookie;
};

struct lnet_libmd {
	struct lnet_libhandle md_lh;
};

struct lnet_me {
	struct lnet_libmd *me_md;
	struct lnet_processid me_match_id;
	struct list_head me_list;
};

struct lnet_match_table {
	struct list_head *mt_mhash;	/* guarded by this partition of ln_res_lock */
	u64 mt_exhausted[LNET_MT_HASH_SIZE / 64 + 1];
};

struct lnet_portal {
	struct lnet_match_table **ptl_mtables;
	unsigned int ptl_options;
	int ptl_mt_nmaps;
	spinlock_t ptl_lock;	/* guards the lists */
	struct list_head ptl_msg_delayed, ptl_msg_stealing;
};

struct lnet_lnd {
	u32 lnd_type;
	int (*lnd_startup)(struct lnet_ni *ni);
	void (*lnd_shutdown)(struct lnet_ni *ni);
	/* Unused. As in Lustre, it leads bindgen towards the rest of the kernel. */
	int (*lnd_nl_get)(int cmd, struct sk_buff *msg);
	int (*lnd_ctl)(struct lnet_ni *ni, unsigned int cmd, void *arg);
#ifndef STANDIN_2_15
	int (*lnd_get_timeout)(void);
#endif
	const struct standin_lnd *standin;
};

struct lnet_net {
	u32 net_id, net_sel_priority;
	time64_t net_last_alive;
	const struct lnet_lnd *net_lnd;
	struct lnet_ioctl_config_lnd_cmn_tunables net_tunables;
	struct list_head net_list, net_ni_list, net_rtr_pref_nids;
};

struct lnet_tx_queue {
	int tq_credits_max, tq_credits_min, tq_credits;
	struct list_head tq_delayed;
};

struct lnet_ni {
	struct lnet_nid ni_nid;
	struct list_head ni_netlist, ni_recovery;
	struct lnet_net *ni_net;
	struct net *ni_net_ns;
	char *ni_interface;
	void *ni_data;
	int **ni_refs;
	struct lnet_tx_queue **ni_tx_queues;
	u32 *ni_cpts;
	int ni_ncpts, ni_dev_cpt;
	spinlock_t ni_lock;	/* guards *ni_status */
#ifdef STANDIN_2_15
	struct lnet_ni_status *ni_status;
#else
	u32 *ni_status;
#endif
	u32 ni_sel_priority, ni_ping_count, ni_recovery_state;
	time64_t ni_next_ping;
	atomic_t ni_healthv, ni_fatal_error_on;
	struct lnet_lnd_tunables ni_lnd_tunables;
	struct lnet_element_stats ni_stats;
	struct lnet_health_local_stats ni_hstats;
#ifndef STANDIN_2_15
	struct lnet_latency_stats ni_latency[LNET_LATENCY_NR];
#endif
};

struct lnet_peer {
	struct lnet_nid lp_primary_nid;
	spinlock_t lp_lock;	/* guards lp_state and lp_rtrq */
	unsigned int lp_state;
	int lp_cpt, lp_nnis, lp_rtr_refcount;
	int lp_dc_error, lp_ping_error, lp_push_error;
	bool lp_alive;
	time64_t lp_last_queued;
#ifdef STANDIN_2_15
	u32 lp_health_sensitivity;
#endif
	struct list_head lp_peer_list, lp_peer_nets, lp_rtr_list, lp_dc_pendq, lp_rtrq;
};

struct lnet_peer_net {
	u32 lpn_net_id, lpn_sel_priority;
	int lpn_healthv;
	time64_t lpn_next_ping;
	struct lnet_peer *lpn_peer;
	struct list_head lpn_peer_nets, lpn_peer_nis;
};

struct lnet_peer_ni {
	struct lnet_nid lpni_nid;
	struct list_head lpni_hashlist, lpni_peer_nis, lpni_rtr_pref_nids;
	struct list_head lpni_recovery, lpni_txq;
	struct lnet_peer_net *lpni_peer_net;
	struct lnet_net *lpni_net;
	struct kref lpni_kref;
	spinlock_t lpni_lock;	/* guards the credits, lpni_txq and lpni_txqnob */
	int lpni_txcredits, lpni_mintxcredits, lpni_rtrcredits, lpni_minrtrcredits;
	long lpni_txqnob;
	int lpni_cpt;
	atomic_t lpni_healthv;
	u32 lpni_ns_status, lpni_sel_priority, lpni_ping_count, lpni_pref_nnids, lpni_state;
	time64_t lpni_next_ping, lpni_last_alive;
	union lpni_pref {
		struct list_head nids;	/* with more than one */
		struct lnet_nid nid;
	} lpni_pref;
	struct lnet_element_stats lpni_stats;
	struct lnet_health_remote_stats lpni_hstats;
#ifndef STANDIN_2_15
	struct lnet_latency_stats lpni_latency[LNET_LATENCY_NR];
#endif
};

struct lnet_peer_table {
	struct list_head *pt_hash, pt_peer_list;
	int pt_peers, pt_version, pt_zombies;
};

struct lnet_rtrbufpool {
	int rbp_credits, rbp_mincredits, rbp_nbuffers, rbp_npages, rbp_req_nbuffers;
	struct list_head rbp_msgs;
};

struct lnet_remotenet {
	u32 lrn_net;
	struct list_head lrn_routes, lrn_list;
};

struct lnet_route {
	u32 lr_net, lr_lnet, lr_hops;
	unsigned int lr_priority;
	struct list_head lr_list;
	struct lnet_peer *lr_gateway;
	struct lnet_nid lr_nid;
	atomic_t lr_alive;
	bool lr_single_hop;
};

struct lnet {
	struct mutex ln_api_mutex;	/* held over any change of nets or peers */
	struct mutex ln_lnd_mutex;	/* held over an LND's start-up and shutdown */
	struct cfs_percpt_lock *ln_net_lock, *ln_res_lock;
	struct cfs_cpt_table *ln_cpt_table;
	unsigned int ln_cpt_number;
	int ln_state, ln_refcount, ln_routing;
	struct list_head ln_nets;
	struct lnet_counters **ln_counters;
	struct lnet_peer_table **ln_peer_tables;
	struct lnet_rtrbufpool **ln_rtrpools;
	unsigned int ln_remote_nets_hbits;
	struct list_head *ln_remote_nets_hash, ln_routers;
	struct lnet_msg_container **ln_msg_containers;
	int ln_nportals, ln_dc_state, ln_mt_state;
	struct lnet_portal **ln_portals;
	struct list_head ln_drop_rules, ln_delay_rules, ln_dc_request, ln_dc_working;
	struct list_head **ln_mt_resendqs, **ln_mt_rstq;
#ifndef STANDIN_2_15
	atomic_t ln_late_msg_count;
	atomic64_t ln_late_msg_nsecs;
#endif
};

#endif
