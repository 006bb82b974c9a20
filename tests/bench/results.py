# SPDX-License-Identifier: GPL-2.0-only
"""build/bench.json, and the table that is made from it."""

import json
import math

from lab.cache import BUILD

from .row import NO_WORSE, NONE_AT_ALL

FILE = BUILD / "bench.json"
HEADINGS = ("Work", "Cost in", "Stock", "Best stock", "Ours", "Ratio", "With helpers", "Target")


def load():
    return json.loads(FILE.read_text()) if FILE.exists() else empty()


def empty():
    return {"rows": {}, "fabric": []}


def save(results):
    FILE.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")


def record(results, row, driver, figures):
    """Replace what one driver scored in one row."""
    results["rows"].setdefault(row, {})[driver] = [
        {"work": figure.work, "unit": figure.unit, "value": round(figure.value, 4),
         "target": figure.target,
         **({"with_helpers": round(figure.with_helpers, 4)} if figure.with_helpers else {}),
         **({"each": figure.window.details()} if figure.window else {})}
        for figure in figures]


def number(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(theirs, ours):
    if theirs is None or ours is None:
        return None
    return theirs / ours if ours else math.inf if theirs else 1.0


class Line:
    """One figure under all the drivers."""

    def __init__(self, figures):
        first = next(iter(figures.values()))
        self.work, self.unit, self.target = first["work"], first["unit"], first["target"]
        self.stock, tuned, self.ours = (figures.get(driver, {}).get("value")
                                        for driver in ("stock", "tuned", "cx2"))
        self.best = None if tuned is None else min(tuned, self.stock or tuned)
        self.ratio = ratio(self.stock, self.ours)
        self.with_helpers = [figures.get(driver, {}).get("with_helpers")
                             for driver in ("stock", "cx2")]

    @property
    def missed(self):
        if self.target == NONE_AT_ALL:
            return bool(self.ours)
        return self.ratio is not None and round(self.ratio, 2) < self.target

    def cells(self):
        stock, ours = self.with_helpers
        helpers = " / ".join(map(number, self.with_helpers)) if stock or ours else ""
        if stock and ours:
            helpers += f" = {stock / ours:.2f}"
        target = self.target if self.target == NONE_AT_ALL else f"{self.target:g}"
        quotient = "" if self.ratio is None else "∞" if self.ratio == math.inf else \
            f"{self.ratio:.2f}"
        return (self.work, self.unit, number(self.stock), number(self.best), number(self.ours),
                quotient, helpers, target + " **missed**" * self.missed)


def lines(results, rows):
    """Those with a target of their own come first."""
    found = {}
    for row in rows:
        for driver, figures in results["rows"].get(row, {}).items():
            for figure in figures:
                found.setdefault((figure["work"], figure["unit"]), {})[driver] = figure
    return sorted(map(Line, found.values()), key=lambda line: line.target == NO_WORSE)


def markdown(headings, body):
    widths = [max(map(len, column)) for column in zip(headings, *body)]
    return "".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(cells, widths)) + " |\n"
        for cells in (headings, ["-" * width for width in widths], *body))


def table(results, rows):
    text = markdown(HEADINGS, [line.cells() for line in lines(results, rows)])
    absent = [row for row in rows if not (results["rows"].get(row) or results.get(row))]
    if absent:
        text += f"\nNot measured: {', '.join(absent)}.\n"
    if "fabric" in rows and results["fabric"]:
        text += "\n" + markdown(("cx2ctl fabric, on the host", "Measured", "At most"), [
            (row["name"], f"{row['value']:g} {row['unit']}",
             number(row["limit"]) + " **missed**" * (not row["met"]))
            for row in results["fabric"]])
    return text
