// SPDX-License-Identifier: GPL-2.0
/* The kernel's macros and inline functions, as functions. */

#include "shims.h"

#include <linux/netdevice.h>
#include <linux/static_call.h>

void *shim_this_module(void)
{
	return THIS_MODULE;
}

void shim_cond_resched(void)
{
	cond_resched();
}

bool shim_should_stop(void)
{
	return current->flags & PF_KTHREAD && kthread_should_stop();
}

bool shim_signal_pending(void)
{
	return signal_pending(current);
}

bool shim_capable_sys_admin(void)
{
	return capable(CAP_SYS_ADMIN);
}

bool shim_has_sys_admin(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

u64 shim_monotonic_to_unix_ns(u64 ns)
{
	return ktime_mono_to_real(ns);
}

unsigned long shim_irq_save(void)
{
	unsigned long flags;

	local_irq_save(flags);
	return flags;
}

void shim_irq_restore(unsigned long flags)
{
	local_irq_restore(flags);
}

void shim_bh_disable(void)
{
	local_bh_disable();
}

void shim_bh_enable(void)
{
	local_bh_enable();
}

void shim_spin_lock(spinlock_t *lock)
{
	spin_lock(lock);
}

void shim_spin_unlock(spinlock_t *lock)
{
	spin_unlock(lock);
}

bool shim_read_trylock(rwlock_t *lock)
{
	return read_trylock(lock);
}

void shim_read_unlock(rwlock_t *lock)
{
	read_unlock(lock);
}

void shim_write_lock(rwlock_t *lock)
{
	write_lock(lock);
}

void shim_write_unlock(rwlock_t *lock)
{
	write_unlock(lock);
}

/* Each expansion is a lockdep class, and a file that removes others needs its own. */
void shim_attr_init(struct attribute *attr, bool removes_files)
{
	if (removes_files)
		sysfs_attr_init(attr);
	else
		sysfs_attr_init(attr);
}

/* Some kernels keep this member in an anonymous union. */
void shim_group_init(struct attribute_group *group, struct attribute **attrs)
{
	group->attrs = attrs;
}

void shim_init_irq_work(struct irq_work *work, void (*func)(struct irq_work *))
{
	init_irq_work(work, func);
}

void shim_init_deferrable_timer(struct timer_list *timer, void (*func)(struct timer_list *))
{
	timer_setup(timer, func, TIMER_DEFERRABLE);
}

void shim_start_timer(struct timer_list *timer, unsigned int ms)
{
	mod_timer(timer, jiffies + msecs_to_jiffies(ms));
}

struct task_struct *shim_kthread_run(int (*func)(void *), void *data)
{
	return kthread_run(func, data, KBUILD_MODNAME);
}

/* Inline stubs without CONFIG_KPROBES. */
int shim_register_kprobe(struct kprobe *probe)
{
	return register_kprobe(probe);
}

void shim_unregister_kprobe(struct kprobe *probe)
{
	unregister_kprobe(probe);
}

unsigned long shim_argument(struct pt_regs *regs, unsigned int index)
{
	return regs_get_kernel_argument(regs, index);
}

struct kobject *shim_get_netdev_kobject(const char *name)
{
	struct net_device *device = dev_get_by_name(&init_net, name);
	struct kobject *kobject = device ? kobject_get(&device->dev.kobj) : NULL;

	dev_put(device);
	return kobject;
}

/*
 * IBT faults on an indirect call to a function whose address its module never
 * took. A static call is patched into a direct one.
 */
static void no_call(void *object, int error)
{
}

DEFINE_STATIC_CALL(lnet_sysfs_call, no_call);
static DEFINE_MUTEX(call_mutex);

void shim_aim_call(void *func)
{
	mutex_lock(&call_mutex);
	static_call_update(lnet_sysfs_call, func);
}

void shim_call(void *object, int error)
{
	static_call(lnet_sysfs_call)(object, error);
}

void shim_release_call(void)
{
	mutex_unlock(&call_mutex);
}
