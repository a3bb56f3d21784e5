"""Locking a camera's exposure, white balance and focus where they have settled."""

from typing import Any

import cv2

from hardware.cameras.discovery import find_camera
from hardware.cameras.kinds import camera_kinds
from hardware.cameras.systems import this_system
from hardware.rig import CameraConfig

_SETTLING_FRAMES = 30

_CONTROLS = {
    "exposure": (cv2.CAP_PROP_AUTO_EXPOSURE, [cv2.CAP_PROP_EXPOSURE]),
    # OpenCV's DirectShow backend has had the colour temperature under both names.
    "white balance": (
        cv2.CAP_PROP_AUTO_WB,
        [cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U],
    ),
    "focus": (cv2.CAP_PROP_AUTOFOCUS, [cv2.CAP_PROP_FOCUS]),
}
_UNREADABLE = -1
# OpenCV's backend, and for each control the value that means manual, with how that may read back.
_BACKENDS = {
    "v4l2": (cv2.CAP_V4L2, [(1, {1}), (0, {0}), (0, {0})]),
    "dshow": (cv2.CAP_DSHOW, [(0, {0, _UNREADABLE}), (0, {0, _UNREADABLE}), (0, {0, 2})]),
}

Locks = list[dict[str, dict[str, Any]]]


def lock_cameras(config: CameraConfig) -> Locks:
    """Lock each of a rig's cameras that is plugged in, unless the rig says not to."""
    return [
        lock_controls(kind.source) for kind in camera_kinds(config) if kind.lockable and config.lock
    ]


def unlocked(locks: Locks) -> str:
    """Return the names of the controls that stayed automatic, as a list in words."""
    return ", ".join(sorted({name for lock in locks for name in lock if not lock[name]["locked"]}))


def lock_controls(name: str) -> dict[str, dict[str, Any]]:
    """Lock what the camera allows, and return each control's `locked` and `value` as read back.

    FFmpeg has no such controls, so OpenCV borrows the camera before recording.
    The device keeps the settings.
    """
    index, device = find_camera(name)
    if (system := this_system().name) not in _BACKENDS:
        return {control: {"locked": False} for control in _CONTROLS}
    backend, manual_modes = _BACKENDS[system]
    camera = (
        cv2.VideoCapture(device.address, backend)
        if system == "v4l2"
        else cv2.VideoCapture(index, backend)
    )
    try:
        for _ in range(_SETTLING_FRAMES):
            if not camera.read()[0]:  # On Windows, `grab` does not wait for a frame.
                break
        found = {}
        for control, (manual, read_back) in zip(_CONTROLS, manual_modes, strict=True):
            automatic, names = _CONTROLS[control]
            setting = next((name for name in names if camera.get(name) != _UNREADABLE), names[0])
            settled = camera.get(setting)  # Ending the automatic mode may reset it.
            accepted = camera.set(automatic, manual) and camera.set(setting, settled)
            locked = accepted and camera.get(automatic) in read_back
            found[control] = {"locked": bool(locked), "value": camera.get(setting)}
        return found
    finally:
        camera.release()
