// SPDX-License-Identifier: GPL-2.0
/* Real RDMA-CM connections. A message is an empty send with its type as immediate data. */
#include "internal.h"

#define SERVICE_PORT 987

static void sent(struct ib_cq *cq, struct ib_wc *wc)
{
}

int post_message(struct connection *connection, enum standin_message message)
{
	static struct ib_cqe done = { .done = sent };
	struct kib_conn *conn = &connection->conn;
	struct ib_send_wr request = {
		.opcode = IB_WR_SEND_WITH_IMM,
		.ex.imm_data = cpu_to_be32(message),
		.wr_cqe = &done,
	};

	scoped_guard(spinlock, &conn->ibc_lock)
		conn->ibc_last_send = ktime_get();
	return ib_post_send(conn->ibc_cmid->qp, &request, NULL);
}

static int post_receive(struct connection *connection)
{
	struct ib_recv_wr request = { .wr_cqe = &connection->received };

	return ib_post_recv(connection->conn.ibc_cmid->qp, &request, NULL);
}

static void received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct connection *connection = cq->cq_context;
	struct kib_peer_ni *peer = connection->conn.ibc_peer;
	struct lnet_nid from = nid_of(peer);
	enum standin_message answer;

	if (wc->status != IB_WC_SUCCESS)
		return;
	WRITE_ONCE(peer->ibp_last_alive, ktime_get_seconds());
	post_receive(connection);
	answer = standin_receive(peer->ibp_ni, &from, be32_to_cpu(wc->ex.imm_data));
	if (answer)
		post_message(connection, answer);
}

static int create_queues(struct connection *connection)
{
	struct ib_qp_init_attr attributes = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.cap = { .max_send_wr = 2 * QUEUE_DEPTH, .max_recv_wr = 2 * QUEUE_DEPTH },
	};
	struct rdma_cm_id *cmid = connection->conn.ibc_cmid;
	struct ib_pd *pd;
	struct ib_cq *cq;
	int rc;

	pd = ib_alloc_pd(cmid->device, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	connection->pd = pd;
	cq = ib_alloc_cq(cmid->device, connection, 4 * QUEUE_DEPTH, 0, IB_POLL_UNBOUND_WORKQUEUE);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	connection->conn.ibc_cq = cq;
	connection->received.done = received;
	attributes.send_cq = cq;
	attributes.recv_cq = cq;
	rc = rdma_create_qp(cmid, pd, &attributes);
	for (int i = 0; !rc && i < QUEUE_DEPTH; i++)
		rc = post_receive(connection);
	return rc;
}

/*
 * Connections go one at a time, as they do in Lustre's one kiblnd_connd. Once its QP1 has failed,
 * Linux 6.1's soft-RoCE can leave a DREQ uncompleted if two are posted together, and
 * rdma_destroy_id() then waits for ever.
 */
static DEFINE_MUTEX(release_mutex);

void release_rdma(struct connection *connection)
{
	struct rdma_cm_id *cmid = connection->conn.ibc_cmid;

	guard(mutex)(&release_mutex);
	if (cmid && cmid->qp) {
		rdma_disconnect(cmid);
		ib_drain_qp(cmid->qp);
		rdma_destroy_qp(cmid);
	}
	if (connection->conn.ibc_cq)
		ib_free_cq(connection->conn.ibc_cq);
	if (connection->pd)
		ib_dealloc_pd(connection->pd);
	if (cmid)
		rdma_destroy_id(cmid);
}

static int await_step(struct connection *connection)
{
	if (wait_for_completion_killable_timeout(&connection->stepped, STANDIN_TIMEOUT) <= 0)
		return -ETIMEDOUT;
	return connection->status;
}

static void cm_accept(struct work_struct *work)
{
	struct connection *connection = container_of(work, struct connection, accept);
	struct kib_msg reply = make_message(&connection->conn, IBLND_MSG_CONNACK);
	struct rdma_conn_param parameters = {
		.private_data = &reply,
		.private_data_len = sizeof(reply),
		.rnr_retry_count = 7,
	};
	struct rdma_cm_id *cmid = connection->conn.ibc_cmid;
	int rc;

	rdma_lock_handler(cmid);
	rc = create_queues(connection) ?: rdma_accept(cmid, &parameters);
	rdma_unlock_handler(cmid);
	kiblnd_connreq_done(&connection->conn, rc ?: await_step(connection));
}

