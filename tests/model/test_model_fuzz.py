# SPDX-License-Identifier: GPL-2.0-only
"""The model runs inside QEMU, so no nonsense from a guest may crash it."""

import random

import pytest

from bare_driver import MAC, MLX, OPCODES, RC, UD, Ring
from bare_host import PAGE


def spoil(rng, data):
    data = bytearray(data)
    for _ in range(rng.randrange(4)):
        data[rng.randrange(min(len(data), 0x100))] = rng.choice([0, 0xff, rng.randrange(256)])
    return data


def send_nonsense(rng, driver, qp):
    body = rng.choice([rng.randbytes(16 * rng.randrange(20)), driver.payload * rng.randrange(9)])
    start = qp.address + qp.head % 64 * 64
    if start + len(body) + 16 <= qp.address + PAGE:
        driver.write(start, spoil(rng, qp.post(body, rng.choice([0x0a, rng.randrange(32)]))))
    else:
        qp.post(b"", 0)
    qp.ring()


def receive_nonsense(rng, driver, qp):
    qp.post_receive()
    kind = rng.choice([b"\x08\0\x45\0\0\x28", b"\x86\xdd\x60", b"\x81\0", b"\x89\x15"])
    driver.receive(spoil(rng, MAC * 2 + kind + rng.randbytes(rng.randrange(200))))


def command_nonsense(rng, driver, qp):
    name = rng.choice([name for name in OPCODES if name not in ("CLOSE_HCA", "UNMAP_ICM")])
    given = rng.choice([qp.context(), driver.cq_context(driver.spare), driver.hca_context()])
    modifier = rng.choice([qp.number, qp.cq.number, 1, 17, 0x200, rng.randrange(1 << 32)])
    driver.command(name, spoil(rng, given), modifier, op=rng.randrange(3))


def restart(rng, driver, qp):
    driver.command("TO_RESET", 0, qp.number, op=2)
    qp.head = qp.posted = 0
    qp.stamp()
    for command in "RST2INIT", "INIT2RTR", "RTR2RTS":
        driver.command(command, spoil(rng, qp.context()), qp.number)


def ring_nonsense(rng, driver, qp):
    page = rng.choice([7, 128, 1024 + 128]) * PAGE
    driver.store(2, page + rng.choice([0, 8, 0x10, 0x20, 0x800]), rng.randbytes(8))


@pytest.mark.parametrize("seed", range(8))
def test_card_survives_nonsense(cold, seed):
    rng = random.Random(seed)
    cold.start(b0=seed % 2).open_ethernet()
    cold.payload, cold.spare = cold.data(rng.randbytes(100)), Ring(cold, 0, 4)
    qps = [cold.qp(number, service).start()
           for number, service in ((0x100, MLX), (0x101, RC), (0x102, UD), (0x42, MLX))]
    for _ in range(1500):
        rng.choice([send_nonsense, receive_nonsense, command_nonsense, restart,
                    ring_nonsense])(rng, cold, rng.choice(qps))
        cold.sleep(1)
    assert cold.violations
    assert cold.reset().command("QUERY_FW") == 0
    assert cold.control("audit")["held"] == []
    cold.violations.clear()
