// SPDX-License-Identifier: GPL-2.0
/*
 * The stand-in for lnet: its locks, start-up and shutdown.
 *
 * Lock order: config_mutex, ln_api_mutex, ln_lnd_mutex, the net lock, an object's own lock.
 */
#include <linux/debugfs.h>
#include <linux/miscdevice.h>
#include <linux/proc_fs.h>
#include <linux/vmalloc.h>
#include "internal.h"

static unsigned int cpu_npartitions = 2;
module_param(cpu_npartitions, uint, 0444);
MODULE_PARM_DESC(cpu_npartitions, "Number of CPU partitions");

unsigned int peer_hash_bits = 9;
module_param(peer_hash_bits, uint, 0444);
MODULE_PARM_DESC(peer_hash_bits, "LNET_PEER_HASH_BITS, which a fork may have changed");

/* Every release has it. Up to 2.16, a gateway with less than this share of full health is down. */
unsigned int router_sensitivity_percentage = 100;
module_param(router_sensitivity_percentage, uint, 0644);
#ifdef STANDIN_2_15
MODULE_PARM_DESC(router_sensitivity_percentage, "Health that a gateway needs, in percent");
#else
MODULE_PARM_DESC(router_sensitivity_percentage, "(Deprecated) Has no effect");
#endif

struct cfs_cpt_table {
	unsigned int ctb_nparts;
};

struct cfs_percpt_lock {
	spinlock_t part[MAX_CPTS];	/* any one to read, all to change a list */
};

struct lnet the_lnet = {
	.ln_api_mutex = __MUTEX_INITIALIZER(the_lnet.ln_api_mutex),
	.ln_lnd_mutex = __MUTEX_INITIALIZER(the_lnet.ln_lnd_mutex),
};
EXPORT_SYMBOL(the_lnet);

/* Serialises changes to the nets, since they drop ln_api_mutex midway as Lustre's do. */
DEFINE_MUTEX(config_mutex);

/* Whether one of ln_refcount is configure()'s. */
static bool configured;

static struct dentry *tables;

int cfs_cpt_current(struct cfs_cpt_table *table, int remap)
{
	return raw_smp_processor_id() % table->ctb_nparts;
}
EXPORT_SYMBOL(cfs_cpt_current);

void cfs_percpt_lock(struct cfs_percpt_lock *lock, int cpt)
{
	for_each_cpt(i)
		if (cpt == i || cpt == LNET_LOCK_EX)
			spin_lock(&lock->part[i]);
}
EXPORT_SYMBOL(cfs_percpt_lock);

void cfs_percpt_unlock(struct cfs_percpt_lock *lock, int cpt)
{
	for_each_cpt(i)
		if (cpt == i || cpt == LNET_LOCK_EX)
			spin_unlock(&lock->part[i]);
}
EXPORT_SYMBOL(cfs_percpt_unlock);

/* An array of exactly one pointer a partition, so that KASAN sees a bad index. */
void *alloc_per_cpt(size_t size)
{
	void **array = zalloc(LNET_CPT_NUMBER * sizeof(*array));

	for_each_cpt(cpt)
		array[cpt] = zalloc(size);
	return array;
}
EXPORT_SYMBOL(alloc_per_cpt);

void free_per_cpt(void *array)
{
	if (!array)
		return;
	for_each_cpt(cpt)
		kfree(((void **)array)[cpt]);
	kfree(array);
}
EXPORT_SYMBOL(free_per_cpt);

static void set_state(int state)
{
	guard(net_lock)();
	the_lnet.ln_state = state;
}

static void start(void)
{
	const struct lnet_nid loopback = { .nid_type = LOLND };

	INIT_LIST_HEAD(&the_lnet.ln_nets);
	the_lnet.ln_routing = LNET_ROUTING_DISABLED;
	the_lnet.ln_counters = alloc_per_cpt(sizeof(struct lnet_counters));
	the_lnet.ln_peer_tables = alloc_per_cpt(sizeof(struct lnet_peer_table));
	for_each_cpt(cpt) {
		struct lnet_peer_table *table = the_lnet.ln_peer_tables[cpt];
		size_t size = LNET_PEER_HASH_SIZE * sizeof(*table->pt_hash);

		INIT_LIST_HEAD(&table->pt_peer_list);
		table->pt_hash = size > 2 * PAGE_SIZE ? __vmalloc(size, GFP_KERNEL | __GFP_NOFAIL) :
							zalloc(size);
		for (int bucket = 0; bucket < LNET_PEER_HASH_SIZE; bucket++)
			INIT_LIST_HEAD(&table->pt_hash[bucket]);
	}
	start_queues();
	start_routes();
	set_state(LNET_STATE_RUNNING);
	start_ni(&loopback, NULL, 0);
	lnet_router_debugfs_init();
}

static void stop(void)
{
	set_state(LNET_STATE_STOPPING);
	lnet_router_debugfs_fini();
	stop_checking_routers();
	del_routes_through(NULL);
	while (!list_empty(&the_lnet.ln_nets)) {
		struct lnet_net *net = list_last_entry(&the_lnet.ln_nets, typeof(*net), net_list);

		stop_ni(list_first_entry(&net->net_ni_list, struct lnet_ni, ni_netlist));
	}
	del_peers_on(NULL);
	set_state(LNET_STATE_SHUTDOWN);

	/* Outside the net lock: only ln_state protects a reader. */
	free_queues();
	free_routes();
	for_each_cpt(cpt) {
		kvfree(the_lnet.ln_peer_tables[cpt]->pt_hash);
		for (int pool = 0; the_lnet.ln_rtrpools && pool < LNET_NRBPOOLS; pool++)
			empty_pool_queues(&the_lnet.ln_rtrpools[cpt][pool]);
	}
	free_per_cpt(xchg(&the_lnet.ln_peer_tables, NULL));
	free_per_cpt(xchg(&the_lnet.ln_counters, NULL));
	free_per_cpt(xchg(&the_lnet.ln_rtrpools, NULL));
	memset(&the_lnet.ln_nets, 0, sizeof(the_lnet.ln_nets));
}

