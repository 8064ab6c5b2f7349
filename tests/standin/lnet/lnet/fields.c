// SPDX-License-Identifier: GPL-2.0
/* Setting any number in LNet's structs by its C name. */
#include "internal.h"

static const struct standin_field common_fields[] = {
	FIELD(lnet_counters_common, lcc_msgs_alloc),
	FIELD(lnet_counters_common, lcc_msgs_max),
	FIELD(lnet_counters_common, lcc_errors),
	FIELD(lnet_counters_common, lcc_send_count),
	FIELD(lnet_counters_common, lcc_recv_count),
	FIELD(lnet_counters_common, lcc_route_count),
	FIELD(lnet_counters_common, lcc_drop_count),
	FIELD(lnet_counters_common, lcc_send_length),
	FIELD(lnet_counters_common, lcc_recv_length),
	FIELD(lnet_counters_common, lcc_route_length),
	FIELD(lnet_counters_common, lcc_drop_length),
	{}
};

static const struct standin_field health_fields[] = {
	FIELD(lnet_counters_health, lch_local_aborted_count),
	FIELD(lnet_counters_health, lch_local_dropped_count),
	FIELD(lnet_counters_health, lch_local_error_count),
	FIELD(lnet_counters_health, lch_local_interrupt_count),
	FIELD(lnet_counters_health, lch_local_no_route_count),
	FIELD(lnet_counters_health, lch_local_timeout_count),
	FIELD(lnet_counters_health, lch_remote_dropped_count),
	FIELD(lnet_counters_health, lch_remote_error_count),
	FIELD(lnet_counters_health, lch_remote_timeout_count),
	FIELD(lnet_counters_health, lch_network_timeout_count),
	FIELD(lnet_counters_health, lch_response_timeout_count),
	FIELD(lnet_counters_health, lch_resend_count),
#ifndef STANDIN_2_15
	FIELD(lnet_counters_health, lch_failed_resends),
	FIELD(lnet_counters_health, lch_successful_resends),
#endif
	FIELD(lnet_counters_health, lch_rst_alloc),
	{}
};

static const struct standin_field pool_fields[] = {
	FIELD(lnet_rtrbufpool, rbp_credits),
	FIELD(lnet_rtrbufpool, rbp_mincredits),
	FIELD(lnet_rtrbufpool, rbp_nbuffers),
	FIELD(lnet_rtrbufpool, rbp_npages),
	FIELD(lnet_rtrbufpool, rbp_req_nbuffers),
	QUEUE_OF(lnet_rtrbufpool, rbp_msgs, &queued_message),
	{}
};

static const struct standin_field count_fields[] = {
	FIELD(lnet_comm_count, co_ack_count),
	FIELD(lnet_comm_count, co_get_count),
	FIELD(lnet_comm_count, co_hello_count),
	FIELD(lnet_comm_count, co_put_count),
	FIELD(lnet_comm_count, co_reply_count),
	{}
};

static const struct standin_field stats_fields[] = {
	INNER(lnet_element_stats, el_drop_stats, count_fields),
	INNER(lnet_element_stats, el_recv_stats, count_fields),
	INNER(lnet_element_stats, el_send_stats, count_fields),
	{}
};

#ifndef STANDIN_2_15
static const struct standin_field latency_fields[] = {
	FIELD(lnet_latency_stats, lls_min_ns),
	FIELD(lnet_latency_stats, lls_max_ns),
	FIELD(lnet_latency_stats, lls_sum_ns),
	FIELD(lnet_latency_stats, lls_samples),
	{}
};
#endif

static const struct standin_field o2ib_fields[] = {
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_concurrent_sends),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_map_on_demand),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_peercredits_hiw),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_fmr_cache),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_fmr_flush_trigger),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_fmr_pool_size),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_conns_per_peer),
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_ntx),
#ifndef STANDIN_2_15
	FIELD(lnet_ioctl_config_o2iblnd_tunables, lnd_tos),
#endif
	{}
};

static const struct standin_field sock_fields[] = {
	FIELD(lnet_ioctl_config_socklnd_tunables, lnd_conns_per_peer),
#ifndef STANDIN_2_15
	FIELD(lnet_ioctl_config_socklnd_tunables, lnd_tos),
#endif
	{}
};

static const struct standin_field net_fields[] = {
	FIELD(lnet_net, net_sel_priority),
	FIELD(lnet_net, net_last_alive),
	FIELD(lnet_net, net_tunables.lct_max_tx_credits),
	FIELD(lnet_net, net_tunables.lct_peer_rtr_credits),
	FIELD(lnet_net, net_tunables.lct_peer_timeout),
	FIELD(lnet_net, net_tunables.lct_peer_tx_credits),
	{}
};

