# SPDX-License-Identifier: GPL-2.0
"""Seeded operations on LNet and on lnet_sysfs, under traffic and readers. docs/dev/evidence.md describes a run."""

import argparse
import collections
import os
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

from operations import Operations
from readers import LNET_UNLOADING, UNLOADING, Readers
from shell import HANG_SECONDS, Shell, report_hang

GENTLE = {
    "peer_add_or_del": 60,
    "peer_nid_add_or_del": 40,
    "peer_del_by_ioctl": 20,
    "reset": 24,
    "refresh": 12,
    "spare_net_add_or_del": 1,
    "routing_on_or_off": 0.5,
    "route_add_or_del": 2,
}
ROUGH = GENTLE | {
    "disconnect_one": 16,
    "disconnect_peer": 6,
    "drop_connections": 1,
    "ni_add_or_del": 2,
    "net_add_or_del": 2,
    "link_down_and_up": 2,
}
REAL_LUSTRE = os.environ["LAB_BACKEND"] == "lustre"
if not REAL_LUSTRE:
    ROUGH["fake_connection"] = 40
ENDINGS = ["kill_node_b", "unload_lnet", "unload_lnds", "unconfigure", "split_and_merge_peer"]
# How many operations race with each unloading and loading of the module.
RACING_OPERATIONS = 6
# The share of each round, at its end, in which real Lustre has its default health sensitivity and retries.
WITH_HEALTH = 0.2


def reload_module(errors):
    Path(UNLOADING).touch()
    deadline = time.monotonic() + HANG_SECONDS
    while "in use" in (error := subprocess.run(["rmmod", "lnet_sysfs"], capture_output=True, text=True).stderr):
        if time.monotonic() > deadline:
            report_hang("lnet_sysfs stays in use")
        time.sleep(0.02)
    os.unlink(UNLOADING)
    errors.append(error or subprocess.run(["modprobe", "lnet_sysfs"], capture_output=True, text=True).stderr)


