# SPDX-License-Identifier: GPL-2.0-only
"""What becomes of an Ethernet interface under each fault, with either driver.

Documentation/faults.md gives these outcomes.
"""

from dataclasses import replace

import pytest
from fault_rig import ASK_FIRMWARE, REPLUG, SUSPEND, async_eqn, qps

from lab.chassis import Lab
from lab.errors import LabError
from lab.testing import STOCK

pytestmark = pytest.mark.soak

KEPT = "the interface works, and has its index and address"
NEW = "the interface works once its address is set again"
DEAF = "the interface receives nothing"
GONE = "there is no interface"
PANIC = "the host panics"

# What the model is told, what the guest then does, and how that ends under stock.
FAULTS = {
    "fatal error": ("fault fatal", "", NEW),
    "command that never ends": ("fault command MAD_IFC hang", ASK_FIRMWARE, NEW),
    "late command": ("fault command MAD_IFC late=5000", ASK_FIRMWARE, KEPT),
    "refused command": ("fault command MAD_IFC", ASK_FIRMWARE, KEPT),
    "refused release": ("fault command 2RST_QP", "ethtool -G $netdev rx 512", NEW),
    "lost interrupt": ("fault command MAD_IFC no-interrupt", ASK_FIRMWARE, NEW),
    "dead MSI-X": ("fault dead-msix on", ASK_FIRMWARE, NEW),
    "CQ overrun": ("inject cq-overrun {cqn}", "", DEAF),
    "EQ overrun": ("inject eq-overrun {eqn}", ASK_FIRMWARE, NEW),
    "PCIe error": ("aer fatal", "", NEW),
    "suspend": ("", SUSPEND, NEW),
    "failed reset": ("fault semaphore on; fault fatal", "nap 20", PANIC),
    "all ones": ("fault all-ones on", "nap 20", GONE),
    "left owned": ("", "echo $pci >$card/driver/unbind\n"
                   f"cx2lab card 1B fault left-owned; {REPLUG}", GONE),
}
# The states among those faults end, as they must for any driver to go on.
PASSING = ("fault semaphore off", "fault all-ones off")
# Longer than stock takes to give up on a command, twice over.
SETTLE = "nap 200"


def receives(blade, netdev):
    def count():
        return int(blade.read(f"/sys/class/net/{netdev}/statistics/rx_packets"))

    before = count()
    blade.card().control("generate 2 count=8 burst=1 lossy=1")
    blade.run("nap 5")
    return count() >= before + 8


def suffer(lab, faults, action):
    blade = lab.blade(1)
    card, port = blade.card(), blade.port(2)
    identity = f"{port.find_netdev}; ip -o -4 address show dev $netdev"
    blade.run(f"ethtool -L {port.netdev} {'rx' if blade.driver == 'stock' else 'combined'} 1")
    before = blade.sh(identity)
    assert receives(blade, port.netdev)

    numbers = {"eqn": async_eqn(blade),
               "cqn": max(qps(blade, ethernet=1, rss=0), key=lambda qp: qp["received"])["recv_cqn"]}
    for fault in filter(None, faults.split("; ")):
        card.control(fault.format(**numbers))
    try:
        blade.run(f"card={card.sysfs} pci={card.pci}; {port.find_netdev}\n{action}", check=False)
        for command in PASSING:
            card.control(command)
        blade.run(SETTLE)
    except LabError:
        if blade.alive:
            raise
        return PANIC

    # Stock forgets the port's type with everything else.
    if blade.driver == "stock":
        blade.run(f"echo eth >{port.type_file}; nap 5", check=False)
    if blade.run(port.find_netdev, check=False).status:
        return GONE
    outcome = KEPT if blade.sh(identity) == before else NEW
    if outcome == NEW:
        port.start_interface()
    return outcome if receives(blade, port.netdev) else DEAF


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize("driver", ["cx2", "stock"])
def test_outcome(driver, name):
    faults, action, under_stock = FAULTS[name]
    under_ours = NEW if REPLUG in action else KEPT
    # The clock skips sleeps, of which stock's timeouts have minutes.
    with Lab([replace(STOCK, driver=driver, cpus=1, icount=True)], bays={"B2": "eth"}) as lab:
        outcome = suffer(lab, faults, action)
        expected = under_stock if driver == "stock" else under_ours
        assert outcome == expected, lab.blade(1).log_tail()
        assert driver == "stock" or lab.take_problems() == []
