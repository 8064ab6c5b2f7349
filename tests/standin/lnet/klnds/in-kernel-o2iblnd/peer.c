// SPDX-License-Identifier: GPL-2.0
/* The table of peers and their connections. A peer is hashed while it has or awaits one. */
#include "internal.h"

struct send {
	struct kib_tx tx;
	struct lnet_msg message;
};

static void init_send(void *entry, unsigned int index)
{
	struct send *send = entry;

	send->tx.tx_lntmsg[0] = &send->message;
	standin_init_message(&send->message, index);
}

/* The first entry is a no-op, and the second the oldest message. */
static void init_noop_or_send(void *entry, unsigned int index)
{
	if (index)
		init_send(entry, index - 1);
}

static const struct standin_entry noop_and_sends = {
	sizeof(struct send), offsetof(struct send, tx.tx_list), init_noop_or_send
};

static const struct standin_entry sends = {
	sizeof(struct send), offsetof(struct send, tx.tx_list), init_send
};

static const struct standin_field peer_fields[] = {
	FIELD(kib_peer_ni, ibp_accepting),
	FIELD(kib_peer_ni, ibp_connecting),
	FIELD(kib_peer_ni, ibp_last_alive),
	FIELD(kib_peer_ni, ibp_races),
	FIELD(kib_peer_ni, ibp_reconnected),
	FIELD(kib_peer_ni, ibp_reconnecting),
	FIELD(kib_peer_ni, ibp_incarnation),
	FIELD(kib_peer_ni, ibp_max_frags),
	FIELD(kib_peer_ni, ibp_queue_depth),
	FIELD(kib_peer_ni, ibp_queue_depth_mod),
	QUEUE_OF(kib_peer_ni, ibp_tx_queue, &sends),
	{}
};

static const struct standin_field conn_fields[] = {
	FIELD(kib_conn, ibc_comms_error),
	FIELD(kib_conn, ibc_credits),
	FIELD(kib_conn, ibc_last_send),
	FIELD(kib_conn, ibc_noops_posted),
	FIELD(kib_conn, ibc_nsends_posted),
	FIELD(kib_conn, ibc_outstanding_credits),
	FIELD(kib_conn, ibc_queue_depth),
	FIELD(kib_conn, ibc_refcount),
	FIELD(kib_conn, ibc_reserved_credits),
	QUEUE_OF(kib_conn, ibc_active_txs, &sends),
	{ "noop_and_sends", offsetof(struct kib_conn, ibc_active_txs), .entry = &noop_and_sends },
	QUEUE_OF(kib_conn, ibc_tx_noops, &sends),
	QUEUE_OF(kib_conn, ibc_tx_queue, &sends),
	QUEUE_OF(kib_conn, ibc_tx_queue_nocred, &sends),
	QUEUE_OF(kib_conn, ibc_tx_queue_rsrvd, &sends),
	{}
};

/* Keeps a connection that a sender has found from being destroyed under it. */
static DEFINE_MUTEX(send_mutex);

/* The RDMA objects that identify a fake connection. */
struct fake_rdma {
	struct rdma_cm_id cmid;
	struct ib_qp qp;
	struct ib_cq cq;
};

static atomic_t *peer_count(struct lnet_ni *ni)
{
	return &((struct kib_net *)ni->ni_data)->ibn_npeers;
}

static int make_peer(struct lnet_ni *ni, struct kib_peer_ni **made, struct lnet_nid *nid)
{
	struct kib_peer_ni *peer = kzalloc(sizeof(*peer), GFP_KERNEL | __GFP_NOFAIL);

	peer->ibp_ni = ni;
	peer->ibp_nid = to_ibp_nid(nid);
	kref_init(&peer->ibp_kref);
	INIT_LIST_HEAD(&peer->ibp_conns);
	INIT_LIST_HEAD(&peer->ibp_tx_queue);
#ifndef STANDIN_2_15
	INIT_LIST_HEAD(&peer->ibp_connreqs);
#endif
	peer->ibp_queue_depth = limits_of(ni).ibcp_queue_depth;
	peer->ibp_max_frags = limits_of(ni).ibcp_max_frags;
	atomic_inc(peer_count(ni));
	*made = peer;
	return 0;
}

#ifdef STANDIN_2_15
__probed int kiblnd_create_peer(struct lnet_ni *ni, struct kib_peer_ni **made, u64 nid)
{
	struct lnet_nid wide = standin_widen_nid(nid);

	return make_peer(ni, made, &wide);
}
#define passed_nid(nid) to_ibp_nid(nid)
#else
__probed int kiblnd_create_peer(struct lnet_ni *ni, struct kib_peer_ni **made, struct lnet_nid *nid)
{
	return make_peer(ni, made, nid);
}
#define passed_nid(nid) (nid)
#endif

__probed void kiblnd_destroy_peer(struct kref *kref)
{
	struct kib_peer_ni *peer = container_of(kref, struct kib_peer_ni, ibp_kref);
	atomic_t *count = peer_count(peer->ibp_ni);

	standin_empty_queues(peer, peer_fields);
	kfree(peer);
	atomic_dec(count);
}

