// SPDX-License-Identifier: GPL-2.0
/* Functions that lnet_sysfs probes to detect changes. Only their calls and arguments matter. */
#include "internal.h"

__probed void lnet_clear_lazy_portal(void) {}
__probed void lnet_peer_discovery_complete(struct lnet_peer *peer) {}
__probed void lnet_peer_ni_del_locked(struct lnet_peer_ni *lpni) {}
__probed void lnet_router_debugfs_fini(void) {}
__probed void lnet_router_debugfs_init(void) {}
__probed void lnet_rtrpools_enable(void) {}
__probed void lnet_rtrpools_free(void) {}
__probed void lnet_udsp_apply_policies_on_lpni(struct lnet_peer_ni *lpni) {}
__probed void lnet_udsp_apply_policies_on_ni(void) {}
