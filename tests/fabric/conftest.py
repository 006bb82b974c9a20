# SPDX-License-Identifier: GPL-2.0-only
import pytest

from cabling import leaf_spine
from lab import build


@pytest.fixture(scope="session", autouse=True)
def built_cx2ctl():
    build.make("cx2ctl")


@pytest.fixture
def cables():
    return leaf_spine()


@pytest.fixture
def plan(cables, tmp_path):
    """The workbook of `cables`, made before a test disturbs them."""
    return cables.workbook(tmp_path / "plan.xlsx")
