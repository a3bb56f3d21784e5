"""Which cameras and ports this computer has. Nothing here opens a port."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from serial.tools import list_ports

from hardware.cameras.base import CameraError
from hardware.cameras.passwords import redact
from hardware.cameras.systems import lasting_name, this_system


@dataclass(frozen=True)
class Device:
    """A camera or a port."""

    identity: str
    """What a rig file calls it. It stays the same when other devices come and go."""
    description: str
    address: str
    """What the system calls it just now."""

    @property
    def label(self) -> str:
        """What a person calls it, with as much of its identity as can be read."""
        if self.identity.startswith("@device"):
            return self.description
        described = self.description not in ("n/a", "") and self.description not in self.identity
        if self.identity in self.description:
            return self.description
        return f"{self.description} ({self.identity})" if described else self.identity


def cameras() -> list[Device]:
    """Return the video devices, in the system's order."""
    found, system = list[Device](), this_system()
    with suppress(av.FFmpegError, ValueError):  # A computer with no camera may have no list either.
        for device in av.enumerate_input_devices(system.name):
            if device.media_types and "video" not in device.media_types:
                continue
            identity = system.identity(device.name, device.description)
            if twins := sum(device.description == identity for device in found):
                identity += f" #{twins + 1}"  # Nothing better tells two of a kind apart on macOS.
            found.append(Device(identity, device.description, device.name))
    return found


def ports() -> list[Device]:
    """Return the serial ports."""
    return [
        Device(lasting_name(port.device, "/dev/serial"), port.description, port.device)
        for port in sorted(list_ports.comports())
    ]


def find_camera(name: str) -> tuple[int, Device]:
    """Return the camera that a rig file names, and its place in the system's list."""
    known = cameras()
    path, shown = str(Path(name).resolve()), redact(name)
    matches = [device for device in known if name == device.identity] or [
        device for device in known if name == device.description or device.address in (name, path)
    ]
    if len(matches) > 1:
        raise CameraError(f"{len(matches)} cameras are called {shown}. Choose one by its identity.")
    if not matches:
        raise CameraError(f"There is no camera or video file called {shown}.")
    return known.index(matches[0]), matches[0]