static const struct standin_field credit_fields[] = {
	FIELD(lnet_tx_queue, tq_credits),
	FIELD(lnet_tx_queue, tq_credits_max),
	FIELD(lnet_tx_queue, tq_credits_min),
	QUEUE_OF(lnet_tx_queue, tq_delayed, &queued_message),
	{}
};

static const struct standin_field ni_fields[] = {
	FIELD(lnet_ni, ni_dev_cpt),
	FIELD(lnet_ni, ni_sel_priority),
	FIELD(lnet_ni, ni_ping_count),
	FIELD(lnet_ni, ni_next_ping),
	FIELD(lnet_ni, ni_recovery_state),
	QUEUE(lnet_ni, ni_recovery),
	FIELD(lnet_ni, ni_healthv),
	FIELD(lnet_ni, ni_fatal_error_on),
	FIELD(lnet_ni, ni_hstats.hlt_local_aborted),
	FIELD(lnet_ni, ni_hstats.hlt_local_dropped),
	FIELD(lnet_ni, ni_hstats.hlt_local_error),
	FIELD(lnet_ni, ni_hstats.hlt_local_interrupt),
	FIELD(lnet_ni, ni_hstats.hlt_local_no_route),
	FIELD(lnet_ni, ni_hstats.hlt_local_timeout),
	INNER(lnet_ni, ni_stats, stats_fields),
#ifndef STANDIN_2_15
	INNER(lnet_ni, ni_latency[0], latency_fields),
	INNER(lnet_ni, ni_latency[1], latency_fields),
	INNER(lnet_ni, ni_latency[2], latency_fields),
#endif
	INNER(lnet_ni, ni_lnd_tunables.lnd_tun_u.lnd_o2ib, o2ib_fields),
	INNER(lnet_ni, ni_lnd_tunables.lnd_tun_u.lnd_sock, sock_fields),
	{}
};

static const struct standin_field peer_fields[] = {
	FIELD(lnet_peer, lp_state),
	FIELD(lnet_peer, lp_rtr_refcount),
	FIELD(lnet_peer, lp_alive),
	FIELD(lnet_peer, lp_dc_error),
	FIELD(lnet_peer, lp_ping_error),
	FIELD(lnet_peer, lp_push_error),
	FIELD(lnet_peer, lp_last_queued),
	QUEUE(lnet_peer, lp_dc_pendq),
	QUEUE_OF(lnet_peer, lp_rtrq, &queued_message),
	{}
};

static const struct standin_field peer_net_fields[] = {
	FIELD(lnet_peer_net, lpn_sel_priority),
	FIELD(lnet_peer_net, lpn_healthv),
	FIELD(lnet_peer_net, lpn_next_ping),
	{}
};

static const struct standin_field peer_ni_fields[] = {
	FIELD(lnet_peer_ni, lpni_kref),
	FIELD(lnet_peer_ni, lpni_txcredits),
	FIELD(lnet_peer_ni, lpni_mintxcredits),
	FIELD(lnet_peer_ni, lpni_rtrcredits),
	FIELD(lnet_peer_ni, lpni_minrtrcredits),
	FIELD(lnet_peer_ni, lpni_txqnob),
	FIELD(lnet_peer_ni, lpni_healthv),
	FIELD(lnet_peer_ni, lpni_ns_status),
	FIELD(lnet_peer_ni, lpni_sel_priority),
	FIELD(lnet_peer_ni, lpni_ping_count),
	FIELD(lnet_peer_ni, lpni_next_ping),
	FIELD(lnet_peer_ni, lpni_last_alive),
	FIELD(lnet_peer_ni, lpni_state),
	QUEUE(lnet_peer_ni, lpni_recovery),
	QUEUE_OF(lnet_peer_ni, lpni_txq, &queued_message),
	FIELD(lnet_peer_ni, lpni_hstats.hlt_network_timeout),
	FIELD(lnet_peer_ni, lpni_hstats.hlt_remote_dropped),
	FIELD(lnet_peer_ni, lpni_hstats.hlt_remote_error),
	FIELD(lnet_peer_ni, lpni_hstats.hlt_remote_timeout),
	INNER(lnet_peer_ni, lpni_stats, stats_fields),
#ifndef STANDIN_2_15
	INNER(lnet_peer_ni, lpni_latency[0], latency_fields),
	INNER(lnet_peer_ni, lpni_latency[1], latency_fields),
	INNER(lnet_peer_ni, lpni_latency[2], latency_fields),
#endif
	{}
};

