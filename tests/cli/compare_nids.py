# SPDX-License-Identifier: GPL-2.0
"""Gives each spelling in a table to our C library and to Lustre's, and compares what they print."""

import ctypes
import os
import sys
from pathlib import Path

ours = ctypes.CDLL("liblnet_sysfs.so.0")
lustre = ctypes.CDLL("liblnetconfig.so")
lustre.libcfs_str2nid.restype = ctypes.c_uint64
SIZE = ctypes.c_size_t(64)
NID_ANY = 2**64 - 1
RELEASE = tuple(map(int, os.environ["LAB_RELEASE"].split(".")))
# What a spelling holds, and the release of Lustre that first reads it.
NEW_IN = {":": (2, 16), "@efa": (2, 17), "@bxi3f": (2, 17)}


def by_us(spelling):
    text = ctypes.create_string_buffer(SIZE.value)
    return text.value.decode() if ours.lnet_sysfs_nid(spelling, text, SIZE) == 0 else "-"


def by_lustre(spelling):
    """libcfs_str2nid() has no room for IPv6, which libcfs_strnid() reads."""
    text, long_nid = (ctypes.create_string_buffer(SIZE.value) for _ in range(2))
    if b":" in spelling and RELEASE >= NEW_IN[":"]:
        if lustre.libcfs_strnid(long_nid, spelling) != 0:
            return "-"
        lustre.libcfs_nidstr_r(long_nid, text, SIZE)
    else:
        nid = lustre.libcfs_str2nid(spelling)
        if nid == NID_ANY:
            return "-"
        lustre.libcfs_nid2str_r(ctypes.c_uint64(nid), text, SIZE)
    return text.value.decode()


rows = [line.split("\t") for line in Path(sys.argv[1]).read_text().splitlines() if not line.startswith("#")]
for spelling, expected, *difference in rows:
    mine, theirs = by_us(spelling.encode()), by_lustre(spelling.encode())
    assert mine == expected, f"{spelling}: we read {mine}"
    if any(part in spelling and first > RELEASE for part, first in NEW_IN.items()):
        assert theirs == "-", f"{spelling}: this old Lustre reads {theirs}"
    else:
        assert (theirs != expected) == bool(difference), f"{spelling}: Lustre reads {theirs}"
print(len(rows), "spellings,", sum(len(row) > 2 for row in rows), "of them known to differ")
