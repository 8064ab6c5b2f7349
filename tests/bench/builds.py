# SPDX-License-Identifier: GPL-2.0
"""What a read and a snapshot cost in each of several builds of the module, against $LAB_IN/builds/baseline.ko."""

import statistics

from measure import LNET, O2IB, TOOLS, add_peers, address, announce, output, seconds, spread

PEERS = 2500
ROUNDS = 7


def read_seconds(paths):
    return statistics.mean(float(output(TOOLS / "read-file", path, "300")) for path in paths)


def costs(module):
    output("insmod", module)
    nids = [f"{address(PEERS * quarter // 4)}@o2ib" for quarter in range(4)]
    found = {
        "attribute": read_seconds(LNET / "peers" / nid / nid / "available_tx_credits" for nid in nids),
        "conn_attribute": read_seconds(sorted(O2IB.glob("peers/192.168.*/*/conns/*/credits"))[:4]),
        "snapshot": min(seconds("read_snapshot", "all") for _ in range(3)),
        "snapshot_undecoded": min(seconds("cat", "/dev/lnet_sysfs") for _ in range(3)),
    }
    output("rmmod", "lnet_sysfs")
    return found


def main():
    announce()
    modules = {path.stem: path for path in sorted((TOOLS / "builds").glob("*.ko"))}
    modules["this"] = output("modinfo", "-n", "lnet_sysfs").strip()
    output("rmmod", "lnet_sysfs")
    add_peers(0, PEERS)
    rounds = []
    for index in range(ROUNDS):
        order = list(modules)[:: -1 if index % 2 else 1]
        rounds.append({name: costs(modules[name]) for name in order})
    for name in sorted(modules.keys() - {"baseline"}):
        for measure in rounds[0][name]:
            ratios = [each[name][measure] / each["baseline"][measure] for each in rounds]
            spread(f"{measure}.{name}_vs_baseline", ratios)


main()