static int set_length(struct list_head *queue, const struct standin_entry *kind, u64 length)
{
	static const struct standin_entry bare_link = { sizeof(struct list_head) };
	struct list_head *link, *next;

	kind = kind ?: &bare_link;
	list_for_each_safe(link, next, queue)
		kfree((void *)link - kind->link);
	INIT_LIST_HEAD(queue);
	for (unsigned int index = 0; index < length; index++) {
		void *entry = kzalloc(kind->size, GFP_ATOMIC);

		if (!entry)
			return -ENOMEM;
		if (kind->init)
			kind->init(entry, index);
		list_add_tail(entry + kind->link, queue);
	}
	return 0;
}

/* Returns 1 if @table has no such field, so that the caller can try another. */
int standin_set(void *object, const struct standin_field *table, const char *name, u64 value)
{
	for (const struct standin_field *field = table; field->name; field++) {
		size_t length = str_has_prefix(name, field->name);
		void *place = object + field->offset;

		if (!length || name[length] != (field->inner ? '.' : '\0'))
			continue;
		if (field->inner)
			return standin_set(place, field->inner, name + length + 1, value);
		if (!field->size)
			return set_length(place, field->entry, value);
		memcpy(place, &value, field->size);	/* the lab is little-endian */
		return 0;
	}
	return 1;
}
EXPORT_SYMBOL(standin_set);

void standin_empty_queues(void *object, const struct standin_field *table)
{
	for (const struct standin_field *field = table; field->name; field++)
		if (!field->size && !field->inner)
			set_length(object + field->offset, field->entry, 0);
}
EXPORT_SYMBOL(standin_empty_queues);

void standin_init_queues(void *object, const struct standin_field *table)
{
	for (const struct standin_field *field = table; field->name; field++)
		if (!field->size && !field->inner)
			INIT_LIST_HEAD(object + field->offset);
}
EXPORT_SYMBOL(standin_init_queues);

void empty_ni_queues(struct lnet_ni *ni)
{
	standin_empty_queues(ni, ni_fields);
	for_each_cpt(cpt)
		standin_empty_queues(ni->ni_tx_queues[cpt], credit_fields);
}

void empty_peer_queues(struct lnet_peer *peer)
{
	standin_empty_queues(peer, peer_fields);
}

void empty_peer_ni_queues(struct lnet_peer_ni *lpni)
{
	standin_empty_queues(lpni, peer_ni_fields);
}

void empty_pool_queues(struct lnet_rtrbufpool *pool)
{
	standin_empty_queues(pool, pool_fields);
}

int set_counter(unsigned int cpt, const char *field, u64 value)
{
	guard(net_lock)();
	if (!running() || cpt >= LNET_CPT_NUMBER)
		return -ENOENT;
	return standin_set(&the_lnet.ln_counters[cpt]->lct_common, common_fields, field, value) &&
	       standin_set(&the_lnet.ln_counters[cpt]->lct_health, health_fields, field, value);
}

int set_pool(unsigned int cpt, unsigned int pool, const char *field, u64 value)
{
	guard(net_lock)();
	if (!running() || !the_lnet.ln_routing || cpt >= LNET_CPT_NUMBER || pool >= LNET_NRBPOOLS)
		return -ENOENT;
	return standin_set(&the_lnet.ln_rtrpools[cpt][pool], pool_fields, field, value);
}

int set_ni(struct lnet_nid *nid, const char *field, u64 value)
{
	struct lnet_ni *ni;

	guard(net_lock)();
	ni = find_ni(nid);
	if (!ni)
		return -ENOENT;
	guard(spinlock)(&ni->ni_lock);
	if (!strcmp(field, "ni_status")) {
		set_status(ni, value);
		return 0;
	}
	return standin_set(ni, ni_fields, field, value) &&
	       standin_set(ni->ni_net, net_fields, field, value);
}

int set_credits(struct lnet_nid *nid, unsigned int cpt, const char *field, u64 value)
{
	struct lnet_ni *ni;

	guard(net_lock)();
	ni = find_ni(nid);
	if (!ni || cpt >= LNET_CPT_NUMBER)
		return -ENOENT;
	return standin_set(ni->ni_tx_queues[cpt], credit_fields, field, value);
}

int set_peer(struct lnet_nid *nid, const char *field, u64 value)
{
	struct lnet_peer_ni *lpni;

	guard(net_lock)();
	lpni = find_peer_ni(nid);
	if (!lpni)
		return -ENOENT;
	return standin_set(lpni, peer_ni_fields, field, value) &&
	       standin_set(lpni->lpni_peer_net, peer_net_fields, field, value) &&
	       standin_set(lpni->lpni_peer_net->lpn_peer, peer_fields, field, value);
}
