# SPDX-License-Identifier: GPL-2.0-only
import subprocess

import pytest

from cabling import ROOT, leaf_spine


@pytest.fixture(scope="session", autouse=True)
def built_cx2ctl():
    subprocess.run(["make", "-s", "cx2ctl"], cwd=ROOT, check=True)


@pytest.fixture
def cables():
    return leaf_spine()


@pytest.fixture
def plan(cables, tmp_path):
    """The workbook of `cables`, made before a test disturbs them."""
    return cables.workbook(tmp_path / "plan.xlsx")
