# SPDX-License-Identifier: GPL-2.0
"""Processes that read everything until they are stopped, and fail on anything malformed.

As a command it prints "reading" once each has read something, and runs until SIGTERM.
"""

import errno
import multiprocessing
import os
import random
import re
import signal
import sys
import time

import device

TREES = [f"/sys/module/{name}/statistics" for name in ("lnet", os.environ["LAB_KO2IBLND"], "ksocklnd")]
# While this exists the device is kept closed, since an open descriptor makes rmmod fail.
UNLOADING = "/run/torture-unloading"
# While this exists lnet may be unloaded, and the device then fails.
LNET_UNLOADING = "/run/lnet-unloading"
GONE = (errno.ENOENT, errno.ENODEV, errno.ENXIO)
VALUE = re.compile(rb"[ -~]*\n")
HELD_FILES = 400
SLICE_SECONDS, REST_FACTOR = 0.002, 6


def files():
    while True:
        for tree in TREES:
            for directory, _, names in os.walk(tree):
                yield from (f"{directory}/{name}" for name in names if name not in ("reset", "refresh"))
        yield None


def unless_gone(function, *arguments):
    try:
        return function(*arguments)
    except OSError as error:
        if error.errno not in GONE:
            raise
        return None


def read_file(fd):
    value = unless_gone(os.pread, fd, 4096, 0)
    if value is not None and not VALUE.fullmatch(value):
        raise ValueError(f"{os.readlink(f'/proc/self/fd/{fd}')} holds {value!r}")
    return value is not None


def walk():
    """Reads every file in turn. Like the other kinds, it yields the number of good reads after each step."""
    for path in files():
        fd = path and unless_gone(os.open, path, os.O_RDONLY)
        yield read_file(fd) if fd else 0
        if fd:
            os.close(fd)


def hold():
    """Keeps files open, long after they may have gone, and reads them again."""
    held, chance = [], random.Random(1)
    for path in files():
        if path and chance.random() < 0.05 and (fd := unless_gone(os.open, path, os.O_RDONLY)):
            held.append(fd)
        if len(held) > HELD_FILES:
            os.close(held.pop(chance.randrange(HELD_FILES)))
        yield read_file(chance.choice(held)) if held else 0


def snapshot(opened):
    opened.select(device.EVERYTHING)
    pieces = []
    while piece := os.read(opened.fd, 2000):
        pieces.append(piece)
        yield 0
    list(device.decode(b"".join(pieces), keys_only=True))
    yield 1


def stream():
    """Holds the device open, and reads each snapshot in small pieces so that changes fall between them."""
    while True:
        yield 0
        if os.path.exists(UNLOADING) or not (opened := unless_gone(device.Device)):
            continue
        try:
            with opened:
                while not os.path.exists(UNLOADING):
                    yield from snapshot(opened)
        except OSError as error:
            if error.errno != errno.ENODEV or not os.path.exists(LNET_UNLOADING):
                raise


def run(kind, reads, stop):
    """Rests for longer than it works, so that a small machine still has time for LNet."""
    rested = time.process_time()
    for step in kind():
        reads.value += step
        if stop.value:
            return
        # On the debug kernel, one step alone can take many times the slice.
        if (worked := time.process_time() - rested) > SLICE_SECONDS:
            time.sleep(REST_FACTOR * worked)
            rested = time.process_time()


class Readers:
    KINDS = (walk, walk, hold, stream)

    def __init__(self):
        self.stopping = multiprocessing.RawValue("b")
        self.reads = [multiprocessing.RawValue("Q") for _ in self.KINDS]
        self.processes = [
            multiprocessing.Process(target=run, args=(kind, reads, self.stopping), daemon=True)
            for kind, reads in zip(self.KINDS, self.reads, strict=True)
        ]
        for process in self.processes:
            process.start()

    def check(self):
        if any(process.exitcode for process in self.processes):
            sys.exit("a reader failed")

    def have_all_read(self):
        return all(reads.value for reads in self.reads)

    def stop(self):
        """Returns the numbers of files and of snapshots read."""
        self.stopping.value = 1
        for process in self.processes:
            process.join()
        self.check()
        *files_read, snapshots = (reads.value for reads in self.reads)
        return sum(files_read), snapshots


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    readers = Readers()
    while not readers.have_all_read():
        readers.check()
        time.sleep(0.05)
    print("reading", flush=True)
    signal.sigwait([signal.SIGTERM])
    readers.stop()
