# SPDX-License-Identifier: GPL-2.0
"""The module's longest hold of each of Lustre's locks, at each size. The clock counts instructions."""

import os
import statistics
from pathlib import Path

from measure import LNET, O2IB, SIZES, add_peers, announce, figure, output, refresh, seconds, spread

PARAMETERS = Path("/sys/module/lnet_sysfs/parameters")
LOCKS = ("lnet", "ko2iblnd", "ksocklnd")
ROUNDS = 5


def read_every_file():
    for tree in (LNET, O2IB):
        for directory, _, names in os.walk(tree):
            for name in set(names) - {"reset", "refresh"}:
                Path(directory, name).read_bytes()


def longest_holds():
    """Of one round of everything that takes a lock."""
    (PARAMETERS / "longest_hold_ns").write_text("0,0,0")
    seconds("read_snapshot", "all")
    refresh()
    (LNET / "reset").write_text("\n")
    read_every_file()
    return [int(ns) for ns in (PARAMETERS / "longest_hold_ns").read_text().split(",")]


def holds_by_piece():
    """The longest hold of the net lock while each small piece of a snapshot is made."""
    longest = PARAMETERS / "longest_hold_ns"
    with open("/dev/lnet_sysfs", "rb", buffering=0) as snapshot:
        while longest.write_text("0,0,0") and snapshot.read(4096):
            yield int(longest.read_text().split(",")[0])


def longest_without_interrupts():
    """Each round makes the same pieces, and an interrupt seldom falls into the same one in all."""
    return max(map(min, zip(*(list(holds_by_piece()) for _ in range(ROUNDS)), strict=False)))


def main():
    announce()
    medians, own = [], []
    for have, size in zip([0, *SIZES], SIZES, strict=False):
        output("rmmod", "lnet_sysfs")
        add_peers(have, size)
        # No lock is held while directories are made, so a few are enough.
        output("modprobe", "lnet_sysfs", "max_peers=10", "time_locks=1")
        by_lock = list(zip(*(longest_holds() for _ in range(ROUNDS)), strict=True))
        for lock, holds in zip(LOCKS, by_lock, strict=True):
            spread(f"longest_hold_instructions.{lock}.{size}", holds)
        own.append(longest_without_interrupts())
        figure(f"longest_snapshot_hold_without_interrupts.lnet.{size}", own[-1])
        medians.append([statistics.median(holds) for holds in by_lock])
    for lock, smallest, largest in zip(LOCKS, medians[0], medians[-1], strict=True):
        figure(f"longest_hold.{lock}.{SIZES[-1]}_vs_{SIZES[0]}", largest / smallest)
    figure(f"longest_snapshot_hold_without_interrupts.lnet.{SIZES[-1]}_vs_{SIZES[0]}", own[-1] / own[0])


main()
