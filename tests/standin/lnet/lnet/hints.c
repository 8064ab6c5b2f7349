// SPDX-License-Identifier: GPL-2.0
/* Functions that lnet_sysfs probes to detect changes. Only their calls and arguments matter. */
#include "internal.h"

__probed void LNetSetLazyPortal(void) {}
__probed void lnet_add_route(void) {}
__probed int lnet_clear_lazy_portal(struct lnet_ni *ni, int portal, char *reason) { return 0; }
__probed void lnet_del_route(void) {}
__probed void lnet_net_free(struct lnet_net *net) {}
__probed void lnet_ni_free(struct lnet_ni *ni) {}
__probed void lnet_peer_tables_cleanup(struct lnet_net *net) {}
__probed void lnet_rtr_transfer_to_peer(void) {}
__probed void lnet_peer_discovery_complete(struct lnet_peer *peer) {}
__probed void lnet_peer_ni_del_locked(struct lnet_peer_ni *lpni) {}
__probed void lnet_router_debugfs_fini(void) {}
__probed void lnet_router_debugfs_init(void) {}
__probed void lnet_rtrpools_enable(void) {}
__probed void lnet_rtrpools_free(void) {}
__probed void lnet_udsp_apply_policies_on_lpni(struct lnet_peer_ni *lpni) {}
__probed void lnet_udsp_apply_policies_on_ni(void) {}
