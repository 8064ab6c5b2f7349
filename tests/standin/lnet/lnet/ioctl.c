// SPDX-License-Identifier: GPL-2.0
/*
 * The requests of /dev/lnet that only read, with Lustre's sizes and errors. Like Lustre's, they wait
 * for ln_api_mutex whatever the signal, and leave long NIDs out.
 */
#include <linux/miscdevice.h>
#include "internal.h"
#include "ioctl.h"

static void count_by_type(struct by_type *out, struct lnet_comm_count *counts)
{
	*out = (struct by_type){
		.get = atomic_read(&counts->co_get_count),
		.put = atomic_read(&counts->co_put_count),
		.reply = atomic_read(&counts->co_reply_count),
		.ack = atomic_read(&counts->co_ack_count),
		.hello = atomic_read(&counts->co_hello_count),
	};
}

static void count_messages(struct message_counts *out, u32 *totals, struct lnet_element_stats *stats)
{
	count_by_type(&out->counts[0], &stats->el_send_stats);
	count_by_type(&out->counts[1], &stats->el_recv_stats);
	count_by_type(&out->counts[2], &stats->el_drop_stats);
	for (int way = 0; totals && way < 3; way++) {
		struct by_type *of = &out->counts[way];

		totals[way] = of->get + of->put + of->reply + of->ack + of->hello;
	}
}

static int get_counters(struct counters_request *out)
{
	memset(&out->sums, 0, sizeof(out->sums));
	for_each_cpt(cpt) {
		struct lnet_counters_common *from = &the_lnet.ln_counters[cpt]->lct_common;
		struct lnet_counters_health *of = &the_lnet.ln_counters[cpt]->lct_health;
		const u32 counts[] = {
			from->lcc_msgs_alloc, from->lcc_msgs_max, from->lcc_errors,
			from->lcc_send_count, from->lcc_recv_count, from->lcc_route_count,
			from->lcc_drop_count,
		};
		const u64 lengths[] = {
			from->lcc_send_length, from->lcc_recv_length, from->lcc_route_length,
			from->lcc_drop_length,
		};
		const u32 health[] = {
			of->lch_rst_alloc, of->lch_resend_count, of->lch_response_timeout_count,
			of->lch_local_interrupt_count, of->lch_local_dropped_count,
			of->lch_local_aborted_count, of->lch_local_no_route_count,
			of->lch_local_timeout_count, of->lch_local_error_count,
			of->lch_remote_dropped_count, of->lch_remote_error_count,
			of->lch_remote_timeout_count, of->lch_network_timeout_count,
#ifndef STANDIN_2_15
			of->lch_failed_resends, of->lch_successful_resends,
#endif
		};

		for (int i = 0; i < ARRAY_SIZE(counts); i++)
			out->sums.counts[i] += counts[i];
		for (int i = 0; i < ARRAY_SIZE(lengths); i++)
			out->sums.lengths[i] += lengths[i];
		for (int i = 0; i < ARRAY_SIZE(health); i++)
			out->sums.health[i] += health[i];
	}
	return 0;
}

static int get_buffers(struct buffers_request *out)
{
	struct lnet_rtrbufpool *pool;

	if (!the_lnet.ln_rtrpools)
		return -ENOENT;
	out->routing = the_lnet.ln_routing;
	if (out->config.index >= LNET_CPT_NUMBER)
		return -ENOENT;
	pool = the_lnet.ln_rtrpools[out->config.index];
	for (int index = 0; index < LNET_NRBPOOLS; index++, pool++) {
		out->pools[index].pages = pool->rbp_npages;
		out->pools[index].buffers = pool->rbp_nbuffers;
		out->pools[index].credits = pool->rbp_credits;
		out->pools[index].fewest = pool->rbp_mincredits;
	}
	return 0;
}

static int get_route(struct config_request *out)
{
	struct lnet_route *route = nth_route(out->index);

	if (!route)
		return -ENOENT;
	out->net = route->lr_net;
	out->nid = lnet_nid_to_nid4(&route->lr_nid);
	out->hops = route->lr_hops;
	out->priority = route->lr_priority;
	/* Of Lustre's tests of a route, only the first. */
	out->flags = (route->lr_gateway->lp_alive ? ROUTE_ALIVE : 0) |
		     (route->lr_single_hop ? 0 : ROUTE_MULTI_HOP);
#ifdef STANDIN_2_15
	out->sensitivity = route->lr_gateway->lp_health_sensitivity;
#endif
	return 0;
}

