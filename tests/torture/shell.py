# SPDX-License-Identifier: GPL-2.0
"""Long-lived helper processes, since starting one for each operation would be slow."""

import os
import re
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

    def __init__(self):
        self.bash = subprocess.Popen(["bash"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.output = ""
        self.must('. "$LAB_TOP/tests/lib/test.sh"')

    def run(self, command):
        """Returns whether the command succeeded."""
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


class Lnetctl:
    """A stock lnetctl that takes commands on its input, and exits if one fails."""

    def __init__(self):
        command = ["stdbuf", "-oL", "/usr/sbin/lnetctl"]
        self.tool = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def must(self, command):
        self.tool.stdin.write(f"{command}\nversion\n".encode())
        answer = b""
        while not re.search(rb"lnetctl \d.*\n", answer):
            if not select.select([self.tool.stdout], [], [], HANG_SECONDS)[0]:
                report_hang(f"lnetctl {command}")
            answer += self.tool.stdout.read(4096) or sys.exit(f"failed: lnetctl {command}\n{answer.decode()}")
