# SPDX-License-Identifier: GPL-2.0
"""On the host: how often `fleet doctor` names a simulated fault first, and what that costs.

Usage: fleet.py LNETSTAT [SEEDS [CLIENTS [FIRST_SEED]]]
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "lib"))
import recorded_faults
from simulated_site import FAULTS, Site, dead_server

MEASURE = """import os, sys
usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
print(usage.ru_maxrss, usage.ru_utime + usage.ru_stime, file=sys.stderr)"""


def diagnose(lnetstat, site):
    """Returns the findings, the MiB and the CPU seconds."""
    with tempfile.NamedTemporaryFile("w") as views:
        views.writelines(site.lines())
        views.flush()
        # A child of this process would start with this one's peak of memory, so a new one measures.
        command = [sys.executable, "-Sc", MEASURE, lnetstat, "fleet", "doctor", "--json", views.name]
        done = subprocess.run(command, capture_output=True, check=True)
    kib, seconds = map(float, done.stderr.splitlines()[-1].split())
    return json.loads(done.stdout)["findings"], kib / 1024, seconds


def expanded(node_set):
    hosts = set()
    for prefix, ranges in re.findall(r"([a-z]+)\[?([\d,-]*\d)", node_set):
        for part in ranges.split(","):
            first, _, last = part.partition("-")
            hosts |= {f"{prefix}{number:0{len(first)}}" for number in range(int(first), int(last or first) + 1)}
    return hosts


def names(finding, culprits):
    """Whether it names culprits, and nothing else."""
    right = {
        name
        for culprit in culprits
        for name in ([culprit] if isinstance(culprit, str) else [culprit.host, *culprit.nids])
    }
    return (expanded(finding["hosts"]) or set(finding["nids"]) or {finding["object"]}) <= right


def simulate(seed, fault, **size):
    site = Site(f"{seed} {fault and fault.__name__}", **size)
    site.add_noise()
    return site, fault(site) if fault else []


def main(lnetstat, seeds="8", clients="25000", first_seed="2"):
    seeds, clients = range(int(first_seed), int(first_seed) + int(seeds)), int(clients)
    named = alone = false_alarms = peak = 0
    faults = recorded_faults.faults(lnetstat) + FAULTS
    for fault in faults:
        for seed in seeds:
            site, culprits = simulate(seed, fault, clients=clients)
            findings, mib, _ = diagnose(lnetstat, site)
            is_named = bool(findings) and names(findings[0], culprits)
            others = [found for found in findings if found["severity"] != "notice" and not names(found, culprits)]
            named, alone, peak = named + is_named, alone + (is_named and not others), max(peak, mib)
            if others or not is_named:
                print(f"# {fault.__name__}, seed {seed}: {(others or findings or [{}])[0].get('summary')}"[:220])
    healthy = range(seeds.start * 5, seeds.stop * 5)
    for seed in healthy:
        findings, _, _ = diagnose(lnetstat, simulate(seed, None, clients=clients)[0])
        if findings and findings[0]["severity"] != "notice":
            false_alarms += 1
            print(f"# healthy, seed {seed}: {findings[0]['summary']}"[:220])
    print(f"faults {len(faults) * len(seeds)}\nnamed_first {named}\nnamed_first_without_another_alarm {alone}")
    print(f"healthy {len(healthy)}\nfalse_alarms {false_alarms}\npeak_mib {peak:.0f}")

    sizes = [{"clients": clients}, {"servers": 30, "routers": 10, "clients": clients // 10}]
    sites = [simulate(0, dead_server, **size)[0] for size in sizes]
    rounds = [[diagnose(lnetstat, site)[2] for site in sites] for _ in range(5)]
    whole_input, tenth_input = (sum(map(len, site.lines())) for site in sites)
    print(f"cpu_seconds {statistics.median(whole for whole, _ in rounds):.2f}")
    print(f"cpu_vs_a_tenth_of_the_nodes {statistics.median(whole / tenth for whole, tenth in rounds):.1f}")
    print(f"input_vs_a_tenth_of_the_nodes {whole_input / tenth_input:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