static void get_tunables(struct ni_request *out, struct lnet_ni *ni)
{
	struct lnet_ioctl_config_o2iblnd_tunables *o2ib = &ni->ni_lnd_tunables.lnd_tun_u.lnd_o2ib;
	struct lnet_ioctl_config_socklnd_tunables *sock = &ni->ni_lnd_tunables.lnd_tun_u.lnd_sock;

	if (ni->ni_nid.nid_type == O2IBLND) {
		out->o2ib.hiw = o2ib->lnd_peercredits_hiw;
		out->o2ib.map_on_demand = o2ib->lnd_map_on_demand;
		out->o2ib.concurrent_sends = o2ib->lnd_concurrent_sends;
		out->o2ib.pool_size = o2ib->lnd_fmr_pool_size;
		out->o2ib.flush_trigger = o2ib->lnd_fmr_flush_trigger;
		out->o2ib.cache = o2ib->lnd_fmr_cache;
		out->o2ib.conns_per_peer = o2ib->lnd_conns_per_peer;
		out->o2ib.ntx = o2ib->lnd_ntx;
#ifndef STANDIN_2_15
		out->o2ib.timeout = ni->ni_net->net_lnd->lnd_get_timeout();
		out->o2ib.tos = o2ib->lnd_tos;
#endif
	} else if (ni->ni_nid.nid_type == SOCKLND) {
		out->sock.conns_per_peer = sock->lnd_conns_per_peer;
#ifndef STANDIN_2_15
		out->sock.timeout = ni->ni_net->net_lnd->lnd_get_timeout();
		out->sock.tos = sock->lnd_tos;
#endif
	}
}

static int get_ni(struct ni_request *out)
{
	struct lnet_ni *ni = nth_ni(out->index);
	struct message_counts counts;

	if (!ni)
		return -ENOENT;
	if (ni->ni_nid.nid_size)
		return 0;
	out->nid = lnet_nid_to_nid4(&ni->ni_nid);
	strscpy(out->interface, ni->ni_interface ?: "", sizeof(out->interface));
	out->cpt_count = ni->ni_ncpts;
	for (int i = 0; i < ni->ni_ncpts; i++)
		out->cpts[i] = ni->ni_cpts ? ni->ni_cpts[i] : i;
	out->status = atomic_read(&ni->ni_fatal_error_on) ? LNET_NI_STATUS_DOWN : get_status(ni);
	out->dev_cpt = ni->ni_dev_cpt;
	count_messages(&counts, out->totals, &ni->ni_stats);
	out->peer_timeout = ni->ni_net->net_tunables.lct_peer_timeout;
	out->peer_credits = ni->ni_net->net_tunables.lct_peer_tx_credits;
	out->peer_buffer_credits = ni->ni_net->net_tunables.lct_peer_rtr_credits;
	out->credits = ni->ni_net->net_tunables.lct_max_tx_credits;
	get_tunables(out, ni);
	return 0;
}

static int get_ni_counts(struct message_counts *out)
{
	struct lnet_ni *ni = nth_ni(out->index);

	if (!ni)
		return -ENOENT;
	count_messages(out, NULL, &ni->ni_stats);
	return 0;
}

static int get_ni_health(struct health_request *out)
{
	struct lnet_nid nid = standin_widen_nid(out->nid);
	struct lnet_ni *ni = find_ni(&nid);

	if (!ni)
		return -ENOENT;
	out->interrupts = atomic_read(&ni->ni_hstats.hlt_local_interrupt);
	out->dropped = atomic_read(&ni->ni_hstats.hlt_local_dropped);
	out->aborted = atomic_read(&ni->ni_hstats.hlt_local_aborted);
	out->no_route = atomic_read(&ni->ni_hstats.hlt_local_no_route);
	out->timeouts = atomic_read(&ni->ni_hstats.hlt_local_timeout);
	out->errors = atomic_read(&ni->ni_hstats.hlt_local_error);
	out->fatal = atomic_read(&ni->ni_fatal_error_on);
	out->health = atomic_read(&ni->ni_healthv);
	out->ping_count = ni->ni_ping_count;
	out->next_ping = ni->ni_next_ping;
	return 0;
}

