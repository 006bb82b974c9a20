# SPDX-License-Identifier: GPL-2.0-only
"""The control sockets of a card and of the chassis: a line in, JSON out."""

import json
import socket
from pathlib import Path
from typing import Any

from .errors import LabError

Reply = dict[str, Any]
TIMEOUT_SECONDS = 120


def ask(path: Path, command: str) -> Reply:
    if "\n" in command:
        raise LabError(f"a control command is one line, not {command!r}")
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT_SECONDS)
            connection.connect(str(path))
            connection.sendall(f"{command}\n".encode())
            line = connection.makefile("rb").readline()
    except OSError as error:
        raise LabError(f"{path.name}: '{command}': {error}") from error
    if not line:
        raise LabError(f"{path.name} closed without answering '{command}'")
    reply: Reply = json.loads(line)
    reply.pop("ok", None)
    if "error" in reply:
        raise LabError(f"'{command}': {reply['error']}")
    return reply
