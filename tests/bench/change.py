# SPDX-License-Identifier: GPL-2.0
"""What the module's thread costs while peers and connections change, and how soon the directories follow."""

import os
import statistics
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
    cpu_seconds,
    figure,
    kernel_bytes,
    module_thread,
    output,
    standin,
    wait_until_calm,
)

SECONDS = 20
# Several scans at the largest size.
POLLED_SECONDS = 60
PEER = "10.9.0.1@o2ib"
B_TCP, A_TCP = "192.168.8.3@tcp", "192.168.8.2@tcp"
TCP_CONNS = Path("/sys/module/ksocklnd/statistics/peers", B_TCP, A_TCP, "conns")


def conn_ids(directory):
    try:
        return set(os.listdir(directory))
    except FileNotFoundError:
        return set()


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


def loopback_seconds():
    """The CPU time of a fixed piece of work, as the host's speed drifts between the sizes."""
    before = time.thread_time()
    for _ in range(20):
        Path("/sys/class/net/lo/statistics/rx_bytes").read_bytes()
    return time.thread_time() - before


def hooked(size, change):
    """Returns the cost relative to `loopback_seconds`."""
    lag_of(change), lag_of(change)
    lags, yardsticks = [], []
    percent = each_second(SECONDS, lambda: (lags.append(lag_of(change)), yardsticks.append(loopback_seconds())))
    figure(f"{change.__name__}.cpu_percent.{size}", percent)
    figure(f"{change.__name__}.longest_lag_s.{size}", max(lags))
    return percent / statistics.median(yardsticks)


def polled(size):
    output("modprobe", "lnet_sysfs", "hooks=0")
    # The first scan after the load sets the interval.
    time.sleep(3)
    figure(f"polled.at_rest.cpu_percent.{size}", each_second(POLLED_SECONDS, lambda: None))
    lags = []
    follower = threading.Thread(target=lambda: lags.extend(lag_of(toggle_peer) for _ in range(2)))
    follower.start()
    figure(f"polled.changing.cpu_percent.{size}", each_second(POLLED_SECONDS, reconnect))
    follower.join()
    # The second change comes just after a scan, and so waits the longest.
    figure(f"polled.longest_lag_s.{size}", max(lags))
    output("rmmod", "lnet_sysfs")


def storm(size):
    """Closes every connection and makes it again. Returns the thread's CPU seconds for each."""
    thread = module_thread()
    totals = [int((O2IB / name).read_text()) for name in ("closes", "connects")]
    directories = [O2IB / "peers" / f"{address(index)}@o2ib" / LOCAL_NID / "conns" for index in range(size)]
    newest = max(int(name) for directory in directories for name in conn_ids(directory))
    before = cpu_seconds(thread)
    for command in ("close", "fake"):
        standin(f"each {size} {command} {address(0)}@o2ib {LOCAL_NID}")
    wait_until_calm(thread)
    for directory in directories:
        while [int(name) > newest for name in conn_ids(directory)] != [True]:
            time.sleep(1)
    wait_until_calm(thread)
    for name, total in zip(("closes", "connects"), totals, strict=True):
        figure(f"storm.{name}.{size}", int((O2IB / name).read_text()) - total)
    return (cpu_seconds(thread) - before) / size


def storms(size):
    # The first also fills the table of totals, which is kept.
    before = kernel_bytes()
    storm(size)
    after_first = kernel_bytes()
    cost = storm(size)
    figure(f"storm.first.memory_after_vs_before.{size}", after_first / before)
    figure(f"storm.second.memory_after_vs_before.{size}", kernel_bytes() / after_first)
    figure(f"storm.cpu_us_each.{size}", cost * 1e6)
    return cost / statistics.median(loopback_seconds() for _ in range(9))


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    costs = []
    for have, size in zip([0, *SIZES], SIZES, strict=False):
        add_peers(have, size)
        output("modprobe", "lnet_sysfs")
        wait_until_calm(module_thread())
        costs.append({change.__name__: hooked(size, change) for change in (toggle_peer, reconnect)})
        if not REAL_LUSTRE:
            costs[-1]["storm_each"] = storms(size)
        output("rmmod", "lnet_sysfs")
        if size in (SIZES[0], SIZES[-1]):
            polled(size)
    for name, largest in costs[-1].items():
        for size, smaller in zip(SIZES[:-1], costs, strict=False):
            figure(f"{name}.{SIZES[-1]}_vs_{size}", largest / smaller[name])


main()