static int get_peer_list(struct peer_request *out)
{
	struct process_id __user *to = u64_to_user_ptr(out->bulk);
	u32 room = out->size;
	struct lnet_peer *peer;

	out->count = 0;
	for_each_cpt(cpt)
		out->count += the_lnet.ln_peer_tables[cpt]->pt_peers;
	out->size = out->count * sizeof(*to);
	if (out->size > room)
		return -E2BIG;
	for_each_cpt(cpt) {
		list_for_each_entry(peer, &the_lnet.ln_peer_tables[cpt]->pt_peer_list, lp_peer_list) {
			struct process_id id = { lnet_nid_to_nid4(&peer->lp_primary_nid) };

			if (!peer->lp_primary_nid.nid_size && copy_to_user(to++, &id, sizeof(id)))
				return -EFAULT;
		}
	}
	return 0;
}

static void describe_peer_ni(struct peer_ni_answer *out, struct lnet_peer_ni *lpni)
{
	u32 totals[3];
	struct message_counts counts = {};

	count_messages(&counts, totals, &lpni->lpni_stats);
	*out = (struct peer_ni_answer){
		.nid = lnet_nid_to_nid4(&lpni->lpni_nid),
		.refcount = kref_read(&lpni->lpni_kref),
		.max_credits = lpni->lpni_net ? lpni->lpni_net->net_tunables.lct_peer_tx_credits : 0,
		.credits = lpni->lpni_txcredits,
		.fewest = lpni->lpni_mintxcredits,
		.queued_bytes = lpni->lpni_txqnob,
		.router_credits = lpni->lpni_rtrcredits,
		.fewest_router = lpni->lpni_minrtrcredits,
		.totals = { totals[0], totals[1], totals[2] },
		.counts = counts,
		.dropped = atomic_read(&lpni->lpni_hstats.hlt_remote_dropped),
		.timeouts = atomic_read(&lpni->lpni_hstats.hlt_remote_timeout),
		.errors = atomic_read(&lpni->lpni_hstats.hlt_remote_error),
		.network_timeouts = atomic_read(&lpni->lpni_hstats.hlt_network_timeout),
		.health = atomic_read(&lpni->lpni_healthv),
		.ping_count = lpni->lpni_ping_count,
		.next_ping = lpni->lpni_next_ping,
	};
	strscpy(out->state, state_of(lpni), sizeof(out->state));
}

static int get_peer(struct peer_request *out)
{
	struct peer_ni_answer __user *to = u64_to_user_ptr(out->bulk);
	struct lnet_nid nid = standin_widen_nid(out->primary);
	struct lnet_peer_ni *lpni = find_peer_ni(&nid);
	struct peer_ni_answer answer;
	struct lnet_peer_net *lpn;
	struct lnet_peer *peer;
	u32 room = out->size;

	if (!lpni)
		return -ENOENT;
	peer = lpni->lpni_peer_net->lpn_peer;
	out->size = peer->lp_nnis * sizeof(*to);
	if (out->size > room)
		return -E2BIG;
	out->primary = lnet_nid_to_nid4(&peer->lp_primary_nid);
	out->count = peer->lp_nnis;
	out->multi_rail = !!(peer->lp_state & LNET_PEER_MULTI_RAIL);
	out->state = peer->lp_state;
	list_for_each_entry(lpn, &peer->lp_peer_nets, lpn_peer_nets) {
		list_for_each_entry(lpni, &lpn->lpn_peer_nis, lpni_peer_nis) {
			describe_peer_ni(&answer, lpni);
			if (!lpni->lpni_nid.nid_size && copy_to_user(to++, &answer, sizeof(answer)))
				return -EFAULT;
		}
	}
	return 0;
}

static void list_nids(u64 *to, struct list_head *list)
{
	struct lnet_nid_list *entry;
	int count = 0;

	list_for_each_entry(entry, list, nl_list)
		if (count < SHOWN_NIDS)
			to[count++] = lnet_nid_to_nid4(&entry->nl_nid);
}

