# SPDX-License-Identifier: GPL-2.0
"""Makes a tree whose interfaces and files have odd names, and loads what lnetstat prints of it."""

import json
import subprocess
import tempfile
from pathlib import Path

import yaml

NAMES = r"""0 007 1e3 0x1f 1_000 1:30 2001-01-01 .inf .5 e5 nan no Off y ~ null = << --- eth0:1 a: #a a#b 'a "a \n
*a &a !a %a @a `a |a >a ?a -a [a] {a} a,b 1@ 1@a: $(a) é 🙂""".split()
NAMES += ["a b ", "a: b", "a #b", "\x1b[2J", "\x7f\x85\u2028", "a\tb", "a\nb"]

with tempfile.TemporaryDirectory() as root:
    tree = Path(root, "lnet/statistics")
    for number, name in enumerate(NAMES):
        ni = tree / "gni/0" / name
        ni.mkdir(parents=True)
        (ni / "nid").write_text(f"{number}@gni\n")
        (ni / "interface").write_text(f"{name}\n")
        (ni / name).write_text("1\n")
    (tree / "configured").write_text("1\n")

    for load, options in (yaml.safe_load, []), (json.loads, ["--json"]):
        output = subprocess.check_output(["lnetstat", "--root", root, "net", "show", "-v", "4", *options])
        assert output.decode("ascii").replace("\n", "").isprintable()
        for name, ni in zip(NAMES, load(output)["net"][0]["local NI(s)"], strict=True):
            assert list(ni["interfaces"].values()) == [name] and ni[name] == 1, (name, ni)
