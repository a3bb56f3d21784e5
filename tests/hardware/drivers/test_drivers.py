"""One contract for every driver, and their bytes as software that we did not write reads them."""

import asyncio
import errno
import os
import select
import shutil
import struct
import subprocess
import threading
from unittest import mock

import pytest
from pymodbus.server import ModbusSerialServer
from pymodbus.simulator import DataType, SimData, SimDevice

from hardware.drivers.dmx import universe
from hardware.drivers.registry import DRIVERS, make_drivers
from hardware.guard.link import Link
from hardware.outputs import OFF, Levels
from hardware.rig import DRIVER_KEYS, OutputConfig, Rig
from tests.helpers.rigs import SMALL_CAMERA, wait_until
from tests.helpers.wire import HAS_PTY, Device


class Lines(Device):
    """DTR and RTS, which a pseudo-terminal lacks, as outputs 1 and 2."""

    def __init__(self, driver, folder, monkeypatch):
        super().__init__(driver, folder)
        self.order = [driver, *{"dtr", "rts"} - {driver}]
        for line in self.order:
            monkeypatch.setattr(
                f"serial.Serial._update_{line}_state",
                lambda port, line=line: self.update(port, line),
            )

    def update(self, port, line):
        if not self.path.exists():
            raise OSError(errno.EIO, "Input/output error")
        self._set(self.order.index(line) + 1, int(getattr(port, line)))

    def table(self, channel=1):
        return {"driver": self.order[channel - 1], "port": str(self.path)}


@pytest.fixture(params=[*DRIVERS, "enttec-pro on the network", "modbus on the network"])
def device(request, tmp_path, monkeypatch):
    driver, *remote = request.param.split()
    if driver in ("dtr", "rts", "open-dmx") and not HAS_PTY:
        pytest.skip("It needs a pseudo-terminal.")
    lines = driver in ("dtr", "rts")
    device = (
        Lines(driver, tmp_path, monkeypatch)
        if lines
        else Device(driver, tmp_path, HAS_PTY and not remote)
    )
    yield device
    device.unplug()


def driver_for(fog, suction=None):
    (driver,) = make_drivers(Rig(camera=SMALL_CAMERA, fog=fog, suction=suction).outputs)
    return driver


def shows(device, fog, suction):
    return wait_until(
        lambda: (
            [bool(device.state.get(at, not on)) for at, on in ((1, fog), (2, suction))]
            == [fog, suction]
        ),
        5,
    )


def test_every_driver_of_the_rig_file_exists():
    assert DRIVERS.keys() == DRIVER_KEYS.keys() - {"simulated", "manual"}


def test_contract_off_first_then_each_output_alone_then_off_last(device):
    reports = []
    link = Link(driver_for(device.table(1), device.table(2)), reports.append)
    shows(device, False, False)
    assert not any(value for _, _, value in device.changes)
    for levels in (Levels(fog=1), Levels(suction=1), Levels(0.01, 1), OFF, Levels(1, 1)):
        link.set(levels)
        shows(device, bool(levels.fog), bool(levels.suction))
    link.close()
    link.thread.join(5)
    assert shows(device, False, False) and not link.thread.is_alive() and not reports


def test_contract_a_pulled_cable_is_an_alarm_and_off_comes_first_on_return(device):
    reports = []
    link = Link(driver_for(device.table()), reports.append)
    link.set(Levels(fog=1))
    wait_until(lambda: device.state.get(1))
    device.unplug()
    wait_until(lambda: reports)
    assert reports[0].subject == "fault" and "MAY STILL BE ON" in reports[0].text
    link.close()
    assert link.thread.is_alive()
    since = len(device.changes)
    device.plug_in()
    link.thread.join(10)
    wait_until(lambda: not device.state[1], 5)
    assert reports[-1].subject == "recovered" and not any(
        value for _, _, value in device.changes[since:]
    )


def test_contract_a_missing_device_is_a_failure_with_its_cause(device):
    driver = driver_for(device.table())
    device.unplug()
    link = Link(driver, lambda report: None)
    link.tried.wait(5)
    link.close()
    assert "does not exist" in link.failure or "is listening" in link.failure


def sent(driver, folder, level, **keys):
    device = Device(driver, folder)
    one = driver_for(device.table() | keys)
    one.open()
    one.send({"fog": level})
    one.sign_off()
    one.close()
    wait_until(lambda: len(device.messages) >= {"artnet": 6, "sacn": 9}.get(driver, 1))
    device.unplug()
    return device.messages


@pytest.mark.parametrize(
    ("driver", "level", "message"),
    [
        ("lcus", 1, "A0 01 01 A2"),
        ("lcus", 0, "A0 01 00 A1"),
        ("kmtronic", 1, "FF 01 01"),
        ("modbus", 1, "01 05 00 00 FF 00 8C 3A"),
        ("waveshare", 0, "01 05 00 00 00 00 CD CA"),
        ("waveshare", 1, "01 05 02 00 00 0A 4C 75"),
    ],
)
def test_relay_bytes(tmp_path, driver, level, message):
    assert sent(driver, tmp_path, level) == [bytes.fromhex(message)]


