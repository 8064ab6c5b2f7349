// SPDX-License-Identifier: GPL-2.0
/* Kprobes on the entry of a function. */

#include <linux/err.h>
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/time.h>

#include "shims.h"
#include "x86_64.h"

struct shim_probe {
	struct kprobe kprobe;
	void (*handler)(const void *context, size_t first, size_t second, size_t third);
	const void *context;
	const char *name;
};

static int on_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct shim_probe *probe = container_of(kprobe, struct shim_probe, kprobe);

	probe->handler(probe->context, first_argument(regs), second_argument(regs),
		       third_argument(regs));
	return 0;
}

/* Takes the function's @address, or 0 and its @name. */
struct shim_probe *shim_probe_register(size_t address, const char *name,
				       void (*handler)(const void *, size_t, size_t, size_t),
				       const void *context)
{
	struct shim_probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int rc;

	if (!probe)
		return ERR_PTR(-ENOMEM);

	probe->name = kstrdup(name, GFP_KERNEL);
	if (name && !probe->name) {
		kfree(probe);
		return ERR_PTR(-ENOMEM);
	}

	probe->kprobe.addr = (kprobe_opcode_t *)address;
	probe->kprobe.symbol_name = probe->name;
	probe->kprobe.pre_handler = on_entry;
	probe->handler = handler;
	probe->context = context;
	rc = register_kprobe(&probe->kprobe);
	if (rc) {
		kfree(probe->name);
		kfree(probe);
		return ERR_PTR(rc);
	}
	return probe;
}

unsigned long shim_probe_missed(const struct shim_probe *probe)
{
	return READ_ONCE(probe->kprobe.nmissed);
}

void shim_call_mktime64(void)
{
	mktime64(1970, 1, 1, 0, 0, 0);
}

/* Waits for running handlers. */
void shim_probe_unregister(struct shim_probe *probe)
{
	unregister_kprobe(&probe->kprobe);
	kfree(probe->name);
	kfree(probe);
}
