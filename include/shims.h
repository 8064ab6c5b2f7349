/* SPDX-License-Identifier: GPL-2.0 */
/*
 * bindgen's input: Lustre's own headers, and functions that stand in for the
 * macros, inline functions and bit fields which Rust cannot reach.
 */
#ifndef _LNET_SYSFS_SHIMS_H
#define _LNET_SYSFS_SHIMS_H

#include "lustre_tree.h"	/* written by scripts/module/probe */

#ifdef HAS_O2IB
#include <o2iblnd.h>
#endif
#include <socklnd.h>

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/sock_diag.h>

#include "uapi/lnet_sysfs.h"

/* bindgen cannot evaluate these macros. */
enum {
	SHIM_IOC_SELECT = LNET_SYSFS_IOC_SELECT,
	SHIM_IOC_DEL_PEER = LNET_SYSFS_IOC_DEL_PEER,
	SHIM_IOC_DEL_CONN = LNET_SYSFS_IOC_DEL_CONN,
	SHIM_PEER_MULTI_RAIL = LNET_PEER_MULTI_RAIL,
	SHIM_PEER_LOCK_PRIMARY = LNET_PEER_LOCK_PRIMARY,
	SHIM_PEER_HASH_SIZE = LNET_PEER_HASH_SIZE,
};

/* params.c */
unsigned int shim_max_peers(void);
bool shim_root_only(void);
bool shim_hooks_allowed(void);
u64 shim_hold_begin(void);
void shim_hold_end(unsigned int lock, u64 begin);

/* kernel.c */
void *shim_this_module(void);
void shim_cond_resched(void);
bool shim_should_stop(void);
bool shim_signal_pending(void);
bool shim_capable_sys_admin(void);
bool shim_has_sys_admin(void);
u64 shim_monotonic_to_unix_ns(u64 ns);
unsigned long shim_irq_save(void);
void shim_irq_restore(unsigned long flags);
void shim_bh_disable(void);
void shim_bh_enable(void);
void shim_spin_lock(spinlock_t *lock);
void shim_spin_unlock(spinlock_t *lock);
bool shim_read_trylock(rwlock_t *lock);
void shim_read_unlock(rwlock_t *lock);
void shim_write_lock(rwlock_t *lock);
void shim_write_unlock(rwlock_t *lock);
void shim_attr_init(struct attribute *attr, bool removes_files);
void shim_group_init(struct attribute_group *group, struct attribute **attrs);
void shim_init_irq_work(struct irq_work *work, void (*func)(struct irq_work *));
void shim_init_deferrable_timer(struct timer_list *timer, void (*func)(struct timer_list *));
void shim_start_timer(struct timer_list *timer, unsigned int ms);
struct task_struct *shim_kthread_run(int (*func)(void *), void *data);
int shim_register_kprobe(struct kprobe *probe);
void shim_unregister_kprobe(struct kprobe *probe);
unsigned long shim_argument(struct pt_regs *regs, unsigned int index);
struct kobject *shim_get_netdev_kobject(const char *name);
void shim_aim_call(void *func);
void shim_call(void *object, int error);
void shim_release_call(void);

/* lustre.c */
int shim_current_cpt(void);
void shim_net_lock(int cpt);
void shim_net_unlock(int cpt);
unsigned int shim_peer_bucket(struct lnet_nid *nid);
unsigned int shim_lnd_bucket(struct lnet_nid *nid, unsigned int bits);
bool shim_ni_is_up(struct lnet_ni *ni);
bool shim_ni_in_init_net(struct lnet_ni *ni);
void shim_ni_addref_locked(struct lnet_ni *ni, int cpt);
void shim_ni_decref_locked(struct lnet_ni *ni, int cpt);
int shim_del_lnet_peer(struct lnet_nid *primary, struct lnet_nid *nid, bool force);
void shim_del_lnd_peer(struct lnet_ni *ni, struct lnet_nid *nid);
int shim_wait_for_api_mutex(void);
int shim_sock_conn_type(struct ksock_conn *conn);
bool shim_sock_connecting(struct ksock_conn_cb *control);
u64 shim_sock_cookie(struct socket *sock);
u16 shim_sockaddr_port(struct sockaddr_storage *address);
bool shim_is_acceptor_port(u16 port);
#ifdef HAS_O2IB
u32 shim_qp_num(struct rdma_cm_id *id);
u32 shim_cq_id(struct ib_cq *cq);
struct kobject *shim_ib_device_kobject(struct ib_device *device);
#endif

#endif