static void unhash_peer(struct kib_peer_ni *peer)
{
	if (!hash_hashed(&peer->ibp_list))
		return;
	hash_del(&peer->ibp_list);
	kref_put(&peer->ibp_kref, kiblnd_destroy_peer);
}

static bool has_nid(struct kib_peer_ni *peer, struct lnet_nid *nid)
{
	struct lnet_nid own = nid_of(peer);

	return nid_same(&own, nid);
}

static struct kib_peer_ni *find_peer(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct kib_peer_ni *peer;

	hash_for_each_possible(kiblnd_data.kib_peers, peer, ibp_list, key_of(nid))
		if (peer->ibp_ni == ni && has_nid(peer, nid))
			return peer;
	return NULL;
}

static struct kib_conn *find_newest(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct kib_peer_ni *peer = find_peer(ni, nid);

	return peer ? list_first_entry_or_null(&peer->ibp_conns, struct kib_conn, ibc_list) : NULL;
}

/* Counts an attempt on the peer, and returns a reference. @spare is hashed if there is none. */
static struct kib_peer_ni *hold_peer(struct lnet_ni *ni, struct lnet_nid *nid, bool active,
				     struct kib_peer_ni *spare)
{
	struct kib_peer_ni *peer;

	guard(table)();
	peer = find_peer(ni, nid) ?: spare;
	if (!peer)
		return NULL;
	if (peer == spare)
		hash_add(kiblnd_data.kib_peers, &peer->ibp_list, key_of(nid));
	else if (spare)
		kref_put(&spare->ibp_kref, kiblnd_destroy_peer);
	kref_get(&peer->ibp_kref);
	++*(active ? &peer->ibp_connecting : &peer->ibp_accepting);
	return peer;
}

static void unhash_if_idle(struct kib_peer_ni *peer)
{
	if (!peer->ibp_connecting && !peer->ibp_accepting && list_empty(&peer->ibp_conns))
		unhash_peer(peer);
}

static void destroy_connection(struct work_struct *work)
{
	struct connection *connection = container_of(work, struct connection, destroy);
	struct kib_conn *conn = &connection->conn;

	standin_fail_sends(conn->ibc_peer->ibp_ni, &conn->ibc_tx_queue);
	standin_fail_sends(conn->ibc_peer->ibp_ni, &conn->ibc_tx_queue_nocred);
	standin_fail_sends(conn->ibc_peer->ibp_ni, &conn->ibc_tx_queue_rsrvd);
	scoped_guard(mutex, &send_mutex)
		standin_empty_queues(conn, conn_fields);
	if (connection->fake)
		kfree(container_of(conn->ibc_cmid, struct fake_rdma, cmid));
	else
		release_rdma(connection);
	atomic_dec(&((struct kib_net *)conn->ibc_peer->ibp_ni->ni_data)->ibn_nconns);
	kref_put(&conn->ibc_peer->ibp_kref, kiblnd_destroy_peer);
	kfree(connection);
}

/* The attempt must end in kiblnd_connreq_done(). */
struct connection *begin_connection(struct lnet_ni *ni, struct lnet_nid *nid, bool active,
				    struct kib_connparams parameters)
{
	struct connection *connection = kzalloc(sizeof(*connection), GFP_KERNEL | __GFP_NOFAIL);
	struct kib_conn *conn = &connection->conn;
	struct kib_peer_ni *spare;

	conn->ibc_peer = hold_peer(ni, nid, active, NULL);
	if (!conn->ibc_peer) {
		kiblnd_create_peer(ni, &spare, passed_nid(nid));
		conn->ibc_peer = hold_peer(ni, nid, active, spare);
	}
	conn->ibc_state = active ? IBLND_CONN_ACTIVE_CONNECT : IBLND_CONN_PASSIVE_WAIT;
	conn->ibc_max_frags = parameters.ibcp_max_frags;
	conn->ibc_sched = kiblnd_data.kib_scheds[LNET_CPT_NUMBER - 1];
	atomic_inc(&((struct kib_net *)ni->ni_data)->ibn_nconns);
	conn->ibc_queue_depth = parameters.ibcp_queue_depth;
	conn->ibc_credits = conn->ibc_queue_depth;
	conn->ibc_reserved_credits = conn->ibc_queue_depth;
	atomic_set(&conn->ibc_refcount, 1);
	spin_lock_init(&conn->ibc_lock);
	INIT_LIST_HEAD(&conn->ibc_active_txs);
	INIT_LIST_HEAD(&conn->ibc_tx_noops);
	INIT_LIST_HEAD(&conn->ibc_tx_queue);
	INIT_LIST_HEAD(&conn->ibc_tx_queue_nocred);
	INIT_LIST_HEAD(&conn->ibc_tx_queue_rsrvd);
	init_completion(&connection->stepped);
	INIT_WORK(&connection->destroy, destroy_connection);
	return connection;
}

__probed void kiblnd_peer_connect_failed(struct kib_peer_ni *peer, int active, int error)
{
	guard(table)();
	--*(active ? &peer->ibp_connecting : &peer->ibp_accepting);
	unhash_if_idle(peer);
}

