// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the lab's guests clear of a use after free in Lustre 2.16, by delaying what kiblnd_connd frees.
 *
 * kiblnd_destroy_conn() may free the connection's peer, then sleeps in rdma_destroy_id(), and only
 * then decrements that peer's ibp_nconns. By then the memory can be another connection's list of
 * pages. So each kfree() by kiblnd_connd keeps its object, and frees one that was kept earlier.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

/* Far more than rdma_destroy_id() frees. There is only one kiblnd_connd, and kprobes do not nest. */
static unsigned long kept[64];
static unsigned int oldest;

static int free_the_oldest_instead(struct kprobe *probe, struct pt_regs *regs)
{
	if (strcmp(current->comm, "kiblnd_connd"))
		return 0;
	swap(regs->di, kept[oldest]);
	oldest = (oldest + 1) % ARRAY_SIZE(kept);
	return 0;
}

static struct kprobe kfree_probe = {
	.symbol_name = "kfree",
	.pre_handler = free_the_oldest_instead,
};

static int __init quarantine_connd_init(void)
{
	return register_kprobe(&kfree_probe);
}
module_init(quarantine_connd_init);

MODULE_DESCRIPTION("Delays what Lustre 2.16's kiblnd_connd frees, to test lnet_sysfs");
MODULE_LICENSE("GPL");
