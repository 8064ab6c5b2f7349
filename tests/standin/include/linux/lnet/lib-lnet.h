/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of LNet that lnet_sysfs calls, under Lustre's names. */
#ifndef STANDIN_LIB_LNET_H
#define STANDIN_LIB_LNET_H

#include <linux/hashtable.h>
#include <linux/lnet/lib-types.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/slab.h>

#define LNET_LOCK_EX		(-1)
#define LNET_CPT_NUMBER		(the_lnet.ln_cpt_number)

extern struct lnet the_lnet;

int cfs_cpt_current(struct cfs_cpt_table *table, int remap);
void cfs_percpt_lock(struct cfs_percpt_lock *lock, int cpt);
void cfs_percpt_unlock(struct cfs_percpt_lock *lock, int cpt);
char *libcfs_lnd2str_r(u32 type, char *text, size_t size);
char *libcfs_nidstr_r(const struct lnet_nid *nid, char *text, size_t size);
int LNetNIInit(u32 pid);
int LNetNIFini(void);
int LNetCtl(unsigned int cmd, void *arg);
int lnet_acceptor_port(void);
#ifndef STANDIN_2_15
int lnet_acceptor_port_bulk(void);
#endif
unsigned int lnet_get_lnd_timeout(void);

static inline void lnet_net_lock(int cpt)
{
	cfs_percpt_lock(the_lnet.ln_net_lock, cpt);
}

static inline void lnet_net_unlock(int cpt)
{
	cfs_percpt_unlock(the_lnet.ln_net_lock, cpt);
}

static inline u32 net_of(const struct lnet_nid *nid)
{
	return nid->nid_type << 16 | be16_to_cpu(nid->nid_num);
}

/* Both hashes give Lustre's values, since lnet_sysfs computes them too. Words are not swapped. */
static inline unsigned long nidhash(const struct lnet_nid *nid)
{
	return (__force u32)(nid->nid_addr[0] ^ nid->nid_addr[1] ^ nid->nid_addr[2] ^
			     nid->nid_addr[3]) ^ net_of(nid);
}

static inline u32 fold_word(u32 sum, __be32 word)
{
	return __hash_32(sum ^ (__force u32)word);
}

static inline unsigned int lnet_nid2peerhash(struct lnet_nid *nid)
{
	u32 half = fold_word(fold_word(0, nid->nid_addr[0]), nid->nid_addr[1]);
	u32 whole = fold_word(fold_word(half, nid->nid_addr[2]), nid->nid_addr[3]);

	return hash_32(whole ^ net_of(nid), LNET_PEER_HASH_BITS);
}

static inline u64 lnet_nid_to_nid4(const struct lnet_nid *nid)
{
	if (!nid || nid->nid_type == U8_MAX)
		return LNET_NID_ANY;
	return (u64)nid->nid_type << 48 | (u64)be16_to_cpu(nid->nid_num) << 32 |
	       be32_to_cpu(nid->nid_addr[0]);
}

static inline void lnet_ni_addref_locked(struct lnet_ni *ni, int cpt)
{
	ni->ni_refs[cpt][0] += 1;
}

static inline void lnet_ni_decref_locked(struct lnet_ni *ni, int cpt)
{
	WARN_ON(ni->ni_refs[cpt][0] < 1);
	ni->ni_refs[cpt][0] -= 1;
}

#endif
