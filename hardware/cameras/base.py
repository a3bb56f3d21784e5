"""The interface to a camera."""

from typing import Any, Protocol

import av

from smokekit.errors import SmokepairError
from smokekit.video.writer import CameraFrame, Encoding


class CameraError(SmokepairError):
    """A camera cannot be opened, or has stopped."""


class Camera(Protocol):
    """An open camera, used by one thread."""

    @property
    def source(self) -> "av.VideoStream | Encoding":
        """What its shots are compressed with."""

    @property
    def facts(self) -> dict[str, Any]:
        """Its size, rate and controls as read back, to be stored with the take."""

    def read(self) -> CameraFrame | None:
        """Wait for the next shot. Return None at the end of a replayed file."""

    def close(self) -> None:
        """Release it. Calling this twice is safe."""
