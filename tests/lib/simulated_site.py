# SPDX-License-Identifier: GPL-2.0
"""A simulated site: the line that `lnetstat fleet view` would print on each node, with a seeded fault and noise.

No LNet runs here. The faults below are written by hand. recorded_faults.py has those that come from recordings.
"""

import json
import random

START = 1_800_000_000_000
STORAGE, COMPUTE = "o2ib", "o2ib1"
ROUTER_GROUPS = 4
SETTINGS = {f"lnet.parameter_{number}": str(number) for number in range(40)} | {"lnet.lnet_retry_count": "2"}


def nid(second, number, net):
    return f"10.{second + number // 65536}.{number // 256 % 256}.{number % 256}@{net}"


class Node:
    def __init__(self, host, role, nids):
        self.host, self.role, self.nids = host, role, nids
        self.gateways, self.settings, self.complaints = [], SETTINGS, []
        self.forwarded, self.skew, self.is_silent = None, 0, False
        self.cut_off, self.unwell = [], []
        # What recorded_faults.py puts in place of the usual.
        self.recorded, self.routes = {}, None

    def working(self):
        return [nid for nid in self.nids if nid not in self.cut_off]

    def complain(self, cause, end, severity="warning", peer=None, first=None, **more):
        """`first` is the one of the peer's NIDs that has the trouble."""
        if peer:
            more["peer"] = sorted(peer.nids, key=lambda nid: nid != first)
        self.complaints.append({"cause": cause, "severity": severity, "end": end} | more)


class Site:
    def __init__(self, seed, servers=300, routers=100, clients=25_000):
        self.random = random.Random(seed)
        self.servers = [
            Node(f"oss{n}", "server", [nid(1, n, STORAGE), nid(2, n, STORAGE)]) for n in range(1, servers + 1)
        ]
        self.routers = [
            Node(f"rtr{n:03}", "router", [nid(3, n, COMPUTE), nid(4, n, STORAGE)]) for n in range(1, routers + 1)
        ]
        self.clients = [Node(f"c{n:05}", "client", [nid(8, n, COMPUTE)]) for n in range(1, clients + 1)]
        self.nodes = self.servers + self.routers + self.clients
        groups = [self.routers[first::ROUTER_GROUPS] for first in range(ROUTER_GROUPS)]
        for place, client in enumerate(self.clients):
            client.gateways = groups[place % ROUTER_GROUPS]
        for server in self.servers:
            server.gateways = self.routers
        for router in self.routers:
            router.forwarded = self.random.uniform(3000, 9000)

    def some(self, nodes, least, most=None):
        share = self.random.uniform(least, most or least)
        return [node for node in nodes if self.random.random() < share]

    def users(self, router):
        shared = {id(node.gateways): node.gateways for node in self.servers + self.clients}
        with_it = {key for key, gateways in shared.items() if router in gateways}
        return [node for node in self.servers + self.clients if id(node.gateways) in with_it]

    def wait_for(self, clients, server=None):
        """A routed client often cannot tell which server it waits for."""
        for client in clients:
            cause, dice = self.random.choice(["peer-slow", "no-reply"]), self.random.random()
            if dice < 0.7:
                client.complain(cause, "beyond", peer=server or self.random.choice(self.servers))
            elif dice < 0.9:
                client.complain(cause, "beyond", net=STORAGE)
            else:
                client.complain(cause, "beyond", peer=self.random.choice(client.gateways), net=STORAGE)

    def lose_route(self, nodes, router, cause):
        for node in nodes:
            node.complain(cause, "gateway", peer=router, net=STORAGE if node.role == "client" else COMPUTE)

    def add_noise(self):
        """Clients that are off, stray warnings, and wrong clocks."""
        for client in self.some(self.clients, 0.002):
            client.is_silent = True
            for router in self.some(client.gateways, 0.2):
                router.complain("peer-down", "peer", "critical", peer=client)
            for server in self.some(self.servers, 0.01):
                server.complain("no-reply", "beyond", peer=client)
        self.wait_for(self.some(self.clients, 0.003))
        for client in self.some(self.clients, 0.001):
            self.lose_route([client], self.random.choice(client.gateways), "gateway-down")
        for node in self.some(self.nodes, 0.003):
            node.complain(self.random.choice(["load", "errors", "lossy"]), "local")
        for router in self.some(self.routers, 0.02):
            router.complain("peer-slow", "peer", peer=self.random.choice(self.servers))
        for node in self.some(self.nodes, 0.02):
            node.skew = self.random.randint(-7_200_000, 7_200_000)

    def lines(self):
        texts = {}

        def shared(value, make):
            if id(value) not in texts:
                texts[id(value)] = json.dumps(make(), separators=(",", ":"))
            return texts[id(value)]

        for node in self.nodes:
            if node.is_silent:
                # The resolver names only some of them.
                nis = [{"nid": nid} for nid in node.nids if self.random.random() < 0.5]
                unread = {"is_silent": True, "reason": "nothing came within 19 s"}
                yield json.dumps({"lnetstat_view": 1, "host": node.host, "unread": unread, "nis": nis}) + "\n"
                continue
            start, is_client = START + node.skew, node.role == "client"
            view = {
                "lnetstat_view": 1,
                "host": node.host,
                "role": node.role,
                "times": [start, start + 120_000],
                "nis": [{"nid": nid, "interface": f"ib{place}"} for place, nid in enumerate(node.nids)],
                "works": [
                    {"nid": nid, "times": [start, start + 120_000], "is_well": nid not in node.unwell}
                    for nid in node.working()
                ],
                "forwarded_per_second": node.forwarded,
                "complaints": [
                    complaint | {"times": [start + self.random.randint(30_000, 60_000), start + 120_000]}
                    for complaint in node.complaints[:256]
                ],
            }
            routes = shared(node.gateways, lambda node=node, is_client=is_client: routes_of(node, is_client))
            routes = routes if node.routes is None else json.dumps(node.routes)
            settings = shared(node.settings, lambda node=node: node.settings)
            yield f'{json.dumps(view | node.recorded)[:-1]},"routes":{routes},"settings":{settings}}}\n'


