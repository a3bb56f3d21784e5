"""How each operating system names and opens the cameras that are plugged in."""

import sys
from abc import ABC, abstractmethod
from pathlib import Path

from hardware.rig import CameraConfig

COMPRESSED = {"mjpeg", "h264", "hevc"}

Options = dict[str, str]


def lasting_name(path: str, folders: str) -> str:
    """Return the link that Linux keeps to a device by its serial number, or else by its socket."""
    for folder in ("by-id", "by-path"):
        for link in sorted(Path(folders, folder).glob("*")):
            if link.resolve() == Path(path).resolve():
                return str(link)
    return path


class System(ABC):
    """One of FFmpeg's device inputs."""

    name: str
    advice = ""
    """What to add when a camera gives no picture."""

    @abstractmethod
    def identity(self, address: str, description: str) -> str:
        """Return the name that follows a camera from one start to the next."""

    @abstractmethod
    def url(self, address: str) -> str:
        """Return what FFmpeg opens."""

    @abstractmethod
    def modes(self, config: CameraConfig) -> list[Options]:
        """Return FFmpeg's options for each mode to try, best first."""


def _mode(config: CameraConfig, fps: float | None, format_option: str) -> Options:
    options = {"video_size": "{}x{}".format(*config.size)} if config.size else {}
    if fps:
        options["framerate"] = f"{fps:g}"
    # Only Linux lets us ask for a codec. Elsewhere the size and the rate decide it.
    if config.format and (format_option == "input_format" or config.format not in COMPRESSED):
        options[format_option] = config.format
    return options


def _rates(config: CameraConfig) -> list[float | None]:
    return [config.fps] if config.fps else [30, 25, 60, 50, 15, None]


class V4l2(System):
    """Linux."""

    name = "v4l2"

    def identity(self, address: str, description: str) -> str:
        """Return the link by its serial number."""
        return lasting_name(address, "/dev/v4l")

    def url(self, address: str) -> str:
        """Return the device's path."""
        return address

    def modes(self, config: CameraConfig) -> list[Options]:
        """Return one mode: the driver takes the nearest that it has."""
        return [_mode(config, config.fps, "input_format")]


class DirectShow(System):
    """Windows."""

    name = "dshow"
    advice = " Check that Windows' privacy settings let desktop apps use the camera."

    def identity(self, address: str, description: str) -> str:
        """Return the address, which holds the USB path."""
        return address

    def url(self, address: str) -> str:
        """Return the address as a video input."""
        return f"video={address}"

    def modes(self, config: CameraConfig) -> list[Options]:
        """Return a mode for each usual rate. A size alone often gets raw video at 5 a second."""
        rates = _rates(config) if config.size or config.format else [config.fps]
        return [{"rtbufsize": "256M"} | _mode(config, fps, "pixel_format") for fps in rates]


class AvFoundation(System):
    """macOS."""

    name = "avfoundation"
    advice = " Allow camera access in System Settings, under Privacy & Security, and start again."

    def identity(self, address: str, description: str) -> str:
        """Return the description: the address is only a place in the list."""
        return description

    def url(self, address: str) -> str:
        """Return the address with no microphone."""
        return f"{address}:none"

    def modes(self, config: CameraConfig) -> list[Options]:
        """Return a mode for each usual rate. FFmpeg's own 29.97 suits few cameras."""
        return [_mode(config, fps, "pixel_format") for fps in _rates(config)]


def this_system() -> System:
    """Return the running system's."""
    systems: dict[str, System] = {"win32": DirectShow(), "darwin": AvFoundation()}
    return systems.get(sys.platform, V4l2())
