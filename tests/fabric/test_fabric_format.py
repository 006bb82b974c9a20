# SPDX-License-Identifier: GPL-2.0-only
"""The formats that users keep and scripts read. A change here breaks theirs."""
import csv
import json
from pathlib import Path

from cabling import Cabling, read_workbook, report, write_workbook

# Every table that a workbook can have, a sheet's name above each.
PINNED = Path(__file__).with_name("pinned_plan.csv")


def pinned_sheets():
    blocks = (block.splitlines() for block in PINNED.read_text().split("\n\n"))
    return {name: list(csv.reader(lines)) for name, *lines in blocks}


def as_text(book):
    return {name: [list(map(str, row)) for row in rows] for name, rows in book.items()}


def test_a_workbook_is_written_as_it_was(tmp_path):
    plan = write_workbook(tmp_path / "plan.xlsx", **pinned_sheets())
    report("export", plan, "-o", tmp_path / "out.xlsx")
    written = as_text(read_workbook(tmp_path / "out.xlsx"))
    assert list(written.items()) == list(pinned_sheets().items())


def test_a_workbook_means_what_it_did(tmp_path):
    report("export", PINNED, "-o", tmp_path / "out.json")
    plan = json.loads((tmp_path / "out.json").read_text())
    assert plan["devices"][0] == {
        "name": "enc01-blade01", "adapter": "mlx4_0", "type": "hca", "network": "InfiniBand",
        "model": "MCQH29B", "rack": "R01", "u": "1", "guid": "0x0002c90300001234", "last_port": 2}
    assert plan["cables"][0] == {
        "source": {"device": 0, "port": 1}, "destination": {"device": 1, "port": 1},
        "network": "InfiniBand", "width": 4, "speed": "QDR", "midplane": True}
    assert Cabling.of_plan(write_workbook(tmp_path / "plan.xlsx", **pinned_sheets())).cables == {
        ("enc01-blade01 mlx4_0", 1): (("enc01-C1", 1), "4xQDR"),
        ("node01 mlx4_1", 2): (("spine01", 2), "4xDDR"),
        ("enc01-C1", 17): (("spine01", 1), "4xQDR")}


def test_a_report_has_the_keys_that_it_had(plan, cables, tmp_path):
    cables.unplug(("node1", 1))
    assert report("check", plan, "--scan", cables.dump(tmp_path / "scan")) == {
        "findings": [{
            "kind": "missing", "rows": [{"sheet": "PTP", "row": 3}],
            "devices": [{"name": "node1", "rack": "R1", "u": "1"},
                        {"name": "leaf1", "rack": "R1", "u": "2"}],
            "problem": "no link from node1 mlx4_0 port 1 to leaf1 port 1",
            "fix": "Plug in or replace the cable, and check that both devices are on."}],
        "warnings": [], "links": 64, "links_as_planned": 63, "oversubscription": 1,
        "matched": {"guid": 0, "name": 22, "neighbours": 0}}
