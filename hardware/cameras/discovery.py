"""Which cameras and ports this computer has. Nothing here opens a port."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from serial.tools import list_ports

from hardware.camera import CameraError
from hardware.rig import redact

INPUT_FORMAT = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")


@dataclass(frozen=True)
class Device:
    """A camera or a port."""

    identity: str
    """What a rig file calls it. It stays the same when other devices come and go."""
    description: str
    address: str
    """What the system calls it just now."""


def _lasting_name(path: str, folders: str) -> str:
    """Return the link that Linux keeps to a device by its serial number, or else by its socket."""
    for folder in ("by-id", "by-path"):
        for link in sorted(Path(folders, folder).glob("*")):
            if link.resolve() == Path(path).resolve():
                return str(link)
    return path


def cameras() -> list[Device]:
    """Return the video devices, in the system's order."""
    found: list[Device] = []
    with suppress(av.FFmpegError, ValueError):  # A computer with no camera may have no list either.
        for device in av.enumerate_input_devices(INPUT_FORMAT):
            if device.media_types and "video" not in device.media_types:
                continue
            if INPUT_FORMAT == "v4l2":
                identity = _lasting_name(device.name, "/dev/v4l")
            else:  # DirectShow's name holds the USB path, while AVFoundation's is only an index.
                identity = device.name if INPUT_FORMAT == "dshow" else device.description
            if twins := sum(one.description == identity for one in found):
                identity += f" #{twins + 1}"  # Nothing better tells two of a kind apart on macOS.
            found.append(Device(identity, device.description, device.name))
    return found


def ports() -> list[Device]:
    """Return the serial ports."""
    return [
        Device(_lasting_name(port.device, "/dev/serial"), port.description, port.device)
        for port in sorted(list_ports.comports())
    ]


def find_camera(name: str) -> tuple[int, Device]:
    """Return the camera that a rig file names, and its place in the system's list."""
    known = cameras()
    path, shown = str(Path(name).resolve()), redact(name)
    matches = [one for one in known if name == one.identity] or [
        one for one in known if name == one.description or one.address in (name, path)
    ]
    if len(matches) > 1:
        raise CameraError(
            f"{len(matches)} cameras are called {shown}; `smokepair devices` tells them apart."
        )
    if not matches:
        raise CameraError(
            f"There is no camera or video file called {shown}; "
            "`smokepair devices` lists the cameras."
        )
    return known.index(matches[0]), matches[0]
