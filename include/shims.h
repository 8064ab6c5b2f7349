/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C functions that Rust calls, and bindgen's input. No struct of the
 * kernel's or Lustre's is defined here, so one Rust object fits every kernel.
 */
#ifndef _LNET_SYSFS_SHIMS_H
#define _LNET_SYSFS_SHIMS_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif
#include <linux/errno.h>
#include <linux/types.h>

#include "uapi/lnet_sysfs.h"

struct kobject;
struct module;
struct task_struct;

/* bindgen cannot evaluate these macros. */
enum {
	SHIM_IOC_SELECT = LNET_SYSFS_IOC_SELECT,
	SHIM_IOC_DEL_PEER = LNET_SYSFS_IOC_DEL_PEER,
	SHIM_IOC_DEL_CONN = LNET_SYSFS_IOC_DEL_CONN,
};

/* device.c */
struct shim_device;
struct shim_device_ops {
	int (*open)(const void *shared, void **session);
	void (*release)(void *session);
	long (*read)(void *session, unsigned long to, size_t size);
	long (*ioctl)(void *session, unsigned int command, unsigned long argument);
};

struct shim_device *shim_device_register(const char *name, __u16 mode,
					 const struct shim_device_ops *ops, const void *shared);
void shim_device_deregister(struct shim_device *device);

/* layout.c */
struct shim_member {
	__u32 offset;
	__u32 size;		/* 0 if it is absent */
	__u32 pointee;		/* the target's size, where that differs between releases */
	__u16 first_bit, bits;	/* of a bit field */
};

size_t shim_layout_size(void);
bool shim_gateway_needs_health(void);
bool shim_ni_status_follows_health(void);
const char *shim_build_id_lnet(void);
const char *shim_build_id_sock(void);
const char *shim_build_id_o2ib(void);
const char *shim_module_name_o2ib(void);

/* locks.c */
unsigned long shim_irq_save(void);
void shim_irq_restore(unsigned long flags);
void shim_bh_disable(void);
void shim_bh_enable(void);
void shim_spin_lock(void *lock);
void shim_spin_unlock(void *lock);
bool shim_read_trylock(void *lock);
void shim_read_unlock(void *lock);
void shim_write_lock(void *lock);
void shim_write_unlock(void *lock);
int shim_wait_for_mutex(void *mutex);
unsigned long shim_mutex_owner(void *mutex);
void shim_sleep_a_millisecond(void);
void shim_rcu_read_lock(void);
void shim_rcu_read_unlock(void);
void shim_synchronize_rcu(void);

/* memory.c */
size_t shim_allocated_size(const void *start);

/* module.c */
struct shim_module_watch;
struct shim_symbol {
	const char *name;	/* NULL if the module only imports it */
	size_t address, size;
};

bool shim_is_own_kernel(void);
struct module *shim_module_find(const char *name);
struct kobject *shim_module_kobject(struct module *module);
bool shim_module_symbol(struct module *module, unsigned int index, struct shim_symbol *symbol);
const __u8 *shim_module_build_id_note(struct module *module, size_t *size);
bool shim_module_try_get(struct module *module);
void shim_module_put(struct module *module);
struct shim_module_watch *shim_module_watch(void (*notify)(const void *, const char *, bool),
					    const void *context);
void shim_module_unwatch(struct shim_module_watch *watch);
void shim_call_prepare(size_t function);
void shim_call(void *object, int error);
void shim_call_finish(void);

/* net.c */
struct shim_tcp {
	__u32 unacked_bytes, retransmits, rtt_us, backoff;
};

void shim_socket_tcp(void *socket, struct shim_tcp *state);
struct kobject *shim_get_netdev_kobject(const char *name);
bool shim_is_init_net(const void *net);
__u64 shim_socket_cookie(void *socket);
__u16 shim_sockaddr_port(const void *address);

/* params.c */
void shim_count_scan(void);
unsigned int shim_max_peers(void);
bool shim_root_only(void);
bool shim_hooks_allowed(void);
__u64 shim_hold_begin(void);
void shim_hold_end(unsigned int lock, __u64 begin);

/* probe.c */
struct shim_probe;

struct shim_probe *shim_probe_register(size_t address, const char *name,
				       void (*handler)(const void *, size_t, size_t, size_t),
				       const void *context);
unsigned long shim_probe_missed(const struct shim_probe *probe);
void shim_probe_unregister(struct shim_probe *probe);
void shim_call_mktime64(void);

/* sysfs.c */
struct shim_files;

extern const size_t shim_dir_key_offset;

struct kobject *shim_dir_alloc(size_t key_size);
int shim_dir_add(struct kobject *dir, struct kobject *parent, const char *name);
void shim_dir_del(struct kobject *dir);
void shim_wait_for_dir_releases(void);
struct shim_files *shim_files_alloc(size_t count,
				    long (*call)(const void *, const void *, __u8 *, size_t));
void shim_files_set(struct shim_files *files, size_t index, const char *name, __u16 mode,
		    bool removes_files, const void *context);
void shim_files_free(struct shim_files *files);
int shim_files_create(struct kobject *dir, struct shim_files *files);
void shim_files_remove(struct kobject *dir, struct shim_files *files);
int shim_link_create(struct kobject *dir, struct kobject *target, const char *name);
void shim_link_remove(struct kobject *dir, const char *name);
struct kobject *shim_kobject_get(struct kobject *kobject);
void shim_kobject_put(struct kobject *kobject);
size_t shim_kobject_identity(struct kobject *kobject);
void shim_notify(struct kobject *dir, const char *name);

/* task.c */
void shim_cond_resched(void);
bool shim_should_stop(void);
size_t shim_current_task(void);
bool shim_signal_pending(void);
bool shim_capable_sys_admin(void);
bool shim_capable_sys_admin_noaudit(void);
__u64 shim_monotonic_ns(void);
__u64 shim_monotonic_to_unix_ns(__u64 ns);
struct task_struct *shim_kthread_run(int (*func)(void *), void *data);
void shim_kthread_stop(struct task_struct *task);

/* wakeup.c */
struct shim_wakeup;

struct shim_wakeup *shim_wakeup_alloc(void);
void shim_wakeup_free(struct shim_wakeup *wakeup);
void shim_wakeup_signal(struct shim_wakeup *wakeup);
bool shim_wakeup_wait(struct shim_wakeup *wakeup, unsigned int ms, bool deferrable);

#endif
