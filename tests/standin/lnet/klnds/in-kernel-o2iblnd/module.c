// SPDX-License-Identifier: GPL-2.0
/* The stand-in for ko2iblnd: start-up and shutdown, which run under ln_lnd_mutex. */
#include <linux/delay.h>
#include "internal.h"

struct kib_data kiblnd_data;
struct workqueue_struct *kiblnd_workers;

static int timeout = STANDIN_LND_TIMEOUT;
module_param(timeout, int, 0644);
MODULE_PARM_DESC(timeout, "The timeout to report, in seconds; 0 is LNet's");

struct kib_tunables kiblnd_tunables = { .kib_timeout = &timeout };

static struct rdma_cm_id *listener;
static int started_nis;

struct interface {
	struct kib_net net;
	struct kib_dev dev;
	struct kib_hca_dev hdev;
};

static int start_first(void)
{
	memset(&kiblnd_data, 0, sizeof(kiblnd_data));
	rwlock_init(&kiblnd_data.kib_global_lock);
	kiblnd_data.kib_init = IBLND_INIT_ALL;
	start_threads();
	listener = listen_on_all_devices();
	if (IS_ERR(listener))
		stop_threads();
	return PTR_ERR_OR_ZERO(listener);
}

static int kiblnd_startup(struct lnet_ni *ni)
{
	struct rdma_cm_id *cmid = bind_address(standin_address(&ni->ni_nid, 0));
	struct interface *interface;
	int rc;

	if (IS_ERR(cmid))
		return PTR_ERR(cmid);
	if (!is_supported(&ni->ni_nid))
		rc = -EAFNOSUPPORT;
	else
		rc = !cmid->device ? -ENODEV : started_nis ? 0 : start_first();
	if (rc) {
		rdma_destroy_id(cmid);
		return rc;
	}
	started_nis++;

	interface = kzalloc(sizeof(*interface), GFP_KERNEL | __GFP_NOFAIL);
	interface->net.ibn_dev = &interface->dev;
	interface->dev.ibd_hdev = &interface->hdev;
	interface->hdev.ibh_cmid = cmid;
	interface->hdev.ibh_ibdev = cmid->device;
	interface->hdev.ibh_max_qp_wr = cmid->device->attrs.max_qp_wr;
	interface->hdev.ibh_port = cmid->port_num;
	interface->hdev.ibh_state = IBLND_DEV_PORT_ACTIVE;
	ni->ni_data = &interface->net;
	make_pools(ni);
	ni->ni_lnd_tunables.lnd_tun_u.lnd_o2ib = (struct lnet_ioctl_config_o2iblnd_tunables){
		.lnd_concurrent_sends = QUEUE_DEPTH,
		.lnd_map_on_demand = 1,
		.lnd_peercredits_hiw = QUEUE_DEPTH / 2,
		.lnd_fmr_cache = 1,
		.lnd_fmr_flush_trigger = 384,
		.lnd_fmr_pool_size = 512,
		.lnd_conns_per_peer = 1,
		.lnd_ntx = 512,
#ifndef STANDIN_2_15
		.lnd_tos = -1,
#endif
	};
	return 0;
}

static __probed void kiblnd_shutdown(struct lnet_ni *ni)
{
	struct interface *interface = container_of(ni->ni_data, struct interface, net);

	delete_peers(ni, NULL);
	while (atomic_read(&interface->net.ibn_npeers))
		msleep(20);
	rdma_destroy_id(interface->hdev.ibh_cmid);
	free_pools(&interface->net);
	kfree(interface);
	ni->ni_data = NULL;
	if (!--started_nis) {
		rdma_destroy_id(listener);
		stop_threads();
		kiblnd_data.kib_init = IBLND_INIT_NOTHING;
	}
}

static int kiblnd_ctl(struct lnet_ni *ni, unsigned int cmd, void *arg)
{
	struct libcfs_ioctl_data *data = arg;
	struct lnet_nid nid = standin_widen_nid(data->ioc_nid);

	if (cmd != IOC_LIBCFS_DEL_PEER)
		return -EINVAL;
	return delete_peers(ni, data->ioc_nid == LNET_NID_ANY ? NULL : &nid);
}

#ifndef STANDIN_2_15
static int kiblnd_timeout(void)
{
	return timeout ?: lnet_get_lnd_timeout();
}
#endif

static const struct standin_lnd controls = {
	.owner = THIS_MODULE,
	.connect = cm_connect,
	.fake = fake_connection,
	.close = close_newest,
	.send = send_on_newest,
	.set = set_in_newest,
	.set_own = set_own,
};

static const struct lnet_lnd lnd = {
	.lnd_type = O2IBLND,
	.lnd_startup = kiblnd_startup,
	.lnd_shutdown = kiblnd_shutdown,
	.lnd_ctl = kiblnd_ctl,
#ifndef STANDIN_2_15
	.lnd_get_timeout = kiblnd_timeout,
#endif
	.standin = &controls,
};

static int __init ko2iblnd_init(void)
{
	kiblnd_workers = alloc_workqueue("%s", WQ_UNBOUND, 0, THIS_MODULE->name);
	if (!kiblnd_workers)
		return -ENOMEM;
	lnet_register_lnd(&lnd);
	return 0;
}
module_init(ko2iblnd_init);

static void __exit ko2iblnd_exit(void)
{
	lnet_unregister_lnd(&lnd);
	destroy_workqueue(kiblnd_workers);
}
module_exit(ko2iblnd_exit);

MODULE_DESCRIPTION("Stand-in for the o2ib LND, to test lnet_sysfs");
MODULE_VERSION(LUSTRE_VERSION_STRING);
MODULE_LICENSE("GPL");
