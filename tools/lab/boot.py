# SPDX-License-Identifier: GPL-2.0-only
"""What a blade boots from, laid out to cost an emulated CPU little."""

import shutil
import struct
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import rootfs
from .cache import LAB, call, digest, entry, say
from .kernel import Kernel

INIT = LAB / "guest/init"
AGENT = LAB / "guest/agent.c"
FUNCTIONS = LAB / "guest/functions.sh"
BOOT_MODULES = ("virtio_pci", "virtio_blk", "virtio_console", "erofs",
                "overlay", "9pnet_virtio", "9p")

# A blade has none of these, and they are most of Debian's modules.
UNUSED_MODULES = shutil.ignore_patterns(
    "build", "source", "sound", "gpu", "media", "wireless", "staging", "iio",
    "comedi", "hid", "input", "usb", "bluetooth", "platform", "isdn", "can")

# Where a bzImage's header says how long its setup code and its payload are.
SETUP_SECTORS_AT = 0x1f1
PAYLOAD_AT = 0x248


@dataclass(frozen=True)
class BootFiles:
    vmlinux: Path
    initramfs: Path
    modules_image: Path
    modules: Path


def _extract_vmlinux(bzimage: Path, vmlinux: Path) -> None:
    image = bzimage.read_bytes()
    offset, length = struct.unpack_from("<II", image, PAYLOAD_AT)
    start = (image[SETUP_SECTORS_AT] + 1) * 512 + offset
    # The payload's last word is its unpacked size. zstd also reads xz.
    subprocess.run(["zstd", "-qdo", vmlinux], check=True,
                   input=image[start:start + length - 4])


def _unpack(kernel: Kernel, folder: Path) -> None:
    say(f"unpacking Linux {kernel.release} and its modules")
    _extract_vmlinux(kernel.bzimage, folder / "vmlinux")
    modules = folder / "tree/usr/lib/modules" / kernel.release
    shutil.copytree(kernel.modules, modules, ignore=UNUSED_MODULES)
    call("find", modules, "-name", "*.ko.xz", "-exec", "unxz", "{}", "+")
    call("depmod", "-b", folder / "tree/usr", kernel.release)
    rootfs.make_image(folder / "tree", folder / "modules.img")


def _make_initramfs(kernel: Kernel, unpacked: Path, folder: Path) -> None:
    tree = folder / "tree"
    for name in ("bin", "dev"):
        (tree / name).mkdir(parents=True)
    shutil.copy("/bin/busybox", tree / "bin")
    for applet in call("/bin/busybox", "--list").split():
        if applet != "busybox":
            (tree / "bin" / applet).symlink_to("busybox")
    shutil.copy(INIT, tree)
    shutil.copy(FUNCTIONS, tree)
    call("gcc", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE", "-static", "-s",
         "-o", tree / "agent", AGENT)

    needed = call("modprobe", "-C", "/dev/null", "-d", unpacked / "tree/usr",
                  "-S", kernel.release, "--show-depends", "-a", *BOOT_MODULES)
    modules = dict.fromkeys(Path(line.split()[1]) for line in
                            needed.splitlines() if line.startswith("insmod"))
    for module in modules:
        shutil.copy(module, tree)
    (tree / "modules").write_text("".join(f"/{m.name}\n" for m in modules))
    call("sh", "-c", "find . | cpio -o -H newc -R 0:0 >../initramfs", cwd=tree)
    shutil.rmtree(tree)


def files(kernel: Kernel) -> BootFiles:
    unpacked = entry(f"boot-{kernel.folder.name}", partial(_unpack, kernel))
    key = digest(unpacked.name, INIT, AGENT, FUNCTIONS)
    initramfs = entry(f"initramfs-{key}",
                      partial(_make_initramfs, kernel, unpacked))
    return BootFiles(unpacked / "vmlinux", initramfs / "initramfs",
                     unpacked / "modules.img",
                     unpacked / "tree/usr/lib/modules" / kernel.release)
