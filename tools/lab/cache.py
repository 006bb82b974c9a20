# SPDX-License-Identifier: GPL-2.0-only
"""Slow builds, kept outside the checkout and shared between checkouts."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from .errors import LabError

LAB = Path(__file__).resolve().parent
CHECKOUT = LAB.parent.parent
BUILD = CHECKOUT / "build"
CACHE = Path(os.environ.get("CX2LAB_CACHE") or
             Path.home() / ".cache/cx2lab").resolve()
JOBS = f"-j{len(os.sched_getaffinity(0))}"
PROGRESS_SECONDS = 15
TAIL_LINES = 30

# A calling make's variables, KDIR for one, must not reach our own builds.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items()
       if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "KDIR")},
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C",
}


def say(message: str) -> None:
    print(f"cx2lab: {message}", file=sys.stderr, flush=True)


def tail(text: str) -> str:
    return "\n".join(text.splitlines()[-TAIL_LINES:])


def digest(*inputs: str | Path) -> str:
    """Name a set of inputs: strings by their text, files by their bytes."""
    total = hashlib.sha256()
    for item in inputs:
        data = item.read_bytes() if isinstance(item, Path) else item.encode()
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()[:12]


def call(*argv: str | Path, cwd: Path | None = None) -> str:
    """Run a short command and return what it printed."""
    done = subprocess.run(argv, cwd=cwd, env=ENVIRONMENT, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise LabError(f"{argv[0]} failed:\n{tail(done.stdout + done.stderr)}")
    return done.stdout


def step(title: str, *argv: str | Path, cwd: Path | None = None) -> None:
    """Run a long command quietly, but show that it is making progress."""
    start = time.monotonic()
    say(title)
    with subprocess.Popen(argv, cwd=cwd, env=ENVIRONMENT,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as process:
        while True:
            try:
                output = process.communicate(timeout=PROGRESS_SECONDS)[0]
                break
            except subprocess.TimeoutExpired as so_far:
                last = (so_far.output or b"").strip().rpartition(b"\n")[2]
                say(f"  {time.monotonic() - start:3.0f} s  "
                    f"{last.decode(errors='replace').strip()[:60]}")
    if process.returncode:
        raise LabError(f"{title} failed:\n"
                       f"{tail(output.decode(errors='replace'))}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other cx2lab processes away from path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another run to finish {path.name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def entry(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache's folder of that name, filling it on first use.

    The name must cover all of the entry's inputs. A finished entry never
    changes, so running guests can rely on it.
    """
    folder = CACHE / name
    finished = folder / ".finished"
    if finished.exists():
        return folder
    with locked(folder):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
    return folder
