# SPDX-License-Identifier: GPL-2.0
"""A sample through LNet's ioctls: its time against the stock lnetctl's, its memory, and what it takes from traffic."""

import statistics
import subprocess
import time

from measure import RELEASE, SIZES, STOCK, add_peers, announce, figure, output, seconds, spread
from traffic import messages_sent, start_pings, with_interval

SHOW = ("peer", "show", "-v", "4")
# From 2.16 it oopses at a few dozen peers.
STOCK_SURVIVES = RELEASE < (2, 16)
# Stock is stopped once it has run this many times as long as ours.
LIMIT_RATIO = 25
ROUNDS = 12


def peak_mib(*command):
    """A child of Python's would start with Python's memory."""
    timed = subprocess.run(["time", "--format=%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(timed.stderr.split()[-1]) / 1024


def against_stock(size, ours):
    limit, start = LIMIT_RATIO * max(ours), time.perf_counter()
    try:
        subprocess.run([STOCK, *SHOW], check=True, stdout=subprocess.DEVNULL, timeout=limit)
    except subprocess.TimeoutExpired:
        figure(f"at_least_times_faster_than_stock.{size}", float(LIMIT_RATIO))
    else:
        figure(f"times_faster_than_stock.{size}", (time.perf_counter() - start) / statistics.median(ours))


def rate_during(work):
    start, before = time.perf_counter(), messages_sent()
    work()
    elapsed = time.perf_counter() - start
    return (messages_sent() - before) / elapsed, elapsed


def default_interval():
    """The one that `top` chooses, in seconds."""
    start = time.perf_counter()
    with subprocess.Popen(["lnetstat", "top", "--batch", "--filter", "@tcp"], stdout=subprocess.PIPE) as top:
        top.stdout.readline()
        elapsed = time.perf_counter() - start
        top.terminate()
    return elapsed


def cost_to_traffic(size):
    """What is lost while a sample is taken, and that spread over the default interval."""
    start_pings()
    rounds = []
    for _ in range(ROUNDS):
        sampling, elapsed = rate_during(lambda: seconds("lnetstat", "export", "--print"))
        bare, _ = rate_during(lambda wait=elapsed: time.sleep(wait))
        rounds.append((sampling, bare, elapsed))
    # The first line comes after the interval and a second sample.
    interval = default_interval() - statistics.median(found[2] for found in rounds)

    def lost(some):
        return 1 - sum(found[0] for found in some) / sum(found[1] for found in some)

    def lost_in_all(some):
        return lost(some) * statistics.mean(found[2] for found in some) / interval

    figure(f"default_interval_seconds.{size}", interval)
    with_interval(f"traffic_lost_while_sampling.{size}", rounds, lost)
    with_interval(f"traffic_lost_at_default_interval.{size}", rounds, lost_in_all)


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    for have, size in zip([0, *SIZES], SIZES, strict=False):
        add_peers(have, size)
        assert output("lnetstat", *SHOW).count("health value") == size + 4
        ours = [seconds("lnetstat", *SHOW) for _ in range(3)]
        spread(f"our_seconds.{size}", ours)
        figure(f"peak_mib.{size}", peak_mib("lnetstat", *SHOW))
        if STOCK_SURVIVES:
            against_stock(size, ours)
    cost_to_traffic(SIZES[-1])


main()
