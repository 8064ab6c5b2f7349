# SPDX-License-Identifier: GPL-2.0
"""On the host: the CPU time that doctor takes for each recording, beyond that of reading its samples.

Usage: time_doctor.py LNETSTAT RECORDING...
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path


def cpu_seconds(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in range(3):
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def main(lnetstat, *recordings):
    for recording in recordings:
        # `events` decodes every sample, and does nothing with the peers.
        rounds = [[cpu_seconds(lnetstat, name, "--from", recording) for name in ("doctor", "events")] for _ in range(5)]
        name = Path(recording).stem
        print(f"{name}.cpu_vs_reading {statistics.median(whole / reading for whole, reading in rounds):.2f}")
        print(
            f"{name}.cpu_seconds_beyond_reading {statistics.median(whole - reading for whole, reading in rounds):.2f}"
        )


main(*sys.argv[1:])
