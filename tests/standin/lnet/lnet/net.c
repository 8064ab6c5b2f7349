// SPDX-License-Identifier: GPL-2.0
/* Nets, NIs and their LNDs. An NI is listed only between its LND's start-up and shutdown. */
#include <linux/delay.h>
#include <linux/kmod.h>
#include "internal.h"

static int gni_ctl_result = -ENOENT;
module_param(gni_ctl_result, int, 0644);
MODULE_PARM_DESC(gni_ctl_result, "What gni's lnd_ctl returns; by default, that it has no such peer");

static int gni_ctl(struct lnet_ni *ni, unsigned int cmd, void *arg)
{
	return gni_ctl_result;
}

/* lnet_sysfs knows nothing of these LNDs. As in Lustre, those of lo and kfi have no lnd_ctl. */
static const struct lnet_lnd idle_lnd, gni_lnd = { .lnd_ctl = gni_ctl };

static const struct lnet_lnd *lnds[NUM_LNDS] = {
	[LOLND] = &idle_lnd, [GNILND] = &gni_lnd, [KFILND] = &idle_lnd,
};

void lnet_register_lnd(const struct lnet_lnd *lnd)
{
	guard(mutex)(&the_lnet.ln_lnd_mutex);
	lnds[lnd->lnd_type] = lnd;
}
EXPORT_SYMBOL(lnet_register_lnd);

void lnet_unregister_lnd(const struct lnet_lnd *lnd)
{
	guard(mutex)(&the_lnet.ln_lnd_mutex);
	lnds[lnd->lnd_type] = NULL;
}
EXPORT_SYMBOL(lnet_unregister_lnd);

/* The three look-ups need ln_api_mutex or the net lock. */
struct lnet_net *find_net(u32 id)
{
	struct lnet_net *net;

	if (!running())
		return NULL;
	list_for_each_entry(net, &the_lnet.ln_nets, net_list)
		if (net->net_id == id)
			return net;
	return NULL;
}

struct lnet_ni *find_ni(const struct lnet_nid *nid)
{
	struct lnet_net *net = find_net(net_of(nid));
	struct lnet_ni *ni;

	if (!net)
		return NULL;
	list_for_each_entry(ni, &net->net_ni_list, ni_netlist)
		if (nid_same(&ni->ni_nid, nid))
			return ni;
	return NULL;
}

struct lnet_ni *nth_ni(unsigned int index)
{
	struct lnet_net *net;
	struct lnet_ni *ni;

	if (!running())
		return NULL;
	list_for_each_entry(net, &the_lnet.ln_nets, net_list)
		list_for_each_entry(ni, &net->net_ni_list, ni_netlist)
			if (!index--)
				return ni;
	return NULL;
}

struct lnet_ni *standin_get_ni(const struct lnet_nid *nid)
{
	struct lnet_ni *ni;

	guard(net_lock)();
	ni = find_ni(nid);
	if (ni)
		lnet_ni_addref_locked(ni, 0);
	return ni;
}
EXPORT_SYMBOL(standin_get_ni);

void standin_put_ni(struct lnet_ni *ni)
{
	guard(net_lock)();
	lnet_ni_decref_locked(ni, 0);
}
EXPORT_SYMBOL(standin_put_ni);

static bool is_referenced(struct lnet_ni *ni)
{
	guard(net_lock)();
	for_each_cpt(cpt)
		if (*ni->ni_refs[cpt])
			return true;
	return false;
}

static struct lnet_net *alloc_net(u32 id)
{
	struct lnet_net *net = zalloc(sizeof(*net));

	net->net_id = id;
	net->net_sel_priority = NO_PRIORITY;
	net->net_last_alive = ktime_get_seconds();
	INIT_LIST_HEAD(&net->net_ni_list);
	INIT_LIST_HEAD(&net->net_rtr_pref_nids);
	if (id >> 16 != LOLND) {
		net->net_tunables.lct_max_tx_credits = 256;
		net->net_tunables.lct_peer_tx_credits = 8;
		net->net_tunables.lct_peer_timeout = 180;
	}
	return net;
}

static struct lnet_ni *alloc_ni(struct lnet_net *net, const char *interface, unsigned long cpts)
{
	struct lnet_ni *ni = zalloc(sizeof(*ni));
	int credits, cpt;

	spin_lock_init(&ni->ni_lock);
	ni->ni_net = net;
	ni->ni_net_ns = &init_net;
	ni->ni_dev_cpt = -1;
	ni->ni_sel_priority = NO_PRIORITY;
	ni->ni_interface = kstrdup(interface, GFP_KERNEL);
	ni->ni_status = zalloc(sizeof(*ni->ni_status));
	set_status(ni, LNET_NI_STATUS_UP);
	ni->ni_refs = alloc_per_cpt(sizeof(int));
	ni->ni_tx_queues = alloc_per_cpt(sizeof(struct lnet_tx_queue));
	if (cpts) {
		ni->ni_cpts = zalloc(hweight_long(cpts) * sizeof(*ni->ni_cpts));
		for_each_set_bit(cpt, &cpts, LNET_CPT_NUMBER)
			ni->ni_cpts[ni->ni_ncpts++] = cpt;
	} else {
		ni->ni_ncpts = LNET_CPT_NUMBER;
	}
	credits = net->net_tunables.lct_max_tx_credits / ni->ni_ncpts;
	for_each_cpt(i) {
		*ni->ni_tx_queues[i] = (struct lnet_tx_queue){ credits, credits, credits };
		INIT_LIST_HEAD(&ni->ni_tx_queues[i]->tq_delayed);
	}
	INIT_LIST_HEAD(&ni->ni_recovery);
	return ni;
}

