/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_INTERNAL_H
#define STANDIN_INTERNAL_H

#include <linux/lnet/standin.h>
#include <linux/netdevice.h>

#define MAX_CPTS	16
#define NO_PRIORITY	U32_MAX

DEFINE_LOCK_GUARD_0(net_lock, lnet_net_lock(LNET_LOCK_EX), lnet_net_unlock(LNET_LOCK_EX))

static inline bool running(void)
{
	return the_lnet.ln_state == LNET_STATE_RUNNING;
}

static inline void set_status(struct lnet_ni *ni, u32 status)
{
#ifdef STANDIN_2_15
	ni->ni_status->ns_status = status;
#else
	*ni->ni_status = status;
#endif
}

static inline u32 get_status(struct lnet_ni *ni)
{
#ifdef STANDIN_2_15
	return ni->ni_status->ns_status;
#else
	return *ni->ni_status;
#endif
}

/* The hash chains of peer NIs, of all partitions in turn. */
#define PEER_CHAINS	(LNET_CPT_NUMBER * LNET_PEER_HASH_SIZE)

static inline struct list_head *peer_chain(int chain)
{
	struct lnet_peer_table *table = the_lnet.ln_peer_tables[chain / LNET_PEER_HASH_SIZE];

	return &table->pt_hash[chain % LNET_PEER_HASH_SIZE];
}

/* Small allocations that may sleep cannot fail, so the stand-in needs no error paths for them. */
static inline void *zalloc(size_t size)
{
	return kzalloc(size, GFP_KERNEL | __GFP_NOFAIL);
}

/* control.c */
int create_control_file(void);

/* debugfs.c */
struct dentry *create_tables(void);

/* fields.c */
int set_counter(unsigned int cpt, const char *field, u64 value);
int set_pool(unsigned int cpt, unsigned int pool, const char *field, u64 value);
int set_ni(struct lnet_nid *nid, const char *field, u64 value);
int set_credits(struct lnet_nid *nid, unsigned int cpt, const char *field, u64 value);
int set_peer(struct lnet_nid *nid, const char *field, u64 value);
void empty_ni_queues(struct lnet_ni *ni);
void empty_peer_queues(struct lnet_peer *peer);
void empty_peer_ni_queues(struct lnet_peer_ni *lpni);
void empty_pool_queues(struct lnet_rtrbufpool *pool);

/* hints.c */
void LNetSetLazyPortal(void);
void lnet_add_route(void);
int lnet_clear_lazy_portal(struct lnet_ni *ni, int portal, char *reason);
void lnet_del_route(void);
void lnet_net_free(struct lnet_net *net);
void lnet_ni_free(struct lnet_ni *ni);
void lnet_peer_tables_cleanup(struct lnet_net *net);
void lnet_rtr_transfer_to_peer(void);
void lnet_peer_discovery_complete(struct lnet_peer *peer);
void lnet_peer_ni_del_locked(struct lnet_peer_ni *lpni);
void lnet_router_debugfs_fini(void);
void lnet_router_debugfs_init(void);
void lnet_rtrpools_enable(void);
void lnet_rtrpools_free(void);
void lnet_udsp_apply_policies_on_lpni(struct lnet_peer_ni *lpni);
void lnet_udsp_apply_policies_on_ni(void);

/* ioctl.c */
extern struct miscdevice lnet_device;

/* module.c */
extern struct mutex config_mutex;
extern unsigned int router_sensitivity_percentage;
int configure(void);
int unconfigure(void);
int set_routing(bool on);

/* net.c */
extern struct notifier_block link_watch;
struct lnet_net *find_net(u32 id);
struct lnet_ni *find_ni(const struct lnet_nid *nid);
struct lnet_ni *nth_ni(unsigned int index);
int start_ni(const struct lnet_nid *nid, const char *interface, unsigned long cpts);
void stop_ni(struct lnet_ni *ni);
int add_ni(const struct lnet_nid *nid, const char *interface, unsigned long cpts);
int del_ni(const struct lnet_nid *nid);

/* nid.c */
int parse_nid(const char *text, struct lnet_nid *nid);
void append_nid(struct list_head *list, const struct lnet_nid *nid);
void free_nids(struct list_head *list);

/* peer.c */
struct lnet_peer_ni *find_peer_ni(struct lnet_nid *nid);
const char *state_of(struct lnet_peer_ni *lpni);
int add_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, unsigned int state);
int del_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, bool force);
void del_peers_on(struct lnet_net *net);
int prefer_gateway(struct lnet_nid *nid, struct lnet_nid *gateway);
int prefer_source(struct lnet_nid *nid, struct lnet_nid *source);

/* queues.c */
extern const struct standin_entry queued_message;
void start_queues(void);
void free_queues(void);
int set_lnet(unsigned int cpt, const char *field, u64 value);
int set_portal(unsigned int index, const char *field, u64 value);

/* route.c */
void start_routes(void);
struct lnet_route *nth_route(unsigned int index);
void stop_checking_routers(void);
void free_routes(void);
void del_routes_through(struct lnet_net *net);
int add_route(struct lnet_nid *gateway, u32 net, u32 hops, u32 priority);
int del_route(struct lnet_nid *gateway, u32 net);
int set_route(struct lnet_nid *gateway, u32 net, const char *field, u64 value);
void check_routers(bool all);
int check_routes(void);

/* traffic.c */
int ping(struct lnet_ni *ni, struct lnet_nid *nid);

#endif
