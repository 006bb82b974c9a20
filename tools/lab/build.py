# SPDX-License-Identifier: GPL-2.0-only
"""Building the checkout's own parts for the lab: the model and the driver."""

import functools
import shutil
from pathlib import Path

from . import boot, kernel
from .cache import BUILD, CHECKOUT, JOBS, call, locked, step

MODULE_SOURCES = ("Kbuild", "drivers/**/*", "include/**/*", "tests/unit/*")
KBUILD_OUTPUTS = (".o", ".ko", ".mod", ".cmd", ".d", ".order", ".pyc")


@functools.cache
def make(*targets: str) -> None:
    """Bring targets of the checkout's Makefile up to date, once a process."""
    with locked(BUILD / "make"):
        call("make", JOBS, *targets, cwd=CHECKOUT)


def mirror_sources(folder: Path) -> None:
    """Link the sources into folder, since Kbuild writes next to them."""
    for link in list(folder.rglob("*")):
        if link.is_symlink() and not link.exists():
            link.unlink()
    for pattern in MODULE_SOURCES:
        for source in CHECKOUT.glob(pattern):
            link = folder / source.relative_to(CHECKOUT)
            if (source.is_file() and source.suffix not in KBUILD_OUTPUTS and
                    not link.is_symlink()):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)


def kbuild(target: kernel.Kernel, folder: Path, *arguments: str) -> None:
    """Run the kernel's build system on a mirror of the sources."""
    mirror_sources(folder)
    step(f"building mlx_cx2 for Linux {target.release}", "make", JOBS, "-C",
         target.kdir, f"M={folder}", "CONFIG_DEBUG_INFO_BTF_MODULES=",
         *arguments)


def _index(target: kernel.Kernel, built: Path, folder: Path) -> None:
    """Fill folder with the module, and modprobe's indexes to go with it."""
    base = boot.files(target).modules
    modules = folder / "lib/modules" / target.release
    shutil.rmtree(folder, ignore_errors=True)
    (modules / "updates").mkdir(parents=True)
    shutil.copy(built, modules / "updates")
    inputs = [modules / path.name for path in base.iterdir() if path.name in
              ("kernel", "modules.order", "modules.builtin",
               "modules.builtin.modinfo")]
    for link in inputs:
        link.symlink_to(base / link.name)
    call("depmod", "-b", folder, target.release)
    for path in inputs + [modules / "modules.alias", modules / "modules.symbols"]:
        path.unlink()
    call("tar", "-cf", folder / "module.tar", ".", cwd=modules)


@functools.cache
def module(kernel_name: str) -> Path:
    """Build the driver; return a tar file to unpack in /lib/modules/RELEASE."""
    target = kernel.get(kernel_name)
    folder = BUILD / "module" / kernel_name
    built = folder / "mlx_cx2.ko"
    archive = BUILD / "module" / f"{kernel_name}-installed/module.tar"
    with locked(folder):
        kbuild(target, folder, "KCFLAGS=-g0",
               *(["CX2_KUNIT=y"] if kernel_name == "debug" else []), "modules")
        if (not archive.exists() or
                archive.stat().st_mtime < built.stat().st_mtime):
            _index(target, built, archive.parent)
    return archive
