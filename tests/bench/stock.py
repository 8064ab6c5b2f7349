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
# Stock is stopped once it has run for both this long and this many times as long as ours.
LIMIT_SECONDS = 120
LIMIT_RATIO = 50


def peers_shown(program: str, limit: float | None = None) -> list[bytes]:
    shown = subprocess.run([program, *SHOW], capture_output=True, timeout=limit)
    nids = re.findall(rb"primary nid: (\S+)", shown.stdout)
    print(f"# {program}: {len(nids)} peers, {len(set(nids))} different, {shown.stderr[:200]!r}")
    return sorted(nids)


def our_seconds() -> list[float]:
    return [seconds("lnetstat", *SHOW) for _ in range(3)]


def lower_bound(size: int, limit: float, ours: list[float]) -> None:
    figure(f"stock_stopped_after_seconds.{size}", float(limit))
    spread(f"our_seconds.{size}", ours)
    figure(f"at_least_times_faster_than_stock.{size}", limit / max(ours))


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
        before = our_seconds()
        limit = max(LIMIT_SECONDS, LIMIT_RATIO * statistics.median(before))
        start = time.perf_counter()
        try:
            is_whole = peers_shown(STOCK, limit) == ours
        except subprocess.TimeoutExpired:
            if not STOCK_SURVIVES:
                print(f"# {STOCK} hangs with {size} peers")
                figure(f"stock_is_whole.{size}", 0)
                return
            lower_bound(size, limit, before + our_seconds())
            continue
        elapsed = time.perf_counter() - start
        figure(f"stock_is_whole.{size}", int(is_whole))
        if not is_whole:
            return
        compare(size, rounds=7 if elapsed < 5 else 3)


main()
