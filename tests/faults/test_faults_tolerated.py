# SPDX-License-Identifier: GPL-2.0-only
"""Faults that must cost no reset."""

import random

import pytest
from fault_rig import FAILED, Load, clear_log, log, resets

from lab.testing import OURS, STOCK

ASK_FIRMWARE = "cat /sys/class/infiniband/*/ports/1/counters/port_rcv_data"
# These two say that the card is dead, and are believed.
FATAL_EVENTS = (0x08, 0x0f)


@pytest.fixture
def unharmed(boot):
    """A loaded lab, and a check that it carried on without a reset."""
    lab = boot(OURS, STOCK)
    blade = lab.blade(1)
    load = Load(lab)
    before = resets(blade)
    clear_log(blade)

    def check():
        load.ethernet_flows()
        load.rdma_works()
        assert resets(blade) == before and FAILED not in log(blade)
    return lab, check


def test_slow_refused_and_silent_commands_lost_interrupts_and_flaps(unharmed):
    lab, check = unharmed
    blade = lab.blade(1)
    card = blade.card()
    for fault in ("late=1500", "no-interrupt", "status=0x1"):
        card.control(f"fault command MAD_IFC {fault}")
        blade.run(ASK_FIRMWARE, check=False)
        assert int(blade.sh(ASK_FIRMWARE)) > 0

    card.control("fault lose-interrupts 5")
    check()
    lab.chassis("flap 1B2 20 20")
    check()


@pytest.mark.soak
def test_nonsense_events_and_answers(unharmed):
    lab, check = unharmed
    blade = lab.blade(1)
    card = blade.card()
    dice = random.Random(5)
    for kind in (kind for kind in [*range(0x40), 0xff] * 4 if kind not in FATAL_EVENTS):
        # A number far from any that is in use, since a live one would be obeyed.
        data = bytes([0, 0x7f, 0x80]) + dice.randbytes(5) + b"\x30" + dice.randbytes(15)
        card.control(f"inject event {kind} {dice.randrange(256)} {data.hex()}")
    for seed in range(1, 6):
        card.control(f"fault command MAD_IFC garbage={seed}")
        blade.run(ASK_FIRMWARE, check=False)
    check()
    assert len(log(blade).splitlines()) < 30
