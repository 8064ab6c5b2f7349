// SPDX-License-Identifier: GPL-2.0
/* The table of peers and their connections. A peer stays hashed until it is deleted. */
#include "internal.h"

struct send {
	struct ksock_tx tx;
	struct lnet_msg message;
};

static void init_send(void *entry, unsigned int index)
{
	struct send *send = entry;

	send->tx.tx_lnetmsg = &send->message;
	standin_init_message(&send->message, index);
}

static const struct standin_entry sends = {
	sizeof(struct send), offsetof(struct send, tx.tx_list), init_send
};

static const struct standin_field peer_fields[] = {
	FIELD(ksock_peer_ni, ksnp_accepting),
	FIELD(ksock_peer_ni, ksnp_last_alive),
	QUEUE_OF(ksock_peer_ni, ksnp_tx_queue, &sends),
	QUEUE(ksock_peer_ni, ksnp_zc_req_list),
	{}
};

static const struct standin_field retry_fields[] = {
	FIELD(ksock_conn_cb, ksnr_max_conns),
#ifndef STANDIN_2_15
	FIELD(ksock_conn_cb, ksnr_retry_count),
#endif
	FIELD(ksock_conn_cb, ksnr_retry_interval),
	FIELD(ksock_conn_cb, ksnr_timeout),
	{}
};

static const struct standin_field conn_fields[] = {
	FIELD(ksock_conn, ksnc_conn_refcount),
	FIELD(ksock_conn, ksnc_rx_state),
	FIELD(ksock_conn, ksnc_tx_nob),
	FIELD(ksock_conn, ksnc_rx_deadline),
	FIELD(ksock_conn, ksnc_rx_started),
	FIELD(ksock_conn, ksnc_tx_deadline),
	QUEUE_OF(ksock_conn, ksnc_tx_queue, &sends),
	{}
};

/* Keeps a connection that a sender has found from being destroyed under it. */
static DEFINE_MUTEX(send_mutex);

/* The lock variants that Lustre uses. Not every kernel has guards for them. */
DEFINE_LOCK_GUARD_0(table_read, read_lock(&ksocknal_data.ksnd_global_lock),
		    read_unlock(&ksocknal_data.ksnd_global_lock))
DEFINE_LOCK_GUARD_0(kss_lock, spin_lock_bh(&last_scheduler()->kss_lock),
		    spin_unlock_bh(&last_scheduler()->kss_lock))

static atomic_t *peer_count(struct lnet_ni *ni)
{
	return &((struct ksock_net *)ni->ni_data)->ksnn_npeers;
}

__probed struct ksock_peer_ni *ksocknal_create_peer(struct lnet_ni *ni, struct lnet_processid *id)
{
	struct ksock_peer_ni *peer = kzalloc(sizeof(*peer), GFP_KERNEL | __GFP_NOFAIL);

	peer->ksnp_ni = ni;
	peer->ksnp_id = *id;
	peer->ksnp_conn_cb = kzalloc(sizeof(*peer->ksnp_conn_cb), GFP_KERNEL | __GFP_NOFAIL);
	peer->ksnp_conn_cb->ksnr_max_conns = 1;
	refcount_set(&peer->ksnp_refcount, 1);
	INIT_LIST_HEAD(&peer->ksnp_conns);
	standin_init_queues(peer, peer_fields);
	spin_lock_init(&peer->ksnp_lock);
	atomic_inc(peer_count(ni));
	return peer;
}

__probed void ksocknal_destroy_peer(struct ksock_peer_ni *peer)
{
	atomic_t *count = peer_count(peer->ksnp_ni);

	standin_empty_queues(peer, peer_fields);
	kfree(peer->ksnp_conn_cb);
	kfree(peer);
	atomic_dec(count);
}

__probed void ksocknal_peer_failed(struct ksock_peer_ni *peer)
{
}

__probed int ksocknal_lib_zc_capable(struct ksock_conn *conn)
{
	return 0;
}

static void put_peer(struct ksock_peer_ni *peer)
{
	if (refcount_dec_and_test(&peer->ksnp_refcount))
		ksocknal_destroy_peer(peer);
}

