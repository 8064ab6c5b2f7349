# SPDX-License-Identifier: GPL-2.0
"""`peer show -v 4` against the stock lnetctl's, for as many peers as that survives."""

import re
import statistics
import subprocess
import time

from measure import RELEASE, SIZES, STOCK, add_peers, announce, figure, paired, refresh, seconds, spread

SHOW = ("peer", "show", "-v", "4")
# From 2.16 it asks over netlink, and hangs or oopses at a few dozen peers. Before, it is only slow.
STOCK_SURVIVES = RELEASE < (2, 16)
SMALL_SIZES = [] if STOCK_SURVIVES else [10, 15, 20, 25, 50, 100]
TIMEOUT_SECONDS = 3600 if STOCK_SURVIVES else 240


def peers_shown(program):
    try:
        shown = subprocess.run([program, *SHOW], capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as expired:
        print(f"# {program} was still running after {TIMEOUT_SECONDS} s")
        shown = expired
    nids = re.findall(rb"primary nid: (\S+)", shown.stdout or b"")
    print(f"# {program}: {len(nids)} peers, {len(set(nids))} different, {(shown.stderr or b'')[:200]!r}")
    return sorted(nids)


def compare(size, rounds):
    times = {STOCK: [], "lnetstat": []}

    def timed(program):
        times[program].append(seconds(program, *SHOW))
        return times[program][-1]

    spread(f"times_faster_than_stock.{size}", paired(rounds, lambda: timed(STOCK), lambda: timed("lnetstat")))
    stock_seconds = statistics.median(times[STOCK])
    figure(f"stock_seconds.{size}", stock_seconds)
    figure(f"our_seconds.{size}", statistics.median(times["lnetstat"]))
    # What any program could reach: one that does nothing still has to start.
    spread(f"true_times_faster_than_stock.{size}", [stock_seconds / seconds("true") for _ in range(7)])


def main():
    announce()
    sizes = sorted({*SMALL_SIZES, *SIZES})
    for have, size in zip([0, *sizes], sizes, strict=False):
        add_peers(have, size)
        refresh()
        ours = peers_shown("lnetstat")
        assert len(set(ours)) == size + 1
        start = time.perf_counter()
        is_whole = peers_shown(STOCK) == ours
        elapsed = time.perf_counter() - start
        figure(f"stock_is_whole.{size}", int(is_whole))
        if not is_whole:
            return
        compare(size, rounds=7 if elapsed < 5 else 3 if elapsed < 120 else 1)


main()
