// SPDX-License-Identifier: GPL-2.0
/* Lustre's macros, inline functions and bit fields, as functions. */

#include "shims.h"

int shim_current_cpt(void)
{
	return lnet_cpt_current();
}

void shim_net_lock(int cpt)
{
	lnet_net_lock(cpt);
}

void shim_net_unlock(int cpt)
{
	lnet_net_unlock(cpt);
}

unsigned int shim_peer_bucket(struct lnet_nid *nid)
{
	return lnet_nid2peerhash(nid);
}

unsigned int shim_lnd_bucket(struct lnet_nid *nid, unsigned int bits)
{
	return hash_min(nidhash(nid), bits);
}

bool shim_ni_is_up(struct lnet_ni *ni)
{
	return lnet_ni_get_status(ni) == LNET_NI_STATUS_UP;
}

bool shim_ni_in_init_net(struct lnet_ni *ni)
{
	return net_eq(ni->ni_net_ns, &init_net);
}

void shim_ni_addref_locked(struct lnet_ni *ni, int cpt)
{
	lnet_ni_addref_locked(ni, cpt);
}

void shim_ni_decref_locked(struct lnet_ni *ni, int cpt)
{
	lnet_ni_decref_locked(ni, cpt);
}

/* LNet's own ioctl handler pins a running LNet in the same way. */
int shim_del_lnet_peer(struct lnet_nid *primary, struct lnet_nid *nid, bool force)
{
	struct lnet_ioctl_peer_cfg request = {
		.prcfg_hdr.ioc_len = sizeof(request),
		.prcfg_prim_nid = lnet_nid_to_nid4(primary),
		.prcfg_cfg_nid = lnet_nid_to_nid4(nid),
		.prcfg_count = force,
	};
	int rc = LNetNIInit(LNET_PID_ANY);

	if (rc < 0)
		return rc;

	rc = LNetCtl(IOC_LIBCFS_DEL_PEER_NI, &request);
	LNetNIFini();
	return rc;
}

void shim_del_lnd_peer(struct lnet_ni *ni, struct lnet_nid *nid)
{
	struct libcfs_ioctl_data request = { .ioc_nid = lnet_nid_to_nid4(nid) };

	if (ni->ni_net->net_lnd->lnd_ctl)
		ni->ni_net->net_lnd->lnd_ctl(ni, IOC_LIBCFS_DEL_PEER, &request);
}

int shim_wait_for_api_mutex(void)
{
	int rc = mutex_lock_interruptible(&the_lnet.ln_api_mutex);

	if (!rc)
		mutex_unlock(&the_lnet.ln_api_mutex);
	return rc;
}

int shim_sock_conn_type(struct ksock_conn *conn)
{
	return conn->ksnc_type;
}

bool shim_sock_connecting(struct ksock_conn_cb *control)
{
	return control->ksnr_connecting;
}

u64 shim_sock_cookie(struct socket *sock)
{
	u32 cookie[2];

	sock_diag_save_cookie(sock->sk, cookie);
	return (u64)cookie[1] << 32 | cookie[0];
}

u16 shim_sockaddr_port(struct sockaddr_storage *address)
{
	if (address->ss_family == AF_INET6)
		return ntohs(((struct sockaddr_in6 *)address)->sin6_port);
	return ntohs(((struct sockaddr_in *)address)->sin_port);
}

bool shim_is_acceptor_port(u16 port)
{
#ifdef HAS_BULK_PORT
	if (port == lnet_acceptor_port_bulk())
		return true;
#endif
	return port == lnet_acceptor_port();
}

#ifdef HAS_O2IB
u32 shim_qp_num(struct rdma_cm_id *id)
{
	return id->qp->qp_num;
}

u32 shim_cq_id(struct ib_cq *cq)
{
	return cq->res.id;
}

struct kobject *shim_ib_device_kobject(struct ib_device *device)
{
	return &device->dev.kobj;
}
#endif
