# SPDX-License-Identifier: GPL-2.0-only
"""Names for the objects in a trace, to stand in for the numbers that allocators chose."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from .layouts import decode

MASK24 = 0xffffff
SERVICES = {0: "RC", 1: "UC", 3: "UD", 6: "XRC", 7: "Ethernet"}
SPECIAL_QPS = 4
BIRTHS = {"RST2INIT_QP": "QP", "SW2HW_CQ": "CQ", "SW2HW_SRQ": "SRQ", "SW2HW_MPT": "MR",
          "SW2HW_EQ": "EQ"}
DEATHS = {"2RST_QP": "QP", "HW2SW_CQ": "CQ", "HW2SW_SRQ": "SRQ", "HW2SW_MPT": "MR",
          "HW2SW_EQ": "EQ"}


@dataclass
class Life:
    role: str
    step: str
    # Among its kind in its step, if the user decides their order.
    ordinal: int | None
    born: int
    died: float = float("inf")
    key: int = 0

    def name(self, step):
        return f"{self.role} {self.ordinal}" if self.ordinal and step == self.step else self.role


def _qp_role(fields, special):
    if 0 <= special < SPECIAL_QPS:
        return f"QP{special // 2}"
    if fields.get("rss"):
        return "RSS"
    service = SERVICES.get(fields.get("service", 0), "unknown")
    if service != "Ethernet":
        return service
    if not fields.get("log_sq_size"):
        return "Ethernet receive"
    return "raw" if fields.get("log_rq_size", 0) % 15 or fields.get("sq_no_prefetch") else \
        "Ethernet send"


class Objects:
    def __init__(self, steps, records):
        """records are all of one driver's, in order; steps say which keep the user's order."""
        self._lives = defaultdict(list)
        self._counts = Counter()
        self._special = -SPECIAL_QPS
        # The bits of a number that select a context. The rest are flags, or tell lives apart.
        self.masks = defaultdict(lambda: MASK24, QP=0x7fffff)
        for record in records:
            if record["kind"] == "command" and not record["status"]:
                self._follow(record, steps[record["step"]].ordered)

    def _follow(self, record, ordered):
        name, number = record["name"], record["in_modifier"] & MASK24
        if name == "INIT_HCA":
            self.masks["MR"] = (1 << decode("HCA", record["raw"]).get("log_mpts", 0)) - 1
        elif name == "CONF_SPECIAL_QP" and number:
            self._special = number
        elif name in BIRTHS:
            self._create(BIRTHS[name], number, record, ordered)
        elif name in DEATHS and (life := self.find(DEATHS[name], number, record["at"])):
            if life.born < record["at"]:
                life.died = min(life.died, record["at"])
        elif name == "MAP_EQ" and (life := self.find("EQ", number, record["at"])):
            life.role = "event EQ"

    def _create(self, kind, number, record, ordered):
        step = record["step"]
        self._counts[step, kind] += 1
        life = Life(kind, step, self._counts[step, kind] if ordered else None, record["at"])
        if kind == "QP":
            fields = decode("QP", record["raw"])
            life.role = _qp_role(fields, number - self._special)
            for side in ("send", "recv"):
                cq = self.find("CQ", fields.get(f"{side}_cqn", 0), record["at"])
                if cq and cq.role == "CQ" and not cq.ordinal:
                    cq.role = f"CQ of {life.role.rstrip('01')}"
        elif kind == "MR":
            life.key = decode("MPT", record["raw"]).get("key", 0)
        self._lives[kind, number & self.masks[kind]].append(life)

    def find(self, kind, number, at):
        """The object that has this number then, or else the next or the last to have it."""
        lives = self._lives.get((kind, number & self.masks[kind]), [None])
        return next((life for life in lives if life and life.died >= at), lives[-1])
