#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Measure "cx2ctl fabric check" against its targets, on three-level fat trees.

Prints a Markdown table, or with --json a list of rows. Exits with 1 if a
target is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fabric"))
from cabling import CX2CTL, ROOT, fat_tree, ibsim, report  # noqa: E402

RUNS = 9


def measure(argv, folder, env=None):
    """Returns one run's seconds on the clock and on the CPU."""
    start = time.monotonic()
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                               cwd=folder, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, argv
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime


def peak_mib(argv):
    """By GNU time, since a child of this large process inherits its peak."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *argv], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    return int(done.stderr) / 1024


def from_files(folder, pods):
    cables = fat_tree(pods)
    plan, dump = folder / f"{pods}.xlsx", cables.dump(folder / f"{pods}.dump")
    report("export", cables.csv(folder / "plan.csv"), "-o", plan)
    argv = [CX2CTL, "fabric", "check", plan, "--scan", dump]
    seconds = statistics.median(measure(argv, folder)[1] for _ in range(RUNS))
    return plan, dump, seconds, peak_mib(argv)


def live(folder, plan, dump):
    """The best of alternating runs: other work on the host only ever adds time."""
    with ibsim(dump) as env:
        runs = [[measure(argv, folder, env)[0]
                 for argv in ([CX2CTL, "fabric", "check", plan], ["ibnetdiscover"])]
                for _ in range(RUNS)]
    return map(min, zip(*runs))


def rows(folder):
    """Yields what was measured, its value, its unit, and the most that it may be."""
    plan, dump, seconds, mib = from_files(folder, 16)
    yield "Check 12,288 cables from files: CPU time", seconds, "s", 0.25
    yield "Check 12,288 cables from files: peak memory", mib, "MiB", 50
    _, _, large_seconds, large_mib = from_files(folder, 160)
    yield "Ten times the cables: CPU time", large_seconds / seconds, "times", 13
    yield "Ten times the cables: peak memory", large_mib / mib, "times", 13
    ours, theirs = live(folder, plan, dump)
    yield "Live check of 12,288 cables on ibsim", ours, "s", None
    yield "ibnetdiscover on the same", theirs, "s", None
    yield "Live check over ibnetdiscover", ours / theirs, "times", 1.1


def main():
    subprocess.run(["make", "-s", "cx2ctl"], cwd=ROOT, check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        results = [{"name": name, "value": float(f"{value:.3g}"), "unit": unit, "limit": limit,
                    "met": limit is None or value <= limit}
                   for name, value, unit, limit in rows(Path(folder))]
    if "--json" in sys.argv:
        print(json.dumps(results, indent=1))
    else:
        print("| cx2ctl fabric | Measured | At most |\n|---|---|---|")
        for row in results:
            print(f"| {row['name']} | {row['value']:g} {row['unit']} | {row['limit'] or ''}"
                  f"{'' if row['met'] else ' (missed)'} |")
    return not all(row["met"] for row in results)


if __name__ == "__main__":
    sys.exit(main())
