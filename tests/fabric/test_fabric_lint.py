# SPDX-License-Identifier: GPL-2.0-only
"""What a plan can get wrong by itself."""
import random
import re

import pytest

from cabling import (GROUPS, HEADER, LEGEND, Cabling, kinds, kinds_and_rows, refusal, report,
                     write_csv)


@pytest.fixture
def lint(tmp_path):
    def run(cables, *more, legend=LEGEND, command=report):
        rows = cables.rows() if isinstance(cables, Cabling) else [
            ["", "", a, i, "", "", b, j] for a, i, b, j in cables]
        return command("lint", write_csv(tmp_path / "plan.csv",
                                         [GROUPS, HEADER, *rows, *more, *legend]))
    return run


@pytest.mark.parametrize("row, expected", [
    (["leaf1", 20, "spine1", 1], ("port-twice", [35, 67])),
    (["node1", "mlx4_0/P2", "leaf1", 20], ("port-twice", [4, 67])),
    (["leaf1", 20, "leaf1", 20], ("port-twice", [67])),
    (["nod17", 1, "leaf1", 20], ("no-legend", [67])),
    (["leaf1", 20, "node1", 3], ("adapter-destination", [67])),
    (["leaf1", 37, "spine1", 20], ("no-such-port", [67])),
    (["leaf1", 0, "spine1", 20], ("no-such-port", [67])),
    (["node17", 1, "leaf1", 20], ("one-leaf", [67]))])
def test_one_bad_row(lint, cables, row, expected):
    assert kinds_and_rows(lint(cables, ["", "", *row[:2], "", "", *row[2:]])) == [expected]


def test_device_in_two_places(lint, cables):
    answer = lint(cables, ["R9", 2, "leaf1", 20, "", "", "spine1", 20])
    assert (kinds(answer), kinds(answer, "warnings")) == ([], ["two-places"])


def test_the_closest_pattern_wins(lint):
    cables = [("leafnode", 1, "leaf1", 1)]
    assert "fits leafnode as closely as '*node*'" in lint(cables, command=refusal)
    assert kinds(lint(cables, legend=LEGEND + [["LEAFN*", "MT25408", "HCA", "QDR"]])) == []


def test_speed_beyond_the_model(lint):
    legend = [LEGEND[0], ["node*", "MCGH29B", "hca", "4x-10G"], LEGEND[2]]
    assert kinds(lint([("node1", 1, "leaf1", 1)], legend=legend)) == ["too-fast"]


def test_users_extend_the_models(lint):
    legend = [*LEGEND[:2], ["leaf*", "Tiny", "switch", "4x-10G"]]
    models = [["Model", "Type", "Port numbers"], ["Tiny", "switch", "1-8"]]
    cables = [("node1", 1, "leaf1", 9)]
    assert "unchecked" in kinds(lint(cables, legend=legend), "warnings")
    assert kinds(lint(cables, legend=legend + models)) == ["no-such-port"]


def test_each_leaf_reaches_each_spine(lint, cables):
    for port in range(25, 29):
        cables.unplug(("leaf3", port))
    [finding] = lint(cables)["findings"]
    assert (finding["kind"], finding["problem"]) == ("no-spine", "leaf3 has no cable to spine1")
    assert kinds(lint(cables, ["Accepted finding"], ["no-spine"])) == []
    for port in range(29, 33):
        cables.unplug(("leaf3", port))
    assert "leaf3 has no cable to any spine" in [f["problem"] for f in lint(cables)["findings"]]


def test_both_ports_on_one_leaf(lint, cables):
    cables.plug(("node1", 2), ("leaf1", 20))
    assert kinds_and_rows(lint(cables)) == [("one-leaf", [3, 4])]


def test_narrow_uplink_beside_free_wide_ports(lint):
    legend = LEGEND[:2] + [[name, "IS2-46", "switch", "4x-25G"] for name in ("leaf*", "spine*")]
    hosts = [("node1", 1, "leaf1", 1)]
    answer = lint(hosts + [("leaf1", 24, "spine1", 24)], legend=legend)
    assert kinds_and_rows(answer) == [("narrow-uplink", [4])]
    answer = lint(hosts + [("leaf1", 25, "spine1", 25)], legend=legend)
    assert (kinds(answer), answer["oversubscription"]) == ([], pytest.approx(40 / 300, 1e-4))


