# SPDX-License-Identifier: GPL-2.0
"""Compares what lnetstat shows now with what it showed through the module.

Usage: compare_sources.py save|check FILE

Every value that both have must be equal, and without the module only those of MODULE_ONLY may be missing.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

COMMANDS = ["stats show", "routing show -v", "net show -v 4", "route show -v 4", "peer show -v 4"]
NAMING_KEYS = ("net type", "primary nid", "nid", "cpt", "net")
MODULE_ONLY = re.compile(
    r"(oldest|discovery|descriptors|registrations|allocated|gateway)_.*|descriptors|registrations|.*last_alive"
    r"|peer_flags|last_discovery|marked_down|cpt|max_qp_wr|port|port_state|failed_failovers|requested_buffers"
    r"|.*_(samples|nsec)|(ping|push)_error|failed_test|reason|alive"
)


def leaves(node, path):
    if isinstance(node, dict):
        for key, value in node.items():
            yield from leaves(value, f"{path}|{key}")
    elif isinstance(node, list):
        for place, item in enumerate(node):
            yield from leaves(item, f"{path}|{next((item[key] for key in NAMING_KEYS if key in item), place)}")
    else:
        yield path, node


def shown():
    values = {}
    for command in COMMANDS:
        text = subprocess.run(["lnetstat", *command.split(), "--json"], check=True, capture_output=True).stdout
        values.update(leaves(json.loads(text), ""))
    return values


def may_be_missing(path):
    parts = path.split("|")
    return MODULE_ONLY.fullmatch(parts[-1]) or (parts[1], parts[-1]) in {("net", "refcount"), ("route", "next_ping")}


if sys.argv[1] == "save":
    Path(sys.argv[2]).write_text(json.dumps(shown()))
else:
    modules, now = json.loads(Path(sys.argv[2]).read_text()), shown()
    unequal = {path: (modules.get(path), value) for path, value in now.items() if modules.get(path) != value}
    assert not unequal, f"the module's and ours: {list(unequal.items())[:8]}"
    missing = [path for path in modules.keys() - now.keys() if not may_be_missing(path)]
    assert not missing, f"missing without the module: {sorted(missing)[:8]}"
    print(len(now), "values are the module's")
