# SPDX-License-Identifier: GPL-2.0
"""A sample through LNet's ioctls: its time against the stock lnetctl's, and its memory."""

import statistics
import subprocess
import time

from measure import RELEASE, SIZES, STOCK, add_peers, announce, figure, output, seconds, spread

SHOW = ("peer", "show", "-v", "4")
# From 2.16 it oopses at a few dozen peers.
STOCK_SURVIVES = RELEASE < (2, 16)
# Stock is stopped once it has run this many times as long as ours.
LIMIT_RATIO = 25


def peak_mib(*command):
    """A child of Python's would start with Python's memory."""
    timed = subprocess.run(
        ["time", "--format=%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    return int(timed.stderr.split()[-1]) / 1024


def against_stock(size, ours):
    limit, start = LIMIT_RATIO * max(ours), time.perf_counter()
    try:
        subprocess.run([STOCK, *SHOW], check=True, stdout=subprocess.DEVNULL, timeout=limit)
    except subprocess.TimeoutExpired:
        figure(f"at_least_times_faster_than_stock.{size}", float(LIMIT_RATIO))
    else:
        figure(f"times_faster_than_stock.{size}", (time.perf_counter() - start) / statistics.median(ours))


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


main()
