#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Makes the small recordings that the tests replay, from those of a scorecard.

Usage: keep.py SCORECARD DESTINATION

Each keeps the samples up to 15 s after a fault, or the last of a healthy run. Its frames are stored
without compression and the file is then packed whole, which makes it several times smaller.
"""

import gzip
import pathlib
import struct
import sys
import zlib

HEADER = 12
FRAME = struct.Struct("<QII")
AFTER_A_FAULT = 15
MOST_SAMPLES = 32


def frames(data):
    position = HEADER
    while position + FRAME.size + 4 < len(data):
        time, length, _ = FRAME.unpack_from(data, position)
        start = position + FRAME.size + 4
        position = start + length + 1
        if position <= len(data):
            yield time, zlib.decompress(data[start : position - 1], -15)


def stored(time, snapshot):
    payload = zlib.compress(snapshot, 0, -15)
    head = FRAME.pack(time, len(payload), zlib.crc32(payload))
    return head + struct.pack("<I", zlib.crc32(head)) + payload + b"\n"


def main(scorecard, destination):
    lines = []
    for answers in sorted(pathlib.Path(scorecard).glob("*/answers")):
        for node, injected, *wanted in sorted(map(str.split, answers.read_text().splitlines())):
            data = (answers.parent / f"{node}.snapshot.lnetrec").read_bytes()
            kept = list(frames(data))
            if wanted[0] != "none":
                kept = [frame for frame in kept if frame[0] / 1e9 <= float(injected) + AFTER_A_FAULT]
            name = f"{answers.parent.name}.{node}.lnetrec.gz"
            whole = data[:HEADER] + b"".join(stored(*frame) for frame in kept[-MOST_SAMPLES:])
            pathlib.Path(destination, name).write_bytes(gzip.compress(whole, mtime=0))
            lines.append(f"{name} {' '.join(wanted)}\n")
    pathlib.Path(destination, "answers").write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