/* Frees the net too with its last NI. */
static void free_ni(struct lnet_ni *ni)
{
	lnet_ni_free(ni);
	empty_ni_queues(ni);
	if (list_empty(&ni->ni_net->net_ni_list)) {
		lnet_peer_tables_cleanup(ni->ni_net);
		/* Like Lustre, it waits for the peer NIs that are deleted and still in use. */
		while (READ_ONCE(the_lnet.ln_peer_tables[0]->pt_zombies) && running())
			msleep(20);
		lnet_net_free(ni->ni_net);
		free_nids(&ni->ni_net->net_rtr_pref_nids);
		kfree(ni->ni_net);
	}
	free_per_cpt(ni->ni_tx_queues);
	free_per_cpt(ni->ni_refs);
	kfree(ni->ni_cpts);
	kfree(ni->ni_status);
	kfree(ni->ni_interface);
	kfree(ni);
}

static int start_lnd(struct lnet_ni *ni)
{
	const struct lnet_lnd *lnd;
	int rc;

	/* With ln_api_mutex held, so a module notifier that waits for it hangs here. */
	if (!READ_ONCE(lnds[ni->ni_nid.nid_type]))
		request_module(ni->ni_nid.nid_type == O2IBLND ? "ko2iblnd" : "ksocklnd");

	guard(mutex)(&the_lnet.ln_lnd_mutex);
	lnd = lnds[ni->ni_nid.nid_type];
	if (!lnd || (lnd->standin && !try_module_get(lnd->standin->owner)))
		return -EINVAL;
	ni->ni_net->net_lnd = lnd;
	rc = lnd->lnd_startup ? lnd->lnd_startup(ni) : 0;
	if (rc)
		module_put(lnd->standin->owner);
	return rc;
}

static void stop_lnd(struct lnet_ni *ni)
{
	const struct lnet_lnd *lnd = ni->ni_net->net_lnd;

	guard(mutex)(&the_lnet.ln_lnd_mutex);
	if (lnd->lnd_shutdown) {
		lnd->lnd_shutdown(ni);
		module_put(lnd->standin->owner);
	}
}

/* Called with ln_api_mutex. @cpts is a mask; 0 is all. */
int start_ni(const struct lnet_nid *nid, const char *interface, unsigned long cpts)
{
	struct lnet_net *net = find_net(net_of(nid)) ?: alloc_net(net_of(nid));
	struct lnet_ni *ni = alloc_ni(net, interface, cpts);
	int rc;

	ni->ni_nid = *nid;
	atomic_set(&ni->ni_healthv, nid->nid_type == LOLND ? 0 : LNET_MAX_HEALTH_VALUE);
	rc = start_lnd(ni);
	if (rc) {
		free_ni(ni);
		return rc;
	}
	guard(net_lock)();
	if (list_empty(&net->net_ni_list))
		list_add_tail(&net->net_list, &the_lnet.ln_nets);
	list_add_tail(&ni->ni_netlist, &net->net_ni_list);
	lnet_ni_addref_locked(ni, 0);
	lnet_udsp_apply_policies_on_ni();
	return 0;
}

/* Called with ln_api_mutex, which it drops while it waits. */
void stop_ni(struct lnet_ni *ni)
{
	struct lnet_net *net = ni->ni_net;

	scoped_guard(net_lock) {
		list_del(&ni->ni_netlist);
		lnet_ni_decref_locked(ni, 0);
		if (list_empty(&net->net_ni_list))
			list_del(&net->net_list);
	}
	lnet_clear_lazy_portal(ni, 0, NULL);
	if (list_empty(&net->net_ni_list)) {
		del_routes_through(net);
		del_peers_on(net);
	}

	mutex_unlock(&the_lnet.ln_api_mutex);
	while (is_referenced(ni))
		msleep(20);
	stop_lnd(ni);
	mutex_lock(&the_lnet.ln_api_mutex);
	free_ni(ni);
}

int add_ni(const struct lnet_nid *nid, const char *interface, unsigned long cpts)
{
	guard(mutex)(&config_mutex);
	guard(mutex)(&the_lnet.ln_api_mutex);
	if (!running())
		return -ENETDOWN;
	if (cpts >> LNET_CPT_NUMBER)
		return -EINVAL;
	return find_ni(nid) ? -EEXIST : start_ni(nid, interface, cpts);
}

int del_ni(const struct lnet_nid *nid)
{
	struct lnet_ni *ni;

	guard(mutex)(&config_mutex);
	guard(mutex)(&the_lnet.ln_api_mutex);
	ni = find_ni(nid);
	if (!ni)
		return -ENOENT;
	stop_ni(ni);
	return 0;
}

/* Like Lustre's LNDs, marks an NI fatal while its link is down. */
static int follow_link(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *device = netdev_notifier_info_to_dev(info);
	struct lnet_net *net;
	struct lnet_ni *ni;

	guard(net_lock)();
	if (!running() || (event != NETDEV_UP && event != NETDEV_DOWN))
		return NOTIFY_DONE;
	list_for_each_entry(net, &the_lnet.ln_nets, net_list)
		list_for_each_entry(ni, &net->net_ni_list, ni_netlist)
			if (ni->ni_interface && !strcmp(ni->ni_interface, device->name))
				atomic_set(&ni->ni_fatal_error_on, event == NETDEV_DOWN);
	return NOTIFY_DONE;
}

struct notifier_block link_watch = { .notifier_call = follow_link };
