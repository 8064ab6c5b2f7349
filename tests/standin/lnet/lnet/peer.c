// SPDX-License-Identifier: GPL-2.0
/* Peers, their nets and their NIs. A change holds ln_api_mutex and the whole net lock. */
#include <linux/jhash.h>
#include "internal.h"

static int cpt_of(const struct lnet_nid *nid)
{
	return jhash(nid, sizeof(*nid), 0) % LNET_CPT_NUMBER;
}

static struct list_head *bucket_of(struct lnet_nid *nid)
{
	return &the_lnet.ln_peer_tables[cpt_of(nid)]->pt_hash[lnet_nid2peerhash(nid)];
}

static struct lnet_peer *peer_of(struct lnet_peer_ni *lpni)
{
	return lpni->lpni_peer_net->lpn_peer;
}

struct lnet_peer_ni *find_peer_ni(struct lnet_nid *nid)
{
	struct lnet_peer_ni *lpni;

	if (!running())
		return NULL;
	list_for_each_entry(lpni, bucket_of(nid), lpni_hashlist)
		if (nid_same(&lpni->lpni_nid, nid))
			return lpni;
	return NULL;
}

/* LNet keeps track only of gateways, and of a router's peers. */
const char *state_of(struct lnet_peer_ni *lpni)
{
	if (!peer_of(lpni)->lp_rtr_refcount && !(the_lnet.ln_routing && lpni->lpni_net))
		return "NA";
#ifdef STANDIN_2_15
	if (atomic_read(&lpni->lpni_healthv) * 100 <
	    LNET_MAX_HEALTH_VALUE * router_sensitivity_percentage)
		return "down";
#endif
	return lpni->lpni_ns_status == LNET_NI_STATUS_UP ? "up" : "down";
}

static struct lnet_peer *alloc_peer(struct lnet_nid *primary)
{
	struct lnet_peer *peer = zalloc(sizeof(*peer));

	peer->lp_primary_nid = *primary;
	peer->lp_cpt = cpt_of(primary);
	spin_lock_init(&peer->lp_lock);
	INIT_LIST_HEAD(&peer->lp_peer_nets);
	INIT_LIST_HEAD(&peer->lp_rtr_list);
	INIT_LIST_HEAD(&peer->lp_dc_pendq);
	INIT_LIST_HEAD(&peer->lp_rtrq);
	peer->lp_alive = true;
#ifdef STANDIN_2_15
	peer->lp_health_sensitivity = 1;
#endif
	return peer;
}

static struct lnet_peer_net *find_or_alloc_peer_net(struct lnet_peer *peer, u32 id)
{
	struct lnet_peer_net *lpn;

	list_for_each_entry(lpn, &peer->lp_peer_nets, lpn_peer_nets)
		if (lpn->lpn_net_id == id)
			return lpn;
	lpn = zalloc(sizeof(*lpn));
	lpn->lpn_net_id = id;
	lpn->lpn_peer = peer;
	lpn->lpn_sel_priority = NO_PRIORITY;
	lpn->lpn_healthv = LNET_MAX_HEALTH_VALUE;
	INIT_LIST_HEAD(&lpn->lpn_peer_nis);
	return lpn;
}

static struct lnet_peer_ni *alloc_peer_ni(struct lnet_nid *nid)
{
	struct lnet_peer_ni *lpni = zalloc(sizeof(*lpni));

	lpni->lpni_nid = *nid;
	lpni->lpni_cpt = cpt_of(nid);
	lpni->lpni_ns_status = LNET_NI_STATUS_UP;
	lpni->lpni_sel_priority = NO_PRIORITY;
	spin_lock_init(&lpni->lpni_lock);
	kref_init(&lpni->lpni_kref);
	atomic_set(&lpni->lpni_healthv, LNET_MAX_HEALTH_VALUE);
	INIT_LIST_HEAD(&lpni->lpni_rtr_pref_nids);
	INIT_LIST_HEAD(&lpni->lpni_recovery);
	INIT_LIST_HEAD(&lpni->lpni_txq);
	lpni->lpni_net = find_net(net_of(nid));
	if (lpni->lpni_net) {
		int credits = lpni->lpni_net->net_tunables.lct_peer_tx_credits;

		lpni->lpni_txcredits = credits;
		lpni->lpni_mintxcredits = credits;
		lpni->lpni_rtrcredits = credits;
		lpni->lpni_minrtrcredits = credits;
	}
	return lpni;
}

