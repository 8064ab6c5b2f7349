#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Makes the small recordings that the tests replay, from those of a scorecard.

Usage: keep.py SCORECARD DESTINATION LNETSTAT

Each keeps half a minute at most: up to 15 s after a fault, or the end of a healthy run.
"""

import datetime
import gzip
import json
import pathlib
import subprocess
import sys

AFTER_A_FAULT = 15
LONGEST = 31


def main(scorecard, destination, lnetstat):
    def run(*arguments):
        return subprocess.run([lnetstat, *arguments], check=True, stdout=subprocess.PIPE).stdout

    lines = []
    for answers in sorted(pathlib.Path(scorecard).glob("*/answers")):
        for node, injected, *wanted in sorted(map(str.split, answers.read_text().splitlines())):
            recording = answers.parent / f"{node}.snapshot.lnetrec"
            ended = json.loads(run("describe", "--json", "--from", recording))["recording"]["ended"]
            end = datetime.datetime.fromisoformat(ended).timestamp()
            if wanted[0] != "none":
                end = float(injected) + AFTER_A_FAULT
            name = f"{answers.parent.name}.{node}.lnetrec.gz"
            kept = run("bundle", "--from", recording, "--at", f"@{end - LONGEST}", "--until", f"@{end}", "-")
            pathlib.Path(destination, name).write_bytes(gzip.compress(kept, mtime=0))
            lines.append(f"{name} {' '.join(wanted)}\n")
    pathlib.Path(destination, "answers").write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
