"""Simulated devices on a pseudo-terminal or on loopback. They parse what real drivers send."""

import os
import re
import select
import socket
import struct
import threading
import time
from contextlib import suppress

from pymodbus.framer import FramerRTU
from sacn.messages.data_packet import DataPacket

HAS_PTY = hasattr(os, "openpty")


class Device:
    """Notes when outputs 1 and 2 change. Like an Enttec Pro, it holds its last state for ever."""

    def __init__(self, driver, folder, on_pty=HAS_PTY):
        """Serve a serial device that is not `on_pty` as if through a device server."""
        self.driver = driver
        self._medium = "udp" if driver in ("artnet", "sacn") else "pty" if on_pty else "tcp"
        self.state = {}
        self.changes = []
        self.messages = []
        self._buffer, self._running, self._port = b"", False, 0
        self.path = folder / "port"
        self.plug_in()

    def table(self, channel=1):
        """Return the rig file's table for an output."""
        table = {"driver": self.driver}
        if self.driver in ("artnet", "sacn"):
            return table | {"host": f"127.0.0.1:{self._port}", "channel": channel}
        table["port"] = (
            str(self.path) if self._medium == "pty" else f"socket://127.0.0.1:{self._port}"
        )
        if self.driver == "strings":
            return table | {"on": f"ON{channel}\n", "off": f"OFF{channel}\n", "greeting": "ready"}
        return table | {"channel": channel}

    def plug_in(self):
        if self._medium == "pty":
            import tty

            self._ends = [open(end, "r+b", 0) for end in os.openpty()]  # noqa: SIM115
            tty.setraw(self._ends[1])
            self.path.symlink_to(os.ttyname(self._ends[1].fileno()))
        elif self._medium == "udp":
            self._ends = [socket.socket(socket.AF_INET, socket.SOCK_DGRAM)]
            self._ends[0].bind(("127.0.0.1", self._port))
        else:
            self._ends = [socket.create_server(("127.0.0.1", self._port))]
        self._port = self._medium != "pty" and self._ends[0].getsockname()[1]
        self._running = True
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def unplug(self):
        if not self._running:
            return
        self._running = False
        self._thread.join()
        self.path.unlink(missing_ok=True)
        for end in self._ends:
            end.close()

    def _listen(self):
        while self._running:
            heard = self._ends if self._medium == "tcp" else self._ends[:1]
            for end in select.select(heard, [], [], 0.02)[0]:
                if self._medium == "tcp" and end is self._ends[0]:
                    self._ends.append(end.accept()[0])
                else:
                    self._receive(end)

    def _receive(self, end):
        data, self._answer = b"", end.write if self._medium == "pty" else end.send
        with suppress(ConnectionError):
            data = end.read(4096) if self._medium == "pty" else end.recv(4096)
            self._buffer += data
            while self._buffer and (length := self._parse(self._buffer)):
                self.messages.append(self._buffer[:length])
                self._buffer = self._buffer[length:]
        if not data:
            self._ends.remove(end)
            end.close()

    def _set(self, channel, value):
        if self.state.get(channel) != value:
            self.changes.append((time.perf_counter(), channel, value))
            self.state[channel] = value

    def _dmx(self, slots):
        assert len(slots) == 512
        self._set(1, slots[0])
        self._set(2, slots[1])

    def _parse(self, data):
        """Act on the first message and return its length, or 0 if it is not all here."""
        match self.driver:
            case "enttec-pro" if len(data) >= 518:
                assert data[:5] == bytes.fromhex("7E 06 01 02 00") and data[517] == 0xE7
                self._dmx(data[5:517])
                return 518
            case "open-dmx" if len(data) >= 513:
                assert data[0] == 0
                self._dmx(data[1:513])
                return 513
            case "artnet":
                assert data[:12] == b"Art-Net\0\x00\x50\x00\x0e"
                self._dmx(data[18:])
                return len(data)
            case "sacn":
                packet = DataPacket.make_data_packet(data)
                if not packet.option_StreamTerminated:
                    self._dmx(packet.dmxData)
                return len(data)
            case "modbus" | "waveshare" if len(data) >= 8:
                assert FramerRTU.compute_CRC(data[:6]).to_bytes(2, "big") == data[6:8]
                _, function, address, value = struct.unpack(">BBHH", data[:6])
                assert function == 5 and address >> 8 in (0, 2)
                self._set(address % 256 + 1, int(value > 0))
                self._answer(data[:8])
                return 8
            case "lcus" if len(data) >= 4:
                assert data[0] == 0xA0 and sum(data[:3]) % 256 == data[3]
                self._set(data[1], data[2])
                return 4
            case "kmtronic" if len(data) >= 3:
                assert data[0] == 0xFF
                self._set(data[1], data[2])
                return 3
            case "numato" if line := re.match(rb"relay (on|off) (\d)\n\r", data):
                self._set(int(line[2]) + 1, int(line[1] == b"on"))
                self._answer(line[0] + b">")
                return line.end()
            case "strings" if line := re.match(rb"(ON|OFF)(\d)\n", data):
                self._set(int(line[2]), int(line[1] == b"ON"))
                self._answer(b"ready\n")
                return line.end()
        return 0
