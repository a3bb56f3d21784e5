"""Locking a camera's exposure, white balance and focus where they have settled."""

from typing import Any

import cv2

from hardware.cameras.discovery import INPUT_FORMAT, find_camera
from hardware.cameras.stream import is_device
from hardware.rig import SIMULATED, CameraConfig

_SETTLING_FRAMES = 30

# OpenCV's backend, its value for manual exposure, and its control for colour temperature.
_BACKENDS = {
    "v4l2": (cv2.CAP_V4L2, 1, cv2.CAP_PROP_WB_TEMPERATURE),
    "dshow": (cv2.CAP_DSHOW, 0, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U),
}


Locks = list[dict[str, dict[str, Any]]]


def lock_cameras(config: CameraConfig) -> Locks:
    """Lock each of a rig's cameras that is plugged in, unless the rig says not to."""
    devices = [name for name, _ in config.feeds if name != SIMULATED and is_device(name)]
    return [lock_controls(name) for name in devices if config.lock]


def unlocked(locks: Locks) -> str:
    """Return the names of the controls that stayed automatic, as a list in words."""
    return ", ".join(sorted({name for lock in locks for name in lock if not lock[name]["locked"]}))


def lock_controls(name: str) -> dict[str, dict[str, Any]]:
    """Lock what the camera allows, and return each control's `locked` and `value` as read back.

    FFmpeg has no such controls, so OpenCV borrows the camera before recording.
    The device keeps the settings.
    """
    index, device = find_camera(name)
    if INPUT_FORMAT not in _BACKENDS:
        return {control: {"locked": False} for control in ("exposure", "white balance", "focus")}
    backend, manual_exposure, temperature = _BACKENDS[INPUT_FORMAT]
    controls = {
        "exposure": (cv2.CAP_PROP_AUTO_EXPOSURE, manual_exposure, cv2.CAP_PROP_EXPOSURE),
        "white balance": (cv2.CAP_PROP_AUTO_WB, 0, temperature),
        "focus": (cv2.CAP_PROP_AUTOFOCUS, 0, cv2.CAP_PROP_FOCUS),
    }
    camera = (
        cv2.VideoCapture(device.address, backend)
        if INPUT_FORMAT == "v4l2"
        else cv2.VideoCapture(index, backend)
    )
    try:
        for _ in range(_SETTLING_FRAMES):
            if not camera.grab():
                break
        found = {}
        for control, (automatic, manual, setting) in controls.items():
            settled = camera.get(setting)
            accepted = camera.set(automatic, manual) and camera.set(setting, settled)
            # DirectShow answers −1 for a mode that it can set but not read.
            locked = accepted and camera.get(automatic) in (manual, -1)
            found[control] = {"locked": bool(locked), "value": camera.get(setting)}
        return found
    finally:
        camera.release()