static struct lnet_peer_ni *first_peer_ni(struct lnet_peer *peer)
{
	struct lnet_peer_net *lpn;

	lpn = list_first_entry(&peer->lp_peer_nets, typeof(*lpn), lpn_peer_nets);
	return list_first_entry(&lpn->lpn_peer_nis, struct lnet_peer_ni, lpni_peer_nis);
}

/* Takes an NI from its peer, which goes with its last NI and otherwise keeps a primary NID. */
static void detach(struct lnet_peer_ni *lpni)
{
	struct lnet_peer_net *lpn = lpni->lpni_peer_net;
	struct lnet_peer *peer = lpn->lpn_peer;

	list_del(&lpni->lpni_peer_nis);
	if (list_empty(&lpn->lpn_peer_nis)) {
		list_del(&lpn->lpn_peer_nets);
		kfree(lpn);
	}
	if (!--peer->lp_nnis) {
		list_del(&peer->lp_peer_list);
		the_lnet.ln_peer_tables[peer->lp_cpt]->pt_peers--;
		empty_peer_queues(peer);
		kfree(peer);
	} else if (nid_same(&peer->lp_primary_nid, &lpni->lpni_nid)) {
		peer->lp_primary_nid = first_peer_ni(peer)->lpni_nid;
	}
}

/* Hashes a new NI, or moves one from its peer with its counters, as a merge does. */
static void attach(struct lnet_peer_net *lpn, struct lnet_peer_ni *lpni, unsigned int state)
{
	struct lnet_peer *peer = lpn->lpn_peer;
	struct lnet_peer_table *table = the_lnet.ln_peer_tables[peer->lp_cpt];

	guard(net_lock)();
	if (lpni->lpni_peer_net) {
		lnet_peer_discovery_complete(peer_of(lpni));
		detach(lpni);
	} else {
		list_add_tail(&lpni->lpni_hashlist, bucket_of(&lpni->lpni_nid));
		the_lnet.ln_peer_tables[lpni->lpni_cpt]->pt_version++;
	}
	if (!peer->lp_nnis++) {
		list_add_tail(&peer->lp_peer_list, &table->pt_peer_list);
		table->pt_peers++;
	}
	if (list_empty(&lpn->lpn_peer_nis))
		list_add_tail(&lpn->lpn_peer_nets, &peer->lp_peer_nets);
	list_add_tail(&lpni->lpni_peer_nis, &lpn->lpn_peer_nis);
	lpni->lpni_peer_net = lpn;
	lnet_udsp_apply_policies_on_lpni(lpni);

	guard(spinlock)(&peer->lp_lock);
	peer->lp_state |= state;
}

static void destroy(struct lnet_peer_ni *lpni)
{
	scoped_guard(net_lock) {
		lnet_peer_ni_del_locked(lpni);
		list_del(&lpni->lpni_hashlist);
		detach(lpni);
	}
	if (lpni->lpni_pref_nnids > 1)
		free_nids(&lpni->lpni_pref.nids);
	free_nids(&lpni->lpni_rtr_pref_nids);
	empty_peer_ni_queues(lpni);
	kfree(lpni);
}

/* Makes a peer if @nid is @primary, and otherwise gives @nid to the peer that has @primary. */
int add_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, unsigned int state)
{
	struct lnet_peer_ni *owner, *lpni;
	struct lnet_peer *peer;

	guard(mutex)(&the_lnet.ln_api_mutex);
	if (!running())
		return -ENETDOWN;
	owner = find_peer_ni(primary);
	lpni = find_peer_ni(nid);
	if (!owner && !nid_same(primary, nid))
		return -ENOENT;
	peer = owner ? peer_of(owner) : alloc_peer(primary);
	if (lpni && peer_of(lpni) == peer) {
		guard(spinlock)(&peer->lp_lock);
		peer->lp_state |= state;
		return 0;
	}
	/* Lustre would move the routes. */
	if (lpni && !list_empty(&peer_of(lpni)->lp_rtr_list))
		return -EBUSY;
	attach(find_or_alloc_peer_net(peer, net_of(nid)), lpni ?: alloc_peer_ni(nid), state);
	return 0;
}

