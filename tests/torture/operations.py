# SPDX-License-Identifier: GPL-2.0
"""What the torture does to node A. An operation returns False if it was refused or found nothing to do."""

import errno
import os

import device
from readers import GONE, LNET_UNLOADING, TREES, unless_gone

PEER_SLOTS = 60


def tolerating(errors, function, *arguments):
    try:
        function(*arguments)
    except OSError as error:
        if error.errno not in errors:
            raise
        return False
    return True


def write_to(path):
    with open(path, "wb", buffering=0) as file:
        file.write(b"\n")


class Operations:
    def __init__(self, shell, chance):
        self.shell, self.chance = shell, chance
        self.b_nids = shell.must('echo "${B_NIDS[@]}"').split()
        self.forget()

    def forget(self):
        """The example is as new. `peers` maps each idle peer's primary NID to its other NIDs."""
        self.peers = {}
        self.undo = {}

    def slot(self):
        number = self.chance.randint(1, PEER_SLOTS)
        return f"10.1.0.{number}@o2ib", f"10.2.0.{number}@{self.chance.choice(['o2ib', 'tcp'])}"

    def toggle(self, do, undo):
        """Runs `do`, or `undo` if that was the last of the two to run."""
        if do in self.undo:
            self.shell.must(self.undo.pop(do))
        else:
            self.shell.must(do)
            self.undo[do] = undo
        return True

    def put_nis_back(self):
        for do in [do for do in self.undo if do.startswith("ni_del")]:
            self.shell.must(self.undo.pop(do))

    def through_device(self, errors, function):
        def call():
            with device.Device() as opened:
                function(opened)

        return tolerating(GONE + errors, call)

    # These must not harm traffic.

    def peer_add_or_del(self):
        primary, _ = self.slot()
        if self.peers.pop(primary, None) is None:
            self.shell.must(f"peer_add {primary}")
            self.peers[primary] = set()
        else:
            self.shell.must(f"peer_del {primary}")
        return True

    def peer_nid_add_or_del(self):
        primary, nid = self.slot()
        if primary not in self.peers:
            return False
        self.shell.must(f"peer_{'del' if nid in self.peers[primary] else 'add'} {primary} {nid}")
        self.peers[primary] ^= {nid}
        return True

    def peer_del_by_ioctl(self):
        primary, _ = self.slot()
        if primary not in self.peers or not self.through_device((), lambda opened: opened.del_peer(primary)):
            return False
        del self.peers[primary]
        return True

    def reset(self):
        return tolerating(GONE + (errno.EACCES,), write_to, f"{self.chance.choice(TREES)}/reset")

    def refresh(self):
        return tolerating(GONE + (errno.EACCES,), write_to, f"{TREES[0]}/refresh")

    def spare_net_add_or_del(self):
        return self.toggle("ni_add tcp1 eth1", "net_del tcp1")

    def routing_on_or_off(self):
        return self.toggle("routing_on", "routing_off")

    def route_add_or_del(self):
        """Nothing has the gateway's address, so LNet's pings of it keep the LND's threads and queues busy."""
        route = f"o2ib{self.chance.randint(5, 7)} 192.168.8.{self.chance.randint(98, 99)}@tcp"
        return self.toggle(f"route_add {route}", f"route_del {route}")

    # These may fail messages that are in flight.

    def disconnect_one(self):
        pick = self.chance.random()

        def disconnect(opened):
            conns = opened.records(device.CONNS, keys_only=True)
            if not conns:
                raise OSError(errno.ENOENT, "no connection")
            conn = conns[int(pick * len(conns))]
            opened.del_conn(conn["id"], conn["peer_nid"])

        return self.through_device((), disconnect)

    def disconnect_peer(self):
        nid = self.chance.choice(self.b_nids)
        return self.through_device((), lambda opened: opened.close_conns(nid))

    def drop_connections(self):
        return self.shell.run("drop_connections")

    def ni_add_or_del(self):
        interface = self.chance.choice(["ib1", "ib2"])
        return self.toggle(f"ni_del o2ib {interface}", f"ni_add o2ib {interface}")

    def net_add_or_del(self):
        return self.toggle("ni_add o2ib1 ib3", "net_del o2ib1")

    def link_down_and_up(self):
        interface = self.chance.choice(["ib0", "ib1", "ib2", "eth0"])
        return self.shell.run(f"ip link set {interface} down && sleep 0.1 && ip link set {interface} up")

    def fake_connection(self):
        """The stand-in has few real connections, so it makes up more, some of which fail."""
        local = self.chance.choice(["$A_NID", "$A_TCP"])
        peer = f"10.1.0.{self.chance.randint(1, PEER_SLOTS)}@{'o2ib' if local == '$A_NID' else 'tcp'}"
        command, error = self.chance.choice([("fake", 0), ("fake", 0), ("fake", -113), ("close", -5)])
        return self.shell.run(f"standin {command} {peer} {local} {error}")

    # These end a round, and the example is built anew after them.

    def split_and_merge_peer(self):
        return self.shell.run("peer_split; peer_merge")

    def unconfigure(self):
        self.shell.must("eventually lnet_unconfigure")
        return True

    def unload_lnds(self):
        self.shell.must("for net in o2ib o2ib1 tcp tcp1; do net_del $net; done; rmmod $LAB_KO2IBLND ksocklnd")
        return True

    def unload_lnet(self):
        self.shell.must(f"touch {LNET_UNLOADING} && eventually lnet_unconfigure && backend_unload")
        return True

    def kill_node_b(self):
        self.shell.must("node_b kill; node_b start")
        return True

    def peers_in_tree(self):
        """What `peers` should equal."""
        root = f"{TREES[0]}/peers"
        return {
            primary: {name for name in unless_gone(os.listdir, f"{root}/{primary}") if "@" in name} - {primary}
            for primary in os.listdir(root)
            if primary.startswith("10.")
        }
