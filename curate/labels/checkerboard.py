"""A stereo calibration from a take of a checkerboard."""

import cv2
import numpy as np

from curate.labels.calibration import Calibration
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Take
from smokekit.arrays import Field, Picture, Size, size_of
from smokekit.errors import SmokepairError
from smokekit.progress import Progress, silent

_FRAMES_TRIED = 40
_LEAST_POSES = 8
_LEAST_TILT_DEGREES = 15
_MOST_ERROR_PX = 1.0


def calibrate(
    project: Project, take: Take, corners: Size, square_mm: float, progress: Progress = silent
) -> tuple[Calibration, str]:
    """Return the calibration and a sentence on its quality. `corners` counts the inner ones."""
    if take.layout == "mono":
        raise SmokepairError(f"{take.name} has one eye, and a calibration needs a stereo take.")
    if not (3 <= min(corners) <= max(corners) <= 100 and 0 < square_mm < 10_000):
        raise SmokepairError("A board needs 3 to 100 inner corners each way, and a square's size.")
    pictures, poses = TakePictures(project, take), list[tuple[Field, Field]]()
    tried = np.unique(np.linspace(0, len(pictures.footage) - 1, _FRAMES_TRIED).astype(int))
    for done, frame in enumerate(pictures.read(tried.tolist())):
        progress("Finding the board", done, len(tried))
        size = size_of(frame.eyes[0])
        left = None if frame.fault else _find(frame.eyes[0], corners)
        right = None if left is None else _find(frame.eyes[1], corners)
        if left is None or right is None or any(np.abs(left - pose[0]).max() < 3 for pose in poses):
            continue
        # The two eyes may count the corners from opposite ends.
        agree = (left[-1] - left[0]) @ (right[-1] - right[0]) > 0
        poses.append((left, right if agree else right[::-1].copy()))
    if len(poses) < _LEAST_POSES:
        raise SmokepairError(
            f"Both eyes of {take.name} show a board of {corners[0]}×{corners[1]} inner corners in "
            f"{len(poses)} different poses, and {_LEAST_POSES} are needed."
        )
    columns, rows = np.meshgrid(*map(range, corners))
    board = np.dstack([columns, rows, 0 * rows]).reshape(-1, 3).astype(np.float32) * square_mm
    return _fit([board] * len(poses), [list(eye) for eye in zip(*poses, strict=True)], size)


def _find(picture: Picture, corners: Size) -> Field | None:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    found, places = cv2.findChessboardCornersSB(grey, corners, flags=cv2.CALIB_CB_ACCURACY)
    return places.reshape(-1, 2) if found else None


def _fit(boards: list[Field], eyes: list[list[Field]], size: Size) -> tuple[Calibration, str]:
    left, right = (
        cv2.calibrateCamera(boards, eye, size, None, None, flags=cv2.CALIB_FIX_K3) for eye in eyes
    )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in left[3]])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(_LEAST_TILT_DEGREES)):
        raise SmokepairError("The board always faces the same way; tilt it from pose to pose.")
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_K3
    error_px, *found = cv2.stereoCalibrate(
        boards, eyes[0], eyes[1], left[1], left[2], right[1], right[2], size, flags=flags
    )
    if error_px > _MOST_ERROR_PX:
        raise SmokepairError(
            f"The corners miss the best calibration by {error_px:.1f} px; use a flat board, "
            "and hold it still in each pose."
        )
    values = dict(zip(("K1", "D1", "K2", "D2", "R", "T"), found, strict=False))
    try:
        calibration = Calibration.of(values | {"image_size": size})
    except SmokepairError as error:
        raise SmokepairError(f"The board gives no usable calibration: {error}.") from error
    return calibration, f"Calibrated from {len(boards)} poses, with an error of {error_px:.2f} px."
