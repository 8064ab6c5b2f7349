// SPDX-License-Identifier: GPL-2.0
/* The queues of the whole node, and the made-up messages that a test fills any queue with. */
#include "internal.h"

#define PORTALS 64

unsigned int lnet_transaction_timeout = 50;
module_param(lnet_transaction_timeout, uint, 0644);
MODULE_PARM_DESC(lnet_transaction_timeout, "From a message's start to its deadline, in seconds");

unsigned int lnet_retry_count = 2;
module_param(lnet_retry_count, uint, 0644);
MODULE_PARM_DESC(lnet_retry_count, "Divides the transaction timeout among the tries");

static unsigned int message_age;
module_param(message_age, uint, 0644);
MODULE_PARM_DESC(message_age, "Seconds for which the first message of a new queue has waited");

unsigned int lnet_get_lnd_timeout(void)
{
	unsigned int tries = lnet_retry_count + 1;

	return (lnet_transaction_timeout - 1) / tries;
}
EXPORT_SYMBOL(lnet_get_lnd_timeout);

static ktime_t start_of(unsigned int index)
{
	return ktime_sub_ms(ktime_get(), index ? 0 : message_age * MSEC_PER_SEC);
}

static ktime_t deadline_of(unsigned int index)
{
	return ktime_add_ms(start_of(index), lnet_transaction_timeout * MSEC_PER_SEC);
}

/* 10.ROLE.0.1@tcp for the first of a queue, and so on. */
static struct lnet_nid made_up_nid(u8 role, unsigned int index)
{
	return standin_widen_nid(((u64)SOCKLND << 48 | 10 << 24 | role << 16) + index + 1);
}

void standin_init_message(struct lnet_msg *message, unsigned int index)
{
	*message = (struct lnet_msg){
		.msg_type = LNET_MSG_GET,
		.msg_target.nid = made_up_nid(7, index),
		.msg_from = made_up_nid(8, index),
		.msg_initiator = made_up_nid(9, index),
		.msg_deadline = deadline_of(index),
#ifndef STANDIN_2_15
		.msg_t_start = start_of(index),
#endif
		.msg_retry_count = 1,
		.msg_tx_committed = 1,
		.msg_tx_delayed = 1,
	};
}
EXPORT_SYMBOL(standin_init_message);

static void init_message(void *message, unsigned int index)
{
	standin_init_message(message, index);
}

/* The first has just been forwarded, which gave it a new time. The second is the oldest. */
static void init_routed_message(void *entry, unsigned int index)
{
	struct lnet_msg *message = entry;

	standin_init_message(message, index < 2 ? 1 - index : index);
	message->msg_rx_committed = 1;
	message->msg_tx_committed = !index;
}

/* Every second one has had its response. */
static void init_tracker(void *entry, unsigned int index)
{
	*(struct lnet_rsp_tracker *)entry = (struct lnet_rsp_tracker){
		.rspt_deadline = deadline_of(index),
		.rspt_mdh.cookie = index % 2 ? U64_MAX : index,
		.rspt_next_hop_nid = made_up_nid(6, index),
	};
}

struct posted_buffer {
	struct lnet_me me;
	struct lnet_libmd md;
};

static void init_buffer(void *entry, unsigned int index)
{
	static atomic64_t cookie;
	struct posted_buffer *buffer = entry;

	buffer->md.md_lh.lh_cookie = atomic64_inc_return(&cookie);
	buffer->me.me_md = &buffer->md;
	buffer->me.me_match_id.nid = made_up_nid(5, index);
}

static const struct standin_entry posted_buffer = {
	sizeof(struct posted_buffer), offsetof(struct posted_buffer, me.me_list), init_buffer
};

const struct standin_entry queued_message = {
	sizeof(struct lnet_msg), offsetof(struct lnet_msg, msg_list), init_message
};

static const struct standin_entry active_message = {
	sizeof(struct lnet_msg), offsetof(struct lnet_msg, msg_activelist), init_message
};

static const struct standin_entry routed_message = {
	sizeof(struct lnet_msg), offsetof(struct lnet_msg, msg_activelist), init_routed_message
};

static const struct standin_entry tracker = {
	sizeof(struct lnet_rsp_tracker), offsetof(struct lnet_rsp_tracker, rspt_on_list),
	init_tracker
};

static const struct standin_field lnet_fields[] = {
	FIELD(lnet, ln_dc_state),
	FIELD(lnet, ln_mt_state),
#ifndef STANDIN_2_15
	FIELD(lnet, ln_late_msg_count),
	FIELD(lnet, ln_late_msg_nsecs),
#endif
	QUEUE(lnet, ln_dc_request),
	QUEUE(lnet, ln_dc_working),
	QUEUE(lnet, ln_delay_rules),
	QUEUE(lnet, ln_drop_rules),
	{}
};

static const struct standin_field container_fields[] = {
	QUEUE_OF(lnet_msg_container, msc_active, &active_message),
	{ "routed_msgs", offsetof(struct lnet_msg_container, msc_active), .entry = &routed_message },
	{}
};

static const struct standin_field table_fields[] = { FIELD(lnet_peer_table, pt_zombies), {} };
static const struct standin_field resend_fields[] = { { "ln_mt_resendqs" }, {} };
static const struct standin_field tracker_fields[] = { { "ln_mt_rstq", .entry = &tracker }, {} };

static const struct standin_field portal_fields[] = {
	FIELD(lnet_portal, ptl_mt_nmaps),
	FIELD(lnet_portal, ptl_options),
	QUEUE_OF(lnet_portal, ptl_msg_delayed, &queued_message),
	QUEUE(lnet_portal, ptl_msg_stealing),
	{}
};

