# SPDX-License-Identifier: GPL-2.0-only
"""make install into a scratch root, and make deb."""

import pytest

from lab import build
from lab.cache import BUILD, CHECKOUT, call


def test_staged_install(tmp_path):
    build.make("cx2ctl")
    call("make", "install", f"DESTDIR={tmp_path}", "prefix=/opt", cwd=CHECKOUT)
    source, = tmp_path.glob("usr/src/mlx-cx2-*")
    assert f'PACKAGE_VERSION="{source.name.split("-")[-1]}"' in (source / "dkms.conf").read_text()
    assert (source / "drivers/compat/probes").exists() and not list(source.rglob("*.o"))
    assert "firmware" in call(tmp_path / "opt/bin/cx2ctl", "--help")


@pytest.mark.soak
def test_lintian():
    build.make("deb")
    assert call("lintian", "--pedantic", "--display-info", "--fail-on=error,warning,info,pedantic",
                next(BUILD.glob("deb/mlx-cx2_*.deb"))) == ""
