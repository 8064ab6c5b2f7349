# SPDX-License-Identifier: GPL-2.0
"""`peer show -v 4` against the stock lnetctl's, for as many peers as that survives."""

import re
import subprocess

from measure import SIZES, STOCK, add_peers, announce, figure, paired, refresh, seconds, spread

SHOW = ("peer", "show", "-v", "4")
PATIENCE_SECONDS = 240


def peers_shown(program):
    try:
        shown = subprocess.run([program, *SHOW], capture_output=True, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired as expired:
        print(f"# {program} was still running after {PATIENCE_SECONDS} s")
        shown = expired
    nids = re.findall(rb"primary nid: (\S+)", shown.stdout or b"")
    print(f"# {program}: {len(nids)} peers, {len(set(nids))} different, {(shown.stderr or b'')[:200]!r}")
    return sorted(nids)


def main():
    announce()
    sizes = [10, 15, 20, 25, 50, 100, *SIZES]
    for have, size in zip([0, *sizes], sizes, strict=False):
        add_peers(have, size)
        refresh()
        ours = peers_shown("lnetstat")
        assert len(set(ours)) == size + 1
        is_whole = peers_shown(STOCK) == ours
        figure(f"stock_is_whole.{size}", int(is_whole))
        if not is_whole:
            return
        ratios = paired(3 if size > 1000 else 7, lambda: seconds(STOCK, *SHOW), lambda: seconds("lnetstat", *SHOW))
        spread(f"times_faster_than_stock.{size}", ratios)
        # What any program could reach: one that does nothing still has to start.
        ratios = paired(7, lambda: seconds(STOCK, *SHOW), lambda: seconds("true"))
        spread(f"true_times_faster_than_stock.{size}", ratios)


main()
