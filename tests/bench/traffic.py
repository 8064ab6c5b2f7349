# SPDX-License-Identifier: GPL-2.0
"""What the module, and sampling ten times a second, take from lnet_selftest's message rate."""

import contextlib
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

from measure import STOCK, add_peers, announce, figure, on_node, output

# Few enough for the stock lnetctl to show.
PEERS = 10
# A clock that counts instructions is exact only while the node waits for nothing, so then it talks to itself.
# Otherwise the rate drifts over seconds, and it takes many short windows.
COUNTED = bool(os.environ["LAB_COUNTED"])
TARGET, ROUNDS = ("0@lo", 5) if COUNTED else ("192.168.2.2@o2ib", 40)
WINDOW_SECONDS = 0.5
SETTLING_SECONDS = 0.2
PERIOD_SECONDS = 0.1


def lst(*arguments):
    subprocess.run(["lst", *arguments], check=True, stdout=subprocess.DEVNULL, env=os.environ | {"LST_SESSION": "1"})


def start_pings():
    on_node("modprobe lnet_selftest && on_b modprobe lnet_selftest")
    lst("new_session", "--timeout", "3600", "--force", "bench")
    lst("add_group", "a", "0@lo")
    lst("add_group", "b", TARGET)
    lst("add_batch", "small")
    lst("add_test", "--batch", "small", "--concurrency", "8", "--from", "a", "--to", "b", "ping")
    lst("run", "small")


def messages_sent():
    return int(Path("/sys/kernel/debug/lnet/stats").read_text().split()[3])


def rates_while_calling(sample):
    """Calls `sample` ten times a second, or as often as it allows. Returns messages and samples per second."""
    start, before, samples = time.perf_counter(), messages_sent(), 0
    while (now := time.perf_counter()) < start + WINDOW_SECONDS:
        sample()
        samples += 1
        time.sleep(max(0, now + PERIOD_SECONDS - time.perf_counter()))
    elapsed = time.perf_counter() - start
    return (messages_sent() - before) / elapsed, samples / elapsed


def message_rate():
    return rates_while_calling(lambda: None)[0]


@contextlib.contextmanager
def our_sampler():
    with subprocess.Popen(["read_snapshot", "all", "1000000", str(int(PERIOD_SECONDS * 1000))]) as sampler:
        time.sleep(SETTLING_SECONDS)
        yield
        assert sampler.poll() is None
        sampler.terminate()


def stock_sample():
    for command in ("stats show", "net show -v 4", "peer show -v 4"):
        output(STOCK, *command.split())


def change_module(command):
    """Patching a kprobe waits until each thread has slept, which one that talks to itself never does."""
    if COUNTED:
        lst("stop", "small")
    output(command, "lnet_sysfs")
    if COUNTED:
        time.sleep(1)
        lst("run", "small")


def round_without_module(index):
    change_module("rmmod")
    time.sleep(SETTLING_SECONDS)
    # The same thing measured twice shows the noise.
    first, last = ("bare", "control") if index % 2 else ("control", "bare")
    found = {first: message_rate()}
    found["stock_sampling"], found["stock_samples"] = rates_while_calling(stock_sample)
    time.sleep(SETTLING_SECONDS)
    found[last] = message_rate()
    change_module("modprobe")
    return found


def round_with_module():
    time.sleep(SETTLING_SECONDS)
    loaded = message_rate()
    with our_sampler():
        return {"loaded": loaded, "sampling": message_rate()}


def with_interval(name, rounds, statistic):
    """The statistic, and its 95% confidence interval by resampling the rounds."""
    chance = random.Random(1)
    cuts = statistics.quantiles((statistic(chance.choices(rounds, k=len(rounds))) for _ in range(400)), n=40)
    figure(name, statistic(rounds))
    figure(f"{name}.low", cuts[0])
    figure(f"{name}.high", cuts[-1])


def against_bare(name):
    return lambda rounds: sum(found[name] for found in rounds) / sum(found["bare"] for found in rounds)


def main():
    announce()
    add_peers(0, PEERS)
    start_pings()
    rounds = []
    for index in range(ROUNDS):
        rounds.append(round_without_module(index) | round_with_module())
        print("#", *(f"{name} {value:.0f}" for name, value in rounds[-1].items()))
    for name in ("control", "loaded", "sampling", "stock_sampling"):
        with_interval(f"rate_{name}_vs_no_module", rounds, against_bare(name))
    figure("stock_samples_per_second", statistics.mean(found["stock_samples"] for found in rounds))
    ours, stock = against_bare("sampling"), against_bare("stock_sampling")
    with_interval("sampling_cost_vs_stock", rounds, lambda some: (1 - ours(some)) / (1 - stock(some)))


if __name__ == "__main__":
    main()