static int begin_accepting(struct rdma_cm_id *cmid, const struct kib_msg *request)
{
	struct connection *connection = take_request(cmid, request);

	if (!connection)
		return -ECONNREFUSED;
	connection->conn.ibc_cmid = cmid;
	cmid->context = connection;
	INIT_WORK(&connection->accept, cm_accept);
	queue_work(kiblnd_workers, &connection->accept);
	return 0;
}

/* RoCE pads private data to at least the size of a kib_msg. */
__probed int kiblnd_cm_callback(struct rdma_cm_id *cmid, struct rdma_cm_event *event)
{
	const void *data = event->param.conn.private_data;
	struct connection *connection = cmid->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return begin_accepting(cmid, data);
	if (!connection)
		return 0;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		if (connection->conn.ibc_state == IBLND_CONN_ACTIVE_CONNECT)
			check_reply(&connection->conn, data);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		scoped_guard(table) {
			connection->disconnected = true;
			kiblnd_close_conn_locked(&connection->conn, 0);
		}
		break;
	case RDMA_CM_EVENT_REJECTED:
		connection->status = check_refusal(&connection->conn, event->status, data);
		break;
	default:
		connection->status = -EHOSTUNREACH;
	}
	complete(&connection->stepped);
	return 0;
}

static int active_connect(struct connection *connection, struct lnet_nid *own, struct lnet_nid *nid)
{
	struct kib_msg request = make_message(&connection->conn, IBLND_MSG_CONNREQ);
	struct sockaddr_storage from = standin_address(own, 0);
	struct sockaddr_storage to = standin_address(nid, SERVICE_PORT);
	unsigned int timeout = jiffies_to_msecs(STANDIN_TIMEOUT) / 2;
	struct rdma_conn_param parameters = {
		.private_data = &request,
		.private_data_len = sizeof(request),
		.retry_count = 5,
		.rnr_retry_count = 7,
	};
	struct rdma_cm_id *cmid;

	cmid = rdma_create_id(&init_net, kiblnd_cm_callback, connection, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(cmid))
		return PTR_ERR(cmid);
	connection->conn.ibc_cmid = cmid;
	return rdma_resolve_addr(cmid, (void *)&from, (void *)&to, timeout) ?:
	       await_step(connection) ?:
	       rdma_resolve_route(cmid, timeout) ?:
	       await_step(connection) ?:
	       create_queues(connection) ?:
	       rdma_connect(cmid, &parameters) ?:
	       await_step(connection);
}

int cm_connect(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct kib_connparams parameters = limits_of(ni);
	struct connection *connection;
	bool again;
	int rc;

	if (!is_supported(nid))
		return -EAFNOSUPPORT;
	do {
		connection = begin_connection(ni, nid, true, parameters);
		rc = active_connect(connection, &ni->ni_nid, nid);
		scoped_guard(table_read) {
			again = rc == -ECONNREFUSED && connection->conn.ibc_reconnect;
			parameters = connection->offered;
		}
		kiblnd_connreq_done(&connection->conn, rc);
	} while (again);
	return rc;
}

static struct rdma_cm_id *destroy_on_error(int error, struct rdma_cm_id *cmid)
{
	if (!error)
		return cmid;
	rdma_destroy_id(cmid);
	return ERR_PTR(error);
}

struct rdma_cm_id *bind_address(struct sockaddr_storage address)
{
	struct rdma_cm_id *cmid;

	cmid = rdma_create_id(&init_net, kiblnd_cm_callback, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(cmid))
		return cmid;
	return destroy_on_error(rdma_bind_addr(cmid, (void *)&address), cmid);
}

/* IPv6's wildcard takes IPv4 too. */
struct rdma_cm_id *listen_on_all_devices(void)
{
	struct rdma_cm_id *cmid = bind_address(standin_address(&STANDIN_WILDCARD, SERVICE_PORT));

	return IS_ERR(cmid) ? cmid : destroy_on_error(rdma_listen(cmid, 0), cmid);
}
