# SPDX-License-Identifier: GPL-2.0-only
"""The cx2lab command that scripts have inside a blade."""

import json
import re
import shlex
from typing import TYPE_CHECKING

from .agent import Frame, Sink
from .control import Reply
from .errors import LabError

if TYPE_CHECKING:
    from .chassis import Lab

USAGE = """\
usage: cx2lab chassis COMMAND...    swap a switch, pull a link, ...
       cx2lab card CARD COMMAND...  counters, violations and faults of 1B, 2C, ...
       cx2lab on SLOT COMMAND...    run a command, or one quoted script, in a blade
       cx2lab up [ipoib]            bring every connected port up again
"help" is a COMMAND of both the chassis and a card."""


def _print(reply: Reply, sink: Sink) -> int:
    if reply:
        sink(Frame.STDOUT, f"{json.dumps(reply)}\n".encode())
    return 0


def _dispatch(lab: "Lab", words: list[str], sink: Sink) -> int:
    match words:
        case ["chassis", *command] if command:
            return _print(lab.chassis(" ".join(command)), sink)
        case ["card", name, *command] if command and re.fullmatch(
                "[0-9]+[BC]", name.upper()):
            card = lab.blade(int(name[:-1])).card(name[-1].upper())
            return _print(card.control(" ".join(command)), sink)
        case ["on", slot, *command] if command and slot.isdecimal():
            script = command[0] if len(command) == 1 else shlex.join(command)
            job = lab.blade(int(slot)).start(f"set +e; {script}", sink)
            return job.wait(float("inf"), check=False).status
        case ["up"] | ["up", "ipoib"]:
            lab.up(ipoib="ipoib" in words)
            return 0
    raise LabError(f"cannot understand '{shlex.join(words)}'\n{USAGE}")


def serve(lab: "Lab", words: list[str], sink: Sink) -> int:
    """Carry out a command, and return its exit status."""
    try:
        return _dispatch(lab, words, sink)
    except LabError as error:
        sink(Frame.STDERR, f"cx2lab: {error}\n".encode(errors="replace"))
        return 2
