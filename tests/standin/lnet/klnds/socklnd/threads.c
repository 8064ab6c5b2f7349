// SPDX-License-Identifier: GPL-2.0
/* The queues of the threads. Nothing uses them, but a test can set them. */
#include "internal.h"

static const struct standin_field data_fields[] = {
	FIELD(ksock_nal_data, ksnd_connd_connecting),
	FIELD(ksock_nal_data, ksnd_connd_running),
	QUEUE(ksock_nal_data, ksnd_connd_connreqs),
	QUEUE(ksock_nal_data, ksnd_connd_routes),
	QUEUE(ksock_nal_data, ksnd_deathrow_conns),
	QUEUE(ksock_nal_data, ksnd_enomem_conns),
	{}
};

static const struct standin_field scheduler_fields[] = {
	FIELD(ksock_sched, kss_nthreads),
	QUEUE(ksock_sched, kss_rx_conns),
	QUEUE(ksock_sched, kss_tx_conns),
	{}
};

void start_threads(void)
{
	spin_lock_init(&ksocknal_data.ksnd_connd_lock);
	spin_lock_init(&ksocknal_data.ksnd_reaper_lock);
	standin_init_queues(&ksocknal_data, data_fields);
	ksocknal_data.ksnd_schedulers = alloc_per_cpt(sizeof(struct ksock_sched));
	for_each_cpt(cpt) {
		struct ksock_sched *scheduler = ksocknal_data.ksnd_schedulers[cpt];

		scheduler->kss_cpt = cpt;
		scheduler->kss_nthreads = 1;
		spin_lock_init(&scheduler->kss_lock);
		standin_init_queues(scheduler, scheduler_fields);
	}
}

void stop_threads(void)
{
	standin_empty_queues(&ksocknal_data, data_fields);
	for_each_cpt(cpt)
		standin_empty_queues(ksocknal_data.ksnd_schedulers[cpt], scheduler_fields);
	free_per_cpt(ksocknal_data.ksnd_schedulers);
}

int set_own(struct lnet_ni *ni, const char *field, u64 value)
{
	guard(table)();
	return standin_set(&ksocknal_data, data_fields, field, value) &&
	       standin_set(last_scheduler(), scheduler_fields, field, value);
}
