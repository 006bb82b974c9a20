# SPDX-License-Identifier: GPL-2.0-only
"""Names for the addresses in a guest's kernel and modules."""

import bisect
import functools
import re
from dataclasses import dataclass
from pathlib import Path

from lab import boot, kernel
from lab.cache import BUILD, call, entry

DRIVER_MODULES = ("mlx_cx2", "mlx4_core", "mlx4_en", "mlx4_ib")
LIST_SECTIONS = """
cd /sys/module
for file in */sections/.text*; do
    read -r address <$file
    echo ${file%%/*} ${file##*/} $address
done"""
FUNCTION = re.compile(r"^([0-9a-f]{16}) .{6}F (\S+)\t([0-9a-f]{16}) (?:\.hidden )?(\S+)$", re.M)


@dataclass(frozen=True, order=True)
class Symbol:
    address: int
    name: str
    module: str = ""
    section: str = ""
    # In the module's file.
    offset: int = 0
    size: int = 0

    @property
    def in_driver(self):
        return self.module in DRIVER_MODULES


UNKNOWN = Symbol(0, "(user space)")


@functools.cache
def module_file(name):
    if name == "mlx_cx2":
        return BUILD / "module/debian/mlx_cx2.ko"
    modules = boot.files(kernel.get("debian")).modules
    for line in (modules / "modules.dep").read_text().splitlines():
        path = Path(line.partition(":")[0])
        if path.stem.replace("-", "_") == name:
            return modules / path
    return None


@functools.cache
def _functions(module):
    path = module_file(module)
    return FUNCTION.findall(call("objdump", "-t", path)) if path else []


def _kernel_symbols(blade):
    """Debian's image has none, and a guest takes seconds to list them."""
    def fetch(folder):
        blade.run("cat /proc/kallsyms >/scratch/kallsyms")
        (folder / "kallsyms").write_text((blade.folder / "scratch/kallsyms").read_text())

    listing = entry(f"kallsyms-{kernel.get('debian').release}", fetch) / "kallsyms"
    return [Symbol(int(address, 16), name) for address, name in
            re.findall(r"^(\w+) [tTW] (?!__pfx_)(\S+)$", listing.read_text(), re.M)]


class Symbols:
    """The functions of a guest, with the modules that it has loaded now."""

    def __init__(self, blade):
        self.all = _kernel_symbols(blade)
        for line in blade.sh(LIST_SECTIONS).splitlines():
            module, section, base = line.split()
            self.all += [
                Symbol(int(base, 16) + int(offset, 16), name, module, section, int(offset, 16),
                       int(size, 16))
                for offset, where, size, name in _functions(module)
                if where == section and not name.startswith("__pfx_")]
        self.all.sort(key=lambda symbol: symbol.address)
        self._addresses = [symbol.address for symbol in self.all]

    def at(self, address):
        index = bisect.bisect_right(self._addresses, address)
        symbol = self.all[index - 1] if index else UNKNOWN
        if symbol.size and address >= symbol.address + symbol.size:
            return Symbol(0, "(BPF or the load's module)")
        return symbol

    def driver_text(self):
        """Returns the start and end of each section of the driver's code."""
        ranges = {}
        for symbol in self.all:
            if symbol.in_driver:
                start, _ = ranges.get((symbol.module, symbol.section), (symbol.address, 0))
                ranges[symbol.module, symbol.section] = start, symbol.address + symbol.size
        return ranges.values()
