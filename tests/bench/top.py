# SPDX-License-Identifier: GPL-2.0
"""How soon `lnetstat top` answers a key, while it samples as fast as it can."""

import statistics
import time

from measure import output

KEYS = 9


def wait_for(text):
    while text not in output("tmux", "capture-pane", "-p"):
        time.sleep(0.01)


def key_seconds(nid):
    """Each key is one more character of the filter, so every peer is matched again."""
    output("tmux", "-u", "new-session", "-d", "-x", "80", "-y", "24", "lnetstat top --interval 100ms")
    wait_for("PEERS (")
    output("tmux", "send-keys", "/")
    delays = []
    for length in range(1, KEYS + 1):
        start = time.perf_counter()
        output("tmux", "send-keys", "-l", nid[length - 1])
        wait_for(f"filter: {nid[:length]}")
        delays.append(time.perf_counter() - start)
    output("tmux", "kill-server")
    return statistics.median(delays)
