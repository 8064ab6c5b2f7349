# SPDX-License-Identifier: GPL-2.0
"""On the host: the size of recordings of a simulated node, and the cost of opening the end of a day.

Usage: recording.py LNETSTAT
"""

import gzip
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

REAL = Path(__file__).parents[2] / "tools/lnetstat/tests/data/incidents/healthy_under_full_load.a.lnetrec.gz"
DAY = 86_400
# The peers, those of them that are active, whether those differ each second, and the seconds.
SCENES = {
    "at_rest": (25_000, 0, "same", 3599),
    "the_same_5_percent": (25_000, 1250, "same", 300),
    "another_5_percent_each_second": (25_000, 1250, "others", 300),
}


def cpu_seconds(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in range(3):
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def main(lnetstat):
    with tempfile.TemporaryDirectory() as directory:
        real, made = Path(directory, "real"), Path(directory, "made")
        real.write_bytes(gzip.decompress(REAL.read_bytes()))

        def simulate(*scene):
            """Returns the bytes of a sample in format 1."""
            command = [Path(lnetstat).with_name("examples") / "simulate_node", real, made, *map(str, scene)]
            return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

        def end_vs_start(name, seconds):
            spans = [("--at", f"{start}s", "--until", f"{start + 10}s") for start in (0, seconds - 11)]
            rounds = [[cpu_seconds(lnetstat, "doctor", "--from", made, *span) for span in spans] for _ in range(7)]
            print(f"{name}.doctor_at_the_end_vs_start {statistics.median(end / start for start, end in rounds):.2f}")

        for name, scene in SCENES.items():
            old, new = simulate(*scene), made.stat().st_size / scene[-1]
            print(f"{name}.mb_a_day {new * DAY / 1e6:.0f}\n{name}.format_1_mb_a_day {old * DAY / 1e6:.0f}")
            print(f"{name}.format_1_vs_2 {old / new:.0f}")
            end_vs_start(name, scene[-1])
        simulate(100, 5, "same", DAY)
        end_vs_start("a_day_of_100_peers", DAY)


main(*sys.argv[1:])
