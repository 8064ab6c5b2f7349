# SPDX-License-Identifier: GPL-2.0
"""The module's longest holds with 16 partitions, 8 NIs and posted buffers."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import LNET, announce, figure, on_node, refresh

PARAMETERS = Path("/sys/module/lnet_sysfs/parameters")
LOCKS = ("lnet", "ko2iblnd", "ksocklnd")
ROUNDS = 7


def holds_of(read: Callable[[], object]) -> list[int]:
    """An interrupt seldom falls into the same hold in every round."""
    longest, rounds = PARAMETERS / "longest_hold_ns", []
    for _ in range(ROUNDS):
        longest.write_text("0,0,0")
        read()
        rounds.append(map(int, longest.read_text().split(",")))
    return [min(holds) for holds in zip(*rounds, strict=True)]


def files() -> Iterator[Path]:
    for tree in Path("/sys/module").glob("*/statistics"):
        for directory, _, names in os.walk(tree):
            yield from (Path(directory, name) for name in set(names) - {"reset", "refresh"})


def snapshot_pieces() -> Iterator[list[int]]:
    longest = PARAMETERS / "longest_hold_ns"
    with open("/dev/lnet_sysfs", "rb", buffering=0) as snapshot:
        while longest.write_text("0,0,0") and snapshot.read(256):
            yield [int(hold) for hold in longest.read_text().split(",")]


def measure(name: str) -> dict[str, int]:
    refresh()
    (PARAMETERS / "time_locks").write_text("1")
    by_file = {path: holds_of(partial(Path.read_bytes, path)) for path in files()}
    pieces = list(zip(*(list(snapshot_pieces()) for _ in range(ROUNDS)), strict=False))
    figure(f"{name}.partitions", int((LNET / "cpt_count").read_text()))
    figure(f"{name}.posted_buffers", sum(int(path.read_text()) for path in LNET.glob("messages/*/posted_buffers")))
    longest = {}
    for index, lock in enumerate(LOCKS):
        longest[f"file.{lock}"], path = max((holds[index], path) for path, holds in by_file.items())
        longest[f"snapshot.{lock}"] = max(min(holds[index] for holds in piece) for piece in pieces)
        print(f"# {name}: of the files, {path} holds {lock} longest")
    return longest


def compare(name: str, small: dict[str, int]) -> None:
    for what, hold in measure(name).items():
        figure(f"{name}_vs_small.{what}", hold / small[what])


def reload_lnet(partitions: int) -> None:
    on_node(f"sed -i 's/cpu_npartitions=[0-9]*/cpu_npartitions={partitions}/' /etc/modprobe.d/lab.conf")
    on_node("lnet_unconfigure && backend_unload && modprobe lnet && example_restore")


def main() -> None:
    announce()
    # Each emulated CPU has caches of its own to fill.
    os.sched_setaffinity(0, {0})
    reload_lnet(1)
    small = measure("small")
    reload_lnet(16)
    on_node("ni_add o2ib1 ib3 && ni_add o2ib2 ib0 && ni_add o2ib3 ib1 && ni_add tcp eth1")
    compare("large", small)
    # B holds the requests back, so the buffers for their replies and their data stay posted.
    on_node("modprobe lnet_selftest rpc_timeout=0 && traffic_start 512")
    for net in ("o2ib", "o2ib1", "tcp"):
        on_node(f"on_b \"silently lctl net_delay_add -s '*@{net}' -d '*@{net}' -r 1 -m PUT -l 3000\"")
    compare("large_with_buffers", small)
    on_node("on_b drop_delays")


main()
