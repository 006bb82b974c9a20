# SPDX-License-Identifier: GPL-2.0-only
"""Cards with no QEMU around them, at each stage of coming up."""

import pytest

from bare_driver import Driver


@pytest.fixture
def card():
    """Makes a card from options. A violation that the test did not expect fails it."""
    made = []

    def make(options=""):
        made.append(Driver(options))
        return made[-1]

    yield make
    for driver in made:
        driver.close()
        assert driver.violations == []


@pytest.fixture
def cold(card):
    return card()


@pytest.fixture
def hca(cold):
    return cold.start()


@pytest.fixture
def eth(hca):
    """An Ethernet QP on an open port."""
    hca.open_ethernet()
    return hca.qp().start()
