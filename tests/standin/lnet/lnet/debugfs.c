// SPDX-License-Identifier: GPL-2.0
/* The tables nis and peers in debugfs, with Lustre's columns. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include "internal.h"

static bool is_on_cpt(struct lnet_ni *ni, int cpt)
{
	for (int i = 0; ni->ni_cpts && i < ni->ni_ncpts; i++)
		if (ni->ni_cpts[i] == cpt)
			return true;
	return !ni->ni_cpts;
}

static int nis_show(struct seq_file *out, void *unused)
{
	char nid[LNET_NIDSTR_SIZE];
	struct lnet_ni *ni;

	seq_puts(out, "nid status alive refs peer rtr max tx min\n");
	guard(net_lock)();
	for (int index = 0; (ni = nth_ni(index)); index++) {
		for_each_cpt(cpt) {
			struct lnet_tx_queue *queue = ni->ni_tx_queues[cpt];

			if (!is_on_cpt(ni, cpt))
				continue;
			seq_printf(out, "%s %s -1 %d %d %d %d %d %d\n",
				   libcfs_nidstr_r(&ni->ni_nid, nid, sizeof(nid)),
				   get_status(ni) == LNET_NI_STATUS_UP ? "up" : "down",
				   *ni->ni_refs[cpt], ni->ni_net->net_tunables.lct_peer_tx_credits,
				   ni->ni_net->net_tunables.lct_peer_rtr_credits,
				   queue->tq_credits_max, queue->tq_credits, queue->tq_credits_min);
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(nis);

static int peers_show(struct seq_file *out, void *unused)
{
	char nid[LNET_NIDSTR_SIZE];
	struct lnet_peer_ni *lpni;

	seq_puts(out, "nid refs state last max rtr min tx min queue\n");
	guard(net_lock)();
	for (int chain = 0; running() && chain < PEER_CHAINS; chain++) {
		list_for_each_entry(lpni, peer_chain(chain), lpni_hashlist) {
			struct lnet_net *net = lpni->lpni_net;

			seq_printf(out, "%s %u %s -1 %d %d %d %d %d %ld\n",
				   libcfs_nidstr_r(&lpni->lpni_nid, nid, sizeof(nid)),
				   kref_read(&lpni->lpni_kref), state_of(lpni),
				   net ? net->net_tunables.lct_peer_tx_credits : 0,
				   lpni->lpni_rtrcredits, lpni->lpni_minrtrcredits,
				   lpni->lpni_txcredits, lpni->lpni_mintxcredits, lpni->lpni_txqnob);
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(peers);

struct dentry *create_tables(void)
{
	struct dentry *directory = debugfs_create_dir("lnet", NULL);

	debugfs_create_file("nis", 0644, directory, NULL, &nis_fops);
	debugfs_create_file("peers", 0644, directory, NULL, &peers_fops);
	return directory;
}
