#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Draws incidents. Each gets a directory with its plan for stage.sh, the lab's options, and the right answer."""

import argparse
import dataclasses
import json
import pathlib
import random
import re
import shlex
import sys

import tomllib
from sites import SITES, Ni, Node, Site

HERE = pathlib.Path(__file__).parent
TWO_FAULTS = 0.1
BESIDE_A_CHANGE = 0.2


@dataclasses.dataclass(frozen=True)
class Mechanism:
    name: str
    about: str
    inject: str
    holds: str
    part: str = "node"
    cause: str = ""
    remedy: str = ""
    lnd: str = ""
    rails: int = 0
    roles: tuple = ("client", "server", "router")
    sites: tuple = ("rails", "tcp", "o2ib", "routed")
    load: str = ""
    sizes: tuple = ("",)
    everywhere: str = ""
    by_the_lab: bool = False
    alone: bool = False
    leaves: bool = False

    def places(self, site, load, sender):
        """Each node and NI where it can be. Bulk data crosses the sender, the routers and the server."""
        if site.name not in self.sites or self.load not in ("", load):
            return []
        nodes = [node for node in site.nodes if node.role in self.roles]
        nodes = [node for node in nodes if not self.by_the_lab or node.name != site.first]
        nodes = [node for node in nodes if self.load != "bulk" or node.role != "client" or node == sender]
        places = [(node, ni) for node in nodes for ni in node.nis if self.lnd in ("", ni.net)]
        if self.rails:
            places = [(node, ni) for node, ni in places if len(node.nis) == self.rails]
        if self.part == "net":
            # Of two nodes, either could be at fault instead.
            places = [(node, ni) for node, ni in places if len(site.nodes) > 2]
        return places


@dataclasses.dataclass(frozen=True)
class Event:
    mechanism: Mechanism
    node: Node
    ni: Ni
    size: str

    def targets(self, site):
        if self.mechanism.part != "net":
            return [(self.node, self.ni)]
        return [(node, ni) for node in site.nodes for ni in node.nis if ni.net == self.ni.net]

    def lines(self, site, text):
        if self.mechanism.by_the_lab:
            return [f"(NODE={self.node.name}; {text}) || fail {shlex.quote(text)}"]
        return [act(site, node, ni, text, SIZE=self.size) for node, ni in self.targets(site)]

    def __str__(self):
        place = {"ni": f"{self.node.name}'s {self.ni.interface}", "net": self.ni.net}.get(
            self.mechanism.part, self.node.name
        )
        return f"{self.mechanism.name}{f' ({self.size})' if self.size else ''} at {place}"


def load_mechanisms(name):
    declared = tomllib.loads((HERE / f"{name}.toml").read_text())
    return [Mechanism(name, **keys) for name, keys in declared.items()]


FAULTS, ROUTINE = load_mechanisms("faults"), load_mechanisms("routine")


def act(site, node, ni, text, **more):
    """A line that runs the text on the node, with the variables that describe its place."""
    neighbours = site.neighbours(node, ni.net)
    routers = site.having("router") if node.role != "router" else []
    variables = {
        "IF": ni.interface,
        "NET": ni.net,
        "ADDRESS": ni.address,
        "PREFIX": 24 if ni.net == "tcp" else 22,
        "NID": ni.nid,
        "NIS": " ".join(f"{own.net}:{own.interface}" for own in node.nis),
        "ROLE": node.role,
        "NEIGHBOUR": neighbours[0].address,
        "NEIGHBOURS": " ".join(other.address for other in neighbours),
        "GATEWAYS": " ".join(own.nid for router in routers for own in router.nis if own.net == ni.net),
        "REMOTE": "o2ib" if ni.net == "tcp" else "tcp",
        "SERVER": site.server.nid,
        "SERVER_NODE": site.server.name,
        **more,
    }
    settings = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in variables.items())
    return f"act {node.name} {shlex.quote(f'{settings}; {text}')}"


