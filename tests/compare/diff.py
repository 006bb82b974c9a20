# SPDX-License-Identifier: GPL-2.0-only
"""Finds the fields in which two drivers' messages differ, and holds them against the list."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .messages import Reader
from .objects import Objects

LIST = Path(__file__).with_name("differences.toml")

# When and how often these come is the driver's affair, so they are compared over a whole run.
# The same goes for the regions that a driver registers for itself.
HOUSEKEEPING = re.compile(r"(UN)?MAP_ICM$|QUERY_|SENSE_|DUMP_|READ_|MGID_|SYNC_|NOP|MAD_IFC|DIAG_")
MULTICAST_FILTER = "SET_MCAST_FLTR"
FLUSH_FIRST = 1 << 63
WHOLE_RUN = "any step"


@dataclass(frozen=True, order=True)
class Difference:
    what: str
    field: str
    stock: str
    ours: str
    step: str

    def __str__(self):
        return f"{self.step}: {self.what}: {self.field}: stock {self.stock}, ours {self.ours}"


@dataclass(frozen=True)
class Entry:
    """One of the list. All but the field are regular expressions."""
    what: str
    field: str
    stock: str
    ours: str
    reason: str
    evidence: str
    step: str = ".*"

    def covers(self, difference):
        return difference.field == self.field and all(
            re.fullmatch(getattr(self, name), getattr(difference, name))
            for name in ("what", "stock", "ours", "step"))


def listed():
    return [Entry(**entry) for entry in tomllib.loads(LIST.read_text())["difference"]]


class Tables:
    """What the commands that fill the card's tables have left in them."""

    def __init__(self):
        self._slots = {}
        self._filters = defaultdict(lambda: {"addresses": set(), "on": False})

    def write(self, message):
        """Returns whether the message was one of those."""
        fields = message.fields
        if message.what == MULTICAST_FILTER:
            self._filter(self._filters[fields.get("in_modifier")], fields.get("op_modifier", 0),
                         fields.pop("in_param", 0))
        elif message.slot is not None:
            self._slots[message.what.split()[0], fields.get("op_modifier"), message.slot] = message
        return message.what == MULTICAST_FILTER or message.slot is not None

    @staticmethod
    def _filter(state, operation, address):
        if address & FLUSH_FIRST:
            state["addresses"].clear()
        if operation:
            state["on"] = operation == 2
        elif address & ~FLUSH_FIRST:
            state["addresses"].add(address & ~FLUSH_FIRST)

    def contents(self):
        groups = defaultdict(list)
        for message in self._slots.values():
            if not message.what.startswith("WRITE_MCG"):
                port = message.fields["in_modifier"] & 0xff
                groups[f"{message.what}, as left on port {port}"].append(message.fields)
            elif "count" in message.fields:
                groups[f"{message.what}, as left"].append(message.fields)
        for port, state in self._filters.items():
            groups[f"{MULTICAST_FILTER}, as left on port {port}"].append({
                "addresses": " ".join(f"{address:012x}" for address in sorted(state["addresses"]))
                if state["on"] else "all"})
        return groups


def group(steps, records):
    """Returns the fields of one driver's messages, by step and then by kind."""
    objects, tables = Objects(steps, records), Tables()
    groups = {name: defaultdict(list) for name in (*steps, WHOLE_RUN)}
    for step in steps.values():
        reader = Reader(objects, step)
        for message in (reader.read(record) for record in records if record["step"] == step.name):
            whole_run = (tables.write(message) or HOUSEKEEPING.match(message.what) or
                         "_MPT" in message.what and not step.ordered)
            if whole_run or re.match(step.about, message.what):
                groups[WHOLE_RUN if whole_run else step.name][message.what].append(message.fields)
        groups[step.name].update(tables.contents())
    return groups


def _text(values):
    return ", ".join(sorted(f"{value:#x}" if isinstance(value, int) and value > 9 else str(value)
                            for value in values))


def _differing(stock, ours, one_way=False):
    """Compares the set of values that each field takes in two lists of messages."""
    for field in {name for fields in stock + ours for name in fields}:
        theirs, mine = ({fields.get(field, 0) for fields in side} for side in (stock, ours))
        if mine - theirs if one_way else mine != theirs:
            yield field, _text(theirs), _text(mine - theirs if one_way else mine)


def _compare_group(step, stock, ours):
    if not (stock and ours):
        # What stock alone writes on the way matters only if it is left there.
        if step or ours:
            yield "(sent)", *("yes" if side else "no" for side in (stock, ours))
    elif not (step and step.ordered):
        yield from _differing(stock, ours, one_way=not step)
    elif len(stock) != len(ours):
        yield "(count)", str(len(stock)), str(len(ours))
        yield from _differing(stock, ours)
    else:
        for theirs, mine in zip(stock, ours):
            yield from _differing([theirs], [mine])


def differences(steps, stock, ours):
    """stock and ours are from group()."""
    return {Difference(what, *found, name)
            for name in ours for what in {*stock[name], *ours[name]}
            for found in _compare_group(steps.get(name), stock[name].get(what),
                                        ours[name].get(what))}


def unlisted(found, entries):
    return sorted(each for each in found if not any(entry.covers(each) for entry in entries))


def stale(found, entries):
    return [entry for entry in entries if not any(map(entry.covers, found))]
