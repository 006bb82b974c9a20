# SPDX-License-Identifier: GPL-2.0-only
"""Runs the KUnit suites beside this file, which are built into the module."""

import re
from dataclasses import replace
from pathlib import Path

from lab.testing import OURS

WITH_KUNIT = replace(OURS, kernel="debug", cards=(), kernel_args="kunit.enable=1")


def test_kunit(boot):
    cases = [case for source in Path(__file__).parent.glob("*.c") for case in
             re.findall(r"KUNIT_CASE\w*\((\w+)", source.read_text())]
    assert cases

    blade = boot(WITH_KUNIT, fresh=True).blade(1)
    results = blade.sh("cat /sys/kernel/debug/kunit/*/results")
    assert "not ok" not in results, results
    passed = re.findall(r"^ +ok \d+ (\w+)$", results, re.M)
    assert not set(cases) - set(passed), results
