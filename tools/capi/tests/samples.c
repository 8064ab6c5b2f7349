// SPDX-License-Identifier: MIT OR Apache-2.0
/* Reads copies of the tree, and calls each function that needs no kernel. */
#include <errno.h>
#include <liblnet_sysfs.h>

#include "check.h"

#define PEER_NI "peers/10.0.0.9@o2ib/10.0.0.9@o2ib/"

typedef struct lnet_sysfs_sample sample_t;
typedef struct lnet_sysfs_field field_t;

_Static_assert(LNET_SYSFS_READ_LOCAL == 1 && LNET_SYSFS_READ_PEERS == 2 && LNET_SYSFS_READ_LND_PEERS == 4 &&
	       LNET_SYSFS_READ_CONNS == 8 && LNET_SYSFS_READ_EVENTS == 16 && LNET_SYSFS_READ_ALL == 15 &&
	       LNET_SYSFS_NID_SIZE == 64, "a constant has changed");
_Static_assert(sizeof(field_t) == 2 * sizeof(char *) + 24, "the library would write past an old program's field");

/* It has no argument that would make it harmless, so it is only linked. */
int (*const volatile reset)(void) = lnet_sysfs_reset;

static sample_t *read_tree(uint32_t objects, lnet_sysfs_text peer, lnet_sysfs_text net)
{
	sample_t *sample;

	CHECK(lnet_sysfs_read(".", objects, peer, net, &sample) == 0);
	return sample;
}

static size_t count(uint32_t objects, lnet_sysfs_text peer, lnet_sysfs_text net)
{
	sample_t *sample = read_tree(objects, peer, net);
	size_t records = lnet_sysfs_count(sample);

	lnet_sysfs_free(sample);
	return records;
}

static size_t first(const sample_t *sample, const char *object)
{
	size_t record;

	for (record = 0; !same(lnet_sysfs_object(sample, record), object); record++)
		CHECK(record < lnet_sysfs_count(sample));
	return record;
}

static field_t get(const sample_t *sample, const char *object, const char *name)
{
	field_t field = { NULL, NULL, 0, 0, 0, 0, 0 };

	CHECK(lnet_sysfs_get(sample, first(sample, object), name, &field) == 0);
	CHECK(same(field.name, name));
	return field;
}

static void selections(void)
{
	CHECK(count(LNET_SYSFS_READ_ALL, NULL, NULL) == 7);
	CHECK(count(LNET_SYSFS_READ_LOCAL, NULL, NULL) == 3);
	CHECK(count(LNET_SYSFS_READ_PEERS, NULL, NULL) == 2);
	CHECK(count(LNET_SYSFS_READ_LND_PEERS, NULL, NULL) == 1);
	CHECK(count(LNET_SYSFS_READ_CONNS, NULL, NULL) == 1);
	CHECK(count(LNET_SYSFS_READ_PEERS, "7@gni", NULL) == 1);
	CHECK(count(LNET_SYSFS_READ_PEERS, NULL, "o2ib") == 1);
}