__probed void kiblnd_connreq_done(struct kib_conn *conn, int status)
{
	bool active = conn->ibc_state == IBLND_CONN_ACTIVE_CONNECT;
	struct kib_peer_ni *peer = conn->ibc_peer;

	if (status) {
		kiblnd_peer_connect_failed(peer, active, status);
		queue_work(kiblnd_workers, &to_connection(conn)->destroy);
		return;
	}
	guard(table)();
	--*(active ? &peer->ibp_connecting : &peer->ibp_accepting);
	peer->ibp_last_alive = ktime_get_seconds();
	conn->ibc_last_send = ktime_get();
	conn->ibc_state = IBLND_CONN_ESTABLISHED;
	list_add(&conn->ibc_list, &peer->ibp_conns);
	if (!hash_hashed(&peer->ibp_list) || conn->ibc_comms_error)
		kiblnd_close_conn_locked(conn, -ECONNABORTED);
	else if (to_connection(conn)->disconnected)
		kiblnd_close_conn_locked(conn, 0);
}

/* Like Lustre's, it is also called for connections that are not listed, and ignores them. */
__probed void kiblnd_close_conn_locked(struct kib_conn *conn, int error)
{
	lockdep_assert_held_write(&kiblnd_data.kib_global_lock);
	conn->ibc_comms_error = conn->ibc_comms_error ?: error;
	if (conn->ibc_state != IBLND_CONN_ESTABLISHED)
		return;
	conn->ibc_state = IBLND_CONN_CLOSING;
	list_del(&conn->ibc_list);
	unhash_if_idle(conn->ibc_peer);
	queue_work(kiblnd_workers, &to_connection(conn)->destroy);
}

static void delete_peer(struct kib_peer_ni *peer)
{
	struct kib_conn *conn, *next;

	standin_fail_sends(peer->ibp_ni, &peer->ibp_tx_queue);
	kref_get(&peer->ibp_kref);
	list_for_each_entry_safe(conn, next, &peer->ibp_conns, ibc_list)
		kiblnd_close_conn_locked(conn, 0);
	unhash_peer(peer);
	kref_put(&peer->ibp_kref, kiblnd_destroy_peer);
}

/* Deletes the NI's peer with @nid, or all of its peers if that is NULL. */
int delete_peers(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct kib_peer_ni *peer;
	struct hlist_node *next;
	int rc = -ENOENT;

	for (int bucket = 0; bucket < HASH_SIZE(kiblnd_data.kib_peers); bucket++) {
		guard(table)();
		hlist_for_each_entry_safe(peer, next, &kiblnd_data.kib_peers[bucket], ibp_list) {
			if (peer->ibp_ni != ni || (nid && !has_nid(peer, nid)))
				continue;
			delete_peer(peer);
			rc = 0;
		}
	}
	return rc;
}

int fake_connection(struct lnet_ni *ni, struct lnet_nid *nid, int error)
{
	/* Far above the numbers that soft-RoCE hands out. */
	static atomic_t last_number = ATOMIC_INIT(1 << 23);
	struct connection *connection;
	struct fake_rdma *rdma;

	if (!is_supported(nid))
		return -EAFNOSUPPORT;
	rdma = kzalloc(sizeof(*rdma), GFP_KERNEL | __GFP_NOFAIL);
	connection = begin_connection(ni, nid, true, limits_of(ni));
	rdma->cmid.qp = &rdma->qp;
	rdma->qp.qp_num = atomic_inc_return(&last_number);
	rdma->cq.res.id = rdma->qp.qp_num;
	connection->fake = true;
	connection->conn.ibc_cmid = &rdma->cmid;
	connection->conn.ibc_cq = &rdma->cq;
	kiblnd_connreq_done(&connection->conn, error);
	return 0;
}

int close_newest(struct lnet_ni *ni, struct lnet_nid *nid, int error)
{
	struct kib_conn *conn;

	guard(table)();
	conn = find_newest(ni, nid);
	if (!conn)
		return -ENOTCONN;
	kiblnd_close_conn_locked(conn, error);
	return 0;
}

int send_on_newest(struct lnet_ni *ni, struct lnet_nid *nid, enum standin_message message)
{
	struct kib_conn *conn;

	guard(mutex)(&send_mutex);
	scoped_guard(table_read)
		conn = find_newest(ni, nid);
	if (!conn || to_connection(conn)->fake)
		return -ENOTCONN;
	return post_message(to_connection(conn), message);
}

int set_in_newest(struct lnet_ni *ni, struct lnet_nid *nid, const char *field, u64 value)
{
	struct kib_peer_ni *peer;
	struct kib_conn *conn;

	guard(table)();
	peer = find_peer(ni, nid);
	conn = find_newest(ni, nid);
	if (!conn)
		return peer ? standin_set(peer, peer_fields, field, value) : -ENOTCONN;
	guard(spinlock)(&conn->ibc_lock);
	return standin_set(conn, conn_fields, field, value) &&
	       standin_set(conn->ibc_peer, peer_fields, field, value);
}
