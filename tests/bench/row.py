# SPDX-License-Identifier: GPL-2.0-only
"""Rows: each is one experiment, run under each driver, that yields figures."""

from dataclasses import dataclass
from typing import Callable

from .session import Machine
from .window import Window

# The targets, as stock's cost over ours. This one asks that ours be zero.
NONE_AT_ALL = "none"
NO_WORSE = 1


@dataclass(frozen=True)
class Figure:
    work: str
    unit: str
    value: float
    target: float | str = NO_WORSE
    with_helpers: float | None = None
    window: Window | None = None


@dataclass(frozen=True)
class Row:
    name: str
    run: Callable
    machine: Machine
    # Loads the driver and sets it up. Neighbours that share one run it once.
    setting: Callable | None


ROWS = {}


def row(setting=None, machine=Machine(), name=None):
    def register(function):
        key = name or function.__name__.replace("_", "-")
        ROWS[key] = Row(key, function, machine, setting)
        return function
    return register


def busy(work, window):
    return Figure(work, "µs busy", window.busy_ns / 1000 / window.count, window=window)