class Torture:
    def __init__(self, options, harmless):
        self.options, self.harmless = options, harmless
        self.readers = Readers()
        # Or the readers and the traffic would leave an emulated machine little time for the operations.
        os.nice(-10)
        self.chance = random.Random(options.seed)
        self.log = open(f"{os.environ['LAB_OUT']}/operations-{os.environ['LAB_NODE']}.log", "w", buffering=1)
        self.shell = Shell(self.note)
        self.operations = Operations(self.shell, self.chance)
        self.done, self.seconds = collections.Counter(), collections.Counter()
        self.cycles = self.with_health = self.under_lockdep = 0
        self.healths = []

    def note(self, text):
        print(f"{time.monotonic():.3f} {text}", file=self.log)

    def perform(self, name):
        start = time.monotonic()
        self.note(name)
        self.done[name] += getattr(self.operations, name)()
        self.seconds[name] += time.monotonic() - start

    def perform_any(self, weights):
        self.perform(self.chance.choices(list(weights), list(weights.values()))[0])

    def cycle_module(self, weights):
        self.note("cycle_module")
        errors = []
        thread = threading.Thread(target=reload_module, args=(errors,), daemon=True)
        thread.start()
        for _ in range(RACING_OPERATIONS):
            time.sleep(self.chance.uniform(0, 0.05))
            self.perform_any(weights)
        thread.join(2 * HANG_SECONDS)
        if thread.is_alive():
            report_hang("unloading or loading lnet_sysfs")
        if errors != [""]:
            sys.exit(f"unloading or loading lnet_sysfs failed: {errors}")
        self.cycles += 1

    def cycles_due(self, done):
        """They run half a round ahead."""
        return self.options.cycles * (done + self.options.round / 2) // self.options.operations

    def mix(self, weights, until):
        while (done := self.done.total()) < until:
            if self.cycles < min(self.cycles_due(done), self.options.cycles):
                self.cycle_module(weights)
            self.perform_any(weights)
            self.readers.check()
        if self.shell.run("lockdep_is_on"):
            self.under_lockdep = self.done.total()

    def mix_with_health(self, until):
        """Failed messages now lower the health of NIs, are sent again, and start recovery."""
        start = self.done.total()
        self.shell.must("health_on")
        while (done := self.done.total()) < until:
            self.mix(ROUGH, min(until, done + 25))
            self.healths.append(int(self.shell.must("lowest_health")))
        self.with_health += self.done.total() - start

    def check_tree(self):
        if self.options.without_module:
            return
        self.shell.must('refresh && file_is "$LNET/incomplete" 0')
        found, expected = self.operations.peers_in_tree(), self.operations.peers
        if found != expected:
            sys.exit(f"the tree has the peers {found}, but these were added: {expected}")

    def run_round(self, number):
        """Traffic must not notice the first half. In the second it may fail, but never deliver wrong data."""
        start = self.done.total()
        length = min(self.options.round, self.options.operations - start)
        self.shell.must("shorten_timeouts && traffic_start 1")
        self.mix(GENTLE, start + length // 2)
        self.shell.must("traffic_is_unharmed")
        if REAL_LUSTRE:
            self.mix(ROUGH, start + length - int(length * WITH_HEALTH))
            self.mix_with_health(start + length)
        else:
            self.mix(ROUGH, start + length)
        self.check_tree()
        self.operations.put_nis_back()
        self.shell.must("example_still_connects")
        self.shell.must("data_is_intact && on_b '. tests/torture/checks.sh && data_is_intact'")

        ending = ENDINGS[number % len(ENDINGS)]
        if ending != "kill_node_b":
            self.shell.run("traffic_stop")
        self.perform(ending)
        self.shell.run("traffic_stop")
        self.shell.must("eventually example_restore")
        Path(LNET_UNLOADING).unlink(missing_ok=True)
        self.operations.forget()

    def run(self):
        self.shell.must(". tests/torture/checks.sh")
        if self.options.without_module:
            self.shell.must("leave_module_out")
        start, rounds = time.monotonic(), 0
        while self.done.total() < self.options.operations:
            self.run_round(rounds)
            rounds += 1
            print(f"{time.monotonic() - start:.0f} s: {self.done.total()} operations, {self.cycles} load cycles")
        while self.cycles < self.options.cycles:
            self.cycle_module(self.harmless)
        if not self.options.without_module and not self.readers.have_all_read():
            sys.exit("a reader never read anything")
        files, snapshots = self.readers.stop()

        for name in sorted(self.done):
            print(f"  {name:24}{self.done[name]:6} in {self.seconds[name]:.1f} s")
        print(f"operations {self.done.total()}\nload_cycles {self.cycles}\nrounds {rounds}")
        print(f"files_read {files}\nsnapshots_read {snapshots}")
        if self.healths:
            print(f"operations_with_default_health {self.with_health}\nlowest_health_seen {min(self.healths)}")
        if os.environ["LAB_KERNEL"] == "debug":
            print(f"operations_under_lockdep_at_least {self.under_lockdep}")
        print(self.shell.must("report_devices && report_traffic && report_lockdep && check_for_leaks"))


def parse_options(has_rounds=True):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operations", type=int, default=10000)
    parser.add_argument("--cycles", type=int, default=200, help="times to unload and load lnet_sysfs")
    if has_rounds:
        parser.add_argument("--round", type=int, default=1000, help="operations between rebuilds of the example")
    parser.add_argument("--without-module", action="store_true", help="to see whether a fault is Lustre's own")
    arguments = parser.parse_args()
    if arguments.without_module:
        arguments.cycles = 0
    sys.stdout.reconfigure(line_buffering=True)
    print(f"seed {arguments.seed}\nback_end {os.environ['LAB_BACKEND']}\nkernel {os.environ['LAB_KERNEL']}")
    return arguments


if __name__ == "__main__":
    Torture(parse_options(), GENTLE).run()
