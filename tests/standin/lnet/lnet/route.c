// SPDX-License-Identifier: GPL-2.0
/* Routes, and the pings that tell whether their gateways are alive. Nothing is forwarded. */
#include "internal.h"

#define HASH_BITS_OF_NETS	6
#define CHAINS			(1 << HASH_BITS_OF_NETS)

int avoid_asym_router_failure = 1;
module_param(avoid_asym_router_failure, int, 0644);
MODULE_PARM_DESC(avoid_asym_router_failure, "Only lnet_sysfs reads it");

unsigned int lnet_peer_discovery_disabled;
module_param(lnet_peer_discovery_disabled, uint, 0644);
MODULE_PARM_DESC(lnet_peer_discovery_disabled, "Only lnet_sysfs reads it");

static int alive_router_check_interval = 60;
module_param(alive_router_check_interval, int, 0644);
MODULE_PARM_DESC(alive_router_check_interval, "Seconds between pings of a gateway; 0 for none");

static const struct standin_field route_fields[] = {
	FIELD(lnet_route, lr_alive),
	FIELD(lnet_route, lr_single_hop),
	{}
};

static void check_when_due(struct work_struct *work);
static DECLARE_DELAYED_WORK(checker, check_when_due);

/* The look-ups need ln_api_mutex or the net lock. */
static struct list_head *chain_of(u32 net)
{
	return &the_lnet.ln_remote_nets_hash[((net >> 16) + (net & U16_MAX)) % CHAINS];
}

static struct lnet_remotenet *find_remote_net(u32 net)
{
	struct lnet_remotenet *remote;

	list_for_each_entry(remote, chain_of(net), lrn_list)
		if (remote->lrn_net == net)
			return remote;
	return NULL;
}

static struct lnet_route *find_route(struct lnet_nid *gateway, u32 net)
{
	struct lnet_remotenet *remote = running() ? find_remote_net(net) : NULL;
	struct lnet_route *route;

	if (!remote)
		return NULL;
	list_for_each_entry(route, &remote->lrn_routes, lr_list)
		if (nid_same(&route->lr_nid, gateway))
			return route;
	return NULL;
}

/* The first route for which @test is true. */
static struct lnet_route *first_route(bool (*test)(struct lnet_route *, void *), void *argument)
{
	struct lnet_remotenet *remote;
	struct lnet_route *route;

	for (int chain = 0; chain < CHAINS; chain++)
		list_for_each_entry(remote, &the_lnet.ln_remote_nets_hash[chain], lrn_list)
			list_for_each_entry(route, &remote->lrn_routes, lr_list)
				if (test(route, argument))
					return route;
	return NULL;
}

static bool is_next(struct lnet_route *route, void *left)
{
	return !(*(unsigned int *)left)--;
}

struct lnet_route *nth_route(unsigned int index)
{
	return first_route(is_next, &index);
}

int add_route(struct lnet_nid *gateway, u32 net, u32 hops, u32 priority)
{
	int rc = add_peer_ni(gateway, gateway, LNET_PEER_MULTI_RAIL | LNET_PEER_ROUTER_ENABLED);
	struct lnet_remotenet *remote;
	struct lnet_peer_ni *lpni;
	struct lnet_route *route;

	guard(mutex)(&the_lnet.ln_api_mutex);
	lpni = find_peer_ni(gateway);
	if (rc || !lpni || !lpni->lpni_net)
		return rc ?: -EHOSTUNREACH;
	if (find_net(net) || find_route(gateway, net))
		return -EEXIST;
	lnet_add_route();
	remote = find_remote_net(net) ?: zalloc(sizeof(*remote));
	route = zalloc(sizeof(*route));
	*route = (struct lnet_route){
		.lr_net = net,
		.lr_lnet = net_of(gateway),
		.lr_hops = hops,
		.lr_priority = priority,
		.lr_gateway = lpni->lpni_peer_net->lpn_peer,
		.lr_nid = *gateway,
		.lr_alive = ATOMIC_INIT(1),
		.lr_single_hop = true,
	};

	guard(net_lock)();
	if (!remote->lrn_net) {
		remote->lrn_net = net;
		INIT_LIST_HEAD(&remote->lrn_routes);
		list_add_tail(&remote->lrn_list, chain_of(net));
	}
	list_add(&route->lr_list, &remote->lrn_routes);
	route->lr_gateway->lp_rtr_refcount++;
	list_move_tail(&route->lr_gateway->lp_rtr_list, &the_lnet.ln_routers);
	if (alive_router_check_interval)
		schedule_delayed_work(&checker, HZ);
	return 0;
}

