// SPDX-License-Identifier: GPL-2.0
/* What the two ends of a new connection tell each other, and what they refuse. */
#include "internal.h"

/* A message has 64 bits for a NID. The rest of an IPv6 NID is the connection's address. */
static u64 pack_nid(struct lnet_nid nid)
{
	return (u64)nid.nid_size << 56 | lnet_nid_to_nid4(&nid);
}

static struct lnet_nid unpack_nid(u64 packed, struct sockaddr_storage *address)
{
	struct lnet_nid nid = standin_widen_nid(packed);

	if (packed >> 56 == STANDIN_IPV6_SIZE && address->ss_family == AF_INET6) {
		nid.nid_size = STANDIN_IPV6_SIZE;
		memcpy(nid.nid_addr, &((struct sockaddr_in6 *)address)->sin6_addr,
		       sizeof(nid.nid_addr));
	}
	return nid;
}

struct kib_msg make_message(struct kib_conn *conn, u8 type)
{
	return (struct kib_msg){
		.ibm_magic = IBLND_MSG_MAGIC,
		.ibm_version = IBLND_MSG_VERSION,
		.ibm_type = type,
		.ibm_srcnid = pack_nid(conn->ibc_peer->ibp_ni->ni_nid),
		.ibm_dstnid = pack_nid(nid_of(conn->ibc_peer)),
		.ibm_u.connparams = { conn->ibc_queue_depth, conn->ibc_max_frags },
	};
}

/* Returns 0 to accept. The stand-in has no incarnations, so any that a peer names is stale. */
static u8 why_refuse(const struct kib_msg *request, struct kib_connparams limits)
{
	if (request->ibm_dststamp)
		return IBLND_REJECT_CONN_STALE;
	if (request->ibm_type != IBLND_MSG_CONNREQ)
		return IBLND_REJECT_FATAL;
	if (request->ibm_u.connparams.ibcp_queue_depth > limits.ibcp_queue_depth)
		return IBLND_REJECT_MSG_QUEUE_SIZE;
	if (request->ibm_u.connparams.ibcp_max_frags > limits.ibcp_max_frags)
		return IBLND_REJECT_RDMA_FRAGS;
	return 0;
}

/* Returns NULL if it has refused, which like Lustre it does without making a peer. */
struct connection *take_request(struct rdma_cm_id *cmid, const struct kib_msg *request)
{
	struct lnet_nid from = unpack_nid(request->ibm_srcnid, &cmid->route.addr.dst_addr);
	struct lnet_nid to = unpack_nid(request->ibm_dstnid, &cmid->route.addr.src_addr);
	struct kib_rej refusal = { IBLND_MSG_MAGIC, IBLND_MSG_VERSION, IBLND_REJECT_FATAL };
	bool is_readable = request->ibm_magic == IBLND_MSG_MAGIC && to.nid_type == O2IBLND;
	struct lnet_ni *ni = is_readable ? standin_get_ni(&to) : NULL;
	struct connection *connection = NULL;

	if (ni) {
		refusal.ibr_cp = limits_of(ni);
		refusal.ibr_why = why_refuse(request, refusal.ibr_cp);
		if (!refusal.ibr_why)
			connection = begin_connection(ni, &from, false, request->ibm_u.connparams);
		standin_put_ni(ni);
	}
	if (!connection)
		rdma_reject(cmid, &refusal, sizeof(refusal), IB_CM_REJ_CONSUMER_DEFINED);
	return connection;
}

/* Like Lustre, it lets a connection with a bad reply be established, and then aborts it. */
void check_reply(struct kib_conn *conn, const struct kib_msg *reply)
{
	if (reply->ibm_magic != IBLND_MSG_MAGIC || reply->ibm_type != IBLND_MSG_CONNACK)
		conn->ibc_comms_error = -EPROTO;
}

static bool can_retry(struct kib_conn *conn, const struct kib_rej *refusal)
{
	struct kib_connparams *next = &to_connection(conn)->offered;

	*next = (struct kib_connparams){ conn->ibc_queue_depth, conn->ibc_max_frags };
	switch (refusal->ibr_why) {
	case IBLND_REJECT_MSG_QUEUE_SIZE:
		next->ibcp_queue_depth = refusal->ibr_cp.ibcp_queue_depth;
		return next->ibcp_queue_depth < conn->ibc_queue_depth;
	case IBLND_REJECT_RDMA_FRAGS:
		next->ibcp_max_frags = refusal->ibr_cp.ibcp_max_frags;
		return next->ibcp_max_frags < conn->ibc_max_frags;
	default:
		return refusal->ibr_why == IBLND_REJECT_CONN_RACE ||
		       refusal->ibr_why == IBLND_REJECT_CONN_STALE;
	}
}

/* Returns the attempt's status. Nothing waits for a peer that was deleted, so it gets no retry. */
int check_refusal(struct kib_conn *conn, int reason, const struct kib_rej *refusal)
{
	if (reason == IB_CM_REJ_INVALID_SERVICE_ID)
		return -EHOSTUNREACH;
	guard(table)();
	if (reason == IB_CM_REJ_CONSUMER_DEFINED && refusal->ibr_magic == IBLND_MSG_MAGIC)
		conn->ibc_reconnect = hash_hashed(&conn->ibc_peer->ibp_list) &&
				      can_retry(conn, refusal);
	return -ECONNREFUSED;
}
