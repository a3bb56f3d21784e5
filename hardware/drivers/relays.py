"""Relays on a serial port: switched by a control line, or by an on string and an off string."""

import time
from collections.abc import Mapping

from hardware.drivers.base import SerialDriver
from hardware.rig import OutputConfig

_BETWEEN_COMMANDS_S = 0.015  # LCUS boards lose a command that follows within 10 ms.
_BOOT_S = 2.5
_GREETING_TIMEOUT_S = 6.0


class ControlLines(SerialDriver):
    """DTR or RTS, high for on. Linux pulses both for a moment as the port opens."""

    def open(self) -> None:
        """Open with both lines low, where pyserial would raise them."""
        self.port.dtr = self.port.rts = False
        super().open()

    def send(self, levels: Mapping[str, float]) -> None:
        """Set the lines."""
        for name, output in self.outputs.items():
            setattr(self.port, output.driver, bool(levels[name]))
        self.discard_input()  # On Windows only this fails when the adapter has been pulled.


class Strings(SerialDriver):
    """Sends each output's string, and repeats it so that firmware can keep a time limit."""

    def command(self, output: OutputConfig, on: bool) -> bytes:
        """Return what switches an output on or off."""
        return (output.on if on else output.off).encode()

    def send(self, levels: Mapping[str, float]) -> None:
        """Send a command for each output."""
        for name, output in self.outputs.items():
            self.discard_input()
            self.port.write(self.command(output, bool(levels[name])))
            time.sleep(_BETWEEN_COMMANDS_S)


class Arduino(Strings):
    """The user's own strings. Opening the port resets an Arduino, which is deaf as it boots."""

    def open(self) -> None:
        """Open, say off in case the board did not reset, and wait for it to be ready."""
        super().open()
        for output in self.outputs.values():
            self.port.write(self.command(output, False))
        greeting, heard = self.config.greeting.encode(), b""
        ends_s = time.perf_counter() + (_GREETING_TIMEOUT_S if greeting else _BOOT_S)
        while time.perf_counter() < ends_s:
            heard = heard[-1000:] + self.port.read(max(1, self.port.in_waiting))
            if greeting and greeting in heard:
                return
        if greeting:
            raise OSError(f"the board on {self.config.port} did not say “{self.config.greeting}”")


class Lcus(Strings):
    """LCUS boards, with a CH340."""

    def command(self, output: OutputConfig, on: bool) -> bytes:
        """Return A0, the relay, its state and their sum."""
        body = bytes([0xA0, output.channel, on])
        return body + bytes([sum(body) % 256])


class Kmtronic(Strings):
    """KMtronic USB relay boards."""

    def command(self, output: OutputConfig, on: bool) -> bytes:
        """Return FF, the relay and its state."""
        return bytes([0xFF, output.channel, on])


class Numato(Strings):
    """Numato USB relay modules."""

    baud = 19200

    def command(self, output: OutputConfig, on: bool) -> bytes:
        """Return a line of text. Relays count from 0, and go on with letters after 9."""
        relay = "0123456789ABCDEFGHIJKLMNOPQRSTUV"[output.channel - 1]
        return f"relay {'on' if on else 'off'} {relay}\n\r".encode()