def routes_of(node, is_client):
    gateways = [router.nids[0 if is_client else 1] for router in node.gateways]
    return [{"net": STORAGE if is_client else COMPUTE, "rank": [0, 1], "gateways": gateways}] if gateways else []


# Each fault returns the culprits, any of which is right if it is named first.


def dead_router(site):
    router = site.random.choice(site.routers)
    router.is_silent = True
    site.lose_route(site.some(site.users(router), 0.1, 1), router, "gateway-down")
    site.wait_for(site.some([node for node in site.users(router) if node.role == "client"], 0, 0.3))
    return [router]


def routers_far_link_down(site):
    router = site.random.choice(site.routers)
    router.cut_off = router.nids[1:]
    router.complain("link-down", "local", "critical", nid=router.nids[1])
    for node in site.some(site.users(router), 0.1, 1):
        site.lose_route([node], router, "gateway-far-side-down" if node.role == "client" else "gateway-down")
    return [router]


def router_that_does_not_route(site):
    router = site.random.choice(site.routers)
    router.forwarded = None
    site.lose_route(site.some(site.users(router), 0.05, 1), router, "gateway-not-routing")
    return [router]


def router_out_of_buffers(site):
    router = site.random.choice(site.routers)
    router.complain("router-buffers", "local")
    site.wait_for(site.some([node for node in site.users(router) if node.role == "client"], 0.02, 0.5))
    return [router]


def dead_server(site):
    server = site.random.choice(site.servers)
    server.is_silent = True
    for router in site.some(site.routers, 0.2, 1):
        router.complain("peer-down", "peer", "critical", peer=server)
    for router in site.some(site.routers, 0, 0.2):
        router.complain("router-buffers", "local")
    site.wait_for(site.some(site.clients, 0.01, 0.9), server)
    return [server]


def server_port_down(site):
    server = site.random.choice(site.servers)
    server.cut_off = server.nids[1:]
    server.complain("link-down", "local", "critical", nid=server.nids[1])
    for router in site.some(site.routers, 0.1, 1):
        router.complain("peer-rail-down", "peer", peer=server, first=server.nids[1])
    site.wait_for(site.some(site.clients, 0, 0.05), server)
    return [server]


def server_cut_off_at_the_switch(site):
    """Its links are up, and it blames the routers."""
    server = site.random.choice(site.servers)
    server.cut_off = server.nids
    for router in site.routers:
        site.lose_route([server], router, "gateway-down")
    for router in site.some(site.routers, 0.2, 1):
        router.complain("peer-down", "peer", "critical", peer=server)
    site.wait_for(site.some(site.clients, 0.01, 0.9), server)
    return [server]


def slow_server(site):
    """It notices nothing, or blames its clients."""
    server = site.random.choice(site.servers)
    site.wait_for(site.some(site.clients, 0.004, 0.5), server)
    for client in site.random.sample(site.clients, site.random.randint(0, 20)):
        server.complain("peer-slow", "beyond", peer=client)
    return [server]


def storage_net_down(site):
    for node in site.servers + site.routers:
        node.cut_off = [nid for nid in node.nids if nid.endswith(STORAGE)]
    for router in site.some(site.routers, 0.8, 1):
        router.complain("ni-isolated", "unknown", "critical", nid=router.nids[1])
    for server in site.some(site.servers, 0.8, 1):
        for router in site.routers:
            site.lose_route([server], router, "gateway-down")
    for client in site.some(site.clients, 0.1, 0.3):
        for router in client.gateways:
            site.lose_route([client], router, "gateway-far-side-down")
    return [f"net {STORAGE}"]


def rack_of_clients_cut_off(site):
    first = site.random.randrange(len(site.clients) - 40)
    rack = site.clients[first : first + 40]
    for client in rack:
        client.cut_off = client.nids
        for router in client.gateways:
            site.lose_route([client], router, "gateway-down")
        for router in site.some(client.gateways, 0.3):
            router.complain("peer-down", "peer", "critical", peer=client)
    return rack


def duplicate_nid(site):
    one, other = site.random.sample(site.servers, 2)
    other.nids[1] = one.nids[1]
    for router in site.some(site.routers, 0, 0.5):
        router.complain("connection-flapping", "unknown", peer=one, first=one.nids[1])
    return [one, other]


def missing_route_back(site):
    server = site.random.choice(site.servers)
    server.gateways = site.random.sample(site.routers, len(site.routers) - 1)
    return [server]


def overloaded_router(site):
    router = site.random.choice(site.routers)
    router.forwarded = site.random.uniform(30_000, 90_000)
    return [router]


def odd_setting(site):
    server = site.random.choice(site.servers)
    server.settings = SETTINGS | {"lnet.lnet_retry_count": "0"}
    return [server]


def dead_router_and_slow_server(site):
    return dead_router(site) + slow_server(site)


FAULTS = [
    dead_router,
    routers_far_link_down,
    router_that_does_not_route,
    router_out_of_buffers,
    dead_server,
    server_port_down,
    server_cut_off_at_the_switch,
    slow_server,
    storage_net_down,
    rack_of_clients_cut_off,
    duplicate_nid,
    missing_route_back,
    overloaded_router,
    odd_setting,
    dead_router_and_slow_server,
]