def test_profiles_keep_clear_of_the_off_range_and_drive_every_channel():
    def slots(profile, level):
        config = OutputConfig(driver="enttec-pro", port="x", profile=profile, channel=2)
        return list(universe({"fog": config}, {"fog": level})[:5])

    assert [slots("antari-z1500", level)[1] for level in (0, 0.001, 1)] == [0, 6, 255]
    assert slots("adj-fog-fury-jett-pro", 0.2)[1] == 255
    assert slots("mdg-atme", 1) == [0, 255, 255, 255, 0] and slots("mdg-atme", 0) == [
        0,
        255,
        0,
        0,
        0,
    ]
    assert slots({"output": 2, "low": 100, "high": 200}, 0.5) == [0, 0, 150, 0, 0]


def test_open_dmx_breaks_before_each_frame_even_on_an_adapter_with_no_break():
    driver = driver_for({"driver": "open-dmx", "port": "x"})
    driver.port = port = mock.Mock()
    breaks = type(port).break_condition = mock.PropertyMock()
    driver.open()
    driver.send({"fog": 1})
    assert (port.rts, port.stopbits, breaks.mock_calls) == (
        False,
        2,
        [mock.call(True), mock.call(False)],
    )
    breaks.side_effect = OSError(errno.ENOTSUP, "no break")
    driver.send({"fog": 1})
    assert [len(call.args[0]) for call in port.write.mock_calls] == [
        513,
        1,
        513,
    ] and port.baudrate == 250_000


def tshark(folder, datagrams, udp_port, *fields):
    if os.name == "nt" and not shutil.which("tshark"):
        pytest.skip("It needs tshark.")
    capture = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101)
    for data in datagrams:
        home = bytes([127, 0, 0, 1])
        packet = struct.pack(">BBHIBBH4s4s", 0x45, 0, 28 + len(data), 0, 64, 17, 0, home, home)
        packet += struct.pack(">HHHH", udp_port, udp_port, 8 + len(data), 0) + data
        capture += struct.pack("<IIII", 0, 0, len(packet), len(packet)) + packet
    (folder / "sent.pcap").write_bytes(capture)
    command = [
        "tshark",
        "-n",
        "-r",
        folder / "sent.pcap",
        "--enable-heuristic",
        "acn",
        "-o",
        "acn.dmx_enable:TRUE",
        "-T",
        "fields",
    ]
    asked = [word for field in (*fields, "_ws.malformed") for word in ("-e", field)]
    return [
        line.split()
        for line in subprocess.run(
            [*command, *asked], check=True, capture_output=True, text=True
        ).stdout.splitlines()
    ]


def test_art_net_decodes_in_tshark(tmp_path):
    datagrams = sent("artnet", tmp_path, 1, universe=300)
    assert (
        tshark(tmp_path, datagrams, 6454, "artnet.output.universe", "artnet.output.length")
        == [["300", "512"]] * 6
    )


def test_sacn_decodes_in_tshark_and_sends_zeros_before_it_ends(tmp_path):
    datagrams = sent("sacn", tmp_path, 1, universe=7)
    rows = tshark(
        tmp_path, datagrams, 5568, "acn.dmx.universe", "acn.dmx.seq_number", "acn.dmx.option_s"
    )
    assert [row[:2] for row in rows] == [["7", str(at)] for at in range(9)] and {
        len(row) for row in rows
    } == {3}
    assert [row[2] in ("1", "True") for row in rows] == [False] * 6 + [True] * 3
    assert [data[126] for data in datagrams] == [255] * 3 + [0] * 6


@pytest.mark.skipif(not HAS_PTY, reason="It needs a pseudo-terminal.")
def test_modbus_frames_drive_a_pymodbus_server():
    import tty

    (ours, our_port), (theirs, their_port) = os.openpty(), os.openpty()
    for end in (our_port, their_port):
        tty.setraw(end)
    bits = [[SimData(0, count=16, values=False, datatype=DataType.BITS)] for _ in range(2)]
    registers = [[SimData(0, count=1, datatype=DataType.REGISTERS)] for _ in range(2)]
    driver = driver_for({"driver": "modbus", "port": os.ttyname(our_port), "channel": 3, "unit": 5})
    done = threading.Event()

    def cable():
        while not done.is_set():
            for end in select.select([ours, theirs], [], [], 0.02)[0]:
                os.write(ours + theirs - end, os.read(end, 256))

    async def coils_after_each_command():
        server = ModbusSerialServer(
            SimDevice(5, (*bits, *registers)), port=os.ttyname(their_port), baudrate=9600
        )
        await server.serve_forever(background=True)
        driver.open()
        found = []
        for level in (1, 0):
            await asyncio.to_thread(driver.send, {"fog": level})
            found.append(list(await server.async_getValues(5, 1, 0, 4))[:4])
        await server.shutdown()
        return found

    threading.Thread(target=cable, daemon=True).start()
    try:
        assert asyncio.run(coils_after_each_command()) == [[False, False, True, False], [False] * 4]
    finally:
        done.set()
        driver.close()