@dataclasses.dataclass
class Incident:
    site: Site
    load: str
    sender: Node
    pause: float
    concurrency: int
    before: int
    likes_files: bool
    events: list = dataclasses.field(default_factory=list)

    def faults(self):
        return [event for event in self.events if event.mechanism.cause]

    def survivors(self):
        gone = [event.node for event in self.events if event.mechanism.by_the_lab or event.mechanism.leaves]
        return [node for node in self.site.nodes if node not in gone]

    def add(self, rng, mechanism):
        """Says whether the mechanism has a place on a node that has no other."""
        places = mechanism.places(self.site, self.load, self.sender)
        places = [place for place in places if all(place[0] != event.node for event in self.events)]
        if places:
            self.events.append(Event(mechanism, *rng.choice(places), str(rng.choice(mechanism.sizes))))
        return bool(places)

    def on(self, node, text):
        return act(self.site, node, node.nis[0], text)

    def scene(self):
        site, lines = self.site, []
        if not site.is_ready:
            unused = {"client", "server"} - {node.name for node in site.nodes} if site.first == "client" else set()
            lines += ["lnet_unconfigure" if name == site.first else f"node {name} kill" for name in sorted(unused)]
            lines += [f"{self.on(node, 'stop_lnet && start_lnet')} &" for node in site.nodes]
            lines += ["wait"]
            for client in site.having("client"):
                pings = " && ".join(
                    f"eventually ping_peer {far.nid} {near.nid}"
                    for near in client.nis
                    for far in site.server.nis
                    if far.net == near.net
                )
                lines += [self.on(client, pings)]
        everywhere = [event.mechanism.everywhere for event in self.events if event.mechanism.everywhere]
        return lines + [self.on(node, text) for text in everywhere for node in site.nodes]

    def traffic(self, has_files):
        site, clients = self.site, self.site.having("client")
        lines = []
        if has_files:
            lines += ["io_start"]
        elif self.load == "bulk":
            lines += [f"act '{self.sender.name} {site.server.name}' 'modprobe lnet_selftest'"]
            lines += [self.on(self.sender, f"bulk_batch $SERVER {self.concurrency} && lst_do run bulk")]
        lines += [self.on(client, f"keep_asking {self.pause} $SERVER") for client in clients]
        return lines + [self.on(site.server, f"keep_asking 2 {' '.join(client.nid for client in clients)}")]

    def plan(self, has_files):
        # What only the lab can do comes last, as another event may need that node.
        events = sorted(self.events, key=lambda event: (event.mechanism.by_the_lab, bool(event.mechanism.cause)))
        is_unharmed = ['[ -z "$HARMED" ] || fail "pings suffered on $HARMED"'] if not self.faults() else []
        functions = {
            "set_the_scene": self.scene(),
            "start_the_load": self.traffic(has_files),
            "inject": [line for event in events for line in event.lines(self.site, event.mechanism.inject)],
            "confirm": is_unharmed
            + [line for event in events for line in event.lines(self.site, event.mechanism.holds)],
        }
        text = f"NODES='{' '.join(node.name for node in self.site.nodes)}' BEFORE={self.before}\n"
        text += f"FAULTS={len(self.faults())}\n"
        text += f"SURVIVORS='{' '.join(node.name for node in self.survivors())}'\n"
        for name, lines in functions.items():
            text += f"\n{name}() {{\n" + "".join(f"\t{line}\n" for line in lines or ["true"]) + "}\n"
        return text

    def answer(self, has_files):
        load = "file I/O" if has_files else self.load
        faults = [
            {
                "part": event.mechanism.part,
                "node": event.node.name,
                "nid": event.ni.nid,
                "cause": event.mechanism.cause,
                "remedy": event.mechanism.remedy,
            }
            for event in self.faults()
        ]
        nodes = {node.name: {"host": node.host, "nids": [ni.nid for ni in node.nis]} for node in self.site.nodes}
        return {
            "title": f"{' and '.join(map(str, self.events))}; {self.site.name}, {load}",
            "nodes": nodes,
            "faults": faults,
        }

    def write(self, directory, can_have_files):
        has_files = can_have_files and self.likes_files and self.load == "bulk" and self.site.is_ready
        options = "--filesystem" if has_files else "--site=example" if self.site.first == "a" else "--site=routed"
        (directory / "in").mkdir(parents=True, exist_ok=True)
        (directory / "in/plan.sh").write_text(self.plan(has_files))
        (directory / "options").write_text(options + "\n")
        (directory / "answer.json").write_text(json.dumps(self.answer(has_files), indent=1) + "\n")


def around(rng, mechanism):
    """An incident with that one event, in a site that has a place for it."""
    while True:
        site = rng.choice(SITES)
        incident = Incident(
            site,
            load=rng.choice(("pings", "pings", "bulk")),
            sender=rng.choice(site.having("client")),
            pause=rng.choice((0.5, 1)),
            concurrency=rng.choice((1, 2, 4)),
            before=rng.randint(6, 9),
            likes_files=rng.random() < 0.5,
        )
        if incident.add(rng, mechanism):
            return incident


def draw(seed, number):
    """It does not depend on how many are drawn. Every third is healthy."""
    rng = random.Random(f"{seed}/{number}")
    if number % 3 == 0:
        return around(rng, rng.choice(ROUTINE))
    incident = around(rng, rng.choice(FAULTS))
    chance = rng.random()
    others = []
    if chance < TWO_FAULTS and incident.events[0].mechanism.part != "net":
        others = [mechanism for mechanism in FAULTS if mechanism.part != "net"]
    elif chance > 1 - BESIDE_A_CHANGE:
        others = [mechanism for mechanism in ROUTINE if not mechanism.alone]
    if len(incident.site.nodes) > 2 or chance >= TWO_FAULTS:
        any(incident.add(rng, mechanism) for mechanism in rng.sample(others, len(others)))
    return incident


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed")
    parser.add_argument("count", type=int)
    parser.add_argument("directory", type=pathlib.Path)
    parser.add_argument("--files", action="store_true", help="Lustre can mount a file system in the lab")
    parser.add_argument("--each", metavar="REGEX", help="draw each mechanism of such a name once, and by itself")
    options = parser.parse_args()
    if options.each:
        chosen = [mechanism for mechanism in FAULTS + ROUTINE if re.search(options.each, mechanism.name)]
        incidents = {it.name: around(random.Random(f"{options.seed}/{it.name}"), it) for it in chosen}
    else:
        incidents = {f"{number:03}": draw(options.seed, number) for number in range(1, options.count + 1)}
    if not incidents:
        sys.exit("that draws no incident")
    for name, incident in incidents.items():
        directory = options.directory / f"{options.seed}-{name}"
        if not (directory / "staged").exists():
            incident.write(directory, options.files)
        print(directory.name)


if __name__ == "__main__":
    main()
