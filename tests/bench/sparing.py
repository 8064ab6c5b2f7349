# SPDX-License-Identifier: GPL-2.0
"""What samples through LNet's ioctls take from lnet_selftest's message rate, at the default interval."""

import statistics
import subprocess
import time

from measure import SIZES, add_peers, announce, figure, output, seconds
from traffic import COUNTED, messages_sent, start_pings, with_interval

ROUNDS = 3 if COUNTED else 8


def sample():
    return seconds("lnetstat", "export", "--print")


def rate_during(work):
    start, before = time.perf_counter(), messages_sent()
    work()
    elapsed = time.perf_counter() - start
    return (messages_sent() - before) / elapsed, elapsed


def default_interval():
    """The one that `top` chooses, in seconds. Its first line comes after that and a second sample."""
    start = time.perf_counter()
    with subprocess.Popen(["lnetstat", "top", "--batch", "--filter", "@tcp"], stdout=subprocess.PIPE) as top:
        assert top.stdout.readline()
        elapsed = time.perf_counter() - start
        top.terminate()
    return elapsed - sample()


def lost(rounds):
    return 1 - sum(found[0] for found in rounds) / sum(found[1] for found in rounds)


def main():
    announce()
    output("rmmod", "lnet_sysfs")
    size = SIZES[-1]
    add_peers(0, size)
    # Under traffic a sample takes longer, and so the interval would be longer than this.
    interval = default_interval()
    figure(f"default_interval_seconds.{size}", interval)

    start_pings()
    rounds = []
    for _ in range(ROUNDS):
        sampling, elapsed = rate_during(sample)
        bare, _ = rate_during(lambda wait=elapsed: time.sleep(wait))
        rounds.append((sampling, bare, elapsed))

    def seconds_lost(some):
        return lost(some) * statistics.mean(found[2] for found in some)

    with_interval(f"traffic_lost_while_sampling.{size}", rounds, lost)
    with_interval(f"seconds_of_traffic_lost_for_a_sample.{size}", rounds, seconds_lost)
    with_interval(f"traffic_lost_at_default_interval.{size}", rounds, lambda some: seconds_lost(some) / interval)


main()
