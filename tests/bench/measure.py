# SPDX-License-Identifier: GPL-2.0
"""What the benchmarks share. They run on node A."""

import ipaddress
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

LNET = Path("/sys/module/lnet/statistics")
O2IB = Path("/sys/module", os.environ["LAB_KO2IBLND"], "statistics")
TOOLS = Path(os.environ["LAB_IN"])
REAL_LUSTRE = os.environ["LAB_BACKEND"] == "lustre"
RELEASE = tuple(map(int, os.environ["LAB_RELEASE"].split(".")))
SIZES = [int(size) for size in os.environ["SIZES"].split()] or [250, 2500, 25000]
LOCAL_NID = "192.168.1.2@o2ib"
STOCK = "/usr/sbin/lnetctl"


def figure(name, value):
    print(name, f"{value:.4g}" if isinstance(value, float) else value)


def spread(name, values):
    figure(name, statistics.median(values))
    figure(f"{name}.min", min(values))
    figure(f"{name}.max", max(values))


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def cpu_seconds(pid):
    return time.clock_gettime(~pid << 3 | 2)  # That process's CPU-time clock.


def module_thread():
    return int(output("pgrep", "-x", "lnet_sysfs"))


def wait_until_calm(thread):
    """Until the worker has caught up with every change."""
    while True:
        before = cpu_seconds(thread)
        time.sleep(3)
        if cpu_seconds(thread) - before < 0.03:
            return


def kernel_bytes():
    """What cannot be reclaimed, once RCU has freed what it holds."""
    time.sleep(1)
    Path("/proc/sys/vm/drop_caches").write_text("2")
    time.sleep(1)
    fields = dict(re.findall(r"(\w+): +(\d+)", Path("/proc/meminfo").read_text()))
    return 1024 * (int(fields["SUnreclaim"]) + int(fields["VmallocUsed"]))


def conn_ids(directory):
    try:
        return set(os.listdir(directory))
    except FileNotFoundError:
        return set()


def standin(command):
    Path("/proc/standin").write_text(f"{command}\n")


def on_node(function):
    """Runs a function of tests/lib/node.sh."""
    subprocess.run(["bash", "-c", f". $LAB_TOP/tests/lib/node.sh; {function}"], check=True)


def paired(rounds, first, second):
    """Measures two things in turn, in alternating order, and returns each round's first / second."""
    ratios = []
    for index in range(rounds):
        if index % 2:
            below, above = second(), first()
        else:
            above, below = first(), second()
        ratios.append(above / below)
    return ratios


def address(index):
    """Of an idle peer. Nothing is ever sent to it."""
    return str(ipaddress.IPv4Address("10.1.0.1") + index)


def add_peers(first, end):
    """On the stand-in each also gets an LND peer and a connection."""
    if REAL_LUSTRE and (TOOLS / "add-peers").exists():
        output(TOOLS / "add-peers", address(first), str(end - first))
        return
    if REAL_LUSTRE:
        # Without Lustre's tree there are no headers to build that from. lnetctl fails on a long list.
        for start in range(first, end, 50):
            peers = (f"  - primary nid: {address(index)}@o2ib\n" for index in range(start, min(start + 50, end)))
            subprocess.run([STOCK, "import", "--add"], input="peer:\n" + "".join(peers), text=True, check=True)
        return
    for command in (f"peer_add {address(first)}@o2ib", f"fake {address(first)}@o2ib {LOCAL_NID}"):
        standin(f"each {end - first} {command}")


def refresh():
    (LNET / "refresh").write_text("\n")


def announce():
    accelerated = "KVM" in output("dmesg")
    figure("kvm", int(accelerated))
