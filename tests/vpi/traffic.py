# SPDX-License-Identifier: GPL-2.0-only
"""Checked traffic between two blades, with the standard tools."""

import hashlib
import os
import re

import pytest

from lab.testing import OURS, STOCK

PINGPONG_PORT = 18515
TRANSFER_PORT = 5001

# Stock takes each test that it has the feature for, which proves the model.
BOTH_DRIVERS = pytest.mark.parametrize("spec", [
    pytest.param(STOCK, marks=pytest.mark.soak, id="stock"), pytest.param(OURS, id="cx2")])


def pingpong(program, client, server, size=4096):
    """Run ibv_rc_pingpong or ibv_ud_pingpong between two card ports."""
    def command(port):
        return (f"{program} --chk --events --iters 20 --size {size} "
                f"--ib-dev {port.card.rdma} --ib-port {port.number}")

    listener = server.blade.start(command(server))
    server.blade.wait_until(f"listening {PINGPONG_PORT}")
    # The two ends first meet over TCP.
    output = client.blade.sh(f"{command(client)} {ip_port(server.blade).address}")
    assert f"{2 * 20 * size} bytes in" in output
    assert "invalid data" not in output + listener.wait().stdout


def ip_port(blade):
    """Return a port that carries IP: Ethernet if there is one, else IPoIB."""
    return next((port for port in blade.ports if port.type == "eth"), blade.ports[0])


def ping(source, target, size=56):
    source.blade.run(f"ping -c 3 -i 0.01 -w 60 -M do -s {size} "
                     f"-I {source.address} {target.address}")


def transfer(lab, source, target, size=2 << 20):
    """Send random bytes over TCP, and compare hashes of what was sent and came."""
    (lab.scratch / "sent").write_bytes(os.urandom(size))
    receiver = target.blade.start(
        f"socat -u -b 65536 TCP-LISTEN:{TRANSFER_PORT},reuseaddr - | md5sum")
    target.blade.wait_until(f"listening {TRANSFER_PORT}")
    source.blade.run(f"socat -u -b 65536 /scratch/sent TCP:{target.address}:{TRANSFER_PORT}")
    expected = hashlib.md5((lab.scratch / "sent").read_bytes()).hexdigest()
    assert receiver.wait().stdout.split()[0] == expected


def field(text, name):
    """Return the value on a tool's "name: value" line."""
    return re.search(rf"^\s*{name}:\s*(.*)$", text, re.M)[1].strip()