static void fields(void)
{
	sample_t *sample = read_tree(LNET_SYSFS_READ_ALL | LNET_SYSFS_READ_EVENTS, NULL, NULL);
	size_t peer_ni = first(sample, "peer_ni");
	field_t field;

	CHECK(same(lnet_sysfs_module(sample, peer_ni), "lnet"));
	CHECK(same(lnet_sysfs_module(sample, first(sample, "conn")), "ko2iblnd"));
	CHECK(!lnet_sysfs_object(sample, 7) && !lnet_sysfs_module(sample, 7));
	CHECK(same(lnet_sysfs_warning(sample, 0), "there are no events: only the snapshot has them"));
	CHECK(!lnet_sysfs_warning(sample, 1));

	field = get(sample, "peer_ni", "available_tx_credits");
	CHECK(!field.text && field.signed_value == -56 && field.unsigned_value == 0);
	CHECK(field.role == 1 && field.kind == 1);
	field = get(sample, "counters", "send_length");
	CHECK(field.unsigned_value == UINT64_MAX && field.signed_value == INT64_MAX);
	CHECK(field.kind == 0 && field.bits == 64);
	CHECK(get(sample, "peer_ni", "send_count").bits == 32);
	CHECK(get(sample, "peer_ni", "multi_rail").role == 2);
	CHECK(get(sample, "peer_ni", "min_tx_credits").kind == 2);
	CHECK(get(sample, "counters", "msgs_max").kind == 3);
	CHECK(get(sample, "conn", "queue_depth").kind == 4);
	CHECK(get(sample, "conn", "id").unsigned_value == 5);

	CHECK(lnet_sysfs_get_at(sample, peer_ni, 1, &field) == 0);
	CHECK(same(field.name, "peer_nid") && same(field.text, "10.0.0.9@o2ib") && field.role == 0);
	CHECK(lnet_sysfs_get_at(sample, peer_ni, 6, &field) == -ENOENT);
	CHECK(lnet_sysfs_get(sample, peer_ni, "recv_count", &field) == -ENOENT);
	CHECK(same(lnet_sysfs_error(), "the record has no field \"recv_count\""));
	lnet_sysfs_free(sample);
}

/* How much send_count rises when it becomes `value`, and reset_count becomes `resets`. */
static uint64_t rise(const char *value, const char *resets)
{
	sample_t *before = read_tree(LNET_SYSFS_READ_ALL, NULL, NULL), *after;
	uint64_t delta;

	put("lnet", PEER_NI "send_count", value);
	put("lnet", "reset_count", resets);
	after = read_tree(LNET_SYSFS_READ_ALL, NULL, NULL);
	CHECK(lnet_sysfs_delta(before, after, first(after, "peer_ni"), "send_count", &delta) == 0);
	lnet_sysfs_free(before);
	lnet_sysfs_free(after);
	return delta;
}

static void nids_and_refusals(void)
{
	char nid[LNET_SYSFS_NID_SIZE];
	sample_t *sample;

	CHECK(lnet_sysfs_nid("010.0.0.1", nid, sizeof(nid)) == 0 && same(nid, "10.0.0.1@tcp"));
	CHECK(lnet_sysfs_nid("1@gni", nid, 5) == -EINVAL);
	CHECK(lnet_sysfs_read("nowhere", LNET_SYSFS_READ_ALL, NULL, NULL, &sample) == -ENOENT);
	CHECK(lnet_sysfs_read(".", LNET_SYSFS_READ_ALL, NULL, NULL, NULL) == -EINVAL);
	CHECK(lnet_sysfs_delete_peer("1@ib", NULL, 0) == -EINVAL);
	CHECK(lnet_sysfs_close_connection("1@ib", 5) == -EINVAL);
	CHECK(same(lnet_sysfs_error(), "\"1@ib\" is not a NID: unknown type of net"));
	lnet_sysfs_free(NULL);
}

int main(void)
{
	put("lnet", "reset_count", "0");
	put("lnet", "msgs_max", "9");
	put("lnet", "send_length", "18446744073709551615");
	put("lnet", "peers/10.0.0.9@o2ib/multi_rail", "1");
	put("lnet", PEER_NI "available_tx_credits", "-56");
	put("lnet", PEER_NI "min_tx_credits", "-60");
	put("lnet", PEER_NI "send_count", "4294967290");
	put("lnet", "peers/7@gni/7@gni/state", "up");
	put("ko2iblnd", "connects", "1");
	put("ko2iblnd", "peers/10.0.0.9@o2ib/10.0.0.1@o2ib/active_conns", "1");
	put("ko2iblnd", "peers/10.0.0.9@o2ib/10.0.0.1@o2ib/conns/5/queue_depth", "8");

	selections();
	fields();
	CHECK(rise("10", "0") == 16);
	CHECK(rise("25", "0") == 15);
	CHECK(rise("30", "1") == 30);
	nids_and_refusals();
	return 0;
}
