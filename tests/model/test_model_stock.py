# SPDX-License-Identifier: GPL-2.0-only
"""The model answers to the stock driver: all of this works under it, with no violation."""

from dataclasses import replace

import pytest

from lab.spec import CardSpec
from lab.testing import STOCK

ETHERNET = {"B1": "eth", "B2": "eth"}

# One for each kind of steering.
RELEASES = ["2.7.710", "2.9.1000"]

SETTINGS = """
    ethtool -K $DEV rxvlan off txvlan off
    ip link set $DEV promisc on
    ip link set $DEV promisc off allmulticast on
    ethtool -X $DEV hfunc xor
    ethtool -L $DEV rx 1
    ethtool -G $DEV rx 256 tx 256
    ethtool --set-priv-flags $DEV blueflame off
    dcb pfc set dev $DEV prio-pfc 3:on
""".strip().splitlines()


def transfer(sender, receiver, address):
    job = receiver.start("socat -u TCP-LISTEN:7000,reuseaddr - | md5sum")
    receiver.wait_until("listening 7000")
    digest = sender.sh("head -c 2M /dev/urandom >/tmp/data; md5sum </tmp/data; "
                       f"socat -u /tmp/data TCP:{address}:7000")
    job.wait()
    assert job.stdout.strip() == digest


@pytest.mark.soak
@pytest.mark.parametrize("firmware", RELEASES)
def test_stock_ethernet(boot, firmware):
    spec = replace(STOCK, cards=(CardSpec(firmware=firmware),))
    a, b = boot(spec, STOCK, bays=ETHERNET).blades
    device = a.port(2).netdev
    for number, blade in enumerate((a, b), 1):
        blade.run(f"ip link set {blade.port(2).netdev} mtu 9000; "
                  f"ip link add link {blade.port(2).netdev} name tagged up type vlan id 40; "
                  f"ip address add 10.9.0.{number}/24 dev tagged")
    transfer(a, b, b.port(2).address)
    transfer(b, a, "10.9.0.1")
    # Stock reads the port's counters on a timer.
    a.wait_until(f"ethtool -S {device} | awk '/ (rx_prio_0|tx_novlan)_bytes/ && $2 > 2^21 "
                 "{ n++ } END { exit n != 2 }'")
    counts = dict(line.strip().split(": ") for line in a.sh(f"ethtool -S {device}").split("\n")[1:])
    assert int(counts["tso_packets"]) and int(counts["rx_csum_good"])
    assert "PASS" in a.sh(f"ethtool -t {device} offline")

    for setting in SETTINGS:
        a.run(f"DEV={device}; {setting}; ip neigh flush all; ping -c 1 -i 0.2 -w 60 10.9.0.2")
    assert a.card().control("port 2")["tx_pfc"] == 1 << 3
    a.unload()
    assert a.card().control("audit")["held"] == []
