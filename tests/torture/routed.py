# SPDX-License-Identifier: GPL-2.0
"""One node's share of the torture in the routed site. routed.sh runs it on every node at once."""

import os

from torture import GENTLE, Torture, parse_options

# The nodes keep their NIs, and the routers keep routing, so that the file system stays mounted.
HARMLESS = {name: weight for name, weight in GENTLE.items() if name.startswith(("peer_", "reset", "refresh"))}
# Its gateways are on tcp, which the server lacks.
if os.environ["LAB_NODE"] != "server":
    HARMLESS["route_add_or_del"] = GENTLE["route_add_or_del"]
# A lost message holds the I/O up until its request times out, so these are few and come last.
WITH_DISCONNECTS = HARMLESS | {"disconnect_one": 4}


class RoutedTorture(Torture):
    """One round, as the site is never built anew."""

    def cycles_due(self, done):
        return self.options.cycles * done // self.options.operations

    def run_round(self, number):
        self.mix(HARMLESS, self.options.operations * 4 // 5)
        self.mix(WITH_DISCONNECTS, self.options.operations)
        self.check_tree()


if __name__ == "__main__":
    RoutedTorture(parse_options(has_rounds=False), HARMLESS).run()
