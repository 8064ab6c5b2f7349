# SPDX-License-Identifier: GPL-2.0
"""What the module costs, and how that grows with the number of peers."""

import os
import re
import statistics
import time
from pathlib import Path

from measure import (
    LNET,
    O2IB,
    REAL_LUSTRE,
    SIZES,
    TOOLS,
    add_peers,
    address,
    announce,
    cpu_seconds,
    figure,
    kernel_bytes,
    module_thread,
    output,
    paired,
    seconds,
    spread,
    wait_until_calm,
)
from top import key_seconds

BARE_FILES = 100_000
IDLE_SECONDS = 30
DUMP = ("lnetstat", "peer", "show", "-v", "4", "--connections")


def bytes_per_bare(*parameters):
    before = kernel_bytes()
    output("insmod", TOOLS / "bare_files.ko", *parameters)
    used = kernel_bytes() - before
    output("rmmod", "bare_files")
    return used / BARE_FILES


def names_of(nid):
    """Returns the names of a peer's files, and the number of its directories."""
    walked = [files for tree in (LNET, O2IB) for _, _, files in os.walk(tree / "peers" / nid)]
    return [name for files in walked for name in files], len(walked)


def name_bytes(name):
    """sysfs copies each name that a module gives it, into the smallest slab that holds it."""
    return max(8, 1 << len(name).bit_length())


def read_seconds(path):
    return float(output(TOOLS / "read-file", path, "300"))


def against_loopback(paths):
    """One ratio for each file, as the files lie at different depths of their hash chains."""
    yardstick = "/sys/class/net/lo/statistics/rx_bytes"
    return [
        statistics.median(paired(3, lambda path=path: read_seconds(path), lambda: read_seconds(yardstick)))
        for path in paths
    ]


def one_peer_against_starting(nid):
    """The host's speed drifts between the sizes, and `--version` asks the module nothing."""
    return statistics.median(
        paired(5, lambda: seconds(*DUMP, "--prim_nid", nid), lambda: seconds("lnetstat", "--version"))
    )


def timer_interrupts():
    line = re.search(r"LOC:([ \d]+)", Path("/proc/interrupts").read_text())
    return sum(map(int, line[1].split()))


def idle_interrupts():
    before = timer_interrupts()
    time.sleep(IDLE_SECONDS)
    return timer_interrupts() - before


def idle_with_module():
    """Returns the timer interrupts of the idle period."""
    thread = module_thread()
    wait_until_calm(thread)
    before = cpu_seconds(thread)
    interrupts = idle_interrupts()
    figure("idle_cpu_percent", 100 * (cpu_seconds(thread) - before) / IDLE_SECONDS)
    return interrupts


def at_size(size, bare_file, bare_directory):
    """Returns the figures that are compared between sizes."""
    nids = [f"{address(size * eighth // 8)}@o2ib" for eighth in range(8)]
    growing = {}

    unloaded = kernel_bytes()
    growing["load"] = seconds("modprobe", "lnet_sysfs") / size
    wait_until_calm(module_thread())
    per_peer = (kernel_bytes() - unloaded) / size
    assert len(os.listdir(LNET / "peers")) == size + 1
    figure(f"bytes_per_peer.{size}", round(per_peer))
    names, directories = names_of(nids[0])
    figure(f"memory_vs_bare_files.{size}", per_peer / (len(names) * bare_file))
    bare_tree = sum(bare_file - name_bytes("0") + name_bytes(name) for name in names) + directories * bare_directory
    figure(f"bare_tree_vs_bare_files.{size}", bare_tree / (len(names) * bare_file))

    reads = against_loopback(LNET / "peers" / nid / nid / "available_tx_credits" for nid in nids)
    spread(f"attribute_vs_loopback.{size}", reads)
    growing["attribute"] = statistics.median(reads)
    if not REAL_LUSTRE:
        reads = against_loopback(next(O2IB.glob(f"peers/{nid}/*/conns/*/credits")) for nid in nids)
        spread(f"conn_attribute_vs_loopback.{size}", reads)
        growing["conn_attribute"] = statistics.median(reads)

    one_peer = [one_peer_against_starting(nid) for nid in nids]
    spread(f"one_peer_vs_starting.{size}", one_peer)
    growing["one_peer"] = statistics.median(one_peer)
    # The best of several: the sizes cannot be interleaved, and noise only ever adds.
    growing["dump"] = min(seconds(*DUMP) for _ in range(3)) / size
    seconds("/usr/bin/time", "-f", "%M", "-o", "/tmp/peak", *DUMP)
    figure(f"dump_peak_mib.{size}", int(Path("/tmp/peak").read_text()) / 1024)
    growing["top_key"] = key_seconds(nids[0])
    figure(f"top_key_ms.{size}", growing["top_key"] * 1000)

    interrupts = idle_with_module() if size == SIZES[-1] else None
    growing["unload"] = seconds("rmmod", "lnet_sysfs") / size
    if interrupts is not None:
        kernel_bytes()
        figure("idle_interrupts_vs_no_module", interrupts / idle_interrupts())

    for name in ("load", "dump", "unload"):
        figure(f"{name}_us_per_peer.{size}", growing[name] * 1e6)
    return growing


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    bare_file, bare_directory = bytes_per_bare(), bytes_per_bare("empty_directories=1")
    figure("bytes_per_bare_file", bare_file)
    figure("bytes_per_bare_directory", bare_directory)
    results = []
    for have, size in zip([0, *SIZES], SIZES, strict=False):
        add_peers(have, size)
        results.append(at_size(size, bare_file, bare_directory))
    for name, largest in results[-1].items():
        smaller = len(SIZES) - 2 if name in ("load", "dump", "unload") else 0
        figure(f"{name}.{SIZES[-1]}_vs_{SIZES[smaller]}", largest / results[smaller][name])


main()
