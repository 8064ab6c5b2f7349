// SPDX-License-Identifier: GPL-2.0
/* Module parameters, which Rust's module! cannot declare in Linux 6.18. */

#include <linux/ktime.h>
#include <linux/module.h>

#include "shims.h"

static unsigned int max_peers = 32768;
module_param(max_peers, uint, 0444);
MODULE_PARM_DESC(max_peers, "Most peers that get directories, in each tree");

static bool root_only;
module_param(root_only, bool, 0444);
MODULE_PARM_DESC(root_only, "Let only root read the files and the device");

static bool hooks = true;
module_param(hooks, bool, 0444);
MODULE_PARM_DESC(hooks, "Learn of connections and changes through kprobes; if off, poll");

static bool time_locks;
module_param(time_locks, bool, 0644);
MODULE_PARM_DESC(time_locks, "Measure how long this module holds Lustre's locks");

static unsigned long longest_hold_ns[3];
module_param_array(longest_hold_ns, ulong, NULL, 0644);
MODULE_PARM_DESC(longest_hold_ns, "What time_locks found for lnet, ko2iblnd and ksocklnd");

static unsigned long scans;
module_param(scans, ulong, 0444);
MODULE_PARM_DESC(scans, "How often every peer has been compared with its directories");

/* Called with the directories locked. */
void shim_count_scan(void)
{
	WRITE_ONCE(scans, scans + 1);
}

unsigned int shim_max_peers(void)
{
	return max_peers;
}

bool shim_root_only(void)
{
	return root_only;
}

bool shim_hooks_allowed(void)
{
	return hooks;
}

u64 shim_hold_begin(void)
{
	return READ_ONCE(time_locks) ? ktime_get_ns() : 0;
}

void shim_hold_end(unsigned int lock, u64 begin)
{
	unsigned long held, longest;

	if (!begin || lock >= ARRAY_SIZE(longest_hold_ns))
		return;

	held = ktime_get_ns() - begin;
	longest = READ_ONCE(longest_hold_ns[lock]);
	while (held > longest && !try_cmpxchg(&longest_hold_ns[lock], &longest, held))
		;
}
