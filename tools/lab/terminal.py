# SPDX-License-Identifier: GPL-2.0-only
"""An interactive shell in a blade, on the user's terminal."""

import os
import select
import shutil
import socket
import sys
import termios
import tty

from .agent import Job
from .blade import Blade

SHELL = """
exec <>/dev/hvc0 >&0 2>&0
stty rows {size.lines} columns {size.columns}
TERM=xterm exec bash --rcfile <(cat /etc/bash.bashrc $BASH_ENV)
"""
POLL_SECONDS = 0.2


def _relay(connection: socket.socket, blade: Blade, shell: Job) -> None:
    keyboard = sys.stdin.fileno()
    while blade.alive:
        ready = select.select([keyboard, connection], [], [], POLL_SECONDS)[0]
        if connection in ready:
            os.write(sys.stdout.fileno(), connection.recv(65536))
        elif not shell.running:
            return
        if keyboard in ready:
            connection.sendall(os.read(keyboard, 4096))


def interact(blade: Blade) -> int:
    """Run the shell until the user leaves it, and return its exit status."""
    settings = termios.tcgetattr(sys.stdin)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(blade.folder / f"terminal{blade.slot}"))
        shell = blade.start(SHELL.format(size=shutil.get_terminal_size()))
        tty.setraw(sys.stdin)
        try:
            _relay(connection, blade, shell)
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, settings)
    return shell.wait(check=False).status
