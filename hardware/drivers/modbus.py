"""Relay boards that speak Modbus RTU."""

import struct
import time
from collections.abc import Mapping

from hardware.drivers.base import SerialDriver
from hardware.outputs import LEASE_S
from hardware.rig import OutputConfig

_WRITE_COIL = 5
_SILENCE_BITS = 40  # Frames are told apart by 3.5 characters of silence.


def with_crc(message: bytes) -> bytes:
    """Return a message followed by its CRC-16/Modbus."""
    crc = 0xFFFF
    for byte in message:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return message + crc.to_bytes(2, "little")


class Modbus(SerialDriver):
    """Plain coils. The board echoes each command, so delivery is known."""

    def send(self, levels: Mapping[str, float]) -> None:
        """Write each output's coil."""
        for name, output in self.outputs.items():
            address, value = self._on(output) if levels[name] else (output.channel - 1, 0)
            request = with_crc(struct.pack(">BBHH", output.unit, _WRITE_COIL, address, value))
            reply = self._exchange(request)
            if reply != request and (reply := self._exchange(request)) != request:
                what = f"refused relay {output.channel}" if reply else "does not answer"
                raise OSError(f"Modbus unit {output.unit} on {output.port} {what}")

    def _on(self, output: OutputConfig) -> tuple[int, int]:
        return output.channel - 1, 0xFF00

    def _exchange(self, request: bytes) -> bytes:
        time.sleep(max(2e-3, _SILENCE_BITS / self.port.baudrate))
        self.discard_input()
        self.port.write(request)
        return bytes(self.port.read(len(request)))


class Waveshare(Modbus):
    """Waveshare boards time their own pulses, so a relay drops even if the computer dies."""

    def _on(self, output: OutputConfig) -> tuple[int, int]:
        return 0x0200 + output.channel - 1, round(10 * LEASE_S)