static void destroy_secondaries(struct lnet_peer_ni *primary)
{
	struct lnet_peer *peer = peer_of(primary);

	scoped_guard(net_lock) {
		list_move_tail(&primary->lpni_peer_net->lpn_peer_nets, &peer->lp_peer_nets);
		list_move_tail(&primary->lpni_peer_nis, &primary->lpni_peer_net->lpn_peer_nis);
	}
	while (peer->lp_nnis > 1)
		destroy(first_peer_ni(peer));
}

/* Deletes @nid, or the whole peer if that is NULL or @primary, with Lustre's errors. */
int del_peer_ni(struct lnet_nid *primary, struct lnet_nid *nid, bool force)
{
	struct lnet_peer_ni *lpni;
	struct lnet_peer *peer;

	guard(mutex)(&the_lnet.ln_api_mutex);
	lpni = find_peer_ni(primary);
	if (!lpni)
		return -ENOENT;
	peer = peer_of(lpni);
	if (!nid_same(&peer->lp_primary_nid, primary))
		return -ENODEV;
	if (peer->lp_rtr_refcount)
		return -EBUSY;

	if (nid && !nid_same(nid, primary)) {
		lpni = find_peer_ni(nid);
		if (!lpni)
			return -ENOENT;
		if (peer_of(lpni) != peer)
			return -ECHILD;
	} else {
		destroy_secondaries(lpni);
		if (!force && (peer->lp_state & LNET_PEER_LOCK_PRIMARY))
			return 0;
	}
	destroy(lpni);
	return 0;
}

int LNetCtl(unsigned int cmd, void *arg)
{
	struct lnet_ioctl_peer_cfg *cfg = arg;
	struct lnet_nid primary, nid;

	WARN_ON(!READ_ONCE(the_lnet.ln_refcount));
	if (cmd != IOC_LIBCFS_DEL_PEER_NI || cfg->prcfg_hdr.ioc_len < sizeof(*cfg) ||
	    cfg->prcfg_prim_nid == LNET_NID_ANY)
		return -EINVAL;
	primary = standin_widen_nid(cfg->prcfg_prim_nid);
	nid = standin_widen_nid(cfg->prcfg_cfg_nid);
	return del_peer_ni(&primary, cfg->prcfg_cfg_nid == LNET_NID_ANY ? NULL : &nid,
			   cfg->prcfg_count);
}
EXPORT_SYMBOL(LNetCtl);

/* Called with ln_api_mutex. NULL stands for the peer NIs that are on no net of ours. */
void del_peers_on(struct lnet_net *net)
{
	struct lnet_peer_ni *lpni, *next;

	for_each_cpt(cpt) {
		struct list_head *hash = the_lnet.ln_peer_tables[cpt]->pt_hash;

		for (int bucket = 0; bucket < LNET_PEER_HASH_SIZE; bucket++) {
			list_for_each_entry_safe(lpni, next, &hash[bucket], lpni_hashlist)
				if (lpni->lpni_net == net)
					destroy(lpni);
			cond_resched();
		}
	}
}

/* @nid is that of a peer NI, or of a local NI for its net. */
int prefer_gateway(struct lnet_nid *nid, struct lnet_nid *gateway)
{
	struct lnet_peer_ni *lpni;
	struct lnet_ni *ni;

	guard(net_lock)();
	ni = find_ni(nid);
	lpni = find_peer_ni(nid);
	if (!ni && !lpni)
		return -ENOENT;
	append_nid(ni ? &ni->ni_net->net_rtr_pref_nids : &lpni->lpni_rtr_pref_nids, gateway);
	return 0;
}

int prefer_source(struct lnet_nid *nid, struct lnet_nid *source)
{
	struct lnet_peer_ni *lpni;

	guard(net_lock)();
	lpni = find_peer_ni(nid);
	if (!lpni)
		return -ENOENT;
	guard(spinlock)(&lpni->lpni_lock);
	if (lpni->lpni_pref_nnids == 1) {
		struct lnet_nid first = lpni->lpni_pref.nid;

		INIT_LIST_HEAD(&lpni->lpni_pref.nids);
		append_nid(&lpni->lpni_pref.nids, &first);
	}
	if (lpni->lpni_pref_nnids++)
		append_nid(&lpni->lpni_pref.nids, source);
	else
		lpni->lpni_pref.nid = *source;
	return 0;
}
