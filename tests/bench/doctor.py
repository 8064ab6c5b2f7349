# SPDX-License-Identifier: GPL-2.0
"""The memory and the CPU time of `lnetstat doctor` with many peers, at rest and when all of them have trouble.

Each scene also leaves five samples in $LAB_OUT, so that the host can time the diagnosis without emulation.
"""

import json
import os
import subprocess
import threading

from measure import LOCAL_NID, SIZES, add_peers, address, announce, figure, output, standin

SIZE = SIZES[-1]
FIRST = f"{address(0)}@o2ib"


def run(*command):
    """Returns its output and its use of resources."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        text = child.stdout.read()
        return text, os.wait4(child.pid, 0)[2]


def scene(name):
    text, usage = run("lnetstat", "doctor")
    figure(f"{name}.mib", usage.ru_maxrss / 1024)
    figure(f"{name}.rows", sum(max(1, -(-len(line) // 80)) for line in text.splitlines()))
    findings = json.loads(run("lnetstat", "doctor", "--json")[0])["findings"]
    figure(f"{name}.first_cause", findings[0]["cause"] if findings else "none")
    figure(f"{name}.causes", sum("symptom_of" not in finding for finding in findings))
    output("lnetstat", "record", "--count", "5", f"{os.environ['LAB_OUT']}/{name}.lnetrec")


def keep_all_busy(stop):
    count = 0
    while not stop.is_set():
        count += 1
        standin(f"each {SIZE} set_peer {FIRST} lpni_stats.el_recv_stats.co_put_count {count}")
        standin(f"each {SIZE} set_lnd {FIRST} {LOCAL_NID} ibc_last_send {count}")


def main():
    announce()
    # Directories take long to make, and doctor does not read them.
    output("rmmod", "lnet_sysfs")
    output("modprobe", "lnet_sysfs", "max_peers=0")
    add_peers(0, SIZE)
    scene("at_rest")

    stop = threading.Event()
    thread = threading.Thread(target=keep_all_busy, args=[stop])
    thread.start()
    scene("all_busy")
    stop.set()
    thread.join()

    for command in ["close", "fake"] * 5:
        standin(f"each {SIZE} {command} {FIRST} {LOCAL_NID}")
    scene("after_a_storm")

    standin(f"each {SIZE} close {FIRST} {LOCAL_NID} -5")
    standin(f"each {SIZE} set_peer {FIRST} lpni_txcredits -1")
    standin(f"each {SIZE} set_peer {FIRST} lpni_healthv 0")
    scene("all_down")


main()
