// SPDX-License-Identifier: GPL-2.0
/*
 * set-health VALUE ADDRESS...: sets the health of those o2ib peer NIs, far faster than lnetctl.
 * LNet sends no recovery ping to a peer NI that has never been alive.
 */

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

	if (argc < 2)
		errx(2, "usage: set-health VALUE ADDRESS...");
	if (lnet < 0)
		err(1, "/dev/lnet");

	for (int index = 2; index < argc; index++) {
		struct lnet_ioctl_reset_health_cfg health = {};

		health.rh_hdr.ioc_version = LNET_IOCTL_VERSION2;
		health.rh_hdr.ioc_len = sizeof(health);
		health.rh_type = LNET_HEALTH_TYPE_PEER_NI;
		health.rh_value = atoi(argv[1]);
		health.rh_nid = LNET_MKNID(LNET_MKNET(O2IBLND, 0), ntohl(inet_addr(argv[index])));
		if (ioctl(lnet, IOC_LIBCFS_SET_HEALHV, &health))
			err(1, "%s", argv[index]);
	}
	return 0;
}
