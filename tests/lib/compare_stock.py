# SPDX-License-Identifier: GPL-2.0
"""Compares everything that the stock lnetctl shows with the tree's files.

With --moving, traffic is running: a counter must then lie between two stock readings, and
what goes both up and down is not compared.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

TREE = Path("/sys/module/lnet/statistics")
RELEASE = tuple(map(int, os.environ["LAB_RELEASE"].split(".")))
PREFIXES = {
    "statistics": "",
    "tunables": "",
    "udsp info": "",
    "sent_stats": "sent_",
    "received_stats": "received_",
    "dropped_stats": "dropped_",
    "health stats": "health_",
    "lnd tunables": "lnd_",
}
RENAMED = {
    "health_health_value": "health_value",
    "health_fatal_error": "fatal_error",
    "health_ping_count": "ping_count",
    "health_next_ping": "next_ping",
    "interfaces": "interface",
    "CPT": "cpts",
    "Multi-Rail": "multi_rail",
    "mincredits": "min_credits",
    "Preferred_gateway_NIDs": "preferred_gateways",
    "Preferred_source_NIDs": "preferred_sources",
}
UP_AND_DOWN = re.compile(r"_alloc$|^available_|^tx_q_|^refcount$|_avg_nsec$|_min_nsec$")


def show(*arguments):
    output = subprocess.run(["/usr/sbin/lnetctl", *arguments], check=True, capture_output=True).stdout
    return yaml.load(output, yaml.CBaseLoader) or {}


def fewest_values():
    """What the release's lnetctl shows of the example. Lustre numbers the work after a release from x.y.50."""
    counts = {(2, 15): 385, (2, 16): 393, (2, 17): 395, (2, 17, 50): 503}
    return max(count for first, count in counts.items() if first <= RELEASE)


def as_text(name, value):
    if isinstance(value, dict):
        return " ".join(value.values())
    if name == "cpts":
        return value.strip("[]").replace(" ", ",")
    if re.search("credits$|priority$", name) and int(value) >= 2**31:
        return str(int(value) - 2**32)  # Netlink carries these as unsigned.
    return {"true": "1", "false": "0"}.get(value.lower(), value)


def files(directory, block, prefix=""):
    for key, value in block.items():
        if key in PREFIXES:
            yield from files(directory, value or {}, PREFIXES[key])
        else:
            name = prefix + key.replace(" ", "_")
            name = RENAMED.get(name, name)
            yield directory / name, as_text(name, value)


def stock_files():
    yield from files(TREE, show("stats", "show"))
    for net in show("net", "show", "-v", "4")["net"]:
        kind, number = re.fullmatch(r"(.*?)(\d*)", net["net type"]).groups()
        for ni in net["local NI(s)"]:
            interface = ni.get("interfaces", {"0": "lo"})["0"]
            yield from files(TREE / ("loLnd" if kind == "lo" else kind) / (number or "0") / interface, ni)
    for peer in show("peer", "show", "-v", "4")["peer"]:
        directory = TREE / "peers" / peer.pop("primary nid")
        if directory.name == "0@lo" and RELEASE < (2, 16):
            continue  # Later releases leave it out, and so does the tree.
        for peer_ni in peer.pop("peer ni"):
            yield from files(directory / peer_ni.pop("nid"), peer_ni)
        yield from files(directory, peer)
    for entry in show("routing", "show").get("routing", []):
        for key, value in entry.items():
            if key == "enable":
                yield TREE / "routing", value
                continue
            for pool, block in value.items():
                yield from files(TREE / "router_buffers" / key.strip("cpt[]") / pool, block)


def example_directories():
    yield from (nid.parent for nid in TREE.glob("*/[0-9]/*/nid"))
    yield from TREE.glob("peers/*/*@*")


def agrees(name, before, ours, after, moving):
    if ours in (before, after):
        return True
    if not moving:
        return False
    if UP_AND_DOWN.search(name):
        return True
    return before != after and min(int(before), int(after)) <= int(ours) <= max(int(before), int(after))


def main():
    moving = sys.argv[1:] == ["--moving"]
    before = dict(stock_files())
    ours = {path: path.read_text().rstrip("\n") if path.exists() else "(no file)" for path in before}
    after = dict(stock_files())
    wrong = [path for path in before if not agrees(path.name, before[path], ours[path], after[path], moving)]
    for path in wrong:
        print(f"{path}: ours {ours[path]!r}, stock {before[path]!r} then {after[path]!r}")
    print(f"{len(before)} values compared")
    unshown = set(example_directories()) - {path.parent for path in before}
    assert not unshown, f"the stock tools showed nothing of {unshown}"
    assert len(before) >= fewest_values(), "the stock tools showed less than the example has"
    return 1 if wrong else 0


sys.exit(main())
