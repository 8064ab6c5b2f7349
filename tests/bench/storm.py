# SPDX-License-Identifier: GPL-2.0
"""Every peer loses its connection and makes another. The clock counts instructions."""

import os
import time
from pathlib import Path

from measure import (
    LOCAL_NID,
    O2IB,
    SIZES,
    add_peers,
    address,
    announce,
    conn_ids,
    cpu_seconds,
    figure,
    kernel_bytes,
    module_thread,
    output,
    standin,
    wait_until_calm,
)


def slab_bytes():
    """For each cache, what its live objects take."""
    rows = (line.split() for line in Path("/proc/slabinfo").read_text().splitlines()[2:])
    return {row[0]: int(row[1]) * int(row[3]) for row in rows}


def storm(size):
    """Returns the thread's instructions for each reconnection."""
    thread = module_thread()
    others = len(os.listdir(O2IB / "peers")) - size
    before = cpu_seconds(thread)
    # The tree catches up in between, so that every size removes and makes the same directories for a peer.
    for command, peers in (("close", others), ("fake", others + size)):
        standin(f"each {size} {command} {address(0)}@o2ib {LOCAL_NID}")
        wait_until_calm(thread)
        while len(os.listdir(O2IB / "peers")) != peers:
            time.sleep(3)
    wait_until_calm(thread)
    return (cpu_seconds(thread) - before) * 1e9 / size


def at_size(size):
    unloaded = kernel_bytes()
    output("modprobe", "lnet_sysfs")
    wait_until_calm(module_thread())
    loaded, slabs = kernel_bytes(), slab_bytes()
    cost = storm(size)
    figure(f"instructions_each.{size}", round(cost))
    figure(f"module_memory_after_vs_before.{size}", (kernel_bytes() - unloaded) / (loaded - unloaded))
    growth = {name: after - slabs.get(name, 0) for name, after in slab_bytes().items()}
    for name in sorted(growth, key=growth.get)[-3:]:
        figure(f"bytes_kept_for_each.{name}.{size}", round(growth[name] / size))
    for total in ("closes", "connects"):
        figure(f"{total}.{size}", int((O2IB / total).read_text()))
    # Ids count from 1, so the storm's connections have those beyond `size`.
    ids = [conn_ids(O2IB / "peers" / f"{address(index)}@o2ib" / LOCAL_NID / "conns") for index in range(size)]
    figure(f"peers_with_one_new_connection.{size}", sum([int(name) > size for name in each] == [True] for each in ids))
    output("rmmod", "lnet_sysfs")
    return cost


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    costs = []
    for have, size in zip([0, *SIZES], SIZES, strict=False):
        add_peers(have, size)
        costs.append(at_size(size))
    for size, cost in zip(SIZES[:-1], costs, strict=False):
        figure(f"instructions_each.{SIZES[-1]}_vs_{size}", costs[-1] / cost)


main()
