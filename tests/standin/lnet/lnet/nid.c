// SPDX-License-Identifier: GPL-2.0
/* NIDs as text, as socket addresses and in lists. */
#include <linux/inet.h>
#include "internal.h"

static const char *const type_names[NUM_LNDS] = {
	[SOCKLND] = "tcp", [O2IBLND] = "o2ib", [LOLND] = "lo", [GNILND] = "gni",
	[KFILND] = "kfi",
};

static bool has_ip_address(const struct lnet_nid *nid)
{
	return nid->nid_type == SOCKLND || nid->nid_type == O2IBLND;
}

char *libcfs_lnd2str_r(u32 type, char *text, size_t size)
{
	if (type < NUM_LNDS && type_names[type])
		strscpy(text, type_names[type], size);
	else
		snprintf(text, size, "?%u?", type);
	return text;
}
EXPORT_SYMBOL(libcfs_lnd2str_r);

char *libcfs_nidstr_r(const struct lnet_nid *nid, char *text, size_t size)
{
	char type[8];
	int used;

	if (!has_ip_address(nid))
		used = scnprintf(text, size, "%u", be32_to_cpu(nid->nid_addr[0]));
	else if (nid->nid_size)
		used = scnprintf(text, size, "%pI6c", nid->nid_addr);
	else
		used = scnprintf(text, size, "%pI4", nid->nid_addr);
	libcfs_lnd2str_r(nid->nid_type, type, sizeof(type));
	used += scnprintf(text + used, size - used, "@%s", type);
	if (nid->nid_num)
		scnprintf(text + used, size - used, "%u", be16_to_cpu(nid->nid_num));
	return text;
}
EXPORT_SYMBOL(libcfs_nidstr_r);

static int parse_net(const char *text, struct lnet_nid *nid)
{
	for (int type = 0; type < NUM_LNDS; type++) {
		size_t length = type_names[type] ? str_has_prefix(text, type_names[type]) : 0;
		u16 number = 0;

		if (!length || (text[length] && kstrtou16(text + length, 10, &number)))
			continue;
		nid->nid_type = type;
		nid->nid_num = cpu_to_be16(number);
		return 0;
	}
	return -EINVAL;
}

int parse_nid(const char *text, struct lnet_nid *nid)
{
	const char *at = strchr(text, '@');
	u32 number;

	*nid = (struct lnet_nid){};
	if (!at || parse_net(at + 1, nid))
		return -EINVAL;
	if (!has_ip_address(nid)) {
		if (sscanf(text, "%u@", &number) != 1)
			return -EINVAL;
		nid->nid_addr[0] = cpu_to_be32(number);
		return 0;
	}
	if (in4_pton(text, at - text, (u8 *)nid->nid_addr, -1, NULL))
		return 0;
	nid->nid_size = STANDIN_IPV6_SIZE;
	return in6_pton(text, at - text, (u8 *)nid->nid_addr, -1, NULL) ? 0 : -EINVAL;
}

struct lnet_nid standin_widen_nid(u64 nid)
{
	return (struct lnet_nid){
		.nid_type = nid >> 48,
		.nid_num = cpu_to_be16(nid >> 32),
		.nid_addr = { cpu_to_be32(nid) },
	};
}
EXPORT_SYMBOL(standin_widen_nid);

struct sockaddr_storage standin_address(const struct lnet_nid *nid, u16 port)
{
	struct sockaddr_storage address = { .ss_family = nid->nid_size ? AF_INET6 : AF_INET };
	struct sockaddr_in6 *v6 = (void *)&address;
	struct sockaddr_in *v4 = (void *)&address;

	if (nid->nid_size) {
		memcpy(&v6->sin6_addr, nid->nid_addr, sizeof(v6->sin6_addr));
		v6->sin6_port = htons(port);
	} else {
		v4->sin_addr.s_addr = nid->nid_addr[0];
		v4->sin_port = htons(port);
	}
	return address;
}
EXPORT_SYMBOL(standin_address);

/* Called under the net lock. */
void append_nid(struct list_head *list, const struct lnet_nid *nid)
{
	struct lnet_nid_list *entry = kmalloc(sizeof(*entry), GFP_ATOMIC);

	if (!entry)
		return;
	entry->nl_nid = *nid;
	list_add_tail(&entry->nl_list, list);
}

void free_nids(struct list_head *list)
{
	struct lnet_nid_list *entry, *next;

	list_for_each_entry_safe(entry, next, list, nl_list)
		kfree(entry);
}
