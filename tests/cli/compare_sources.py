# SPDX-License-Identifier: GPL-2.0
"""Compares what lnetstat showed through the module with what it showed without.

Usage: compare_sources.py WITH WITHOUT: two files, each with one JSON document for each command.

Every value that both have must be equal, and without the module only those of MODULE_ONLY may be missing.
"""

import json
import re
import sys
from pathlib import Path

NAMING_KEYS = ("net type", "primary nid", "nid", "cpt", "net")
MODULE_ONLY = re.compile(
    r"(oldest|discovery|descriptors|registrations|allocated|gateway)_.*|descriptors|registrations|.*last_alive"
    r"|peer_flags|last_discovery|marked_down|cpt|max_qp_wr|port|port_state|failed_failovers|requested_buffers"
    r"|.*_(samples|nsec)|(ping|push)_error|failed_test|reason|alive|in_recovery|other_namespace"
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


def documents(file):
    text, decoder = Path(file).read_text(), json.JSONDecoder()
    while text := text.lstrip():
        document, end = decoder.raw_decode(text)
        yield dict(leaves(document, ""))
        text = text[end:]


def may_be_missing(path):
    parts = path.split("|")
    return MODULE_ONLY.fullmatch(parts[-1]) or (parts[1], parts[-1]) in {("net", "refcount"), ("route", "next_ping")}


count = 0
for modules, ours in zip(documents(sys.argv[1]), documents(sys.argv[2]), strict=True):
    unequal = {path: (modules.get(path), value) for path, value in ours.items() if modules.get(path) != value}
    assert not unequal, f"the module's and ours: {list(unequal.items())[:8]}"
    missing = [path for path in modules.keys() - ours.keys() if not may_be_missing(path)]
    assert not missing, f"missing without the module: {sorted(missing)[:8]}"
    count += len(ours)
assert count, "nothing was shown"
print(count, "values are the module's")
