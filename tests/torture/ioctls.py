# SPDX-License-Identifier: GPL-2.0
"""Seeded random requests to the device: ioctls.py SEED COUNT. Most are nearly right, to get past the first check."""

import collections
import ctypes
import errno
import mmap
import os
import random
import sys

import device

DOCUMENTED = "0 ENOTTY EFAULT EPROTONOSUPPORT EINVAL ENOENT ENODEV ECHILD EBUSY EAFNOSUPPORT EXDEV ENOTSUP".split()
MUST_BE_REACHED = "0 ENOTTY EFAULT EPROTONOSUPPORT EINVAL ENOENT EAFNOSUPPORT EXDEV".split()

libc = ctypes.CDLL(None, use_errno=True)
libc.ioctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p]


def page_before_a_hole():
    pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    end = ctypes.addressof(ctypes.c_char.from_buffer(pages)) + mmap.PAGESIZE
    assert libc.mprotect(ctypes.c_void_p(end), mmap.PAGESIZE, 0) == 0
    return pages, end


def arguments(chance, nids, ids):
    def number(bits, *likely):
        return chance.choice(likely) if chance.random() < 0.9 else chance.getrandbits(chance.choice([3, bits]))

    def nid():
        return chance.choices([chance.choice(nids), device.NO_NID, chance.randbytes(20), b"\xff" * 20], [6, 3, 1, 1])[0]

    layout, *values = chance.choice(
        [
            (device.SELECT, number(32, *range(32)), number(64, 0), nid(), number(32, 0, 5 << 16, 2 << 16)),
            (device.DEL_PEER, number(32, 0, 1, 2), nid(), nid()),
            (device.DEL_CONN, number(32, 0), number(64, *ids), nid(), number(32, 0)),
        ]
    )
    request, data = device.REQUESTS[layout], bytearray(layout.pack(number(32, 1), *values))
    if chance.random() < 0.2:
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    if chance.random() < 0.05:
        request ^= 1 << chance.choice([*range(8), *range(16, 32)])
    return request, bytes(data)


def main(seed, count):
    chance, results = random.Random(seed), collections.Counter()
    _pages, hole = page_before_a_hole()
    with device.Device() as opened:
        known = {record["peer_nid"] for record in opened.records(device.PEERS)}
        nids = [device.nid(text) for text in sorted(known) + ["2001:db8::1@o2ib", "0.0.0.0@tcp", "7@gni"]]
        ids = [record["id"] for record in opened.records(device.CONNS)]
        for _ in range(count):
            request, data = arguments(chance, nids, ids)
            fitting = len(data) if chance.random() < 0.95 else chance.randrange(len(data))
            ctypes.memmove(hole - fitting, data, fitting)
            failed = libc.ioctl(opened.fd, request, hole - fitting) < 0
            results[errno.errorcode[ctypes.get_errno()] if failed else "0"] += 1
            if not failed and request == device.REQUESTS[device.SELECT]:
                if chance.random() < 0.2:
                    list(device.decode(opened.read(chance.choice([61, 4096])), keys_only=True))
                else:
                    os.read(opened.fd, chance.randrange(3000))
    print(dict(results))
    assert set(MUST_BE_REACHED) <= set(results) <= set(DOCUMENTED)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
