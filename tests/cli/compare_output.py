# SPDX-License-Identifier: GPL-2.0
"""Compares lnetstat's YAML, as PyYAML loads it, with its own JSON or with the stock lnetctl's YAML.

Usage: compare_output.py json|stock [OPTION FOR LNETSTAT...]
"""

import json
import os
import re
import subprocess
import sys

import yaml

COMMANDS = ["stats show", "routing show"]
COMMANDS += [f"{what} show{level}" for what in ("net", "peer") for level in ("", " -v", " -v 2", " -v 3", " -v 4")]
OURS_ONLY = ["peer show -v 4 --connections", "lnd show --connections", "events"]
NAMING_KEYS = ("net type", "primary nid", "nid")
IS_2_15 = os.environ["LAB_RELEASE"].startswith("2.15.")
# Only netlink has it, and it is not safe to ask there for a peer with as many NIDs as B's.
LACKS_PEER_LATENCY = "--source" in sys.argv
LATENCY = re.compile(r".*_(samples|nsec)")
# It is not safe to ask 2.16's lnetctl for it.
LACKS_NET_POLICIES = "stock" in sys.argv[2:] and os.environ["LAB_RELEASE"].startswith("2.16.")


def run(program, command, *options):
    return subprocess.run([program, *command.split(), *options], check=True, stdout=subprocess.PIPE).stdout


def ours(command):
    return yaml.load(run("lnetstat", command, *sys.argv[2:]), yaml.CSafeLoader)


def leaves(node, path=()):
    """Each scalar by its path. An item of a list goes by its name, since the orders differ."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from leaves(value, (*path, key))
    elif isinstance(node, list):
        for item in node:
            yield from leaves(item, (*path, next((item[key] for key in NAMING_KEYS if key in item), "-")))
    else:
        yield path, node


def is_left_out(path):
    if path[0] == "peer":
        return LACKS_PEER_LATENCY and LATENCY.fullmatch(str(path[-1]))
    return LACKS_NET_POLICIES and "udsp info" in path


def compare_with_stock(command):
    mine = dict(leaves(ours(command)))
    stock = dict(leaves(yaml.load(run("/usr/sbin/lnetctl", command), yaml.CSafeLoader)))
    assert stock, f"stock {command} printed nothing"
    for path, value in stock.items():
        if is_left_out(path):
            assert path not in mine, path
            continue
        if str(path[-1]).endswith("credits") and value >= 2**31:
            value -= 2**32  # Netlink carries credits as unsigned.
        if IS_2_15 and path[-1] == "map_on_demand":
            value = bool(value)  # Later releases, and we, print it as a flag.
        assert repr(mine.get(path)) == repr(value), f"{command}: {path}: ours {mine.get(path)!r}, stock {value!r}"
    if not command.endswith("4"):
        # 2.15 has the LND's timeout, but does not print it.
        extra = {path for path in mine.keys() - stock.keys() if not IS_2_15 or path[-2:] != ("lnd tunables", "timeout")}
        assert not extra, f"{command}: only ours has {extra}"
    return len(stock)


def compare_with_json(command):
    # JSON's keys are strings, and the round trip makes YAML's so.
    assert json.dumps(ours(command)) == json.dumps(json.loads(run("lnetstat", command, "--json"))), command


if sys.argv[1] == "stock":
    print(sum(map(compare_with_stock, COMMANDS)), "values are the stock lnetctl's")
else:
    for command in ["stats show", "routing show", "net show -v 4", *OURS_ONLY]:
        compare_with_json(command)
