// SPDX-License-Identifier: GPL-2.0
/* The stand-in for ksocklnd: start-up and shutdown, which run under ln_lnd_mutex. */
#include <linux/delay.h>
#include "internal.h"

struct ksock_nal_data ksocknal_data;
struct workqueue_struct *ksocknal_workers;

static int sock_timeout = STANDIN_LND_TIMEOUT;
module_param(sock_timeout, int, 0644);
MODULE_PARM_DESC(sock_timeout, "The timeout to report, in seconds; 0 is LNet's");

struct ksock_tunables ksocknal_tunables = { .ksnd_timeout = &sock_timeout };

static int started_nis;

static int start_first(void)
{
	int rc;

	memset(&ksocknal_data, 0, sizeof(ksocknal_data));
	rwlock_init(&ksocknal_data.ksnd_global_lock);
	ksocknal_data.ksnd_init = SOCKNAL_INIT_ALL;
	start_threads();
	rc = start_listening();
	if (rc)
		stop_threads();
	return rc;
}

static int ksocknal_startup(struct lnet_ni *ni)
{
	int rc = started_nis ? 0 : start_first();

	if (rc)
		return rc;
	started_nis++;
	ni->ni_data = kzalloc(sizeof(struct ksock_net), GFP_KERNEL | __GFP_NOFAIL);
	ni->ni_lnd_tunables.lnd_tun_u.lnd_sock.lnd_conns_per_peer = 1;
#ifndef STANDIN_2_15
	ni->ni_lnd_tunables.lnd_tun_u.lnd_sock.lnd_tos = -1;
#endif
	return 0;
}

static __probed void ksocknal_shutdown(struct lnet_ni *ni)
{
	struct ksock_net *net = ni->ni_data;

	delete_peers(ni, NULL);
	while (atomic_read(&net->ksnn_npeers))
		msleep(20);
	kfree(net);
	ni->ni_data = NULL;
	if (!--started_nis) {
		stop_listening();
		stop_threads();
		ksocknal_data.ksnd_init = SOCKNAL_INIT_NOTHING;
	}
}

static int ksocknal_ctl(struct lnet_ni *ni, unsigned int cmd, void *arg)
{
	struct libcfs_ioctl_data *data = arg;
	struct lnet_nid nid = standin_widen_nid(data->ioc_nid);

	if (cmd != IOC_LIBCFS_DEL_PEER)
		return -EINVAL;
	return delete_peers(ni, data->ioc_nid == LNET_NID_ANY ? NULL : &nid);
}

#ifndef STANDIN_2_15
static int ksocknal_timeout(void)
{
	return sock_timeout ?: lnet_get_lnd_timeout();
}
#endif

static const struct standin_lnd controls = {
	.owner = THIS_MODULE,
	.connect = connect_sockets,
	.fake = fake_connection,
	.close = close_newest,
	.send = send_on_newest,
	.set = set_in_newest,
	.set_own = set_own,
};

static const struct lnet_lnd lnd = {
	.lnd_type = SOCKLND,
	.lnd_startup = ksocknal_startup,
	.lnd_shutdown = ksocknal_shutdown,
	.lnd_ctl = ksocknal_ctl,
#ifndef STANDIN_2_15
	.lnd_get_timeout = ksocknal_timeout,
#endif
	.standin = &controls,
};

static int __init ksocklnd_init(void)
{
	ksocknal_workers = alloc_workqueue("%s", WQ_UNBOUND, 0, THIS_MODULE->name);
	if (!ksocknal_workers)
		return -ENOMEM;
	lnet_register_lnd(&lnd);
	return 0;
}
module_init(ksocklnd_init);

static void __exit ksocklnd_exit(void)
{
	lnet_unregister_lnd(&lnd);
	destroy_workqueue(ksocknal_workers);
}
module_exit(ksocklnd_exit);

MODULE_DESCRIPTION("Stand-in for the tcp LND, to test lnet_sysfs");
MODULE_VERSION(LUSTRE_VERSION_STRING);
MODULE_LICENSE("GPL");
