// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the lab's guests clear of a race in Lustre 2.15, by delaying one side of it.
 *
 * kiblnd_connd releases a connection's peer, may sleep in rdma_destroy_id(), and only then takes
 * the connection off ibn_nconns. kiblnd_shutdown() waits for the peers, frees the NI's pools, and
 * asserts that ibn_nconns is 0. So a process that frees a pool's memory region is made to wait
 * until kiblnd_connd has nothing to do. A connection that has leaked still fails the assertion.
 *
 * The module cannot be unloaded, since a process may be asleep in it.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <rdma/ib_verbs.h>

static int connd;
module_param(connd, int, 0644);
MODULE_PARM_DESC(connd, "The PID of kiblnd_connd");

/* Its only interruptible sleep is the one for more work. */
static bool connd_is_busy(void)
{
	struct task_struct *task;
	bool busy;

	rcu_read_lock();
	task = pid_task(find_pid_ns(READ_ONCE(connd), &init_pid_ns), PIDTYPE_PID);
	busy = task && !strcmp(task->comm, "kiblnd_connd") && task_state_to_char(task) != 'S';
	rcu_read_unlock();
	return busy;
}

static int dereg_mr_after_connd(struct ib_mr *mr, struct ib_udata *udata)
{
	while (connd_is_busy())
		usleep_range(1000, 2000);
	return ib_dereg_mr_user(mr, udata);
}

/* A handler cannot sleep, so this sends the caller to a function that can. */
static int redirect(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->flags & PF_KTHREAD || !connd_is_busy())
		return 0;
	instruction_pointer_set(regs, (unsigned long)dereg_mr_after_connd);
	return 1;
}

/* An optimized kprobe ignores a new instruction pointer. One with a post_handler is not optimized. */
static void prevent_optimization(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe dereg_mr_probe = {
	.symbol_name = "ib_dereg_mr_user",
	.pre_handler = redirect,
	.post_handler = prevent_optimization,
};

static int __init wait_for_connd_init(void)
{
	return register_kprobe(&dereg_mr_probe);
}
module_init(wait_for_connd_init);

MODULE_DESCRIPTION("Delays the shutdown of an o2ib NI until kiblnd_connd is idle, to test lnet_sysfs");
MODULE_LICENSE("GPL");
