"""DMX over USB: the Enttec DMX USB Pro, and the bare FTDI cable called Open DMX."""

import errno
import time
from collections.abc import Mapping

from hardware.drivers.base import SerialDriver
from hardware.rig import OutputConfig

SLOTS = 512


def universe(outputs: Mapping[str, OutputConfig], levels: Mapping[str, float]) -> bytes:
    """Return all 512 slots. Some interfaces ignore shorter frames."""
    slots = bytearray(SLOTS)
    for name, output in outputs.items():
        for channel, value in output.fixture.values(levels[name]).items():
            slots[output.channel + channel - 2] = value
    return bytes(slots)


class EnttecPro(SerialDriver):
    """The widget repeats its last frame for ever, with or without a computer."""

    baud = 57600  # The widget ignores it.
    refresh_s = 0.2

    def send(self, levels: Mapping[str, float]) -> None:
        """Send one frame, as message 6."""
        self._send_slots(universe(self.outputs, levels))

    def sign_off(self) -> None:
        """Leave the widget repeating zeros."""
        self._send_slots(bytes(SLOTS))

    def _send_slots(self, slots: bytes) -> None:
        self.discard_input()
        self.port.write(b"\x7e\x06" + (1 + SLOTS).to_bytes(2, "little") + b"\0" + slots + b"\xe7")


class OpenDmx(SerialDriver):
    """The computer makes the DMX signal itself, so frames never stop."""

    baud = 250_000
    refresh_s = 0.0

    _FRAME_S = 1 / 30  # A frame takes 23 ms to leave, and a break must not cut into it.
    _due_s = 0.0

    def open(self) -> None:
        """Open at 8N2, with RTS low to enable the line driver."""
        self.port.stopbits, self.port.rts = 2, False
        super().open()

    def send(self, levels: Mapping[str, float]) -> None:
        """Send a break and one frame."""
        self._send_slots(universe(self.outputs, levels))

    def sign_off(self) -> None:
        """Send zeros for a while: a fixture may hold the last frame that it understood."""
        for _ in range(8):
            self._send_slots(bytes(SLOTS))

    def _send_slots(self, slots: bytes) -> None:
        time.sleep(max(0.0, self._due_s - time.perf_counter()))
        try:
            # Not send_break(), which lasts a quarter of a second on POSIX.
            self.port.break_condition = True
            time.sleep(120e-6)
            self.port.break_condition = False
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            # On an adapter with no break, a slow zero byte holds the line low for 117 µs.
            self.port.baudrate = 76_800
            self.port.write(b"\0")
            time.sleep(2e-3)
            self.port.baudrate = self.baud
        time.sleep(20e-6)
        self.port.write(b"\0" + slots)
        self._due_s = time.perf_counter() + self._FRAME_S
