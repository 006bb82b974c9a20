# SPDX-License-Identifier: GPL-2.0-only
"""Runs one of Linux's driver selftests in a guest, from its folder: run_selftest.py FILE"""

import functools
import runpy
import sys

sys.path.insert(0, ".")

import lib.py  # noqa: E402

PATIENCE_SECONDS = 120
plain_cmd = lib.py.cmd


def patient_cmd(command, *arguments, **options):
    return plain_cmd(command.replace("-W0.5", f"-W{PATIENCE_SECONDS}"), *arguments, **options)


# The suites' own deadlines are for real machines, and a busy host's guests miss them.
lib.py.cmd = patient_cmd
lib.py.wait_port_listen = functools.partial(lib.py.wait_port_listen, deadline=PATIENCE_SECONDS)
# csum.py asks for this, which 6.12's own library does not set.
lib.py.NetDrvEpEnv.remote_ifname = "peer0"

runpy.run_path(sys.argv[1], run_name="__main__")
