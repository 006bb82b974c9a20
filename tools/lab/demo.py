# SPDX-License-Identifier: GPL-2.0-only
"""make demo: mlx_cx2 in two blades, shown with the standard tools."""

import sys
import textwrap

from .blade import Blade
from .cache import say
from .chassis import Lab
from .cli import report_errors
from .errors import LabError
from .spec import BladeSpec

PINGPONG = "ibv_rc_pingpong -c -e -n 100"
PINGPONG_PORT = 18515


def _heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def _show(blade: Blade, command: str) -> str:
    print(f"{blade.name}# {command}", flush=True)
    output = blade.run(command).stdout.rstrip()
    if output:
        print(textwrap.indent(output, "    "), flush=True)
    return output


def _show_types(blade: Blade) -> None:
    _show(blade, f"grep . {blade.card().sysfs}/mlx4_port[12]")


def _load(lab: Lab) -> None:
    _heading("One modprobe brings the card up")
    for blade in lab.blades:
        print(f"{blade.name}# modprobe mlx_cx2", flush=True)
    lab.load([BladeSpec("cx2")] * len(lab.blades))
    first = lab.blade(1)
    _show(first, "dmesg --notime | grep mlx_cx2")
    _show(first, f"lspci -vv -s {first.card().pci} | "
          "sed -n '1p; /Vital/,/End/p; /LnkSta:/p; /driver in use/p'")

    _heading("Port 1 has sensed InfiniBand, and port 2 Ethernet")
    lab.up()
    _show_types(first)
    _show(first, "ibv_devinfo")
    _show(first, "ip -brief address")


def _talk(first: Blade, second: Blade) -> None:
    _heading("RDMA over InfiniBand, with the data checked")
    print(f"{second.name}# {PINGPONG} &")
    server = second.start(PINGPONG)
    second.wait_until(f"listening {PINGPONG_PORT}")
    _show(first, f"{PINGPONG} {second.port(2).address}")
    if "invalid data" in server.wait().stdout:
        raise LabError("the data arrived damaged")

    _heading("IP over Ethernet")
    _show(first, f"ping -c 3 -i 0.2 {second.port(2).address}")


def _change_types(lab: Lab) -> None:
    first = lab.blade(1)
    _heading("An InfiniBand switch replaces the Ethernet one, and port 2 follows")
    print("chassis# bay B2 ddr", flush=True)
    lab.chassis("bay B2 ddr")
    for blade in lab.blades:
        blade.port(2).wait_for_type("ib")
    lab.up()
    _show_types(first)
    _show(first, "rdma link")

    _heading("An explicit choice beats sensing")
    _show(first, f"echo eth >{first.port(2).type_file}")
    _show_types(first)
    _show(first, "devlink port")


def main() -> int:
    say("starting two blades: InfiniBand in bay B1, Ethernet in bay B2")
    with Lab([BladeSpec("none")] * 2, {"B1": "ddr", "B2": "eth"}, up=False) as lab:
        _load(lab)
        _talk(*lab.blades)
        _change_types(lab)
        if problems := lab.take_problems():
            raise LabError("\n".join(problems))
    _heading("Done, with no kernel warning and no rule of the chip broken")
    print("The cards were emulated. tools/cx2lab shell opens a shell in a blade.")
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
