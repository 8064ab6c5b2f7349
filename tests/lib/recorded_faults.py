# SPDX-License-Identifier: GPL-2.0
"""Faults for the simulated site, in which each node observes what its like observed in a recording of the routed site.

A recorded node stands for many: the culprit for one, and each other router for a share of a node's gateways.
"""

import dataclasses
import datetime
import json
import pathlib
import subprocess

from simulated_site import COMPUTE, STORAGE, Node

DATA = pathlib.Path(__file__).parent.parent.parent / "tools/lnetstat/tests/data"
NETS = {"tcp": COMPUTE, "o2ib": STORAGE}
NIDS = {
    "client": ["192.168.8.2@tcp"],
    "router1": ["192.168.8.11@tcp", "192.168.1.11@o2ib"],
    "router2": ["192.168.8.12@tcp", "192.168.1.12@o2ib"],
    "server": ["192.168.2.2@o2ib", "192.168.2.3@o2ib"],
}
PLACES = {nid: (host, place) for host, nids in NIDS.items() for place, nid in enumerate(nids)}
# Each recorded incident, with the node that it was injected on.
INCIDENTS = {
    "drawn/arp_turned_off": "server",
    "drawn/asymmetric_routes_dropped": "client",
    "drawn/ip_route_removed": "client",
    "drawn/no_routes": "server",
    "drawn/router_does_not_route": "router2",
    "drawn/router_lacks_a_net": "router1",
    "drawn/routes_through_an_absent_gateway": "client",
    "drawn/started_before_the_network": "router2",
    "starved-server": "server",
}


def last_views(lnetstat, directory):
    """What `clush` would have got from each node, just before the recordings end."""

    def run(*arguments):
        return json.loads(subprocess.run([lnetstat, "fleet", *arguments], capture_output=True, check=False).stdout)

    files = sorted(directory.glob("*.lnetrec"))
    end = datetime.datetime.fromisoformat(run("doctor", "--json", *files)["ended"]).timestamp() - 3
    span = ["--at", f"@{end - 5:.0f}", "--until", f"@{end:.0f}"]
    return {file.stem: run("view", "--from", file, *span) for file in files}


@dataclasses.dataclass
class Copy:
    """Gives a node a recorded view. `others` has the nodes that each recorded one stands for there."""

    node: Node
    others: dict

    def nids(self, recorded):
        if recorded not in PLACES:
            address, net = recorded.split("@")
            return [f"{address}@{NETS[net]}"]
        host, place = PLACES[recorded]
        return [other.nids[place] for other in self.others[host]]

    def complaints(self, recorded):
        kept = {key: recorded[key] for key in ("cause", "severity", "end", "never_heard") if key in recorded}
        kept |= {"net": NETS[recorded["net"]]} if "net" in recorded else {}
        kept |= {"nid": self.nids(recorded["nid"])[0]} if "nid" in recorded else {}
        if "peer" not in recorded:
            return [kept]
        return [kept | {"peer": list(peer)} for peer in zip(*map(self.nids, recorded["peer"]), strict=True)]

    def give(self, host, view):
        node, self.others[host] = self.node, [self.node]
        node.complaints += [copy for recorded in view["complaints"] for copy in self.complaints(recorded)]
        own = {nid: self.nids(nid)[0] for nid in NIDS[host]}
        works = {own[it["nid"]]: it["is_well"] for it in view["works"] if it["nid"] in own}
        node.cut_off = [nid for nid in node.nids if nid not in works]
        node.unwell = [nid for nid, is_well in works.items() if not is_well]
        routes = [
            route
            | {"net": NETS[route["net"]], "gateways": sorted(nid for it in route["gateways"] for nid in self.nids(it))}
            for route in view["routes"]
        ]
        node.recorded = {
            "nis": [{"nid": own[ni["nid"]], "interface": ni["interface"]} for ni in view["nis"]],
            "addresses": [
                nid.split("@")[0] for it, nid in own.items() if it.split("@")[0] in view.get("addresses", [])
            ],
            "routing": view["routing"],
        }
        node.routes = routes


def inject(site, views, faulty):
    kinds = {"client": site.clients, "server": site.servers, "router1": site.routers, "router2": site.routers}
    culprit = site.random.choice([node for node in kinds[faulty] if not node.is_silent])

    def give(node, host):
        gateways = node.gateways or site.routers
        others = {name: [site.random.choice(kinds[name])] for name in ("client", "server")}
        if culprit.role == "router":
            others |= {name: [it for it in gateways if it is not culprit] for name in ("router1", "router2")}
        else:
            others |= {"router1": gateways[::2], "router2": gateways[1::2]}
        Copy(node, others | {faulty: [culprit]}).give(host, views[host])

    give(culprit, faulty)
    if culprit.role == "router":
        for node in site.some(site.users(culprit), 0.1, 1):
            give(node, node.role)
    else:
        for place, router in enumerate(culprit.gateways):
            give(router, f"router{place % 2 + 1}")
        for node in site.some(site.clients if faulty == "server" else site.servers, 0.01, 0.9):
            give(node, node.role)
    return [culprit]


def faults(lnetstat):
    """As `FAULTS` of simulated_site.py."""

    def of(name, faulty):
        views = last_views(lnetstat, DATA / name)

        def fault(site):
            return inject(site, views, faulty)

        fault.__name__ = name
        return fault

    return [of(name, faulty) for name, faulty in INCIDENTS.items()]
