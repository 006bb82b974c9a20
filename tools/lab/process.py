# SPDX-License-Identifier: GPL-2.0-only
"""Child processes that never outlive the lab."""

import subprocess
from pathlib import Path
from typing import Sequence

GRACE_SECONDS = 30


def spawn(argv: Sequence[str | Path], log: Path, stdout: int | None = None,
          pass_fds: Sequence[int] = ()) -> "subprocess.Popen[bytes]":
    """Start a process that dies with this thread, and that ^C doesn't reach."""
    with open(log, "ab") as output:
        return subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *argv], stdin=subprocess.DEVNULL,
            stdout=stdout or output, stderr=output, pass_fds=pass_fds,
            start_new_session=True)


def end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.communicate(timeout=GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
