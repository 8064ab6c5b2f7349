// SPDX-License-Identifier: GPL-2.0
/* Kprobes on the entry of a function. */

#include <linux/err.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "shims.h"
#include "x86_64.h"

struct shim_probe {
	struct kprobe kprobe;
	void (*handler)(const void *context, size_t first, size_t second, size_t third);
	const void *context;
};

static int on_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct shim_probe *probe = container_of(kprobe, struct shim_probe, kprobe);

	probe->handler(probe->context, first_argument(regs), second_argument(regs),
		       third_argument(regs));
	return 0;
}

struct shim_probe *shim_probe_register(size_t address,
				       void (*handler)(const void *, size_t, size_t, size_t),
				       const void *context)
{
	struct shim_probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int rc;

	if (!probe)
		return ERR_PTR(-ENOMEM);

	probe->kprobe.addr = (kprobe_opcode_t *)address;
	probe->kprobe.pre_handler = on_entry;
	probe->handler = handler;
	probe->context = context;
	rc = register_kprobe(&probe->kprobe);
	if (rc) {
		kfree(probe);
		return ERR_PTR(rc);
	}
	return probe;
}

/* Waits for running handlers. */
void shim_probe_unregister(struct shim_probe *probe)
{
	unregister_kprobe(&probe->kprobe);
	kfree(probe);
}
