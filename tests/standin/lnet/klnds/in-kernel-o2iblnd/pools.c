// SPDX-License-Identifier: GPL-2.0
/* The pools of an NI, and the queues of the threads. Nothing uses them, but a test can set them. */
#include "internal.h"

/* Each partition of an NI has one pool of each kind, of this size. */
#define POOL_SIZE 256

struct tx_pools {
	struct kib_tx_poolset set;
	struct kib_pool pool;
};

struct fmr_pools {
	struct kib_fmr_poolset set;
	struct kib_fmr_pool pool;
};

static const struct standin_field data_fields[] = {
	QUEUE(kib_data, kib_connd_conns),
	QUEUE(kib_data, kib_connd_zombies),
	QUEUE(kib_data, kib_reconn_list),
	QUEUE(kib_data, kib_reconn_wait),
	{}
};

static const struct standin_field scheduler_fields[] = {
	FIELD(kib_sched_info, ibs_nthreads),
	QUEUE(kib_sched_info, ibs_conns),
	{}
};

static const struct standin_field device_fields[] = { FIELD(kib_dev, ibd_failed_failover), {} };
static const struct standin_field adapter_fields[] = { FIELD(kib_hca_dev, ibh_state), {} };

static const struct standin_field tx_fields[] = {
	FIELD(tx_pools, set.tps_poolset.ps_increasing),
	FIELD(tx_pools, set.tps_poolset.ps_next_retry),
	FIELD(tx_pools, pool.po_allocated),
	{}
};

static const struct standin_field fmr_fields[] = {
	FIELD(fmr_pools, set.fps_increasing),
	FIELD(fmr_pools, set.fps_next_retry),
	FIELD(fmr_pools, pool.fpo_map_count),
	{}
};

void start_threads(void)
{
	spin_lock_init(&kiblnd_data.kib_connd_lock);
	standin_init_queues(&kiblnd_data, data_fields);
	kiblnd_data.kib_scheds = alloc_per_cpt(sizeof(struct kib_sched_info));
	for_each_cpt(cpt) {
		struct kib_sched_info *scheduler = kiblnd_data.kib_scheds[cpt];

		scheduler->ibs_cpt = cpt;
		scheduler->ibs_nthreads = 1;
		spin_lock_init(&scheduler->ibs_lock);
		standin_init_queues(scheduler, scheduler_fields);
	}
}

void stop_threads(void)
{
	standin_empty_queues(&kiblnd_data, data_fields);
	for_each_cpt(cpt)
		standin_empty_queues(kiblnd_data.kib_scheds[cpt], scheduler_fields);
	free_per_cpt(kiblnd_data.kib_scheds);
}

void make_pools(struct lnet_ni *ni)
{
	struct kib_net *net = ni->ni_data;

	net->ibn_tx_ps = alloc_per_cpt(sizeof(struct tx_pools));
	net->ibn_fmr_ps = alloc_per_cpt(sizeof(struct fmr_pools));
	for (int index = 0; index < ni->ni_ncpts; index++) {
		int cpt = ni->ni_cpts ? ni->ni_cpts[index] : index;
		struct tx_pools *tx = container_of(net->ibn_tx_ps[cpt], struct tx_pools, set);
		struct fmr_pools *fmr = container_of(net->ibn_fmr_ps[cpt], struct fmr_pools, set);

		tx->set.tps_poolset.ps_net = net;
		tx->pool.po_size = POOL_SIZE;
		spin_lock_init(&tx->set.tps_poolset.ps_lock);
		INIT_LIST_HEAD(&tx->set.tps_poolset.ps_pool_list);
		list_add(&tx->pool.po_list, &tx->set.tps_poolset.ps_pool_list);
		fmr->set.fps_net = net;
		fmr->set.fps_pool_size = POOL_SIZE;
		spin_lock_init(&fmr->set.fps_lock);
		INIT_LIST_HEAD(&fmr->set.fps_pool_list);
		list_add(&fmr->pool.fpo_list, &fmr->set.fps_pool_list);
	}
}

void free_pools(struct kib_net *net)
{
	free_per_cpt(net->ibn_tx_ps);
	free_per_cpt(net->ibn_fmr_ps);
}

int set_own(struct lnet_ni *ni, const char *field, u64 value)
{
	struct kib_net *net = ni->ni_data;
	int cpt = LNET_CPT_NUMBER - 1;

	guard(table)();
	return standin_set(&kiblnd_data, data_fields, field, value) &&
	       standin_set(kiblnd_data.kib_scheds[cpt], scheduler_fields, field, value) &&
	       standin_set(net->ibn_dev, device_fields, field, value) &&
	       standin_set(net->ibn_dev->ibd_hdev, adapter_fields, field, value) &&
	       standin_set(net->ibn_tx_ps[cpt], tx_fields, field, value) &&
	       standin_set(net->ibn_fmr_ps[cpt], fmr_fields, field, value);
}
