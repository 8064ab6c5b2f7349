/* SPDX-License-Identifier: GPL-2.0 */
/* What the stand-in's modules offer each other. lnet_sysfs uses none of it. */
#ifndef STANDIN_H
#define STANDIN_H

#include <linux/lnet/lib-lnet.h>
#include <linux/socket.h>

/* A function that lnet_sysfs probes or calls: every caller must go through its entry. */
#define __probed __attribute__((__noipa__))

#define for_each_cpt(cpt) for (int cpt = 0; cpt < LNET_CPT_NUMBER; cpt++)

/* The longest wait for the other node. */
#define STANDIN_TIMEOUT	(10 * HZ)

/* The default of each LND's parameter for its timeout. */
#ifdef STANDIN_2_15
#define STANDIN_LND_TIMEOUT	0
#else
#define STANDIN_LND_TIMEOUT	50
#endif

/* Bytes of an IPv6 address beyond the first four, and the NID of its wildcard. */
#define STANDIN_IPV6_SIZE	12
#define STANDIN_WILDCARD	((struct lnet_nid){ .nid_size = STANDIN_IPV6_SIZE })

/* A message has a type and no payload. */
enum standin_message { STANDIN_NOTHING, STANDIN_GET, STANDIN_REPLY };

/* The first message on a TCP connection. */
struct standin_hello {
	struct lnet_nid from, to;
	u8 type;
};

/* The caller of each operation holds a reference on the NI. */
struct standin_lnd {
	struct module *owner;
	int (*connect)(struct lnet_ni *ni, struct lnet_nid *nid);
	/* Goes through the steps of a connect that ends with @error, without using the network. */
	int (*fake)(struct lnet_ni *ni, struct lnet_nid *nid, int error);
	/* These act on the newest connection, and give -ENOTCONN without one. */
	int (*close)(struct lnet_ni *ni, struct lnet_nid *nid, int error);
	int (*send)(struct lnet_ni *ni, struct lnet_nid *nid, enum standin_message message);
	int (*set)(struct lnet_ni *ni, struct lnet_nid *nid, const char *field, u64 value);
	/* This sets a field of the NI's own structs, or of the LND's on the last partition. */
	int (*set_own)(struct lnet_ni *ni, const char *field, u64 value);
};

/* What a list is filled with, and how a new entry is linked. The first is the oldest. */
struct standin_entry {
	size_t size, link;
	void (*init)(void *entry, unsigned int index);
};

/* A field that can be set by name. Tables end with an empty entry. */
struct standin_field {
	const char *name;
	size_t offset;
	size_t size;			/* 0 for a list, whose value is its length */
	const struct standin_field *inner;
	const struct standin_entry *entry;	/* of a list; NULL for bare links */
};

#define FIELD(type, name) { #name, offsetof(struct type, name), sizeof_field(struct type, name) }
#define QUEUE(type, name) { #name, offsetof(struct type, name) }
#define QUEUE_OF(type, name, kind) { #name, offsetof(struct type, name), .entry = (kind) }
#define INNER(type, name, table) { #name, offsetof(struct type, name), .inner = (table) }

/* For an LND's descriptor, which has its message with it. */
void standin_init_message(struct lnet_msg *message, unsigned int index);
int standin_set(void *object, const struct standin_field *table, const char *name, u64 value);
void standin_init_queues(void *object, const struct standin_field *table);
void standin_empty_queues(void *object, const struct standin_field *table);

void *alloc_per_cpt(size_t size);
void free_per_cpt(void *array);
void lnet_register_lnd(const struct lnet_lnd *lnd);
void lnet_unregister_lnd(const struct lnet_lnd *lnd);
void lnet_connect_console_error(int error, struct lnet_nid *nid, struct sockaddr *address);
struct lnet_ni *standin_get_ni(const struct lnet_nid *nid);
void standin_put_ni(struct lnet_ni *ni);
enum standin_message standin_receive(struct lnet_ni *ni, struct lnet_nid *from,
				     enum standin_message message);
void standin_fail_sends(struct lnet_ni *ni, struct list_head *queue);
struct lnet_nid standin_widen_nid(u64 nid);
struct sockaddr_storage standin_address(const struct lnet_nid *nid, u16 port);

static inline bool nid_same(const struct lnet_nid *a, const struct lnet_nid *b)
{
	return !memcmp(a, b, sizeof(*a));
}

#endif
