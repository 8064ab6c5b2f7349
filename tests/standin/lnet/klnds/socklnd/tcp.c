// SPDX-License-Identifier: GPL-2.0
/* Real TCP connections, three to a peer. After the hello, a message is one byte. */
#include <linux/tcp.h>
#include "internal.h"

static struct socket *listener;

static int transmit(struct socket *sock, void *data, size_t size)
{
	struct msghdr header = { .msg_flags = MSG_NOSIGNAL };
	struct kvec vector = { data, size };

	return min(kernel_sendmsg(sock, &header, &vector, 1, size), 0);
}

/* Returns 1 at the end of the stream. */
static int receive(struct socket *sock, void *data, size_t size)
{
	struct kvec vector = { data, size };
	struct msghdr header = {};
	int rc = kernel_recvmsg(sock, &header, &vector, 1, size, MSG_WAITALL);

	return rc < 0 ? rc : rc != size;
}

int send_on_socket(struct ksock_conn *conn, enum standin_message message)
{
	u8 byte = message;

	return transmit(conn->ksnc_sock, &byte, 1);
}

void receive_until_closed(struct work_struct *work)
{
	struct ksock_conn *conn = &container_of(work, struct connection, receive)->conn;
	struct ksock_peer_ni *peer = conn->ksnc_peer;
	enum standin_message answer;
	u8 message;
	int rc;

	tcp_sock_set_nodelay(conn->ksnc_sock->sk);
	conn->ksnc_sock->sk->sk_rcvtimeo = MAX_SCHEDULE_TIMEOUT;
	while (!(rc = receive(conn->ksnc_sock, &message, 1))) {
		WRITE_ONCE(peer->ksnp_last_alive, ktime_get_seconds());
		answer = standin_receive(peer->ksnp_ni, &peer->ksnp_id.nid, message);
		if (answer)
			send_on_socket(conn, answer);
	}
	close_conn_and_siblings(conn, min(rc, 0));
}

static int open_socket(struct sockaddr_storage address, struct socket **sock)
{
	int rc = sock_create_kern(&init_net, address.ss_family, SOCK_STREAM, 0, sock);

	if (rc)
		return rc;
	sock_set_reuseaddr((*sock)->sk);
	(*sock)->sk->sk_sndtimeo = STANDIN_TIMEOUT;
	rc = kernel_bind(*sock, (void *)&address, sizeof(address));
	if (rc)
		sock_release(*sock);
	return rc;
}

static int active_connect(struct ksock_peer_ni *peer, int type)
{
	struct standin_hello hello = { peer->ksnp_ni->ni_nid, peer->ksnp_id.nid, type };
	struct sockaddr_storage to = standin_address(&hello.to, lnet_acceptor_port());
	struct socket *sock;
	int rc = open_socket(standin_address(&hello.from, 0), &sock);

	if (rc)
		return rc;
	sock->sk->sk_rcvtimeo = STANDIN_TIMEOUT;
	rc = kernel_connect(sock, (void *)&to, sizeof(to), 0) ?:
	     transmit(sock, &hello, sizeof(hello)) ?:
	     receive(sock, &hello, sizeof(hello));
	if (!rc)
		return add_connection(peer, sock, type);
	sock_release(sock);
	return rc > 0 ? -ECONNRESET : rc;
}

int connect_sockets(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct ksock_peer_ni *peer = begin_attempt(ni, nid, true);
	int rc = active_connect(peer, SOCKLND_CONN_CONTROL) ?:
		 active_connect(peer, SOCKLND_CONN_BULK_IN) ?:
		 active_connect(peer, SOCKLND_CONN_BULK_OUT);

	end_attempt(peer, true, rc);
	return rc;
}

static void passive_connect(struct socket *sock)
{
	struct standin_hello hello;
	struct ksock_peer_ni *peer;
	struct lnet_ni *ni;

	sock->sk->sk_rcvtimeo = STANDIN_TIMEOUT;
	ni = receive(sock, &hello, sizeof(hello)) ? NULL : standin_get_ni(&hello.to);
	if (!ni) {
		sock_release(sock);
		return;
	}
	peer = begin_attempt(ni, &hello.from, false);
	standin_put_ni(ni);
	transmit(sock, &hello, sizeof(hello));
	/* One end's bulk in is the other's bulk out. */
	if (hello.type != SOCKLND_CONN_CONTROL)
		hello.type = SOCKLND_CONN_BULK_IN + SOCKLND_CONN_BULK_OUT - hello.type;
	end_attempt(peer, false, add_connection(peer, sock, hello.type));
}

static void accept_until_stopped(struct work_struct *work)
{
	struct socket *sock;

	while (READ_ONCE(listener->sk->sk_state) == TCP_LISTEN)
		if (!kernel_accept(listener, &sock, 0))
			passive_connect(sock);
}

static DECLARE_WORK(acceptor, accept_until_stopped);

/* IPv6's wildcard takes IPv4 too. */
int start_listening(void)
{
	int rc = open_socket(standin_address(&STANDIN_WILDCARD, lnet_acceptor_port()), &listener);

	if (rc)
		return rc;
	rc = kernel_listen(listener, SOMAXCONN);
	if (rc)
		sock_release(listener);
	else
		queue_work(ksocknal_workers, &acceptor);
	return rc;
}

void stop_listening(void)
{
	kernel_sock_shutdown(listener, SHUT_RDWR);
	cancel_work_sync(&acceptor);
	sock_release(listener);
}