/* The last chain of a match table. */
static const struct standin_field chain_fields[] = {
	{ "mt_mhash", (LNET_MT_HASH_SIZE - 1) * sizeof(struct list_head), .entry = &posted_buffer },
	{}
};

static void make_match_tables(struct lnet_portal *portal)
{
	portal->ptl_mtables = alloc_per_cpt(sizeof(struct lnet_match_table));
	for_each_cpt(cpt) {
		struct list_head *chains = zalloc(LNET_MT_HASH_SIZE * sizeof(*chains));

		for (int index = 0; index < LNET_MT_HASH_SIZE; index++)
			INIT_LIST_HEAD(&chains[index]);
		portal->ptl_mtables[cpt]->mt_mhash = chains;
	}
}

static void free_match_tables(struct lnet_portal *portal)
{
	for_each_cpt(cpt) {
		standin_empty_queues(portal->ptl_mtables[cpt]->mt_mhash, chain_fields);
		kfree(portal->ptl_mtables[cpt]->mt_mhash);
	}
	free_per_cpt(portal->ptl_mtables);
}

static int post_buffers(struct lnet_portal *portal, u64 count)
{
	int rc;

	cfs_percpt_lock(the_lnet.ln_res_lock, 0);
	rc = standin_set(portal->ptl_mtables[0]->mt_mhash, chain_fields, "mt_mhash", count);
	cfs_percpt_unlock(the_lnet.ln_res_lock, 0);
	return rc;
}

void start_queues(void)
{
	standin_init_queues(&the_lnet, lnet_fields);
	the_lnet.ln_msg_containers = alloc_per_cpt(sizeof(struct lnet_msg_container));
	the_lnet.ln_mt_resendqs = alloc_per_cpt(sizeof(struct list_head));
	the_lnet.ln_mt_rstq = alloc_per_cpt(sizeof(struct list_head));
	for_each_cpt(cpt) {
		standin_init_queues(the_lnet.ln_msg_containers[cpt], container_fields);
		standin_init_queues(the_lnet.ln_mt_resendqs[cpt], resend_fields);
		standin_init_queues(the_lnet.ln_mt_rstq[cpt], tracker_fields);
	}
	the_lnet.ln_nportals = PORTALS;
	the_lnet.ln_portals = zalloc(PORTALS * sizeof(*the_lnet.ln_portals));
	for (int index = 0; index < PORTALS; index++) {
		the_lnet.ln_portals[index] = zalloc(sizeof(struct lnet_portal));
		spin_lock_init(&the_lnet.ln_portals[index]->ptl_lock);
		standin_init_queues(the_lnet.ln_portals[index], portal_fields);
		make_match_tables(the_lnet.ln_portals[index]);
	}
	/* LNet takes pings and pushes on this one. */
	the_lnet.ln_portals[0]->ptl_options = LNET_PTL_LAZY;
	/* Lustre's OSCs take their replies on this one. */
	the_lnet.ln_portals[4]->ptl_options = LNET_PTL_MATCH_UNIQUE;
	the_lnet.ln_dc_state = LNET_DC_STATE_RUNNING;
	the_lnet.ln_mt_state = LNET_MT_STATE_RUNNING;
}

void free_queues(void)
{
	standin_empty_queues(&the_lnet, lnet_fields);
	for_each_cpt(cpt) {
		standin_empty_queues(the_lnet.ln_msg_containers[cpt], container_fields);
		standin_empty_queues(the_lnet.ln_mt_resendqs[cpt], resend_fields);
		standin_empty_queues(the_lnet.ln_mt_rstq[cpt], tracker_fields);
	}
	free_per_cpt(xchg(&the_lnet.ln_msg_containers, NULL));
	free_per_cpt(xchg(&the_lnet.ln_mt_resendqs, NULL));
	free_per_cpt(xchg(&the_lnet.ln_mt_rstq, NULL));
	for (int index = 0; index < PORTALS; index++) {
		standin_empty_queues(the_lnet.ln_portals[index], portal_fields);
		free_match_tables(the_lnet.ln_portals[index]);
		kfree(the_lnet.ln_portals[index]);
	}
	kfree(xchg(&the_lnet.ln_portals, NULL));
}

int set_lnet(unsigned int cpt, const char *field, u64 value)
{
	guard(net_lock)();
	if (!running() || cpt >= LNET_CPT_NUMBER)
		return -ENOENT;
	return standin_set(&the_lnet, lnet_fields, field, value) &&
	       standin_set(the_lnet.ln_msg_containers[cpt], container_fields, field, value) &&
	       standin_set(the_lnet.ln_peer_tables[cpt], table_fields, field, value) &&
	       standin_set(the_lnet.ln_mt_resendqs[cpt], resend_fields, field, value) &&
	       standin_set(the_lnet.ln_mt_rstq[cpt], tracker_fields, field, value);
}

/* Only ln_api_mutex keeps the portal, so that lockdep sees no order that Lustre lacks. */
int set_portal(unsigned int index, const char *field, u64 value)
{
	guard(mutex)(&the_lnet.ln_api_mutex);
	if (!running() || index >= PORTALS)
		return -ENOENT;
	if (!strcmp(field, "mt_mhash"))
		return post_buffers(the_lnet.ln_portals[index], value);
	LNetSetLazyPortal();
	guard(spinlock)(&the_lnet.ln_portals[index]->ptl_lock);
	return standin_set(the_lnet.ln_portals[index], portal_fields, field, value);
}
