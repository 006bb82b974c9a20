# SPDX-License-Identifier: GPL-2.0-only
"""UCX, which Open MPI prefers, needs nothing but the distribution's own libraries."""

import re

import pytest

from lab.testing import OURS


@pytest.mark.soak
def test_ucx_finds_both_ports(boot):
    report = boot(OURS).blade(1).sh("ucx_info -d")
    found = set(re.findall(r"Transport: (\w+_verbs)\n#\s+Device: (\S+)", report))
    assert {("rc_verbs", "mlx4_0:1"), ("ud_verbs", "mlx4_0:1"), ("rc_verbs", "mlx4_0:2")} <= found
