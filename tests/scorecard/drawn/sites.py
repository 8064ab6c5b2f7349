# SPDX-License-Identifier: GPL-2.0
"""The sites in which incidents are drawn. The addresses are those of tests/lib/example.sh and routed.sh."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Ni:
    net: str
    interface: str
    address: str

    @property
    def nid(self):
        return f"{self.address}@{self.net}"


@dataclasses.dataclass(frozen=True)
class Node:
    name: str
    role: str
    nis: tuple

    @property
    def host(self):
        return f"node-{self.name}" if len(self.name) == 1 else self.name

    @property
    def nid(self):
        return self.nis[0].nid


@dataclasses.dataclass(frozen=True)
class Site:
    name: str
    nodes: tuple
    # It runs the script, and so cannot be killed.
    first: str
    # Whether the lab has configured the nodes like this already.
    is_ready: bool = False

    def having(self, role):
        return [node for node in self.nodes if node.role == role]

    @property
    def server(self):
        return self.having("server")[0]

    def neighbours(self, node, net):
        return [ni for other in self.nodes if other != node for ni in other.nis if ni.net == net]


def tcp(host):
    return Ni("tcp", "eth0", f"192.168.8.{host}")


def o2ib(subnet, *hosts):
    return tuple(Ni("o2ib", f"ib{index}", f"192.168.{subnet}.{host}") for index, host in enumerate(hosts))


def rails(*with_tcp):
    a = Node("a", "client", o2ib(1, 2, 3, 4) + with_tcp[:1])
    return Site("rails", (a, Node("b", "server", o2ib(2, 2, 3) + with_tcp[1:])), "a")


SERVER = Node("server", "server", o2ib(2, 2, 3))
SITES = (
    rails(),
    rails(tcp(2), tcp(3)),
    Site(
        "tcp",
        (
            Node("client", "client", (tcp(2),)),
            Node("router1", "client", (tcp(11),)),
            Node("router2", "server", (tcp(12),)),
        ),
        "client",
    ),
    Site("o2ib", (Node("router1", "client", o2ib(1, 11)), Node("router2", "client", o2ib(1, 12)), SERVER), "client"),
    Site(
        "routed",
        (
            Node("client", "client", (tcp(2),)),
            Node("router1", "router", (tcp(11), *o2ib(1, 11))),
            Node("router2", "router", (tcp(12), *o2ib(1, 12))),
            SERVER,
        ),
        "client",
        is_ready=True,
    ),
)
