#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Scores lnetstat on incidents that draw.py drew and stage.sh staged. docs/dev/scorecard.md has the rules.

Usage: score.py LNETSTAT DIRECTORY...
"""

import collections
import concurrent.futures
import dataclasses
import functools
import json
import pathlib
import re
import subprocess
import sys

IN_TIME = 15
# A span of this length has five samples or six.
SPAN = 5.5
# The most by which the guests' clocks differ.
SKEW = 2
MOST_SUSPECTS = 3
KEYS = ("located", "explained", "blamed", "tied")
VIEWS = {"snapshot": "one node, with the module", "ioctl": "one node, without it", "fleet": "fleet"}


def nids_of(fault, nodes):
    return nodes[fault["node"]]["nids"]


def net_of(nid):
    return nid.partition("@")[2]


def fleet_locates(finding, fault, nodes):
    """It names that part, and no other."""
    if fault["part"] == "net":
        return finding.get("net") == net_of(fault["nid"]) and finding["object"].endswith(finding["net"])
    own, named = nids_of(fault, nodes), finding["nids"]
    is_the_node = (
        finding["hosts"] == nodes[fault["node"]]["host"] or not finding["hosts"] and named and set(named) <= set(own)
    )
    return bool(is_the_node) and (fault["part"] == "node" or len(own) == 1 or named == [fault["nid"]])


def is_sure(finding):
    return not finding.get("other_suspects")


def node_locates(name, finding, fault, nodes):
    """The part is among its suspects, of which there are three at most."""
    suspects = [finding["object"], *finding.get("other_suspects", [])]
    own, net = nids_of(fault, nodes), net_of(fault["nid"])
    if fault["part"] == "net":
        # An NI whose link is down is as much as one node can know of a switch.
        right = {f"net {net}", f"remote net {net}", *(f"NI {nid}" for nid in nodes[name]["nids"] if net_of(nid) == net)}
    elif fault["node"] == name:
        is_whole = fault["part"] == "node" or len(own) == 1
        right = {f"NI {nid}" for nid in (own if is_whole else [fault["nid"]])}
        right |= {"this node"} if is_whole or not is_sure(finding) else set()
    else:
        # It must tell the rails apart only if it can reach the faulty one and another.
        rails = [nid for nid in own if net_of(nid) in map(net_of, nodes[name]["nids"])]
        is_whole = fault["part"] == "node" or fault["nid"] not in rails or len(rails) == 1
        right = {f"peer {nid}" for nid in (own if is_whole else [fault["nid"]])}
        right |= {f"{'a gateway to' if rails else 'a node on'} {net_of(nid)}" for nid in own if nid not in rails}
    return len(suspects) <= MOST_SUSPECTS and not right.isdisjoint(suspects)


def explains(finding, fault):
    said = f"{finding['cause']} {finding['summary']}"
    return all(
        re.search(fault[key], text, re.IGNORECASE) for key, text in (("cause", said), ("remedy", finding["remedy"]))
    )


@dataclasses.dataclass
class Verdict:
    """Of one view of one incident."""

    view: str
    name: str
    is_fault: bool
    located: bool
    explained: bool
    # It was sure of a part that was healthy. On a healthy site, that is any alarm.
    blamed: bool
    # It is located, and other parts are named too.
    tied: bool
    said: str

    def word(self):
        if not self.is_fault:
            return "FALSE ALARM" if self.blamed else "right"
        word = "right" if self.explained else "LOCATED" if self.located else "MISSED"
        return word + ", BLAMED ANOTHER PART" * self.blamed


def judge(view, name, alarms, faults, locates, began):
    """`alarms` has the first finding at each second since the injection that has an alarm. It began at `began`."""
    right = {
        second: [fault for fault in faults if second > began and locates(finding, fault)]
        for second, finding in alarms.items()
    }
    last = max((second for second in alarms if 0 < second <= IN_TIME), default=None)
    located = right.get(last, [])
    # While the event is under way, as in a restart, the node may well be down.
    wrong = [second for second in alarms if not right[second] and not began < second <= 0]
    wrong = [second for second in wrong if not faults or is_sure(alarms[second])]
    shown = wrong[0] if wrong and (located or last is None) else last
    said = "silent" if shown is None else f"{shown} s: {alarms[shown]['cause']} at {alarms[shown]['object']}"
    explained = any(explains(alarms[last], fault) for fault in located)
    tied = bool(located) and not is_sure(alarms[last])
    return Verdict(view, name, bool(faults), bool(located), explained, bool(wrong), tied, said)


def alarms_of(command, recorded, injected):
    diagnoses = {}
    for second in range(int(recorded + SPAN - injected), IN_TIME + 1):
        span = ["--at", f"@{injected + second - SPAN:.3f}", "--until", f"@{injected + second:.3f}"]
        output = subprocess.run([*command, "--json", *span], capture_output=True, check=False).stdout
        diagnoses[second] = json.loads(output)
    if all("error" in diagnosis for diagnosis in diagnoses.values()):
        sys.exit(f"{command}: {diagnoses[IN_TIME]['error']}")
    return {second: it["findings"][0] for second, it in diagnoses.items() if it["status"] in ("warning", "critical")}


def verdicts_of(lnetstat, directory):
    answer = json.loads((directory / "answer.json").read_text())
    nodes, faults = answer["nodes"], answer["faults"]
    words = (directory / "staged").read_text().split()
    (recorded, began, injected), harmed = map(float, words[:3]), words[3:]

    def verdict(view, name, command, locates):
        alarms = alarms_of([lnetstat, *command], recorded, injected)
        return judge(view, name, alarms, faults, functools.partial(locates, nodes=nodes), began - injected - SKEW)

    recordings = sorted(directory.glob("*.snapshot.lnetrec"))
    verdicts = [
        verdict("fleet", f"{directory.name} {answer['title']}", ["fleet", "doctor", *recordings], fleet_locates)
    ]
    for name in harmed if faults else [path.name.partition(".")[0] for path in recordings]:
        for way in ("snapshot", "ioctl"):
            command = ["doctor", "--from", directory / f"{name}.{way}.lnetrec"]
            verdicts.append(
                verdict(way, f"{name}, {VIEWS[way].split(', ')[1]}", command, functools.partial(node_locates, name))
            )
    return verdicts


def totals(verdicts):
    faults = [verdict for verdict in verdicts if verdict.is_fault]
    healthy = [verdict for verdict in verdicts if not verdict.is_fault]
    count = collections.Counter(key for it in faults for key in KEYS if getattr(it, key))
    score = (
        f"located {count['located']} of {len(faults)}, cause {count['explained']} of {len(faults)}, "
        f"false alarms {sum(verdict.blamed for verdict in healthy)} of {len(healthy)}"
    )
    return score, f"{count['tied']} located in a tie, blamed a healthy part in {count['blamed']} of {len(faults)}"


def main(lnetstat, *directories):
    directories = list(map(pathlib.Path, directories))
    staged = [directory for directory in directories if (directory / "staged").exists()]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        incidents = list(pool.map(functools.partial(verdicts_of, lnetstat), staged))
    for of_fleet, *of_nodes in incidents:
        print(f"{of_fleet.name}\n    fleet: {of_fleet.word()}; {of_fleet.said}")
        for verdict in of_nodes:
            if verdict.blamed or verdict.is_fault and not verdict.located:
                print(f"    {verdict.name}: {verdict.word()}; {verdict.said}")
    print()
    for directory in directories:
        if directory not in staged:
            print(f"not staged: {directory.name} {json.loads((directory / 'answer.json').read_text())['title']}")
    for view, title in VIEWS.items():
        score, blame = totals([verdict for verdicts in incidents for verdict in verdicts if verdict.view == view])
        print(f"fleet: {blame}\n{score}" if view == "fleet" else f"{title}: {score}; {blame}")
    return not staged


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
