"""What every driver is, and the serial port that most of them use."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import serial

from hardware.drivers.addresses import NETWORK_PORT
from hardware.rig import OutputConfig

REPLY_TIMEOUT_S = 0.25

_MOST_READS = 256


class Driver(ABC):
    """One port or universe, with the outputs that are on it. Failures are `OSError`.

    One thread uses a driver. It calls `open`, then `send` with everything off, then `send` on each
    change and every `refresh_s`, then `send` with everything off, and `close`.
    """

    refresh_s = 0.3

    def __init__(self, outputs: Mapping[str, OutputConfig]) -> None:
        self.outputs = outputs
        self.config = next(iter(outputs.values()))

    @abstractmethod
    def open(self) -> None:
        """Connect, without switching anything on. It may be called again after `close`."""

    @abstractmethod
    def send(self, levels: Mapping[str, float]) -> None:
        """Set every output to its level, from 0 to 1."""

    def sign_off(self) -> None:
        """Say the last words, once everything is off. Few devices need any."""
        return

    @abstractmethod
    def close(self) -> None:
        """Let go of the device, whatever state it is in."""


class SerialDriver(Driver):
    """A driver on a serial port."""

    baud = 9600

    def __init__(self, outputs: Mapping[str, OutputConfig]) -> None:
        super().__init__(outputs)
        self.port: Any = serial.serial_for_url(
            self.config.port,
            do_not_open=True,
            baudrate=self.config.baud or self.baud,
            parity=self.config.parity[0].upper(),
            timeout=REPLY_TIMEOUT_S,
            write_timeout=REPLY_TIMEOUT_S,
            exclusive=True,
        )

    def open(self) -> None:
        """Open the port, or say why not."""
        try:
            self.port.open()
        except serial.SerialException as error:
            busy = "is in use by another program"
            causes = {
                errno.ENOENT: "does not exist",
                errno.EACCES: "may not be opened by this user; on Linux, join the dialout group",
                errno.EAGAIN: busy,
                errno.EBUSY: busy,
            }
            cause = causes.get(error.errno or 0, f"cannot be opened ({error})")
            if self.config.port.startswith(NETWORK_PORT):
                cause = "cannot be reached: nothing is listening there"
            elif os.name == "nt":  # There pyserial gives no error number.
                cause = busy if "PermissionError" in str(error) else causes[errno.ENOENT]
            raise OSError(f"{self.config.port} {cause}") from error

    def discard_input(self) -> None:
        """Read and forget what the device has said, so that it never waits to say more."""
        for _ in range(_MOST_READS):  # A port on the network admits to one byte at a time.
            if not self.port.read(self.port.in_waiting):
                return

    def close(self) -> None:
        """Close the port. The system first sends what is still queued."""
        self.port.close()