static void destroy(struct lnet_route *route)
{
	struct lnet_remotenet *remote = find_remote_net(route->lr_net);

	lnet_del_route();
	guard(net_lock)();
	list_del(&route->lr_list);
	if (!--route->lr_gateway->lp_rtr_refcount)
		list_del_init(&route->lr_gateway->lp_rtr_list);
	kfree(route);
	if (list_empty(&remote->lrn_routes)) {
		list_del(&remote->lrn_list);
		kfree(remote);
	}
}

int del_route(struct lnet_nid *gateway, u32 net)
{
	struct lnet_route *route;

	guard(mutex)(&the_lnet.ln_api_mutex);
	route = find_route(gateway, net);
	if (!route)
		return -ENOENT;
	destroy(route);
	return 0;
}

static bool is_through(struct lnet_route *route, void *net)
{
	return !net || route->lr_lnet == ((struct lnet_net *)net)->net_id;
}

/* Called with ln_api_mutex. NULL stands for all nets. */
void del_routes_through(struct lnet_net *net)
{
	struct lnet_route *route;

	while ((route = first_route(is_through, net)))
		destroy(route);
}

int set_route(struct lnet_nid *gateway, u32 net, const char *field, u64 value)
{
	struct lnet_route *route;

	guard(net_lock)();
	route = find_route(gateway, net);
	return route ? standin_set(route, route_fields, field, value) : -ENOENT;
}

/* The gateway at @place, with one of our NIDs on its net. Returns 0 if it is not to be pinged. */
static int take_gateway(int place, bool all, struct lnet_nid *gateway, struct lnet_nid *local)
{
	struct lnet_peer_ni *lpni;
	struct lnet_peer *peer;

	guard(net_lock)();
	if (!running())
		return -ENOENT;
	list_for_each_entry(peer, &the_lnet.ln_routers, lp_rtr_list) {
		if (place--)
			continue;
		*gateway = peer->lp_primary_nid;
		lpni = find_peer_ni(gateway);
		if (!lpni->lpni_net || list_empty(&lpni->lpni_net->net_ni_list))
			return 0;
		if (!all && ktime_get_real_seconds() < lpni->lpni_peer_net->lpn_next_ping)
			return 0;
		lpni->lpni_peer_net->lpn_next_ping =
			ktime_get_real_seconds() + alive_router_check_interval;
		*local = list_first_entry(&lpni->lpni_net->net_ni_list, struct lnet_ni,
					  ni_netlist)->ni_nid;
		return 1;
	}
	return -ENOENT;
}

static void note_answer(struct lnet_nid *gateway, int error)
{
	struct lnet_peer_ni *lpni;

	guard(net_lock)();
	lpni = find_peer_ni(gateway);
	if (!lpni)
		return;
	lpni->lpni_ns_status = error ? LNET_NI_STATUS_DOWN : LNET_NI_STATUS_UP;
	lpni->lpni_peer_net->lpn_peer->lp_dc_error = error;
	lpni->lpni_peer_net->lpn_peer->lp_alive = !error;
}

void check_routers(bool all)
{
	struct lnet_nid gateway, local;
	int found;

	for (int place = 0; (found = take_gateway(place, all, &gateway, &local)) >= 0; place++) {
		struct lnet_ni *ni = found ? standin_get_ni(&local) : NULL;

		if (!ni)
			continue;
		if (ni->ni_net->net_lnd->standin)
			note_answer(&gateway, ping(ni, &gateway));
		standin_put_ni(ni);
	}
}

static void check_when_due(struct work_struct *work)
{
	if (alive_router_check_interval)
		check_routers(false);
	guard(net_lock)();
	if (running() && !list_empty(&the_lnet.ln_routers))
		schedule_delayed_work(&checker, HZ);
}

static bool has_dead_gateway(struct lnet_route *route, void *unused)
{
	return !route->lr_gateway->lp_alive;
}

int check_routes(void)
{
	guard(net_lock)();
	if (!running() || list_empty(&the_lnet.ln_routers))
		return -ENOENT;
	return first_route(has_dead_gateway, NULL) ? -EHOSTUNREACH : 0;
}

void start_routes(void)
{
	INIT_LIST_HEAD(&the_lnet.ln_routers);
	the_lnet.ln_remote_nets_hbits = HASH_BITS_OF_NETS;
	the_lnet.ln_remote_nets_hash = zalloc(CHAINS * sizeof(struct list_head));
	for (int chain = 0; chain < CHAINS; chain++)
		INIT_LIST_HEAD(&the_lnet.ln_remote_nets_hash[chain]);
}

/* Called with ln_api_mutex once LNet has stopped running. A ping can need that mutex. */
void stop_checking_routers(void)
{
	mutex_unlock(&the_lnet.ln_api_mutex);
	cancel_delayed_work_sync(&checker);
	mutex_lock(&the_lnet.ln_api_mutex);
}

void free_routes(void)
{
	kfree(xchg(&the_lnet.ln_remote_nets_hash, NULL));
}
