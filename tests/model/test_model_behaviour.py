# SPDX-License-Identifier: GPL-2.0-only
"""What the model does for a driver that keeps the rules, and its controls."""

import ipaddress
import json
import struct

import pytest

from bare_driver import (CHECKSUMS, HCR, LSO, MAC, OWNER, SIGNALED, SOLICITED, UD, VECTOR_DATA,
                         Ring, box, dword, inline, quad)
from bare_host import ETH, IB, MS, NONE

PEER = bytes.fromhex("020000000001")
FRAME = (MAC + PEER + b"\x88\xb5").ljust(60, b"x")

# The key and a case of Microsoft's "Verifying the RSS Hash Calculation".
RSS_KEY = bytes.fromhex("6d5a56da255b0ec24167253d43a38fb0d0ca2bcbae7b30b4"
                        "77cb2da38030f20c6a42b73bbeac01fa")
SOURCE, DESTINATION, PORTS = "66.9.149.187", "161.142.100.80", (2794, 1766)
ADDRESS_HASH, PORT_HASH = 0x323e8fc2, 0x51ccc178


def ones_sum(data):
    total = int.from_bytes(data.ljust(len(data) + len(data) % 2, b"\0"), "big")
    return total % 0xffff or 0xffff


def tcp_frame(payload=b"", flags=0x10, sequence=1, identity=7):
    addresses = ipaddress.ip_address(SOURCE).packed + ipaddress.ip_address(DESTINATION).packed
    ip = bytearray(struct.pack(">HHHHBBH", 0x4500, 40 + len(payload), identity, 0, 64, 6, 0) +
                   addresses)
    ip[10:12] = struct.pack(">H", 0xffff - ones_sum(ip))
    tcp = bytearray(struct.pack(">HHIIBBHI", *PORTS, sequence, 0, 0x50, flags, 9, 0) + payload)
    tcp[16:18] = struct.pack(">H", 0xffff - ones_sum(addresses + struct.pack(">HH", 6, len(tcp)) +
                                                     tcp))
    return (MAC + PEER + b"\x08\0" + ip + tcp).ljust(60, b"\0")


def tagged(frame, tci):
    return frame[:12] + struct.pack(">HH", 0x8100, tci) + frame[12:]


def accepts(qp, frame):
    qp.post_receive()
    qp.driver.receive(frame)
    return bool(qp.cq.poll())


@pytest.mark.parametrize("board, device, tags", [("MCQH29B", 0x673c, (25, 95)),
                                                 ("MCGH29B", 0x6732, (24, 90))])
def test_vpd_follows_the_manual(card, board, device, tags):
    driver = card(f"board={board}")
    vpd = b""
    for offset in range(0, 256, 4):
        driver.set_config(0x4a, offset, 2)
        assert driver.config(0x4a, 2) == 0x8000 | offset
        vpd += driver.config(0x4c).to_bytes(4, "little")
    assert driver.config(0) == device << 16 | 0x15b3
    assert (vpd[0], vpd[tags[0]], vpd[tags[1]], vpd[255]) == (0x82, 0x90, 0x91, 0x78)
    assert sum(vpd[:tags[1]]) % 256 == 0


@pytest.mark.parametrize("options", ["board=X", "fw=3.0", "vectors=0", "guid=x", "nonsense"])
def test_bad_option_is_named(card, options):
    with pytest.raises(ValueError, match=options.split("=")[-1]):
        card(options)


@pytest.mark.parametrize("line", ["", "'", "fault x", "fault slow x", "fault command X", "port 3",
                                  "generate 1 size=1", "inject frame 1 0", "allow 9999", "trace",
                                  "fault command patch at=4096", "inject cq-overrun 1", "sink 1"])
def test_bad_control_line_is_refused(hca, line):
    assert hca.try_control(line)["error"]


def test_blueflame_registers_are_a_count(hca):
    assert hca.query("QUERY_DEV_CAP")[0x4d:0x4f] == bytes([9, 8])


