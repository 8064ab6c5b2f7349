// SPDX-License-Identifier: GPL-2.0
/* add-peers ADDRESS COUNT: adds o2ib peers at consecutive addresses, far faster than lnetctl. */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include <linux/lnet/lnet-dlc.h>
#include <linux/lnet/nidstr.h>

/* Its name in older releases. */
#ifndef LNET_IOCTL_VERSION2
#define LNET_IOCTL_VERSION2 LIBCFS_IOCTL_VERSION2
#endif

int main(int argc, char **argv)
{
	int lnet = open("/dev/lnet", O_RDWR);

	if (argc != 3)
		errx(2, "usage: add-peers ADDRESS COUNT");
	if (lnet < 0)
		err(1, "/dev/lnet");

	for (int index = 0; index < atoi(argv[2]); index++) {
		struct lnet_ioctl_peer_cfg peer = {};

		peer.prcfg_hdr.ioc_version = LNET_IOCTL_VERSION2;
		peer.prcfg_hdr.ioc_len = sizeof(peer);
		peer.prcfg_prim_nid = LNET_MKNID(LNET_MKNET(O2IBLND, 0),
						 ntohl(inet_addr(argv[1])) + index);
		peer.prcfg_cfg_nid = LNET_NID_ANY;
		peer.prcfg_mr = 1;
		if (ioctl(lnet, IOC_LIBCFS_ADD_PEER_NI, &peer))
			err(1, "peer %d", index);
	}
	return 0;
}
