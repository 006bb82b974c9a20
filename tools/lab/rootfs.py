# SPDX-License-Identifier: GPL-2.0-only
"""The guests' root: a Debian tree of its own, and read-only images of it."""

from functools import partial
from pathlib import Path

from . import apt
from .cache import CACHE, LAB, call, digest, entry, locked, step
from .host import AS_ROOT

TREE = CACHE / "root-tree"

# No package may start a service while it is installed.
PREPARE = """
mkdir -p dev etc/dpkg/dpkg.cfg.d var/lib/dpkg var/log/apt \
    var/cache/apt/archives/partial
for folder in bin sbin lib lib64; do
    mkdir -p usr/$folder
    ln -sfn usr/$folder $folder
done
touch var/lib/dpkg/status
[ -e dev/null ] || mknod -m 666 dev/null c 1 3 || touch dev/null
printf '#!/bin/sh\\nexit 101\\n' >usr/sbin/policy-rc.d
chmod +x usr/sbin/policy-rc.d
printf '%s\\n' force-unsafe-io 'path-exclude=/usr/share/locale/*' \
    'path-exclude=/usr/share/man/*' >etc/dpkg/dpkg.cfg.d/lab
"""

# dpkg cannot run in the tree until the essential packages' files are there.
BOOTSTRAP = """
export DEBIAN_FRONTEND=noninteractive
debs=var/cache/apt/archives
for deb in $debs/*.deb; do
    dpkg-deb --fsys-tarfile $deb | tar -x --keep-directory-symlink
done
ln -sf mawk usr/bin/awk
chroot . dpkg --install --force-depends $debs/base-passwd_*.deb
rm usr/bin/awk
chroot . dpkg --install --force-depends $debs/mawk_*.deb $debs/libc6_*.deb
chroot . dpkg --install --force-depends $debs/*.deb
rm $debs/*.deb
touch .bootstrapped
"""


def _apt_install(title: str, *arguments: str) -> None:
    step(title, *AS_ROOT, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get",
         *apt.Archive().options,
         f"-oDir::State::status={TREE}/var/lib/dpkg/status",
         f"-oDir::State::extended_states={TREE}/var/log/apt/extended_states",
         f"-oDir::Cache::Archives={TREE}/var/cache/apt/archives",
         f"-oDir::Log={TREE}/var/log/apt",
         f"-oDPkg::Chroot-Directory={TREE}",
         "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache=",
         "-oDPkg::Use-Pty=false", "-oAPT::Keep-Downloaded-Packages=false",
         "--config-file", str(LAB / "config/apt-no-hooks.conf"),
         "install", "--yes", "--no-install-recommends", *arguments)


def _bootstrap() -> None:
    TREE.mkdir(exist_ok=True)
    call(*AS_ROOT, "sh", "-ec", PREPARE, cwd=TREE)
    _apt_install("fetching the guests' base system", "--download-only",
                 "?narrow(?essential,?architecture(amd64))", "mawk",
                 "usr-is-merged", "ncurses-base", "init-system-helpers")
    step("installing the guests' base system", *AS_ROOT, "sh", "-ec",
         BOOTSTRAP, cwd=TREE)


def make_image(tree: Path, image: Path, *prefix: str) -> None:
    """Pack a tree uncompressed, which is the cheapest for a guest to read."""
    image.touch()
    call(*prefix, "mkfs.erofs", "--quiet", "-x-1", image, tree)


def _build(packages: list[str], folder: Path) -> None:
    with locked(TREE):
        if not (TREE / ".bootstrapped").exists():
            _bootstrap()
        _apt_install("installing the guests' packages", *packages)
        make_image(TREE, folder / "root.img", *AS_ROOT)


def image() -> Path:
    """Return a disk image that holds every package in the guest lists."""
    packages = apt.listed("guest")
    return entry(f"root-{digest(*packages)}",
                 partial(_build, packages)) / "root.img"