@pytest.mark.parametrize("options, word", [("", 0), ("ownership=kept", 1)])
def test_ownership_after_reset(card, options, word):
    assert card(options).reset().register(OWNER) == word


def test_real_times(card):
    driver = card("timing=real").reset()
    assert driver.command("MAP_FA", quad(0) + quad(driver.allocate(8 << 20) | 11), 1) is None
    driver.sleep(3)
    driver.post("RUN_FW")
    driver.sleep(666)
    assert driver.status() is None
    driver.sleep(2)
    assert driver.status() == 0
    assert 667 * MS < driver.control("costs")["firmware_ns"] < 670 * MS


def test_audit_is_empty_only_after_teardown(eth):
    driver = eth.driver
    assert {"qps: 1", "cqs: 1", "open_ports: 1"} < set(driver.control("audit")["held"])
    for command in "CLOSE_HCA", "UNMAP_ICM_AUX", "UNMAP_FA":
        driver.do(command)
    assert driver.control("audit")["held"] == []


def test_eq_interrupts_once_until_armed(hca):
    hca.enable_msix()
    hca.post("NOP", token=1)
    assert [dword(event, 4) for event in hca.eq.poll()] == [1]
    hca.post("NOP", token=2)
    assert hca.messages == [VECTOR_DATA]
    hca.eq.arm_eq()
    assert hca.messages == [VECTOR_DATA] * 2


def test_owner_bit_flips_each_lap(hca):
    qp = hca.qp(cq=hca.cq(1)).start()
    owners = []
    for _ in range(6):
        qp.send(inline(FRAME[:44]))
        owners += [entry[31] >> 7 for entry in qp.cq.poll()]
    assert owners == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("sends, wait, events", [(2, 0.09, 0), (2, 0.11, 1), (3, 0, 1)])
def test_moderation(hca, sends, wait, events):
    qp = hca.qp(cq=hca.cq(changes={0x10: 100 << 16 | 3})).start()
    qp.cq.arm_cq()
    for _ in range(sends):
        qp.send(inline(FRAME[:44]))
    hca.sleep(wait)
    assert len(hca.eq.poll()) == events


def test_arming_needs_a_new_sequence_number(hca):
    qp = hca.qp().start()
    qp.send(inline(FRAME[:44]))
    counts = []
    for qp.cq.sequence in 1, 1, 2:
        qp.cq.arm_cq()
        counts.append(len(hca.eq.poll()))
    assert counts == [1, 0, 1]


def test_resize_leaves_a_marker(eth):
    eth.send(inline(FRAME[:44]))
    new = Ring(eth.driver, eth.cq.number, 1)
    eth.driver.do("MODIFY_CQ", eth.driver.cq_context(new), new.number)
    assert [entry[31] & 0x1f for entry in eth.cq.poll()] == [0x0a, 0x16]
    new.index = 2
    assert new.poll() == []
    eth.send(inline(FRAME[:44]))
    assert [dword(entry, 24) >> 16 for entry in new.poll()] == [1]


def test_optional_parameter_needs_its_bit(hca):
    qp = hca.qp(service=UD).start({0xb0: 1})
    for mask, qkey in (0, 1), (0x20, 2):
        assert qp.modify("RTS2RTS", {0: mask, 0xb0: 2}) == 0
        assert dword(hca.query("QUERY_QP", qp.number), 0xb0) == qkey


def test_failed_qp_flushes_late_receives_with_no_length(eth):
    eth.driver.do("TO_ERROR", 0, eth.number)
    eth.post_receive(60)
    eth.driver.sleep(2)
    entry, = eth.cq.poll()
    assert (entry[31] & 0x5f, entry[27]) == (0x1e, 5) and dword(entry, 20) > 1 << 31


