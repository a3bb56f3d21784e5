"""DMX over a network: Art-Net and sACN, to one host. Neither ever broadcasts."""

import socket
import struct
import uuid
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress

from hardware.drivers.addresses import UDP_PORTS, route
from hardware.drivers.base import Driver
from hardware.drivers.dmx import SLOTS, universe

_COPIES = 3  # Of each change, since any one datagram may be lost.


class _Sender(Driver):
    refresh_s = 0.1

    _socket: socket.socket | None = None
    _last = b""
    _sent = 0

    def open(self) -> None:
        try:
            self._socket = self._connect(*route(self.config.host, UDP_PORTS[self.config.driver]))
        except (OSError, ValueError, TypeError) as error:
            raise OSError(
                f"{self.config.host} is not one host that can be reached ({error})"
            ) from error
        self._last = b""

    def _connect(self, own_address: str, node: tuple[str, int]) -> socket.socket:
        sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        sender.connect(node)
        return sender

    def send(self, levels: Mapping[str, float]) -> None:
        self._send_slots(universe(self.outputs, levels))

    def sign_off(self) -> None:
        self._send_slots(bytes(SLOTS))

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def _send_slots(self, slots: bytes) -> None:
        for _ in range(1 if slots == self._last else _COPIES):
            self._transmit(self._packet(slots))
        self._last = slots

    def _transmit(self, packet: bytes) -> None:
        assert self._socket
        self._sent += 1
        try:
            self._socket.send(packet)
        except ConnectionError as error:  # The host answered an earlier datagram with a refusal.
            raise OSError(f"nothing at {self.config.host} is listening for DMX") from error

    @abstractmethod
    def _packet(self, slots: bytes) -> bytes: ...


class ArtNet(_Sender):
    """ArtDmx packets. The protocol has no way to say that a stream has ended."""

    def _connect(self, own_address: str, node: tuple[str, int]) -> socket.socket:
        """Send from Art-Net's own port if it is free, as some nodes ignore all others."""
        if (own := (own_address, UDP_PORTS["artnet"])) != node:  # Or we would hear ourselves.
            sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            with suppress(OSError):
                sender.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                sender.bind(own)
                sender.connect(node)
                return sender
            sender.close()
        return super()._connect(own_address, node)

    def _packet(self, slots: bytes) -> bytes:
        head = b"Art-Net\0\x00\x50\x00\x0e" + bytes([1 + self._sent % 255, 0])
        return head + struct.pack("<H", self.config.dmx_universe) + struct.pack(">H", SLOTS) + slots


class Sacn(_Sender):
    """E1.31 data packets."""

    _PRIORITY, _TERMINATED = 100, 0x40
    _sender_id = uuid.uuid4().bytes

    def sign_off(self) -> None:
        """Send zeros and only then end the stream: the levels of ending packets are ignored."""
        super().sign_off()
        for _ in range(_COPIES):
            self._transmit(self._packet(bytes(SLOTS), self._TERMINATED))

    def _packet(self, slots: bytes, options: int = 0) -> bytes:
        def layer(body: bytes) -> bytes:
            return struct.pack(">H", 0x7000 | len(body) + 2) + body

        levels = layer(struct.pack(">BBHHH", 2, 0xA1, 0, 1, 1 + SLOTS) + b"\0" + slots)
        framing = struct.pack(
            ">I64sBHBBH",
            2,
            b"Smokepair",
            self._PRIORITY,
            0,
            self._sent % 256,
            options,
            self.config.dmx_universe,
        )
        root = struct.pack(">I", 4) + self._sender_id + layer(framing + levels)
        return b"\x00\x10\x00\x00ASC-E1.17\0\0\0" + layer(root)
