#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Scores lnetstat doctor on recorded incidents.

Usage: score.py LNETSTAT DIRECTORY [REGEX]

For every second of each recording it runs a plain doctor that ends then, and looks at the first finding.
"""

import dataclasses
import datetime
import json
import pathlib
import re
import statistics
import subprocess
import sys

IN_TIME = 15
WAYS = {"snapshot": "with the module", "ioctl": "without it"}


@dataclasses.dataclass
class View:
    """One incident, as one node recorded it in one way."""

    name: str
    is_fault: bool
    runs: list  # of (seconds from the injection to its last sample, its answer or None, whether that is right)

    def seconds(self):
        """When it was first right."""
        return next((time for time, _, is_right in self.runs if time > 0 and is_right), None)

    def later(self):
        return [is_right for time, _, is_right in self.runs if self.seconds() is not None and time >= self.seconds()]

    def is_right(self):
        """It is named in time, and then by at least four runs in five."""
        return self.seconds() is not None and self.seconds() <= IN_TIME and statistics.mean(self.later()) >= 0.8

    def healthy_runs(self):
        return [answer for time, answer, _ in self.runs if time <= 0 or not self.is_fault]

    def timeline(self):
        changes = [run for index, run in enumerate(self.runs) if index == 0 or run[1] != self.runs[index - 1][1]]
        return "; ".join(f"{time:.0f} s {' '.join(answer or ['silent'])}" for time, answer, _ in changes)


def answer_of(diagnosis):
    if diagnosis["status"] == "ok":
        return None
    if diagnosis["status"] == "unknown":
        return ("unknown", "-", "-")
    first = diagnosis["findings"][0]
    portal = f"portal-{first['portal']}" if "portal" in first else None
    return (first["cause"], first.get("object_nid") or portal or first["object"].split()[-1], first["end"])


def runs_of(lnetstat, recording, injected, wanted):
    for offset in range(10_000):
        command = [lnetstat, "doctor", "--json", "--from", recording, "--at", str(offset), "--duration", "1ms"]
        diagnosis = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        if diagnosis.get("samples", 0) < 5:
            if offset == 0:
                sys.exit(f"{recording}: {diagnosis}")
            return
        answer = answer_of(diagnosis)
        is_right = answer is not None and all(
            part in choices.split("|") for part, choices in zip(answer, wanted, strict=True)
        )
        yield datetime.datetime.fromisoformat(diagnosis["ended"]).timestamp() - injected, answer, is_right


def views_of(lnetstat, directory, pattern, way):
    for answers in sorted(directory.glob("*/answers")):
        if re.search(pattern, answers.parent.name):
            for node, injected, *wanted in map(str.split, answers.read_text().splitlines()):
                runs = runs_of(lnetstat, answers.parent / f"{node}.{way}.lnetrec", float(injected), wanted)
                yield View(f"{answers.parent.name} on {node}", wanted[0] != "none", list(runs))


def report(title, views):
    print(f"# {title}")
    for view in views:
        is_good = not any(view.healthy_runs()) and (view.is_right() or not view.is_fault)
        time = "" if view.seconds() is None else f", in {view.seconds():.0f} s"
        print(f"{'right' if is_good else 'WRONG'}  {view.name}{time}{'' if is_good else ': ' + view.timeline()}")
    faults = [view for view in views if view.is_fault]
    times = [view.seconds() for view in faults if view.is_right()]
    healthy = [answer for view in views for answer in view.healthy_runs()]
    alarmed = sum(any(answer for time, answer, _ in view.runs if 0 < time <= IN_TIME) for view in faults)
    misled = sum(
        not next((is_right for time, answer, is_right in view.runs if time > 0 and answer), True) for view in faults
    )
    soon = f", after {statistics.median(times):.0f} s at the median and {max(times):.0f} s at most" if times else ""
    return (
        f"{title}: {len(times)} of {len(faults)} right{soon}; {alarmed} raised some alarm in {IN_TIME} s; "
        f"the very first alarm was wrong for {misled}; "
        f"{sum(map(bool, healthy))} false alarms in {len(healthy)} healthy runs"
    )


def main(lnetstat, directory, pattern="."):
    lines = [
        report(title, list(views_of(lnetstat, pathlib.Path(directory), pattern, way))) for way, title in WAYS.items()
    ]
    print("", *lines, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
