// SPDX-License-Identifier: GPL-2.0
/* The kinds of lock that Lustre uses, and RCU. */

#include <linux/bottom_half.h>
#include <linux/delay.h>
#include <linux/irqflags.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "shims.h"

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

void shim_spin_lock(void *lock)
{
	spin_lock(lock);
}

void shim_spin_unlock(void *lock)
{
	spin_unlock(lock);
}

bool shim_read_trylock(void *lock)
{
	return read_trylock((rwlock_t *)lock);
}

void shim_read_unlock(void *lock)
{
	read_unlock((rwlock_t *)lock);
}

void shim_write_lock(void *lock)
{
	write_lock((rwlock_t *)lock);
}

void shim_write_unlock(void *lock)
{
	write_unlock((rwlock_t *)lock);
}

int shim_wait_for_mutex(void *mutex)
{
	int rc = mutex_lock_interruptible((struct mutex *)mutex);

	if (!rc)
		mutex_unlock(mutex);
	return rc;
}

/* Tells one owner from another, and is 0 without one. The low bits are the mutex's flags. */
unsigned long shim_mutex_owner(void *mutex)
{
#ifdef CONFIG_PREEMPT_RT
	return mutex_is_locked((struct mutex *)mutex);
#else
	return atomic_long_read(&((struct mutex *)mutex)->owner) & ~7UL;
#endif
}

void shim_sleep_a_millisecond(void)
{
	usleep_range(1000, 1500);
}

/* Also disables preemption, so that a module reference taken here is held only briefly. */
void shim_rcu_read_lock(void)
{
	preempt_disable();
	rcu_read_lock();
}

void shim_rcu_read_unlock(void)
{
	rcu_read_unlock();
	preempt_enable();
}

void shim_synchronize_rcu(void)
{
	synchronize_rcu();
}
