# SPDX-License-Identifier: GPL-2.0-only
"""The guests' kernels: Debian's own, and a debug build of Debian's source."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .apt import Archive
from .cache import JOBS, LAB, call, digest, entry, step
from .errors import LabError

SOURCE_PACKAGE = "linux-source-6.12"
DEBUG_CONFIG = LAB / "config/debug-kernel.config"

# Each of Debian's kernels, by the flavour of its meta-packages.
DEBIAN_KERNELS = {"debian": "6.12-amd64", "6.1": "amd64"}
NAMES = (*DEBIAN_KERNELS, "debug")


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path

    @property
    def modules(self) -> Path:
        """The folder that the guest sees as /lib/modules/RELEASE."""
        return next(self.folder.glob("lib/modules/*"))

    @property
    def release(self) -> str:
        return self.modules.name

    @property
    def kdir(self) -> Path:
        """What a module is built against."""
        return (self.folder / "kdir").resolve()

    @property
    def bzimage(self) -> Path:
        return self.folder / f"boot/vmlinuz-{self.release}"


def source() -> Path:
    """Return Debian's kernel source, which nobody may write to."""
    def unpack(folder: Path) -> None:
        Archive().unpack([SOURCE_PACKAGE], folder)
        step("unpacking the kernel's source", "tar", "-xf",
             folder / f"usr/src/{SOURCE_PACKAGE}.tar.xz", cwd=folder)
        shutil.rmtree(folder / "usr")

    return entry(SOURCE_PACKAGE, unpack) / SOURCE_PACKAGE


def _unpack_debian(flavour: str, folder: Path) -> None:
    archive = Archive()
    image, = archive.dependencies(f"linux-image-{flavour}")
    headers = image.replace("-image-", "-headers-")
    helpers = [name for name in archive.dependencies(headers)
               if name.startswith(("linux-headers-", "linux-kbuild-"))]
    archive.unpack([image, headers, *helpers], folder)

    # The headers expect to be installed at /usr/src.
    kdir = folder / "usr/src" / headers
    makefile = kdir / "Makefile"
    makefile.write_text(makefile.read_text().replace(
        " /usr/src/", f" {folder}/usr/src/"))
    (folder / "kdir").symlink_to(kdir)
    if not (folder / "lib").exists():
        (folder / "lib").symlink_to("usr/lib")


def _debug_options() -> list[str]:
    return [line for line in DEBUG_CONFIG.read_text().splitlines()
            if line.startswith("CONFIG_")]


def _build_debug(folder: Path) -> None:
    kdir = folder / "kdir"
    make = ["nice", "make", "-C", str(source()), f"O={kdir}", JOBS]
    call(*make, f"KCONFIG_ALLCONFIG={DEBUG_CONFIG}", "allnoconfig")
    taken = (kdir / ".config").read_text().splitlines()
    dropped = [option for option in _debug_options() if option not in taken]
    if dropped:
        raise LabError(f"the debug kernel's configuration lost {dropped}")

    step("building the debug kernel (once; about ten minutes on two cores)",
         *make, "bzImage", "modules")
    call(*make, f"INSTALL_MOD_PATH={folder}", "modules_install")
    bzimage = Kernel("debug", folder).bzimage
    bzimage.parent.mkdir()
    shutil.copy(kdir / "arch/x86/boot/bzImage", bzimage)


def get(name: str) -> Kernel:
    """Return the named kernel, fetching or building it on first use."""
    if name == "debug":
        key = digest(SOURCE_PACKAGE, *sorted(_debug_options()))
        return Kernel(name, entry(f"kernel-debug-{key}", _build_debug))
    if name not in DEBIAN_KERNELS:
        raise LabError(f"no kernel '{name}'; choose from {', '.join(NAMES)}")
    flavour = DEBIAN_KERNELS[name]
    return Kernel(name, entry(f"kernel-{flavour}",
                              partial(_unpack_debian, flavour)))
