# SPDX-License-Identifier: GPL-2.0-only
"""Getting everything ready that a set of blades needs."""

from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

from . import boot, build, host, kernel, qemu, rootfs
from .spec import BladeSpec


def _guests(specs: Sequence[BladeSpec]) -> None:
    rootfs.image()
    for spec in specs:
        boot.files(kernel.get(spec.kernel))


def blades(specs: Sequence[BladeSpec]) -> None:
    host.prepare("lab")
    # The guests' part mostly waits for the network and the disk.
    with ThreadPoolExecutor() as pool:
        guests = pool.submit(_guests, specs)
        qemu.program()
        build.make("build/libmt25408.so", "build/cx2chassis")
        guests.result()
    for spec in specs:
        if spec.driver != "stock":
            build.module(spec.kernel)