static int get_policies(struct policy_request *out)
{
	struct lnet_nid nid = standin_widen_nid(out->nid);
	struct lnet_peer_ni *lpni = out->is_peer ? find_peer_ni(&nid) : NULL;
	struct lnet_ni *ni = out->is_peer ? NULL : find_ni(&nid);

	guard(net_lock)();
	if (ni) {
		out->nid_priority = ni->ni_sel_priority;
		out->net_priority = ni->ni_net->net_sel_priority;
		list_nids(out->gateways, &ni->ni_net->net_rtr_pref_nids);
	} else if (lpni) {
		out->nid_priority = lpni->lpni_sel_priority;
		out->net_priority = lpni->lpni_peer_net->lpn_sel_priority;
		list_nids(out->gateways, &lpni->lpni_rtr_pref_nids);
		if (lpni->lpni_pref_nnids == 1)
			out->sources[0] = lnet_nid_to_nid4(&lpni->lpni_pref.nid);
		else if (lpni->lpni_pref_nnids > 1)
			list_nids(out->sources, &lpni->lpni_pref.nids);
	}
	return 0;
}

/* There is no queue: an object is in recovery while a test has something linked to it. */
static int get_recovery(struct recovery_request *out)
{
	struct lnet_peer_ni *lpni;
	struct lnet_ni *ni;

	out->count = 0;
	for (int index = 0; !out->is_peer && (ni = nth_ni(index)); index++)
		if (!list_empty(&ni->ni_recovery) && out->count < SHOWN_NIDS)
			out->nids[out->count++] = lnet_nid_to_nid4(&ni->ni_nid);
	for (int chain = 0; out->is_peer && chain < PEER_CHAINS; chain++)
		list_for_each_entry(lpni, peer_chain(chain), lpni_hashlist)
			if (!list_empty(&lpni->lpni_recovery) && out->count < SHOWN_NIDS)
				out->nids[out->count++] = lnet_nid_to_nid4(&lpni->lpni_nid);
	return 0;
}

#define NUMBER(command) _IOWR('e', command, struct config_request)
#define CALL(function, type) (header->ioc_len < sizeof(type) ? -EINVAL : function((type *)header))

static int answer(unsigned int cmd, struct libcfs_ioctl_hdr *header)
{
	guard(mutex)(&the_lnet.ln_api_mutex);
	switch (cmd) {
	case NUMBER(83):
		return CALL(get_route, struct config_request);
	case NUMBER(89):
		return CALL(get_buffers, struct buffers_request);
	case NUMBER(91):
		return CALL(get_counters, struct counters_request);
	case NUMBER(94):
		return CALL(get_peer, struct peer_request);
	case NUMBER(97):
		return CALL(get_ni, struct ni_request);
	case NUMBER(100):
		return CALL(get_peer_list, struct peer_request);
	case NUMBER(101):
		return CALL(get_ni_counts, struct message_counts);
	case NUMBER(103):
		return CALL(get_ni_health, struct health_request);
	case NUMBER(104):
		return CALL(get_recovery, struct recovery_request);
	case NUMBER(109):
		return CALL(get_policies, struct policy_request);
	default:
		return -EINVAL;
	}
}

static long lnet_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	struct libcfs_ioctl_hdr header, *argument;
	int rc;

	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	if (copy_from_user(&header, (void __user *)address, sizeof(header)))
		return -EFAULT;
	if (header.ioc_len < sizeof(header) || header.ioc_len > SZ_128K)
		return -EINVAL;
	argument = memdup_user((void __user *)address, header.ioc_len);
	if (IS_ERR(argument))
		return PTR_ERR(argument);
	*argument = header;
	rc = LNetNIInit(LNET_PID_ANY);
	if (rc >= 0) {
		rc = answer(cmd, argument);
		LNetNIFini();
	}
	if (copy_to_user((void __user *)address, argument, header.ioc_len))
		rc = -EFAULT;
	kfree(argument);
	return rc;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = lnet_ioctl,
};

struct miscdevice lnet_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "lnet",
	.fops = &operations,
};
