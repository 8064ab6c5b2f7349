# SPDX-License-Identifier: GPL-2.0
"""Checks for tests/unprivileged.sh, which names one of these functions and runs it as nobody."""

import errno
import os
import re
import sys
import time

import device
from readers import TREES

KERNEL_SPACE = range(0xFFFF8000_00000000, 0xFFFFFFFF_FF000000)


def fails_with(expected, function, *arguments):
    try:
        function(*arguments)
    except OSError as error:
        assert error.errno in expected, error
    else:
        raise AssertionError(f"{function.__name__}{arguments} succeeded")


def paths():
    found = [f"{top}/{name}" for tree in TREES for top, _, names in os.walk(tree) for name in names]
    assert len(found) > 500, found
    return found


def readable_paths():
    return [path for path in paths() if not path.endswith(("/reset", "/refresh"))]


def read_everything_and_find_no_address():
    with device.Device() as opened:
        values = [value for record in opened.records() for value in record.values()]
    for path in readable_paths():
        with open(path) as file:
            values += [path, file.read()]
    for value in map(str, values):
        assert not re.search("ffff[0-9a-f]{12}", value), value
        assert not any(int(number) % 2**64 in KERNEL_SPACE for number in re.findall(r"-?\d{12,}", value)), value


def write_nothing():
    for path in paths():
        fails_with([errno.EACCES], os.open, path, os.O_WRONLY)
    with device.Device() as opened:
        conn = opened.records(device.CONNS)[0]
        refused = [errno.EPERM, errno.EACCES]
        fails_with(refused, opened.del_conn, conn["id"], conn["peer_nid"])
        fails_with(refused, opened.del_peer, conn["peer_nid"])
        fails_with(refused, opened.close_conns, conn["peer_nid"])


def read_nothing():
    for path in [device.PATH, *paths()]:
        fails_with([errno.EACCES], os.open, path, os.O_RDONLY)


def hold_every_descriptor():
    """Leaves each in the middle of a stream, which is when it has the most memory."""
    held = [device.Device() for _ in range(128)]
    fails_with([errno.EBUSY], device.Device)
    for opened in held:
        os.read(opened.fd, 5000)
    print("holding", flush=True)
    time.sleep(3600)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
