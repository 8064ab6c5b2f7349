# SPDX-License-Identifier: GPL-2.0
"""/dev/lnet_sysfs for the tests, written from docs/dev/snapshot.md and the uapi header, apart from the library.

As a command it prints records: device.py OBJECT FIELD...
"""

import fcntl
import ipaddress
import os
import re
import struct
import sys

PATH = "/dev/lnet_sysfs"
VERSION = 1
LOCAL, PEERS, LND_PEERS, CONNS, EVENTS = 1, 2, 4, 8, 16
EVERYTHING = LOCAL | PEERS | LND_PEERS | CONNS | EVENTS
FORCE, CONNS_ONLY = 1, 2
NO_NID = bytes(20)
NET_TYPES = {"tcp": 2, "o2ib": 5, "lo": 9, "gni": 13}

SELECT = struct.Struct("=IIQ20sI")
DEL_PEER = struct.Struct("=II20s20s")
DEL_CONN = struct.Struct("=IIQ20sI")
REQUESTS = {
    layout: 1 << 30 | layout.size << 16 | 0xBC << 8 | number
    for number, layout in enumerate([SELECT, DEL_PEER, DEL_CONN], 1)
}


def nid(text):
    address, net, number = re.fullmatch(r"(.+)@(tcp|o2ib|lo|gni)(\d*)", text).groups()
    packed = ipaddress.ip_address(int(address) if net in ("lo", "gni") else address).packed
    return struct.pack(">BBH16s", len(packed) - 4, NET_TYPES[net], int(number or 0), packed)


class Bytes:
    """Takes the format's items off the front of a buffer."""

    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, count):
        self.at += count
        if self.at > len(self.data):
            raise ValueError("the stream is cut short")
        return self.data[self.at - count : self.at]

    def fixed(self, size):
        return int.from_bytes(self.take(size), "little")

    def text(self):
        return self.take(self.fixed(2)).decode(errors="surrogateescape")

    def unsigned(self):
        value = shift = 0
        while (byte := self.data[self.at]) & 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
            self.at += 1
        self.at += 1
        return value | byte << shift

    def signed(self):
        value = self.unsigned()
        return value >> 1 ^ -(value & 1)


def decode(data, keys_only=False):
    """Yields each record as a dict, with its "object" and "module". Fails on a damaged stream or a repeated key."""
    stream, schemas, seen = Bytes(data), {}, set()
    if stream.take(8) != b"LNETSTAT" or stream.fixed(4) != VERSION:
        raise ValueError("the stream has the wrong header")
    while tag := stream.fixed(2):
        frame = Bytes(stream.take(stream.fixed(4)))
        if tag == 1:
            tag, names = frame.fixed(2), {"object": frame.text(), "module": frame.text()}
            fields = [(frame.text(), frame.take(4)) for _ in range(frame.fixed(2))]
            keys = [name for name, (role, *_) in fields if role == 0]
            while keys_only and fields and fields[-1][0] not in keys:
                fields.pop()
            readers = [(name, (Bytes.unsigned, Bytes.signed, Bytes.text)[about[2]]) for name, about in fields]
            schemas[tag] = names, keys, readers
        elif tag >= 16:
            names, keys, readers = schemas[tag]
            record = {name: read(frame) for name, read in readers} | names
            key = (*names.values(), *(record[name] for name in keys))
            if key in seen:
                raise ValueError(f"{key} appears twice")
            seen.add(key)
            yield record


class Device:
    def __init__(self):
        self.fd = os.open(PATH, os.O_RDONLY)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.fd)

    def request(self, layout, *values):
        return fcntl.ioctl(self.fd, REQUESTS[layout], bytearray(layout.pack(VERSION, *values)))

    def select(self, objects, after=0, peer=None):
        self.request(SELECT, objects, after, nid(peer) if peer else NO_NID, 0)

    def del_peer(self, primary):
        return self.request(DEL_PEER, FORCE, nid(primary), NO_NID)

    def close_conns(self, peer):
        return self.request(DEL_PEER, CONNS_ONLY, NO_NID, nid(peer))

    def del_conn(self, conn_id, peer):
        return self.request(DEL_CONN, 0, conn_id, nid(peer), 0)

    def read(self, size=1 << 16):
        return b"".join(iter(lambda: os.read(self.fd, size), b""))

    def records(self, objects=EVERYTHING, keys_only=False, peer=None):
        self.select(objects, peer=peer)
        return list(decode(self.read(), keys_only))


if __name__ == "__main__":
    wanted = {"event": EVENTS, "conn": CONNS, "peer_ni": PEERS, "lnd_peer": LND_PEERS, "failed_peer": LND_PEERS}
    with Device() as device:
        for found in device.records(wanted.get(sys.argv[1], LOCAL)):
            if found["object"] == sys.argv[1]:
                print(*(found[field] for field in sys.argv[2:]))