static struct ksock_peer_ni *find_peer(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct ksock_peer_ni *peer;

	hash_for_each_possible(ksocknal_data.ksnd_peers, peer, ksnp_list, nidhash(nid))
		if (peer->ksnp_ni == ni && nid_same(&peer->ksnp_id.nid, nid))
			return peer;
	return NULL;
}

static struct ksock_conn *find_newest(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct ksock_peer_ni *peer = find_peer(ni, nid);

	if (!peer)
		return NULL;
	return list_first_entry_or_null(&peer->ksnp_conns, struct ksock_conn, ksnc_list);
}

/* Like Lustre's, it makes a peer first and drops it if there is one already. */
struct ksock_peer_ni *begin_attempt(struct lnet_ni *ni, struct lnet_nid *nid, bool active)
{
	struct lnet_processid id = { .nid = *nid };
	struct ksock_peer_ni *spare = ksocknal_create_peer(ni, &id), *peer;

	guard(table)();
	peer = find_peer(ni, nid) ?: spare;
	if (peer == spare)
		hash_add(ksocknal_data.ksnd_peers, &peer->ksnp_list, nidhash(nid));
	else
		put_peer(spare);
	refcount_inc(&peer->ksnp_refcount);
	if (active)
		peer->ksnp_conn_cb->ksnr_connecting = 1;
	else
		peer->ksnp_accepting++;
	return peer;
}

void end_attempt(struct ksock_peer_ni *peer, bool active, int error)
{
	struct sockaddr_storage address = standin_address(&peer->ksnp_id.nid, lnet_acceptor_port());

	scoped_guard(table) {
		if (active)
			peer->ksnp_conn_cb->ksnr_connecting = 0;
		else
			peer->ksnp_accepting--;
	}
	if (active && error) {
		lnet_connect_console_error(error, &peer->ksnp_id.nid, (void *)&address);
		ksocknal_peer_failed(peer);
	}
	put_peer(peer);
}

static void destroy_connection(struct work_struct *work)
{
	struct connection *connection = container_of(work, struct connection, destroy);
	struct ksock_conn *conn = &connection->conn;
	int error = 0;

	kernel_sock_shutdown(conn->ksnc_sock, SHUT_RDWR);
	cancel_work_sync(&connection->receive);
	standin_fail_sends(conn->ksnc_peer->ksnp_ni, &conn->ksnc_tx_queue);
	scoped_guard(mutex, &send_mutex)
		standin_empty_queues(conn, conn_fields);
	sock_release(conn->ksnc_sock);
	/* Like Lustre's reaper, it clears the error as it tells of it. */
	scoped_guard(table)
		swap(error, conn->ksnc_peer->ksnp_error);
	if (error)
		ksocknal_peer_failed(conn->ksnc_peer);
	put_peer(conn->ksnc_peer);
	kfree(connection);
}

/* Takes over @sock, even if it fails. Only fake connections have the type "any". */
int add_connection(struct ksock_peer_ni *peer, struct socket *sock, int type)
{
	struct connection *connection = kzalloc(sizeof(*connection), GFP_KERNEL | __GFP_NOFAIL);
	struct ksock_conn *conn = &connection->conn;

	conn->ksnc_peer = peer;
	conn->ksnc_sock = sock;
	conn->ksnc_type = type;
	conn->ksnc_scheduler = last_scheduler();
	conn->ksnc_rx_state = 1;
	refcount_set(&conn->ksnc_conn_refcount, 1);
	INIT_LIST_HEAD(&conn->ksnc_tx_queue);
	kernel_getsockname(sock, (void *)&conn->ksnc_myaddr);
	conn->ksnc_peeraddr = standin_address(&peer->ksnp_id.nid, lnet_acceptor_port());
	kernel_getpeername(sock, (void *)&conn->ksnc_peeraddr);
	connection->fake = type == SOCKLND_CONN_ANY;
	INIT_WORK(&connection->receive, receive_until_closed);
	INIT_WORK(&connection->destroy, destroy_connection);

	scoped_guard(table) {
		if (!hash_hashed(&peer->ksnp_list))
			break;
		refcount_inc(&peer->ksnp_refcount);
		peer->ksnp_last_alive = ktime_get_seconds();
		peer->ksnp_error = 0;
		list_add(&conn->ksnc_list, &peer->ksnp_conns);
		ksocknal_lib_zc_capable(conn);
		if (!connection->fake)
			queue_work(ksocknal_workers, &connection->receive);
		return 0;
	}
	sock_release(sock);
	kfree(connection);
	return -ESTALE;
}

