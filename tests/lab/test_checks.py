# SPDX-License-Identifier: GPL-2.0-only
"""The checks that follow every test can fail: each meets a planted bug."""

import shutil
from dataclasses import replace
from pathlib import Path

from lab import health, kernel
from lab.cache import call
from lab.chassis import Lab
from lab.testing import OURS

# Lockdep goes first, since KASAN's report switches it off.
REPORTS = {
    "invert_locks": "possible circular locking dependency",
    "use_after_free": "KASAN: slab-use-after-free",
    "shift_too_far": "UBSAN: shift-out-of-bounds",
    "sleep_while_atomic": "sleeping function called from invalid context",
    "unmap_wrong_size": "DMA-API",
}


def test_planted_bugs_are_noticed():
    with Lab([replace(OURS, driver="stock", kernel="debug")], up=False, load=False) as lab:
        blade = lab.blade(1)
        folder = shutil.copytree(Path(__file__).parent / "planted", lab.scratch / "planted")
        call("make", "-C", kernel.get("debug").kdir, f"M={folder}", "modules")
        assert lab.take_problems() == []

        for bug, report in REPORTS.items():
            blade.run(f"insmod /scratch/planted/planted.ko bug={bug}; rmmod planted")
            problem, = lab.take_problems()
            assert report in problem

        blade.run("insmod /scratch/planted/planted.ko bug=leak")
        problem, = health.leaks([blade])
        assert "unreferenced object" in problem and "[planted]" in problem

        blade.load("stock")
        assert health.held(blade)
