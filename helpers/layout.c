// SPDX-License-Identifier: GPL-2.0
/* Where Lustre's members are, and the builds of Lustre for which that holds. */

#include <linux/module.h>

#include "lustre_layout.h"	/* written by scripts/module/bind-lustre */
#include "shims.h"

/* In the order of rust/lustre/layout/members.rs. */
extern const struct shim_member shim_layout[];
const struct shim_member shim_layout[] = { LUSTRE_LAYOUT };

MODULE_VERSION(PACKAGE_VERSION);

/* So that modinfo can tell which Lustre this was made for. */
MODULE_INFO(lustre_build, BUILD_ID_LNET);
MODULE_INFO(lustre_build, BUILD_ID_SOCK);
MODULE_INFO(lustre_build, BUILD_ID_O2IB);

size_t shim_layout_size(void)
{
	return sizeof(shim_layout);
}

bool shim_gateway_needs_health(void)
{
	return GATEWAY_NEEDS_HEALTH;
}

bool shim_ni_status_follows_health(void)
{
	return NI_STATUS_FOLLOWS_HEALTH;
}

const char *shim_build_id_lnet(void)
{
	return BUILD_ID_LNET;
}

const char *shim_build_id_sock(void)
{
	return BUILD_ID_SOCK;
}

const char *shim_build_id_o2ib(void)
{
	return BUILD_ID_O2IB;
}

const char *shim_module_name_o2ib(void)
{
	return MODULE_NAME_O2IB;
}
