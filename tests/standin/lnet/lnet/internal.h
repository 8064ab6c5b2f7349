/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_INTERNAL_H
#define STANDIN_INTERNAL_H

#include <linux/lnet/standin.h>
#include <linux/netdevice.h>

#define MAX_CPTS	8
#define NO_PRIORITY	U32_MAX

#define for_each_cpt(cpt) for (int cpt = 0; cpt < LNET_CPT_NUMBER; cpt++)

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

/* Small allocations that may sleep cannot fail, so the stand-in needs no error paths for them. */
static inline void *zalloc(size_t size)
{
	return kzalloc(size, GFP_KERNEL | __GFP_NOFAIL);
}

/* control.c */
int create_control_file(void);

/* fields.c */
int set_counter(unsigned int cpt, const char *field, u64 value);
int set_pool(unsigned int cpt, unsigned int pool, const char *field, u64 value);
int set_ni(struct lnet_nid *nid, const char *field, u64 value);
int set_credits(struct lnet_nid *nid, unsigned int cpt, const char *field, u64 value);
int set_peer(struct lnet_nid *nid, const char *field, u64 value);

/* hints.c */
void lnet_clear_lazy_portal(void);
void lnet_peer_discovery_complete(struct lnet_peer *peer);
void lnet_peer_ni_del_locked(struct lnet_peer_ni *lpni);
void lnet_router_debugfs_fini(void);
void lnet_router_debugfs_init(void);
void lnet_rtrpools_enable(void);
void lnet_rtrpools_free(void);
void lnet_udsp_apply_policies_on_lpni(struct lnet_peer_ni *lpni);
void lnet_udsp_apply_policies_on_ni(void);

/* module.c */
extern struct mutex config_mutex;
void *alloc_per_cpt(size_t size);
void free_per_cpt(void *array);
int configure(void);
int unconfigure(void);
int set_routing(bool on);

/* net.c */
extern struct notifier_block link_watch;
struct lnet_net *find_net(u32 id);
struct lnet_ni *find_ni(const struct lnet_nid *nid);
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
int add_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, unsigned int state);
int del_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, bool force);
void del_peers_on(struct lnet_net *net);
int prefer_gateway(struct lnet_nid *nid, struct lnet_nid *gateway);
int prefer_source(struct lnet_nid *nid, struct lnet_nid *source);

/* traffic.c */
int ping(struct lnet_ni *ni, struct lnet_nid *nid);

#endif