def test_oversubscription(lint, cables):
    cables.unplug(("leaf2", 25))
    cables.unplug(("leaf2", 26))
    cables.unplug(("leaf2", 27))
    answer = lint(cables)
    assert (answer["oversubscription"], kinds(answer, "warnings")) == (1.6, ["oversubscribed"])


def reachable(cables, start, lost):
    """The hosts that a path through switches joins to the switch `start`."""
    found, queue = {start}, [start]
    for switch in queue:
        for source, (destination, _) in cables.cables.items():
            ends = {source[0], destination[0]}
            if switch in ends and source != lost and lost not in ends:
                new = ends - found
                found |= new
                queue += [name for name in new if "node" not in name]
    return {name for name in found if "node" in name}


@pytest.mark.parametrize("seed", range(20))
def test_single_points_agree_with_trying_every_loss(lint, seed):
    rng = random.Random(seed)
    ports = {}

    def end(name):
        ports[name] = ports.get(name, 0) + 1
        return name, ports[name]

    # leaf0 has most of the hosts, so whoever cannot reach it is cut off.
    pairs = [(n, rng.randrange(n)) for n in range(1, 9)] + [rng.sample(range(9), 2) for _ in "ab"]
    cables = Cabling((end(f"leaf{a}"), end(f"leaf{b}")) for a, b in pairs)
    uplinks = list(cables.cables)
    for n in range(30):
        for leaf in rng.sample(range(9), rng.choice((1, 2))) if n < 9 else [0]:
            cables.plug(end(f"node{n}"), end(f"leaf{leaf}"))

    expected = {}
    for lost in uplinks + [f"leaf{n}" for n in range(1, 9)]:
        name = lost if isinstance(lost, str) else "the cable from {} port {}".format(*lost)
        expected[name] = 30 - len(reachable(cables, "leaf0", lost))
    answer = lint(cables)
    matches = [re.match(r"losing (.*?)( to .*?)? cuts off (\d*)", finding["problem"])
               for finding in answer["findings"] + answer["warnings"]]
    found = {match[1]: int(match[3] or 1) for match in matches if match and match[1] != "leaf0"}
    assert found == {name: hosts for name, hosts in expected.items() if hosts}


def test_a_lone_spine_is_a_single_point(lint, cables):
    for source, (destination, _) in list(cables.cables.items()):
        if destination[0] == "spine2":
            cables.unplug(source)
    assert kinds(lint(cables)) == ["single-point"]


BLADE_LEGEND = [LEGEND[0], ["blade*", "MCQH29B", "hca", "4x-10G"],
                ["qdr*", "M3601Q", "switch", "4x-10G"], ["ddr*", "M2401G", "switch", "4x-5G"]]


@pytest.mark.parametrize("bays, links, problem", [
    ({"C1": "Ethernet", "C2": "ddr"}, [(2, "ddr", 1)], "Ethernet in C1 and InfiniBand in C2"),
    ({"B1": "Ethernet", "C2+B2": "qdr"}, [(2, "qdr", 1)], "Ethernet in B1 and InfiniBand in B2"),
    ({"C1": "qdr", "B1": "Ethernet"}, [(1, "qdr", 1)], "both need bay B1"),
    ({"C1+C2": "qdr"}, [(1, "qdr", 1)], "does not fit in C1+C2"),
    ({"B1+C1": "ddr"}, [(1, "ddr", 1)], "does not fit in B1+C1"),
    ({"C2": "qdr"}, [(1, "qdr", 1)], "bay B2 is wired to port 2"),
    ({"C1": "ddr1", "C2": "ddr2"}, [(1, "ddr1", 1), (2, "ddr2", 2)], "the same port on every"),
    ({"C1": "ddr1", "B2": "ddr2"}, [(1, "ddr1", 1), (2, "ddr2", 1)], "another for fabric C"),
    ({"B1": "qdr", "C1": "qdr"}, [(1, "qdr", 1)], None)])
def test_bay_rules(lint, bays, links, problem):
    slots = [["Chassis", "Bay", "Module"]] + [["enc", *bay] for bay in bays.items()]
    findings = lint([("blade1", *link) for link in links], *slots, legend=BLADE_LEGEND)["findings"]
    assert len(findings) == bool(problem)
    assert all(f["kind"] == "bay" and problem in f["problem"] for f in findings)


def test_second_bay_before_the_first(lint):
    answer = lint([("blade1", 2, "ddr", 1)], ["Chassis", "Bay", "Module"], ["enc", "B2", "ddr"],
                  legend=BLADE_LEGEND)
    assert kinds(answer) == [] and "bay-order" in kinds(answer, "warnings")
