# SPDX-License-Identifier: GPL-2.0
"""What a whole snapshot costs against debugfs, and a repeated sample against a whole one. All in CPU time."""

import itertools
import os
import random
import subprocess

from measure import SIZES, STOCK, TOOLS, add_peers, address, announce, output, paired, spread

ROUNDS = 9


def process_seconds(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


class Node:
    """Changes the idle peers, and takes samples of them."""

    def __init__(self):
        self.sampler = subprocess.Popen("resample", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.chance = random.Random(1)
        self.healths = itertools.cycle(range(999, 0, -1))
        self.size = 0
        self.spare = max(SIZES)
        add_peers(self.spare, self.spare + 1)

    def grow(self, size):
        add_peers(self.size, size)
        self.size = size
        self.seconds("whole")
        self.seconds("repeated")

    def ask(self, line):
        self.sampler.stdin.write(f"{line}\n")
        return self.sampler.stdout.readline().split()

    def seconds(self, kind):
        seconds, records = self.ask(kind)
        assert int(records) > self.size
        return float(seconds)

    def change(self, percent):
        """Gives that many of the peers a health that none of them has."""
        health = str(next(self.healths))
        addresses = [address(index) for index in self.chance.sample(range(self.size), self.size * percent // 100)]
        if (TOOLS / "set-health").exists():
            output(TOOLS / "set-health", health, *addresses)
            return
        for each in addresses:
            output(STOCK, "peer", "set", "--nid", f"{each}@o2ib", "--health", health)

    def replace_a_peer(self):
        """Deletes the peer that the last call added, and adds another."""
        output(STOCK, "peer", "del", "--prim_nid", f"{address(self.spare)}@o2ib")
        self.spare += 1
        add_peers(self.spare, self.spare + 1)


def at_size(node, size):
    node.grow(size)
    snapshot = paired(
        ROUNDS,
        lambda: process_seconds("read_snapshot", "all"),
        lambda: process_seconds("cat", "/sys/kernel/debug/lnet/peers"),
    )
    spread(f"snapshot_vs_debugfs.{size}", snapshot)

    def repeated(percent, churn=False):
        node.change(percent)
        if churn:
            node.replace_a_peer()
        return node.seconds("repeated")

    def whole():
        return node.seconds("whole")

    spread(f"repeated_vs_whole.{size}", paired(ROUNDS, lambda: repeated(1), whole))
    spread(f"repeated_with_churn_vs_whole.{size}", paired(ROUNDS, lambda: repeated(1, churn=True), whole))
    if (TOOLS / "set-health").exists():
        spread(f"repeated_all_active_vs_whole.{size}", paired(3, lambda: repeated(100), whole))
    spread(f"repeated_ms.{size}", [1000 * repeated(1) for _ in range(3)])
    spread(f"whole_ms.{size}", [1000 * whole() for _ in range(3)])


def main():
    announce()
    # Samples do not use the peers' directories, which take long to make.
    output("rmmod", "lnet_sysfs")
    output("modprobe", "lnet_sysfs", "max_peers=0")
    node = Node()
    for size in SIZES:
        at_size(node, size)


main()