__probed int LNetNIInit(u32 pid)
{
	guard(mutex)(&the_lnet.ln_api_mutex);
	if (the_lnet.ln_state == LNET_STATE_STOPPING)
		return -ESHUTDOWN;
	if (!the_lnet.ln_refcount) {
		if (pid == LNET_PID_ANY)
			return -ENETDOWN;
		start();
	}
	return the_lnet.ln_refcount++;
}
EXPORT_SYMBOL(LNetNIInit);

static void drop_reference(void)
{
	guard(mutex)(&the_lnet.ln_api_mutex);
	if (!WARN_ON(!the_lnet.ln_refcount) && !--the_lnet.ln_refcount)
		stop();
}

static bool drop_unless_last(void)
{
	guard(mutex)(&the_lnet.ln_api_mutex);
	if (the_lnet.ln_refcount <= 1)
		return false;
	the_lnet.ln_refcount--;
	return true;
}

/* As in Lustre, it does not wait for a deletion that has dropped ln_api_mutex. */
__probed int LNetNIFini(void)
{
	if (drop_unless_last())
		return 0;
	guard(mutex)(&config_mutex);
	drop_reference();
	return 0;
}
EXPORT_SYMBOL(LNetNIFini);

int configure(void)
{
	guard(mutex)(&config_mutex);
	if (!configured) {
		LNetNIInit(0);
		__module_get(THIS_MODULE);
		configured = true;
	}
	return 0;
}

int unconfigure(void)
{
	guard(mutex)(&config_mutex);
	if (configured) {
		configured = false;
		drop_reference();
		module_put(THIS_MODULE);
	}
	return READ_ONCE(the_lnet.ln_refcount) ? -EBUSY : 0;
}

int set_routing(bool on)
{
	static const struct lnet_rtrbufpool pools[LNET_NRBPOOLS] = {
		{ .rbp_npages = 0, .rbp_nbuffers = 512, .rbp_credits = 512, .rbp_mincredits = 512 },
		{ .rbp_npages = 1, .rbp_nbuffers = 256, .rbp_credits = 256, .rbp_mincredits = 256 },
		{ .rbp_npages = 256, .rbp_nbuffers = 64, .rbp_credits = 64, .rbp_mincredits = 64 },
	};

	guard(mutex)(&the_lnet.ln_api_mutex);
	if (!running())
		return -ENETDOWN;
	if (on)
		lnet_rtrpools_enable();
	else
		lnet_rtrpools_free();
	if (on && !the_lnet.ln_rtrpools) {
		the_lnet.ln_rtrpools = alloc_per_cpt(sizeof(pools));
		for_each_cpt(cpt) {
			struct lnet_rtrbufpool *pool = the_lnet.ln_rtrpools[cpt];

			for (int index = 0; index < LNET_NRBPOOLS; index++, pool++) {
				*pool = pools[index];
				pool->rbp_req_nbuffers = pool->rbp_nbuffers;
				INIT_LIST_HEAD(&pool->rbp_msgs);
			}
		}
	}
	guard(net_lock)();
	the_lnet.ln_routing = on ? LNET_ROUTING_ENABLED : LNET_ROUTING_DISABLED;
	return 0;
}

/* As in Lustre, only the first pointer is cleared. */
static void free_partitions(void)
{
	kfree(xchg(&the_lnet.ln_net_lock, NULL));
	kfree(xchg(&the_lnet.ln_res_lock, NULL));
	kfree(the_lnet.ln_cpt_table);
}

static int __init lnet_init(void)
{
	static struct lock_class_key keys[MAX_CPTS];

	the_lnet.ln_cpt_number = clamp_val(cpu_npartitions, 1, MAX_CPTS);
	the_lnet.ln_cpt_table = zalloc(sizeof(*the_lnet.ln_cpt_table));
	the_lnet.ln_cpt_table->ctb_nparts = LNET_CPT_NUMBER;
	the_lnet.ln_net_lock = zalloc(sizeof(*the_lnet.ln_net_lock));
	the_lnet.ln_res_lock = zalloc(sizeof(*the_lnet.ln_res_lock));
	for_each_cpt(cpt) {
		spin_lock_init(&the_lnet.ln_res_lock->part[cpt]);
		spin_lock_init(&the_lnet.ln_net_lock->part[cpt]);
		lockdep_set_class(&the_lnet.ln_net_lock->part[cpt], &keys[cpt]);
	}
	if (create_control_file()) {
		free_partitions();
		return -ENOMEM;
	}
	WARN_ON(register_netdevice_notifier(&link_watch));
	WARN_ON(misc_register(&lnet_device));
	tables = create_tables();
	return 0;
}
module_init(lnet_init);

static void __exit lnet_exit(void)
{
	debugfs_remove(tables);
	misc_deregister(&lnet_device);
	unregister_netdevice_notifier(&link_watch);
	remove_proc_entry("standin", NULL);
	free_partitions();
}
module_exit(lnet_exit);

MODULE_DESCRIPTION("Stand-in for LNet, to test lnet_sysfs");
MODULE_VERSION(LUSTRE_VERSION_STRING);
MODULE_LICENSE("GPL");
