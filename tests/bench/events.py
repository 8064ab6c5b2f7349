# SPDX-License-Identifier: GPL-2.0
"""Real connections, opened and closed as fast as they can be, against what the hooks counted."""

import time
from pathlib import Path

from measure import LOCAL_NID, O2IB, announce, figure

CONNECTIONS = 1000


def main():
    announce()
    (O2IB / "reset").write_text("\n")
    start = time.perf_counter()
    for _ in range(CONNECTIONS):
        for command in ("connect", "close"):
            Path("/proc/standin").write_text(f"{command} 192.168.2.2@o2ib {LOCAL_NID}\n")
    figure("opened", CONNECTIONS)
    figure("ms_each", 1000 * (time.perf_counter() - start) / CONNECTIONS)
    for total in ("active_connects", "closes"):
        figure(total, int((O2IB / total).read_text()))


main()
