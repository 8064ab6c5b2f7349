# SPDX-License-Identifier: GPL-2.0
"""Adds a Multi-Rail peer to real Lustre for each ADDRESS@o2ib on standard input, far faster than lnetctl.

The numbers are those of Lustre's ioctl interface on x86-64, and are the same from 2.15 to master.
"""

import fcntl
import socket
import struct
import sys

ADD_PEER_NI = 0xC0B8655C
VERSION = 0x0001000B
O2IB = 5 << 48
ANY_NID = 2**64 - 1
# Length, version, primary NID, further NID, whether to lock the primary, Multi-Rail, and unused members.
REQUEST = struct.Struct("=IIQQII16x")

with open("/dev/lnet", "rb", buffering=0) as lnet:
    for nid in sys.stdin.read().split():
        address = int.from_bytes(socket.inet_pton(socket.AF_INET, nid.removesuffix("@o2ib")))
        try:
            fcntl.ioctl(lnet, ADD_PEER_NI, REQUEST.pack(REQUEST.size, VERSION, O2IB | address, ANY_NID, 0, 1))
        except OSError as error:
            sys.exit(f"cannot add the peer {nid}: {error.strerror}")
