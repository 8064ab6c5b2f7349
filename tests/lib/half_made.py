# SPDX-License-Identifier: GPL-2.0
"""Watches directories being made: once one of a directory's files can be read, all must be there.

Usage: half_made.py DIRECTORY ADD DELETE, where those two are shell text that makes it come and go.

This process shares a CPU with the module's thread, and preempts it each time that it wakes.
"""

import errno
import os
import random
import sys
import time
from pathlib import Path

from shell import HANG_SECONDS, Shell

# It goes on until it has met this many directories that were not whole.
WANTED = 5


def watch(directory):
    """Returns the names at the first read that works, and whether a file was refused before."""
    refused, deadline = False, time.monotonic() + HANG_SECONDS
    while time.monotonic() < deadline:
        time.sleep(10 ** random.uniform(-5, -3))
        try:
            with os.scandir(directory) as entries:
                file = next((entry.path for entry in entries if entry.is_file()), None)
            if file:
                Path(file).read_bytes()
                return set(os.listdir(directory)), refused
        except OSError as error:
            assert error.errno in (errno.ENOENT, errno.ENODEV), error
            refused |= error.errno == errno.ENODEV
    sys.exit(f"{directory} did not come")


def main(directory, add, delete):
    shell, met = Shell(), 0
    random.seed(1)
    for process in (0, int(shell.must("pgrep --exact lnet_sysfs"))):
        os.sched_setaffinity(process, {0})
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    for _ in range(200):
        shell.must(f"{{ {add}; }} >/dev/null & :")
        first, refused = watch(directory)
        shell.must("wait $! && refresh")
        whole = set(os.listdir(directory))
        assert first == whole, f"a file could be read while {len(whole - first)} of {len(whole)} were missing"
        shell.must(f"{delete} && refresh")
        met += refused
        if met == WANTED:
            return
    sys.exit(f"only {met} directories were met before they were whole")


if __name__ == "__main__":
    main(*sys.argv[1:])
