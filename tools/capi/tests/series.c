// SPDX-License-Identifier: MIT OR Apache-2.0
/* Tests what samples.c does not. Following events needs the module, and is in tests/delete.sh. */
#include <errno.h>
#include <liblnet_sysfs.h>
#include <time.h>

#include "check.h"

#define LOCAL "10.0.0.1@o2ib"
#define PRIMARY "10.0.0.8@o2ib"
#define PEER "10.0.0.9@o2ib"
#define PEER_NI "peers/" PRIMARY "/" PEER "/"
#define PAIR PEER "/" LOCAL "/"

typedef struct lnet_sysfs_sample sample_t;

static sample_t *read_tree(void)
{
	sample_t *sample;

	CHECK(lnet_sysfs_read(".", LNET_SYSFS_READ_ALL, NULL, NULL, &sample) == 0);
	return sample;
}

static size_t find(const sample_t *sample, const char *object, const char *nid, size_t from)
{
	size_t record;

	CHECK(lnet_sysfs_find(sample, object, nid, from, &record) == 0);
	return record;
}

static struct lnet_sysfs_field get(const sample_t *sample, size_t record, const char *name)
{
	struct lnet_sysfs_field field;

	CHECK(lnet_sysfs_get(sample, record, name, &field) == 0);
	return field;
}

