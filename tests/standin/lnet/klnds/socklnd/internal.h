/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_SOCKLND_INTERNAL_H
#define STANDIN_SOCKLND_INTERNAL_H

#include <linux/lnet/standin.h>
#include "socklnd.h"

/* A connection, with what only the stand-in needs. */
struct connection {
	struct ksock_conn conn;
	bool fake;
	struct work_struct receive, destroy;
};

#define to_connection(ksock) container_of(ksock, struct connection, conn)

extern struct ksock_nal_data ksocknal_data;
extern struct ksock_tunables ksocknal_tunables;
extern struct workqueue_struct *ksocknal_workers;

/* It serves every connection. */
static inline struct ksock_sched *last_scheduler(void)
{
	return ksocknal_data.ksnd_schedulers[LNET_CPT_NUMBER - 1];
}

/* The lock variant that Lustre uses. Not every kernel has a guard for it. */
DEFINE_LOCK_GUARD_0(table, write_lock_bh(&ksocknal_data.ksnd_global_lock),
		    write_unlock_bh(&ksocknal_data.ksnd_global_lock))

/* peer.c */
struct ksock_peer_ni *ksocknal_create_peer(struct lnet_ni *ni, struct lnet_processid *id);
struct ksock_peer_ni *begin_attempt(struct lnet_ni *ni, struct lnet_nid *nid, bool active);
void end_attempt(struct ksock_peer_ni *peer, bool active, int error);
int add_connection(struct ksock_peer_ni *peer, struct socket *sock, int type);
void close_conn_and_siblings(struct ksock_conn *conn, int error);
int delete_peers(struct lnet_ni *ni, struct lnet_nid *nid);
int fake_connection(struct lnet_ni *ni, struct lnet_nid *nid, int error);
int close_newest(struct lnet_ni *ni, struct lnet_nid *nid, int error);
int send_on_newest(struct lnet_ni *ni, struct lnet_nid *nid, enum standin_message message);
int set_in_newest(struct lnet_ni *ni, struct lnet_nid *nid, const char *field, u64 value);

/* threads.c */
void start_threads(void);
void stop_threads(void);
int set_own(struct lnet_ni *ni, const char *field, u64 value);

/* tcp.c */
int start_listening(void);
void stop_listening(void);
int connect_sockets(struct lnet_ni *ni, struct lnet_nid *nid);
int send_on_socket(struct ksock_conn *conn, enum standin_message message);
void receive_until_closed(struct work_struct *work);

#endif
