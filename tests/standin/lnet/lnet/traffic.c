// SPDX-License-Identifier: GPL-2.0
/* Pings, the only traffic: a GET answered by a REPLY, counted at both ends. */
#include "internal.h"

/* What a reply adds to the byte counters, as if it had carried a list of NIDs. */
#define REPLY_BYTES 64

static DEFINE_MUTEX(ping_mutex);
static DECLARE_COMPLETION(replied);

static void count_in(struct lnet_element_stats *stats, bool sent, enum standin_message message)
{
	struct lnet_comm_count *counts = sent ? &stats->el_send_stats : &stats->el_recv_stats;

	/* Lustre counts a REPLY that it sends as a GET. */
	atomic_inc(sent || message == STANDIN_GET ? &counts->co_get_count : &counts->co_reply_count);
}

static void count(struct lnet_ni *ni, struct lnet_nid *nid, bool sent, enum standin_message message)
{
	int bytes = message == STANDIN_REPLY ? REPLY_BYTES : 0;
	struct lnet_counters_common *totals;
	struct lnet_peer_ni *lpni;

	/* Traffic makes a peer of a NID that is not known yet. */
	scoped_guard(net_lock)
		lpni = find_peer_ni(nid);
	if (!lpni)
		add_peer_ni(nid, nid, 0);

	guard(net_lock)();
	lpni = find_peer_ni(nid);
	if (!lpni)
		return;
	count_in(&ni->ni_stats, sent, message);
	count_in(&lpni->lpni_stats, sent, message);
	totals = &the_lnet.ln_counters[lpni->lpni_cpt]->lct_common;
	totals->lcc_msgs_max = max(totals->lcc_msgs_max, totals->lcc_msgs_alloc + 1);
	if (sent) {
		totals->lcc_send_count++;
		totals->lcc_send_length += bytes;
	} else {
		lpni->lpni_last_alive = ktime_get_seconds();
		totals->lcc_recv_count++;
		totals->lcc_recv_length += bytes;
	}
}

/* Returns the answer that the LND is to send. */
enum standin_message standin_receive(struct lnet_ni *ni, struct lnet_nid *from,
				     enum standin_message message)
{
	count(ni, from, false, message);
	if (message != STANDIN_GET) {
		complete(&replied);
		return STANDIN_NOTHING;
	}
	count(ni, from, true, STANDIN_REPLY);
	return STANDIN_REPLY;
}
EXPORT_SYMBOL(standin_receive);

/* What Lustre's default health sensitivity takes for each failure. Here it never comes back. */
#define HEALTH_STEP 100

#ifdef STANDIN_2_15
#define lower_health lnet_dec_healthv_locked
#else
/* The build takes this name for the sign that an NI's status counts on every node. */
#define lower_health lnet_dec_ni_healthv_locked
#endif

static inline void lower_health(struct lnet_ni *ni)
{
	atomic_set(&ni->ni_healthv, max(atomic_read(&ni->ni_healthv) - HEALTH_STEP, 0));
}

/* Counts each send in @queue as a local error. */
void standin_fail_sends(struct lnet_ni *ni, struct list_head *queue)
{
	struct list_head *send;

	list_for_each(send, queue) {
		atomic_inc(&ni->ni_hstats.hlt_local_error);
		lower_health(ni);
	}
}
EXPORT_SYMBOL(standin_fail_sends);

int ping(struct lnet_ni *ni, struct lnet_nid *nid)
{
	const struct standin_lnd *lnd = ni->ni_net->net_lnd->standin;
	int rc;

	guard(mutex)(&ping_mutex);
	reinit_completion(&replied);
	rc = lnd->send(ni, nid, STANDIN_GET);
	if (rc == -ENOTCONN)
		rc = lnd->connect(ni, nid) ?: lnd->send(ni, nid, STANDIN_GET);
	if (rc)
		return rc;
	count(ni, nid, true, STANDIN_GET);
	return wait_for_completion_killable_timeout(&replied, STANDIN_TIMEOUT) > 0 ? 0 : -ETIMEDOUT;
}

int lnet_acceptor_port(void)
{
	return 988;
}
EXPORT_SYMBOL(lnet_acceptor_port);

#ifndef STANDIN_2_15
int lnet_acceptor_port_bulk(void)
{
	return lnet_acceptor_port();
}
EXPORT_SYMBOL(lnet_acceptor_port_bulk);
#endif

__probed void lnet_connect_console_error(int error, struct lnet_nid *nid, struct sockaddr *address)
{
	pr_debug("cannot connect to %pISp: %d\n", address, error);
}
EXPORT_SYMBOL(lnet_connect_console_error);