/* Like Lustre's, it must not be called twice for one connection. */
__probed void ksocknal_close_conn_locked(struct ksock_conn *conn, int error)
{
	lockdep_assert_held_write(&ksocknal_data.ksnd_global_lock);
	if (WARN_ON(conn->ksnc_closing))
		return;
	conn->ksnc_closing = 1;
	list_del(&conn->ksnc_list);
	if (list_empty(&conn->ksnc_peer->ksnp_conns))
		conn->ksnc_peer->ksnp_error = error;
	queue_work(ksocknal_workers, &to_connection(conn)->destroy);
}

static void close_all(struct ksock_peer_ni *peer, int error)
{
	struct ksock_conn *conn, *next;

	list_for_each_entry_safe(conn, next, &peer->ksnp_conns, ksnc_list)
		ksocknal_close_conn_locked(conn, error);
}

/* The end that sees a connection break closes its siblings too, as Lustre does. */
void close_conn_and_siblings(struct ksock_conn *conn, int error)
{
	guard(table)();
	if (!conn->ksnc_closing)
		close_all(conn->ksnc_peer, error);
}

/* Deletes the NI's peer with @nid, or all of its peers if that is NULL. */
int delete_peers(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct ksock_peer_ni *peer;
	struct hlist_node *next;
	int bucket, rc = -ENOENT;

	guard(table)();
	hash_for_each_safe(ksocknal_data.ksnd_peers, bucket, next, peer, ksnp_list) {
		if (peer->ksnp_ni != ni || (nid && !nid_same(&peer->ksnp_id.nid, nid)))
			continue;
		close_all(peer, 0);
		hash_del(&peer->ksnp_list);
		put_peer(peer);
		rc = 0;
	}
	return rc;
}

int fake_connection(struct lnet_ni *ni, struct lnet_nid *nid, int error)
{
	struct ksock_peer_ni *peer = begin_attempt(ni, nid, true);
	struct socket *sock;
	int rc = 0;

	if (!error)
		rc = sock_create_kern(&init_net, AF_INET, SOCK_STREAM, 0, &sock) ?:
		     add_connection(peer, sock, SOCKLND_CONN_ANY);
	end_attempt(peer, true, error ?: rc);
	return rc;
}

int close_newest(struct lnet_ni *ni, struct lnet_nid *nid, int error)
{
	struct ksock_conn *conn;

	guard(table)();
	conn = find_newest(ni, nid);
	if (!conn)
		return -ENOTCONN;
	ksocknal_close_conn_locked(conn, error);
	return 0;
}

int send_on_newest(struct lnet_ni *ni, struct lnet_nid *nid, enum standin_message message)
{
	struct ksock_conn *conn;

	guard(mutex)(&send_mutex);
	scoped_guard(table_read)
		conn = find_newest(ni, nid);
	return conn && !to_connection(conn)->fake ? send_on_socket(conn, message) : -ENOTCONN;
}

int set_in_newest(struct lnet_ni *ni, struct lnet_nid *nid, const char *field, u64 value)
{
	struct ksock_conn *conn;

	guard(table)();
	conn = find_newest(ni, nid);
	if (!conn)
		return -ENOTCONN;
	guard(kss_lock)();
	return standin_set(conn, conn_fields, field, value) &&
	       standin_set(conn->ksnc_peer, peer_fields, field, value) &&
	       standin_set(conn->ksnc_peer->ksnp_conn_cb, retry_fields, field, value);
}
