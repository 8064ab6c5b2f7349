// SPDX-License-Identifier: GPL-2.0
/*
 * Calls lnet_connect_console_error() from the handler of a kprobe, so that any kprobe on that
 * function misses the call. Write the function's address to the parameter "call".
 */
#include <linux/in.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>

static void (*console_error)(int error, void *nid, void *address);
static struct task_struct *caller;

static int call_it(struct kprobe *probe, struct pt_regs *regs)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	u32 nid[5] = {};

	if (current == caller)
		console_error(-ECONNREFUSED, nid, &address);
	return 0;
}

static int mock_call(const char *text, const struct kernel_param *unused)
{
	struct kprobe probe = { .symbol_name = "int_sqrt", .pre_handler = call_it };
	unsigned long function;
	int rc = kstrtoul(text, 16, &function) ?: register_kprobe(&probe);

	if (rc)
		return rc;
	console_error = (void *)function;
	WRITE_ONCE(caller, current);
	int_sqrt(function);
	WRITE_ONCE(caller, NULL);
	unregister_kprobe(&probe);
	return 0;
}
module_param_call(call, mock_call, NULL, NULL, 0200);

MODULE_DESCRIPTION("Makes a kprobe miss a call, to test lnet_sysfs");
MODULE_LICENSE("GPL");
