# SPDX-License-Identifier: GPL-2.0
"""Checks for tests/events.sh and tests/many_peers.sh, which name one of these functions and its arguments."""

import os
import select
import sys

import device
from shell import SLOW, Shell


def wakes_poll(path, command):
    """The file is quiet until the command runs, and then wakes poll() with a greater value."""
    shell, fd, watch = Shell(), os.open(path, os.O_RDONLY), select.poll()
    watch.register(fd, select.POLLPRI)
    for _ in range(60):
        before = int(os.pread(fd, 32, 0))
        if not watch.poll(500):
            break
    else:
        raise AssertionError("it wakes poll() though nothing changes")
    shell.must(command)
    assert watch.poll(30000 * SLOW), "poll() was not woken"
    assert int(os.pread(fd, 32, 0)) > before


def open_and_close(count, peer, local):
    """Prints the id of each connection that a ping made and that was then closed."""
    shell = Shell()
    with device.Device() as opened:
        for _ in range(int(count)):
            shell.must(f"eventually ping_peer {peer} {local}")
            conns = [conn for conn in opened.records(device.CONNS, keys_only=True) if conn["peer_nid"] == peer]
            (conn_id,) = (conn["id"] for conn in conns if conn["local_nid"] == local)
            opened.del_conn(conn_id, peer)
            print(conn_id)


def survivors_appear_once(objects, kind, prefix, count, *commands):
    """Runs the commands in turn between the pieces of each read. decode() rejects a key that comes twice."""
    shell, changes = Shell(), 0
    with device.Device() as opened:
        for _ in range(3):
            opened.select(getattr(device, objects))
            pieces = []
            while piece := os.read(opened.fd, 1500):
                pieces.append(piece)
                shell.must(commands[changes % len(commands)])
                changes += 1
            assert len(pieces) > len(commands), "the snapshot is too small to be disturbed"
            found = [record for record in device.decode(b"".join(pieces), True) if record["object"] == kind]
            survivors = [record["peer_nid"] for record in found if record["peer_nid"].startswith(prefix)]
            assert len(survivors) == len(set(survivors)) == int(count), (len(survivors), len(set(survivors)))
    for command in commands[changes % len(commands) or len(commands) :]:
        shell.must(command)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
