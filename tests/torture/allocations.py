# SPDX-License-Identifier: GPL-2.0
"""Fails the first allocation of an action, then the second, and so on until the action has no more.

Usage: allocations.py ACTION [STRIDE [but_files]]. It fails those that the calling thread makes from a module's code.

Most are the three that sysfs makes for each file, and alike. `but_files` passes over those.
"""

import ctypes
import errno
import itertools
import os
import sys
from pathlib import Path

import device
import injectors
from operations import write_to
from readers import TREES
from shell import Shell

LNET = TREES[0]
FINIT_MODULE = 313
libc = ctypes.CDLL(None, use_errno=True)
shell = Shell()
fail_nth = os.open("/proc/thread-self/fail-nth", os.O_RDWR)
make_it_fail = os.open("/proc/thread-self/make-it-fail", os.O_WRONLY)
# kvrealloc() tries kmalloc twice and then vmalloc, so the two allocations after the nth fail as well.
FAILURES_IN_A_ROW = 3


class Failing:
    """Afterwards, `happened` says whether there was an nth allocation, and `refused` whether ENOMEM came of it."""

    def __init__(self, nth):
        self.nth = str(nth).encode()

    def __enter__(self):
        injectors.allow(FAILURES_IN_A_ROW)
        os.write(fail_nth, self.nth)
        os.write(make_it_fail, b"1")
        return self

    def __exit__(self, _, error, __):
        os.write(make_it_fail, b"0")
        self.happened = int(os.pread(fail_nth, 16, 0)) == 0
        os.write(fail_nth, b"0")
        # A copy to user space may need a page.
        self.refused = isinstance(error, OSError) and error.errno in (errno.ENOMEM, errno.EFAULT)
        return self.refused


def listing():
    return set(shell.must(f"find {' '.join(filter(os.path.exists, TREES))} | sed 's|/conns/[0-9]*|/conns/N|'").split())


def says_it_is_short():
    return int(Path(f"{LNET}/incomplete").read_text()) > 0


def check_short_tree_says_so_and_recovers(whole):
    """Returns whether the tree was seen short. The module's own thread may repair it at any moment."""
    said_short = says_it_is_short()
    assert said_short or listing() == whole, f"missing, though `incomplete` is 0: {sorted(whole - listing())[:5]}"
    write_to(f"{LNET}/refresh")
    shell.must('file_is "$LNET/incomplete" 0')
    assert not said_short or listing() == whole, f"still missing: {sorted(whole - listing())[:5]}"
    return said_short


def refreshing(add, remove):
    refresh = os.open(f"{LNET}/refresh", os.O_WRONLY)
    shell.must(f"{add} && refresh")
    whole = listing()

    def attempt(nth):
        shell.must(f"{remove} && refresh && {add}")
        with Failing(nth) as failure:
            os.write(refresh, b"\n")
        return failure, check_short_tree_says_so_and_recovers(whole)

    return attempt


def loading():
    module = os.open(shell.must("modinfo -n lnet_sysfs"), os.O_RDONLY)
    whole = listing()

    def attempt(nth):
        shell.must("[ ! -d /sys/module/lnet_sysfs ] || rmmod lnet_sysfs")
        with Failing(nth) as failure:
            if libc.syscall(FINIT_MODULE, module, b"", 0):
                raise OSError(ctypes.get_errno(), "finit_module")
        if failure.refused:
            assert not any(map(os.path.exists, [*TREES, device.PATH])), "a failed load left something behind"
        return failure, not failure.refused and check_short_tree_says_so_and_recovers(whole)

    return attempt


def streaming(peer=None):
    def keys(opened):
        records = opened.records(keys_only=True, peer=peer)
        return [(record["object"], record.get("peer_nid"), record.get("local_nid")) for record in records]

    with device.Device() as opened:
        whole = keys(opened)

    def attempt(nth):
        with Failing(nth) as failure, device.Device() as opened:
            assert keys(opened) == whole, "the snapshot is short, and no error says so"
        return failure, False

    return attempt


def deleting():
    def attempt(nth):
        shell.run("idle_peers_add 1")
        with device.Device() as opened, Failing(nth) as failure:
            opened.del_peer("10.1.0.1@o2ib")
        assert shell.run("idle_peers_del 1") == failure.refused, "an error must mean that nothing was deleted"
        return failure, False

    return attempt


def main(action, stride="1", but_files=""):
    injectors.arm(sparing="__kernfs_create_file" if but_files else None)
    attempt = {
        "load": loading,
        "snapshot": streaming,
        "peer_snapshot": lambda: streaming(shell.must("echo $B_NID")),
        "delete": deleting,
        "peer": lambda: refreshing("idle_peers_add 1", "idle_peers_del 1"),
        "ni": lambda: refreshing("ni_add o2ib1 ib3", "net_del o2ib1"),
        "connection": lambda: refreshing(
            "standin fake 10.1.0.1@o2ib $A_NID", "standin close 10.1.0.1@o2ib $A_NID && echo >$O2IB/reset"
        ),
    }[action]()
    failed = refused = short = 0
    for nth in itertools.count(int(os.environ.get("FIRST", 1)), int(stride)):
        # The module's own thread can do the work first, so one attempt without a failure is not the end.
        for failure, was_short in (attempt(nth) for _ in range(3)):
            if failure.happened:
                failed, refused, short = failed + 1, refused + failure.refused, short + was_short
                break
        else:
            break
    print(f"{action}: {failed} allocations failed in turn; {refused} gave an error, and {short} a short tree")
    assert (short if action in ("peer", "ni", "connection") else refused) > 0


if __name__ == "__main__":
    main(*sys.argv[1:])
