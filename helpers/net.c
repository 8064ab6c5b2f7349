// SPDX-License-Identifier: GPL-2.0
/* Network devices, namespaces and sockets. */

#include <linux/in.h>
#include <linux/in6.h>
#include <linux/netdevice.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>

#include "shims.h"

struct kobject *shim_get_netdev_kobject(const char *name)
{
	struct net_device *device = dev_get_by_name(&init_net, name);
	struct kobject *kobject;

	if (!device)
		return NULL;

	kobject = kobject_get(&device->dev.kobj);
	dev_put(device);
	return kobject;
}

bool shim_is_init_net(const void *net)
{
	return net_eq(net, &init_net);
}

u64 shim_socket_cookie(void *socket)
{
	u32 cookie[2];

	sock_diag_save_cookie(((struct socket *)socket)->sk, cookie);
	return (u64)cookie[1] << 32 | cookie[0];
}

/* Single words, as tcp_get_info() can sleep. */
void shim_socket_tcp(void *socket, struct shim_tcp *state)
{
	struct sock *sk = ((struct socket *)socket)->sk;
	struct tcp_sock *tcp = tcp_sk(sk);
	u32 acked = READ_ONCE(tcp->snd_una);

	state->unacked_bytes = max_t(s32, READ_ONCE(tcp->write_seq) - acked, 0);
	state->retransmits = READ_ONCE(tcp->total_retrans);
	state->rtt_us = READ_ONCE(tcp->srtt_us) >> 3;
	state->backoff = READ_ONCE(inet_csk(sk)->icsk_backoff);
}

u16 shim_sockaddr_port(const void *address)
{
	const struct sockaddr_in6 *v6 = address;
	const struct sockaddr_in *v4 = address;

	return ntohs(v6->sin6_family == AF_INET6 ? v6->sin6_port : v4->sin_port);
}
