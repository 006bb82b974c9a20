# SPDX-License-Identifier: GPL-2.0-only
"""make install, make uninstall and make deb, in scratch roots."""

import pytest

from installed_system import System, package
from lab import build
from lab.cache import CHECKOUT, call
from lab.host import AS_ROOT


def test_staged_install(tmp_path):
    build.make("cx2ctl")
    call("make", "install", f"DESTDIR={tmp_path}", "prefix=/opt", cwd=CHECKOUT)
    source, = tmp_path.glob("usr/src/mlx-cx2-*")
    assert f'PACKAGE_VERSION="{source.name.split("-")[-1]}"' in (source / "dkms.conf").read_text()
    assert (source / "drivers/compat/probes").exists() and not list(source.rglob("*.o"))
    assert "firmware" in call(tmp_path / "opt/bin/cx2ctl", "--help")


@pytest.mark.soak
def test_lintian():
    assert call("lintian", "--pedantic", "--display-info", "--fail-on=error,warning,info,pedantic",
                package()) == ""


@pytest.mark.soak
def test_a_clone_installs_and_uninstalls_on_a_plain_debian(tmp_path):
    system = System(tmp_path)
    call("git", "clone", "--quiet", "--bare", f"file://{CHECKOUT}", system.share / "origin")
    system.chroot("installing from a clone", """
        survey() { lsinitramfs /boot/initrd.img-* | grep cx2 >/mnt/$1 || true; }
        echo 'options mlx4_core port_type_array=1,2' >/etc/modprobe.d/types.conf
        git config --global safe.directory '*'
        git clone file:///mnt/origin /root/clone
        make -C /root/clone install
        survey installed
        grep -q port_types=ib/eth /etc/modprobe.d/mlx_cx2-ports.conf
        /usr/local/bin/cx2ctl --version
        make -C /root/clone uninstall
        survey uninstalled
        find /usr /etc -name '*mlx?cx2*' -o -name 'cx2ctl*' >/mnt/left""")
    call(*AS_ROOT, "rm", "-rf", system.root)

    installed = (system.share / "installed").read_text()
    for name in ("mlx_cx2.ko", "mlx-cx2/claim", "modprobe.d/mlx-cx2.conf", "mlx_cx2-ports.conf"):
        assert name in installed
    for name in ("uninstalled", "left"):
        assert (system.share / name).read_text().lstrip("/") == (
            "etc/modprobe.d/mlx_cx2-ports.conf\n")
