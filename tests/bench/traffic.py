# SPDX-License-Identifier: GPL-2.0
"""What the module, and sampling ten times a second, take from lnet_selftest's message rate."""

import contextlib
import os
import statistics
import subprocess
import time
from pathlib import Path

from measure import STOCK, add_peers, announce, figure, on_node, output, spread

# Few enough for the stock lnetctl to show.
PEERS = 10
ROUNDS = 8
WINDOW_SECONDS = 3
PERIOD_SECONDS = 0.1


def lst(*arguments):
    subprocess.run(["lst", *arguments], check=True, stdout=subprocess.DEVNULL, env=os.environ | {"LST_SESSION": "1"})


def start_pings():
    on_node("modprobe lnet_selftest && on_b modprobe lnet_selftest")
    lst("new_session", "--timeout", "3600", "--force", "bench")
    lst("add_group", "a", "0@lo")
    lst("add_group", "b", "192.168.2.2@o2ib")
    lst("add_batch", "small")
    lst("add_test", "--batch", "small", "--concurrency", "8", "--from", "a", "--to", "b", "ping")
    lst("run", "small")


def messages_sent():
    return int(Path("/sys/kernel/debug/lnet/stats").read_text().split()[3])


def rate(sample=lambda: None):
    """Calls `sample` ten times a second, or as often as it allows."""
    start, before = time.perf_counter(), messages_sent()
    while (now := time.perf_counter()) < start + WINDOW_SECONDS:
        sample()
        time.sleep(max(0, now + PERIOD_SECONDS - time.perf_counter()))
    return (messages_sent() - before) / (time.perf_counter() - start)


@contextlib.contextmanager
def our_sampler():
    with subprocess.Popen(["read_snapshot", "all", "1000000", str(int(PERIOD_SECONDS * 1000))]) as sampler:
        time.sleep(0.5)
        yield
        assert sampler.poll() is None
        sampler.terminate()


def stock_sample():
    for command in ("stats show", "net show -v 4", "peer show -v 4"):
        output(STOCK, *command.split())


def main():
    announce()
    add_peers(0, PEERS)
    start_pings()
    rounds = []
    for _ in range(ROUNDS):
        output("rmmod", "lnet_sysfs")
        bare, stock = rate(), rate(stock_sample)
        output("modprobe", "lnet_sysfs")
        time.sleep(1)
        loaded = rate()
        with our_sampler():
            rounds.append({"loaded": loaded / bare, "sampling": rate() / bare, "stock_sampling": stock / bare})
    for name in rounds[0]:
        spread(f"rate_{name}_vs_no_module", [ratios[name] for ratios in rounds])
    ours, stock = (1 - statistics.median(ratios[name] for ratios in rounds) for name in ("sampling", "stock_sampling"))
    figure("sampling_cost_vs_stock", ours / stock)


main()
