# SPDX-License-Identifier: GPL-2.0
"""What the module's thread costs while peers and connections change, and how soon the directories follow."""

import os
import threading
import time
from pathlib import Path

from measure import (
    LNET,
    LOCAL_NID,
    O2IB,
    REAL_LUSTRE,
    SIZES,
    STOCK,
    add_peers,
    address,
    announce,
    conn_ids,
    cpu_seconds,
    figure,
    kernel_bytes,
    module_thread,
    output,
    standin,
    wait_until_calm,
)

SECONDS = 20
SCANS = Path("/sys/module/lnet_sysfs/parameters/scans")
PEER = "10.9.0.1@o2ib"
B_TCP, A_TCP = "192.168.8.3@tcp", "192.168.8.2@tcp"
TCP_CONNS = Path("/sys/module/ksocklnd/statistics/peers", B_TCP, A_TCP, "conns")


def has_only_new(directory, old):
    ids = conn_ids(directory)
    return ids and not ids & old


# Each of these makes one change, and returns a test of whether the tree shows it.
def toggle_peer():
    directory = LNET / "peers" / PEER
    existed = directory.exists()
    if REAL_LUSTRE:
        output(STOCK, "peer", "del" if existed else "add", "--prim_nid", PEER)
    else:
        standin(f"peer_{'del' if existed else 'add'} {PEER}")
    return lambda: directory.exists() != existed


def reconnect():
    if REAL_LUSTRE:
        directory = TCP_CONNS
        old = conn_ids(directory)
        output("lctl", "--net", "tcp", "disconnect", B_TCP)
        output(STOCK, "ping", "--source", A_TCP, B_TCP)
    else:
        nid = f"{address(0)}@o2ib"
        directory = O2IB / "peers" / nid / LOCAL_NID / "conns"
        old = conn_ids(directory)
        standin(f"close {nid} {LOCAL_NID}")
        standin(f"fake {nid} {LOCAL_NID}")
    return lambda: has_only_new(directory, old)


def lag_of(change):
    is_shown = change()
    start = time.monotonic()
    while not is_shown():
        assert time.monotonic() - start < 600, "the tree never followed"
        time.sleep(0.02)
    return time.monotonic() - start


def each_second(seconds, act):
    """Returns the thread's percentage of a CPU. Where acting takes longer, it is still that for one act a second."""
    thread = module_thread()
    before, start = cpu_seconds(thread), time.monotonic()
    for second in range(1, seconds + 1):
        act()
        time.sleep(max(0, start + second - time.monotonic()))
    return 100 * (cpu_seconds(thread) - before) / seconds


def hooked(size, change):
    lag_of(change), lag_of(change)
    lags = []
    percent = each_second(SECONDS, lambda: lags.append(lag_of(change)))
    figure(f"{change.__name__}.cpu_percent.{size}", percent)
    figure(f"{change.__name__}.longest_lag_s.{size}", max(lags))
    return percent


def over_whole_intervals(act):
    """Returns the thread's percentage of a CPU from the start of one scan to that of another, with an act each second."""
    thread = module_thread()
    marks = []
    scans, next_act = SCANS.read_text(), time.monotonic()
    while len(marks) < 3 or marks[-1][0] - marks[0][0] < SECONDS:
        before = cpu_seconds(thread)
        time.sleep(0.02)
        if SCANS.read_text() != scans:
            scans = SCANS.read_text()
            marks.append((time.monotonic(), before))
        if time.monotonic() >= next_act:
            act()
            next_act += 1
    return 100 * (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


def polled(size):
    output("modprobe", "lnet_sysfs", "hooks=0")
    figure(f"polled.at_rest.cpu_percent.{size}", over_whole_intervals(lambda: None))
    lags = []
    follower = threading.Thread(target=lambda: lags.extend(lag_of(toggle_peer) for _ in range(2)))
    follower.start()
    figure(f"polled.changing.cpu_percent.{size}", over_whole_intervals(reconnect))
    follower.join()
    # The second change comes just after a scan, and so waits the longest.
    figure(f"polled.longest_lag_s.{size}", max(lags))
    output("rmmod", "lnet_sysfs")


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    costs = []
    for have, size in ((0, SIZES[0]), (SIZES[0], SIZES[-1])):
        add_peers(have, size)
        unloaded = kernel_bytes()
        output("modprobe", "lnet_sysfs")
        figure(f"bytes_per_peer.{size}", round((kernel_bytes() - unloaded) / size))
        assert REAL_LUSTRE or len(os.listdir(O2IB / "peers")) > size
        wait_until_calm(module_thread())
        costs.append({change.__name__: hooked(size, change) for change in (toggle_peer, reconnect)})
        output("rmmod", "lnet_sysfs")
        polled(size)
    for name, largest in costs[-1].items():
        figure(f"{name}.{SIZES[-1]}_vs_{SIZES[0]}", largest / costs[0][name])


main()
