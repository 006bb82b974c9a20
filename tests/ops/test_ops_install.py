# SPDX-License-Identifier: GPL-2.0-only
"""make install, make uninstall and make deb, in scratch roots."""

import pytest

from installed_system import package
from lab import build
from lab.cache import CHECKOUT, call
from lab.errors import LabError
from lab.host import AS_ROOT


def test_staged_install(tmp_path):
    build.make("cx2ctl")
    call("make", "install", f"DESTDIR={tmp_path}", "prefix=/opt", cwd=CHECKOUT)
    source, = tmp_path.glob("usr/src/mlx-cx2-*")
    assert f'PACKAGE_VERSION="{source.name.split("-")[-1]}"' in (source / "dkms.conf").read_text()
    assert (source / "drivers/compat/probes").exists() and not list(source.rglob("*.o"))
    assert "firmware" in call(tmp_path / "opt/bin/cx2ctl", "--help")

    call("make", "uninstall", f"DESTDIR={tmp_path}", "prefix=/opt", cwd=CHECKOUT)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("prefix", ["/opt/my tools", "/opt/a:b", "opt"])
def test_a_prefix_that_make_would_misread_is_refused(tmp_path, prefix):
    with pytest.raises(LabError, match="absolute path without blanks"):
        call("make", "uninstall", f"DESTDIR={tmp_path}", f"prefix={prefix}", cwd=CHECKOUT)


@pytest.mark.soak
def test_installing_as_root_leaves_a_clone_to_its_owner(tmp_path):
    clone = tmp_path / "clone"
    clone.mkdir()
    call("cp", "-r", "Makefile", "Kbuild", "drivers", "include", "tools", clone, cwd=CHECKOUT)
    call(*AS_ROOT, "chown", "-R", "nobody", clone)
    call(*AS_ROOT, "make", "install", f"DESTDIR={tmp_path}/staged", "CFLAGS=-O0 -g0", cwd=clone)
    assert {path.owner() for path in clone.rglob("*")} == {"nobody"}
    assert (tmp_path / "staged/usr/local/bin/cx2ctl").owner() == "root"
    call(*AS_ROOT, "rm", "-rf", clone, tmp_path / "staged")


@pytest.mark.soak
def test_lintian():
    assert call("lintian", "--pedantic", "--display-info", "--fail-on=error,warning,info,pedantic",
                package()) == ""