def test_datagram_lands_after_forty_bytes(hca):
    hca.plug(1, IB)
    assert hca.set_infiniband() == 0
    hca.do("INIT_PORT", 0, 1)
    qp = hca.qp(service=UD).start({0xb0: 5})
    buffer = qp.post_receive()
    address = box({0: 1 << 31 | 1 << 24 | 4, 4: 1, 0x20: qp.number, 0x24: 5}, 48)
    qp.send(address + inline(b"data"), flags=0)
    assert dword(qp.cq.poll()[0], 20) == 44
    assert hca.read(buffer + 40, 4) == b"data"


def test_link_reaches_init_silently(card):
    driver = card("fw=2.7").start()
    driver.plug(1, IB)
    assert driver.set_infiniband() == 0
    driver.do("INIT_PORT", 0, 1)
    driver.sleep(1000)
    assert driver.query("QUERY_PORT", 1)[0] & 0x80 and driver.eq.poll() == []


@pytest.mark.parametrize("kind", [NONE, IB, ETH])
def test_sensing_before_init_hca(cold, kind):
    cold.plug(2, kind)
    cold.run_firmware().control("fault blind 100")
    assert cold.do("SENSE_PORT", 0, 2) == NONE
    cold.sleep(100)
    assert cold.do("SENSE_PORT", 0, 2) == kind


def test_link_event_follows_training(hca):
    hca.control("fault train 500")
    hca.open_ethernet()
    hca.sleep(499)
    assert hca.eq.poll() == []
    hca.sleep(2)
    assert [(event[1], event[3], event[12] >> 4) for event in hca.eq.poll()] == [(9, 4, 1)]


@pytest.mark.parametrize("keep", [False, True])
def test_tags_are_stripped_unless_asked(hca, keep):
    hca.open_ethernet()
    qp = hca.qp().start({0xc8: keep << 30})
    buffer = qp.post_receive()
    hca.receive(tagged(FRAME, 0xa005))
    entry, = qp.cq.poll()
    assert (entry[0] >> 5, entry[12:14]) == (1, b"\xa0\x05")
    assert hca.read(buffer, dword(entry, 20)) == (tagged(FRAME, 0xa005) if keep else FRAME)


def test_filters(eth):
    group = b"\1\0\x5e\0\0\1"
    eth.driver.do("SET_VLAN_FLTR", box({4 * 126: 1 << 8}), 1)
    eth.driver.do("SET_MCAST_FLTR", int.from_bytes(group, "big"), 1)
    eth.driver.do("SET_MCAST_FLTR", 0, 1, op=2)
    frames = [tagged(FRAME, 40), tagged(FRAME, 41), group + FRAME[6:], b"\3" + FRAME[1:],
              PEER + FRAME[6:], FRAME[:59], FRAME.ljust(1522), FRAME.ljust(1523)]
    assert [accepts(eth, frame) for frame in frames] == [1, 0, 1, 0, 0, 0, 1, 0]


def test_b0_default_entry_takes_only_what_has_none(cold):
    cold.start(b0=True).open_ethernet()
    own, other = cold.qp(0x100).start(), cold.qp(0x101).start()
    gid = bytes([0, 0, 0, 0, 0, 1, 0, 2, 0, 0]) + MAC
    cold.do("WRITE_MCG", box({4: 1 << 30 | 1, 0x10: gid, 0x20: own.number}),
            cold.do("MGID_HASH", gid, op=1))
    cold.do("WRITE_MCG", box({4: 1 << 30 | 1, 0x20: other.number}), 1 << 16 | 2, op=1)
    assert accepts(own, FRAME) and not accepts(other, FRAME) and accepts(other, PEER + FRAME[6:])


@pytest.mark.parametrize("flags, expected", [(0x20, ADDRESS_HASH), (0x30, PORT_HASH)])
def test_toeplitz(hca, flags, expected):
    hca.open_ethernet(0x110)
    rings = [hca.qp(0x100 + index).start() for index in range(4)]
    hca.qp(0x110).start({8: 7 << 16 | 1 << 13, 0x44: 2 << 24 | 0x100, 0x48: 0x100,
                         0x4c: 1 << 8 | flags, 0x50: RSS_KEY, 0x78: 0})
    rings[expected % 4].post_receive()
    hca.receive(tcp_frame())
    assert dword(rings[expected % 4].cq.poll()[0], 4) == expected


