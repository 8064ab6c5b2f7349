# SPDX-License-Identifier: GPL-2.0
"""A long-lived shell, since starting one for each operation would be slow."""

import os
import select
import subprocess
import sys

SLOW = int(os.environ["LAB_SLOW"])
HANG_SECONDS = 200 * SLOW


def report_hang(what):
    """Has the kernel log its blocked tasks."""
    with open("/proc/sysrq-trigger", "w") as trigger:
        trigger.write("w")
    print(f"hang: {what}", file=sys.stderr, flush=True)
    os._exit(1)


class Shell:
    """A bash with the lab's functions loaded."""

    def __init__(self, note=lambda command: None):
        self.note = note
        self.bash = subprocess.Popen(["bash"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.output = ""
        self.must('. "$LAB_TOP/tests/lib/test.sh"')

    def run(self, command):
        """Returns whether the command succeeded."""
        self.note(f"$ {command}")
        self.bash.stdin.write(f"{{ {command}; }} 2>&1 </dev/null; printf '\\0%03d' $?\n".encode())
        answer = b""
        while answer[-4:-3] != b"\0":
            if not select.select([self.bash.stdout], [], [], HANG_SECONDS)[0]:
                report_hang(command)
            answer += self.bash.stdout.read(4096) or sys.exit(f"the shell died in: {command}")
        self.output = answer[:-4].decode(errors="replace").strip()
        return answer.endswith(b"000")

    def must(self, command):
        if not self.run(command):
            sys.exit(f"failed: {command}\n{self.output}")
        return self.output
