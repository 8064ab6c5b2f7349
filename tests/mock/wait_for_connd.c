// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the lab's guests clear of three races of kiblnd_connd in Lustre 2.15.
 *
 * kiblnd_connd releases a connection's peer, may sleep in rdma_destroy_id(), and only then takes
 * the connection off ibn_nconns. kiblnd_shutdown() waits for the peers, frees the NI's pools, and
 * asserts that ibn_nconns is 0. So a process that frees a pool's memory region is made to wait
 * until kiblnd_connd has nothing to do. A connection that has leaked still fails the assertion.
 *
 * kiblnd_connd disconnects a connection, and then aborts its sends. If a scheduler has not yet seen
 * one of them flushed, the connection is never freed, and kiblnd_shutdown() waits for ever. So
 * kiblnd_connd is made to wait, after rdma_disconnect(), until the schedulers have nothing to do.
 *
 * A message that waits for its first connection has no deadline of its own, so kiblnd_connd times it
 * out if it happens to check that peer. While no_timeouts is set, it checks with a time of -1.
 *
 * The module cannot be unloaded, since a process may be asleep in it.
 */
#include <linux/delay.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_cm.h>

#define CONND "kiblnd_connd"
/* Under traffic the schedulers may never be idle, but by then they have been through their queues. */
#define SCHEDULERS_WAIT (2 * HZ)

static bool no_timeouts;
module_param(no_timeouts, bool, 0644);

/* There is only one kiblnd_connd, and only it uses this. */
static bool connd_is_disconnecting;

/* These threads' only interruptible sleep is the one for more work. */
static bool is_busy(const char *prefix)
{
	struct task_struct *task;
	bool busy = false;

	rcu_read_lock();
	for_each_process(task)
		busy |= str_has_prefix(task->comm, prefix) && task_state_to_char(task) != 'S';
	rcu_read_unlock();
	return busy;
}

static int dereg_mr_after_connd(struct ib_mr *mr, struct ib_udata *udata)
{
	while (is_busy(CONND))
		usleep_range(1000, 2000);
	return ib_dereg_mr_user(mr, udata);
}

static int disconnect_and_wait(struct rdma_cm_id *id)
{
	unsigned long deadline = jiffies + SCHEDULERS_WAIT;
	int status, idle = 0;

	connd_is_disconnecting = true;
	status = rdma_disconnect(id);
	connd_is_disconnecting = false;
	/* Soft-RoCE flushes in a tasklet, which an interrupt may be running on another CPU. */
	while (idle < 3 && time_before(jiffies, deadline)) {
		usleep_range(1000, 2000);
		idle = is_busy("ksoftirqd") || is_busy("kiblnd_sd_") ? 0 : idle + 1;
	}
	return status;
}

/* A handler cannot sleep, so these send the caller to a function that can. */
static int redirect_dereg_mr(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->flags & PF_KTHREAD || !is_busy(CONND))
		return 0;
	instruction_pointer_set(regs, (unsigned long)dereg_mr_after_connd);
	return 1;
}

static int redirect_disconnect(struct kprobe *probe, struct pt_regs *regs)
{
	if (strcmp(current->comm, CONND) || connd_is_disconnecting)
		return 0;
	instruction_pointer_set(regs, (unsigned long)disconnect_and_wait);
	return 1;
}

static ktime_t before_any_deadline(void)
{
	return -1;
}

static int redirect_clock(struct kprobe *probe, struct pt_regs *regs)
{
	static char caller[KSYM_SYMBOL_LEN];

	if (!no_timeouts || !in_task() || strcmp(current->comm, CONND))
		return 0;
	sprint_symbol(caller, regs_get_kernel_stack_nth(regs, 0));
	if (!str_has_prefix(caller, CONND) && !str_has_prefix(caller, "kiblnd_check_conns"))
		return 0;
	instruction_pointer_set(regs, (unsigned long)before_any_deadline);
	return 1;
}

/* An optimized kprobe ignores a new instruction pointer. One with a post_handler is not optimized. */
static void prevent_optimization(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe dereg_mr_probe = {
	.symbol_name = "ib_dereg_mr_user",
	.pre_handler = redirect_dereg_mr,
	.post_handler = prevent_optimization,
};

static struct kprobe disconnect_probe = {
	.symbol_name = "rdma_disconnect",
	.pre_handler = redirect_disconnect,
	.post_handler = prevent_optimization,
};

static struct kprobe clock_probe = {
	.symbol_name = "ktime_get",
	.pre_handler = redirect_clock,
	.post_handler = prevent_optimization,
};

static int __init wait_for_connd_init(void)
{
	struct kprobe *probes[] = { &dereg_mr_probe, &disconnect_probe, &clock_probe };

	return register_kprobes(probes, ARRAY_SIZE(probes));
}
module_init(wait_for_connd_init);

MODULE_DESCRIPTION("Decides three races of Lustre 2.15's kiblnd_connd, to test lnet_sysfs");
MODULE_LICENSE("GPL");