@pytest.mark.parametrize("spoil, good", [(None, True), (22, False), (54, False), (59, True)])
def test_receive_checksums_ignore_padding(eth, spoil, good):
    frame = bytearray(tcp_frame(b"odd"))
    if spoil:
        frame[spoil] ^= 1
    eth.post_receive()
    eth.driver.receive(frame)
    entry, = eth.cq.poll()
    assert (entry[16] & 0x14 == 0x14 and entry[26:28] == b"\xff\xff") == good


def test_large_send(eth):
    payload = bytes(range(250)) * 10
    headers = tcp_frame(payload, flags=0x19)[:54]
    eth.send((struct.pack(">HH", 1001, 54) + headers).ljust(64, b"\0") + eth.driver.data(payload),
             LSO, SIGNALED | SOLICITED | CHECKSUMS, second=5 << 16 | 0x40 << 8)
    assert eth.driver.sent == [
        tagged(tcp_frame(payload[at:at + 1001], flags, 1 + at, 7 + at // 1001), 5)
        for at, flags in ((0, 0x10), (1001, 0x10), (2002, 0x19))]


def test_full_wire_holds_the_queue(eth):
    driver = eth.driver
    driver.wire_has_room = False
    for _ in range(3):
        eth.send(driver.data(FRAME))
    assert len(driver.sent) == 1
    driver.wire_has_room = True
    driver.ops.wire_ready(driver.card, 1)
    assert len(driver.sent) == len(eth.cq.poll()) == 3


def test_generator_waits_for_buffers(eth):
    driver = eth.driver
    driver.control("generate 1 count=5")
    for posted, left in (3, 2), (3, 0):
        buffers = [eth.post_receive() for _ in range(posted)]
        driver.sleep(1)
        assert driver.control("traffic 1")["left"] == left
    assert driver.read(buffers[1] + 42, 8) == quad(4)
    assert driver.control("port 1")["no_buffer_drops"] == 0


def test_nth_command_fails_once(hca):
    hca.control("fault command NOP nth=2 status=0x8")
    assert [hca.command(name) for name in ("NOP", "QUERY_FW", "NOP", "NOP")] == [0, 0, 8, 0]
    assert hca.control("fault")["hits"] == 1


@pytest.mark.parametrize("action, events, interrupts", [
    ("hang", 0, 0), ("no-event", 0, 0), ("no-interrupt", 1, 0), ("late=5", 1, 1), ("late=7", 0, 0)])
def test_command_that_ends_badly(hca, action, events, interrupts):
    hca.enable_msix()
    hca.control(f"fault command {action}")
    hca.post("NOP", token=1)
    hca.sleep(6)
    assert (len(hca.eq.poll()), len(hca.messages)) == (events, interrupts)


def test_fatal_error_lasts_until_reset(hca):
    hca.control("fault fatal")
    assert hca.register(0x1f020) and hca.command("NOP") is None
    assert hca.reset().register(0x1f020) == 0 and hca.command("NOP") == 0


def test_all_ones(hca):
    hca.control("fault all-ones")
    assert hca.config(0) == hca.register(HCR) == 0xffffffff


def test_lost_doorbell_is_made_good_by_the_next(eth):
    eth.driver.control("fault lose-doorbells 1")
    eth.send(eth.driver.data(FRAME))
    assert eth.driver.sent == []
    eth.ring()
    assert eth.driver.sent == [FRAME]


def test_trace_names_fields(hca, tmp_path):
    hca.control(f"trace {tmp_path}/trace")
    hca.qp().start().send(inline(FRAME[:44]))
    lines = [json.loads(line) for line in (tmp_path / "trace").read_text().splitlines()]
    assert lines[1]["name"] == "RST2INIT_QP" and lines[1]["fields"]["path.sched_queue"] == 0x83
    assert lines[-1]["service"] == "eth" and lines[-1]["list"][0]["length"] == 44