static uint64_t now_ns(clockid_t clock)
{
	struct timespec now;

	CHECK(clock_gettime(clock, &now) == 0);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void constants_are_what_the_library_gives(const sample_t *sample)
{
	static const char *const objects[] = {
		LNET_SYSFS_OBJECT_NODE, LNET_SYSFS_OBJECT_COUNTERS, LNET_SYSFS_OBJECT_NI,
		LNET_SYSFS_OBJECT_NI_CPT, LNET_SYSFS_OBJECT_ROUTER_POOL, LNET_SYSFS_OBJECT_LND,
		LNET_SYSFS_OBJECT_PEER_NI, LNET_SYSFS_OBJECT_PEER_NI, LNET_SYSFS_OBJECT_LND_PEER,
		LNET_SYSFS_OBJECT_CONN, LNET_SYSFS_OBJECT_CONN, LNET_SYSFS_OBJECT_FAILED_PEER,
	};
	size_t peer_ni = find(sample, LNET_SYSFS_OBJECT_PEER_NI, PEER, 0);

	CHECK(lnet_sysfs_count(sample) == sizeof(objects) / sizeof(*objects));
	for (size_t record = 0; record < lnet_sysfs_count(sample); record++)
		CHECK(same(lnet_sysfs_object(sample, record), objects[record]));
	CHECK(same(lnet_sysfs_module(sample, peer_ni), LNET_SYSFS_MODULE_LNET));
	CHECK(get(sample, peer_ni, "peer_nid").role == LNET_SYSFS_ROLE_KEY);
	CHECK(get(sample, peer_ni, "send_count").role == LNET_SYSFS_ROLE_FILE);
	CHECK(get(sample, peer_ni, "multi_rail").role == LNET_SYSFS_ROLE_PARENT);
	CHECK(get(sample, peer_ni, "send_count").kind == LNET_SYSFS_KIND_COUNTER);
	CHECK(get(sample, peer_ni, "refcount").kind == LNET_SYSFS_KIND_GAUGE);
	CHECK(get(sample, peer_ni, "min_tx_credits").kind == LNET_SYSFS_KIND_LOW_WATER);
	CHECK(get(sample, 1, "msgs_max").kind == LNET_SYSFS_KIND_HIGH_WATER);
	CHECK(get(sample, peer_ni, "max_ni_tx_credits").kind == LNET_SYSFS_KIND_SETTING);
}

static void records_are_found_by_nid(const sample_t *sample)
{
	size_t record;

	record = find(sample, LNET_SYSFS_OBJECT_PEER_NI, "10.0.0.009@o2ib0", 0);
	CHECK(get(sample, record, "send_count").unsigned_value == 7);
	CHECK(find(sample, NULL, PEER, 0) == record);
	CHECK(find(sample, NULL, PEER, record) == record);
	CHECK(find(sample, NULL, PRIMARY, 0) == record - 1);
	record = find(sample, LNET_SYSFS_OBJECT_NI, LOCAL, 0);
	CHECK(same(get(sample, record, "nid").text, LOCAL));

	record = find(sample, LNET_SYSFS_OBJECT_CONN, PEER, 0);
	CHECK(get(sample, record, "id").unsigned_value == 5);
	record = find(sample, LNET_SYSFS_OBJECT_CONN, PEER, record + 1);
	CHECK(get(sample, record, "id").unsigned_value == 6);
	CHECK(lnet_sysfs_find(sample, LNET_SYSFS_OBJECT_CONN, PEER, record + 1, &record) == -ENOENT);
	CHECK(same(lnet_sysfs_error(), "the sample has no further conn with the NID " PEER));

	CHECK(lnet_sysfs_find(sample, LNET_SYSFS_OBJECT_CONN, LOCAL, 0, &record) == -ENOENT);
	CHECK(lnet_sysfs_find(sample, NULL, "7@gni", 0, &record) == -ENOENT);
	CHECK(same(lnet_sysfs_error(), "the sample has no record with the NID 7@gni"));
	CHECK(lnet_sysfs_find(sample, NULL, "1@ib", 0, &record) == -EINVAL);
	CHECK(lnet_sysfs_find(sample, NULL, NULL, 0, &record) == -EINVAL);
	CHECK(lnet_sysfs_find(NULL, NULL, PEER, 0, &record) == -EINVAL);
}

static void only_a_counter_has_a_delta(const sample_t *sample)
{
	size_t peer_ni = find(sample, LNET_SYSFS_OBJECT_PEER_NI, PEER, 0);
	uint64_t delta = 1;

	CHECK(lnet_sysfs_delta(sample, sample, peer_ni, "refcount", &delta) == -ENOENT && delta == 1);
	CHECK(same(lnet_sysfs_error(), "the record has no counter \"refcount\""));
	CHECK(lnet_sysfs_delta(sample, sample, peer_ni, "send_count", &delta) == 0 && delta == 0);
}

static void a_sample_has_its_time(void)
{
	const struct timespec pause = { .tv_nsec = 2000000 };
	uint64_t uptime = now_ns(CLOCK_BOOTTIME), earliest = now_ns(CLOCK_REALTIME), ns;
	sample_t *before = read_tree(), *after;

	CHECK(lnet_sysfs_time(before, &ns) == 0 && ns >= earliest && ns <= now_ns(CLOCK_REALTIME));
	CHECK(nanosleep(&pause, NULL) == 0);
	after = read_tree();
	CHECK(lnet_sysfs_elapsed(before, after, &ns) == 0);
	CHECK(ns >= (uint64_t)pause.tv_nsec && ns <= now_ns(CLOCK_BOOTTIME) - uptime);
	CHECK(lnet_sysfs_elapsed(after, before, &ns) == 0 && ns == 0);
	CHECK(lnet_sysfs_time(NULL, &ns) == -EINVAL && lnet_sysfs_elapsed(NULL, after, &ns) == -EINVAL);
	lnet_sysfs_free(before);
	lnet_sysfs_free(after);
}

/* The toolchain's root has no /sys. */
static void events_need_the_module(void)
{
	struct lnet_sysfs_events *events;
	sample_t *sample;
	uint64_t cursor;

	CHECK(lnet_sysfs_events_open(0, &events) == -ENODEV);
	CHECK(same(lnet_sysfs_error(), "reading events needs the lnet_sysfs module, which is not loaded"));
	CHECK(lnet_sysfs_events_open(0, NULL) == -EINVAL);
	CHECK(lnet_sysfs_events_read(NULL, &sample, NULL) == -EINVAL);
	CHECK(lnet_sysfs_events_cursor(NULL, &cursor) == -EINVAL);
	CHECK(lnet_sysfs_events_fd(NULL) == -EINVAL);
	lnet_sysfs_events_close(NULL);
}

int main(void)
{
	sample_t *sample;

	put("lnet", "configured", "1");
	put("lnet", "msgs_max", "9");
	put("lnet", "o2ib/0/ib0/nid", LOCAL);
	put("lnet", "o2ib/0/ib0/cpt/0/max_tx_credits", "256");
	put("lnet", "router_buffers/0/tiny/credits", "512");
	put("lnet", "peers/" PRIMARY "/multi_rail", "1");
	put("lnet", "peers/" PRIMARY "/" PRIMARY "/send_count", "1");
	put("lnet", PEER_NI "send_count", "7");
	put("lnet", PEER_NI "refcount", "2");
	put("lnet", PEER_NI "min_tx_credits", "3");
	put("lnet", PEER_NI "max_ni_tx_credits", "8");
	put("ko2iblnd", "connects", "2");
	put("ko2iblnd", "peers/" PAIR "active_conns", "2");
	put("ko2iblnd", "peers/" PAIR "conns/5/credits", "8");
	put("ko2iblnd", "peers/" PAIR "conns/6/credits", "8");
	put("ko2iblnd", "failed_peers/" PAIR "errors", "1");

	sample = read_tree();
	constants_are_what_the_library_gives(sample);
	records_are_found_by_nid(sample);
	only_a_counter_has_a_delta(sample);
	lnet_sysfs_free(sample);
	a_sample_has_its_time();
	events_need_the_module();
	return 0;
}
