// SPDX-License-Identifier: GPL-2.0
/* The current task, kernel threads and clocks. */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/sched/signal.h>

#include "shims.h"

void shim_cond_resched(void)
{
	cond_resched();
}

bool shim_should_stop(void)
{
	return current->flags & PF_KTHREAD && kthread_should_stop();
}

size_t shim_current_task(void)
{
	return (size_t)current;
}

bool shim_signal_pending(void)
{
	return signal_pending(current);
}

bool shim_capable_sys_admin(void)
{
	return capable(CAP_SYS_ADMIN);
}

bool shim_capable_sys_admin_noaudit(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

u64 shim_monotonic_ns(void)
{
	return ktime_get_mono_fast_ns();
}

u64 shim_monotonic_to_unix_ns(u64 ns)
{
	return ktime_mono_to_real(ns);
}

struct task_struct *shim_kthread_run(int (*func)(void *), void *data)
{
	return kthread_run(func, data, KBUILD_MODNAME);
}

void shim_kthread_stop(struct task_struct *task)
{
	kthread_stop(task);
}
