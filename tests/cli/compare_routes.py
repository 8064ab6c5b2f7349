# SPDX-License-Identifier: GPL-2.0
"""Compares `route show -v` of lnetstat and of the stock lnetctl. The arguments are filters for both."""

import subprocess
import sys

import yaml

ONLY_WHILE_DOWN = {"failed_test", "reason"}


def routes(program):
    command = [program, "route", "show", "-v", *sys.argv[1:]]
    shown = yaml.load(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout, yaml.CSafeLoader)
    return sorted(shown["route"], key=lambda route: (route["net"], route["gateway"]))


stock, ours = routes("/usr/sbin/lnetctl"), routes("lnetstat")
assert stock, "the stock lnetctl shows no route"
for route in ours:
    assert route.keys() & ONLY_WHILE_DOWN == (ONLY_WHILE_DOWN if route["state"] == "down" else set()), route
ours = [{key: value for key, value in route.items() if key not in ONLY_WHILE_DOWN} for route in ours]
assert ours == stock, f"ours {ours}, stock {stock}"
