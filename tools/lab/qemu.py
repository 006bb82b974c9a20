# SPDX-License-Identifier: GPL-2.0-only
"""QEMU, built from Debian's source with the card's glue file added."""

import shutil
from functools import partial
from pathlib import Path

from .apt import Archive
from .cache import CHECKOUT, JOBS, LAB, call, digest, entry, locked, step

PROGRAM = "qemu-system-x86_64"
DEVICES = LAB / "config/qemu-devices.mak"

# The model itself is loaded at run time, so only these need a new QEMU.
GLUE = [CHECKOUT / "firmware" / name for name in
        ("qemu/mt25408.c", "card/mt25408.h", "wire/protocol.h")]

CONFIGURE = """
    --target-list=x86_64-softmmu --without-default-features
    --without-default-devices --with-devices-x86_64=cx2lab --enable-tcg
    --enable-kvm --enable-plugins --enable-virtfs --enable-attr
    --enable-cap-ng --enable-fdt=system --disable-install-blobs
    --disable-docs --disable-tools --disable-werror --disable-debug-info
    --disable-qom-cast-debug --disable-stack-protector --disable-pie
    --extra-ldflags=-no-pie
    --enable-trace-backends=nop --with-git-submodules=ignore
""".split()


def _configure(folder: Path) -> None:
    Archive().unpack_source("qemu", folder)
    source = folder / "source"
    shutil.copy(DEVICES, source / "configs/devices/x86_64-softmmu/cx2lab.mak")
    (source / "hw/net/mt25408.c").touch()
    with open(source / "hw/net/meson.build", "a") as meson:
        meson.write("softmmu_ss.add(files('mt25408.c'))\n")
    (folder / "build").mkdir()
    step("configuring QEMU", source / "configure", *CONFIGURE,
         cwd=folder / "build")


def tree() -> Path:
    """Return the folder with QEMU's source and its objects."""
    return entry(f"qemu-tree-{digest(DEVICES, *CONFIGURE)}", _configure)


def _link(work: Path, folder: Path) -> None:
    with locked(work):
        for path in GLUE:
            shutil.copy(path, work / "source/hw/net")
        step("building QEMU", "nice", "ninja", JOBS, PROGRAM,
             cwd=work / "build")
        call("cp", work / "build" / PROGRAM, folder)


def program() -> Path:
    """Return the QEMU that matches this checkout's glue."""
    work = tree()
    folder = entry(f"qemu-{digest(work.name, *GLUE)}", partial(_link, work))
    return folder / PROGRAM
