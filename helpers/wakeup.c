// SPDX-License-Identifier: GPL-2.0
/* Wakes one kernel thread from any context, an NMI included. */

#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/slab.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "shims.h"

struct shim_wakeup {
	struct irq_work irq_work;
	struct delayed_work timeout;
	wait_queue_head_t queue;
	atomic_t signalled;
	bool timed_out;
};

static void on_signal(struct irq_work *work)
{
	wake_up(&container_of(work, struct shim_wakeup, irq_work)->queue);
}

static void on_timeout(struct work_struct *work)
{
	struct shim_wakeup *wakeup = container_of(work, struct shim_wakeup, timeout.work);

	WRITE_ONCE(wakeup->timed_out, true);
	wake_up(&wakeup->queue);
}

/* Before Linux 6.1, kthread_stop() does not end an interruptible wait by itself. */
static bool should_wake(struct shim_wakeup *wakeup)
{
	return atomic_read(&wakeup->signalled) || READ_ONCE(wakeup->timed_out) ||
	       shim_should_stop();
}

struct shim_wakeup *shim_wakeup_alloc(void)
{
	struct shim_wakeup *wakeup = kzalloc(sizeof(*wakeup), GFP_KERNEL);

	if (!wakeup)
		return NULL;

	init_irq_work(&wakeup->irq_work, on_signal);
	INIT_DEFERRABLE_WORK(&wakeup->timeout, on_timeout);
	init_waitqueue_head(&wakeup->queue);
	return wakeup;
}

void shim_wakeup_free(struct shim_wakeup *wakeup)
{
	irq_work_sync(&wakeup->irq_work);
	kfree(wakeup);
}

void shim_wakeup_signal(struct shim_wakeup *wakeup)
{
	if (!atomic_xchg(&wakeup->signalled, 1))
		irq_work_queue(&wakeup->irq_work);
}

bool shim_wakeup_wait(struct shim_wakeup *wakeup, unsigned int ms, bool deferrable)
{
	unsigned long timeout = msecs_to_jiffies(ms);

	if (deferrable) {
		schedule_delayed_work(&wakeup->timeout, timeout);
		wait_event_interruptible(wakeup->queue, should_wake(wakeup));
		cancel_delayed_work_sync(&wakeup->timeout);
		WRITE_ONCE(wakeup->timed_out, false);
	} else {
		wait_event_interruptible_timeout(wakeup->queue, should_wake(wakeup), timeout);
	}
	return atomic_xchg(&wakeup->signalled, 0);
}
