"""A stereo calibration: its numbers, the rectification that it gives, and whether it fits."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, Size
from smokekit.errors import SmokepairError

_KEYS = ("K1", "D1", "K2", "D2", "R", "T", "image_size")
_DISTORTION_TERMS = (4, 5, 8, 12, 14)
_LEAST_MATCHES = 15
_FEATURES = 3000


@dataclass(frozen=True)
class Calibration:
    """OpenCV's model. A point of the left camera is at R·X + T in the right one, in millimetres."""

    cameras: tuple[Field, Field]
    distortions: tuple[Field, Field]
    rotation: Field
    translation: Field
    sides: tuple[float, ...]
    """The picture's two sides in either order, as files differ on that; or none."""

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Check the numbers that a file holds under `K1`, `D1`, `K2`, `D2`, `R` and `T`."""
        flat = {key: np.asarray(values.get(key, []), float).ravel() for key in _KEYS}
        counts = {"K": (9,), "D": _DISTORTION_TERMS, "R": (9, 3), "T": (3,), "i": (2, 0)}
        for key, numbers in flat.items():
            if len(numbers) not in counts[key[0]] or not np.isfinite(numbers).all():
                wanted = " or ".join(str(size) for size in counts[key[0]] if size)
                raise SmokepairError(f"it needs “{key}”, with {wanted} numbers")
        cameras = flat["K1"].reshape(3, 3), flat["K2"].reshape(3, 3)
        if any(
            min(camera[0, 0], camera[1, 1]) <= 0 or (camera[2] != (0, 0, 1)).any()
            for camera in cameras
        ):
            raise SmokepairError(
                "a camera matrix needs positive focal lengths and a last row of 0 0 1"
            )
        rotation = cv2.Rodrigues(flat["R"])[0] if len(flat["R"]) == 3 else flat["R"].reshape(3, 3)
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
            raise SmokepairError("“R” is not a rotation")
        if flat["T"][0] >= -np.abs(flat["T"][1:]).max():
            raise SmokepairError("“T” must put the second camera to the right of the first")
        return cls(
            cameras, (flat["D1"], flat["D2"]), rotation, flat["T"], tuple(flat["image_size"])
        )

    def values(self) -> dict[str, Any]:
        """Return what `of` takes, in a form that JSON holds."""
        (k1, k2), (d1, d2) = self.cameras, self.distortions
        parts = k1, d1, k2, d2, self.rotation, self.translation, np.array(self.sides)
        return {key: part.tolist() for key, part in zip(_KEYS, parts, strict=True)}


class Rectifier:
    """Turns both eyes into ideal cameras side by side, at the same size and with no black edge."""

    def __init__(self, calibration: Calibration, size: Size) -> None:
        if calibration.sides and sorted(calibration.sides) != sorted(size):
            raise SmokepairError(
                "it is for pictures of {:g}×{:g}, and these are {}×{}".format(
                    *sorted(calibration.sides, reverse=size[0] > size[1]), *size
                )
            )
        for camera in calibration.cameras:
            if (np.abs(camera[:2, 2] / size - 0.5) > 0.25).any():
                raise SmokepairError(
                    "its optical centre is far off these {}×{} pictures'".format(*size)
                )
        (k1, k2), (d1, d2) = calibration.cameras, calibration.distortions
        translation = calibration.translation.reshape(3, 1)
        found = cv2.stereoRectify(k1, d1, k2, d2, size, calibration.rotation, translation, alpha=0)
        self._models = [(k1, d1, found[0], found[2]), (k2, d2, found[1], found[3])]
        self._maps = [
            cv2.initUndistortRectifyMap(*model, size, cv2.CV_32FC1) for model in self._models
        ]
        self.camera: Field = found[2][:, :3]
        """The matrix of both rectified cameras."""
        self.baseline_mm = float(np.linalg.norm(translation))

    def rectify(self, eye: int, picture: Picture, nearest: bool = False) -> Picture:
        """Return one eye's picture, or with `nearest` its map of labels, rectified."""
        how = cv2.INTER_NEAREST if nearest else cv2.INTER_CUBIC
        return cv2.remap(picture, *self._maps[eye], how, borderMode=cv2.BORDER_REPLICATE)

    def rectify_depth(self, eye: int, depth: Field) -> Field:
        """Return depths along a camera's own axis as depths along the rectified axis."""
        rows, columns = np.indices(depth.shape)
        rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(self.camera).T
        along_own_axis = rays @ self._models[eye][2][:, 2]
        return np.asarray(self.rectify(eye, depth, nearest=True) / along_own_axis, np.float32)

    def rectify_points(self, eye: int, points: Field) -> Field:
        """Return where some (x, y) of one eye's picture go."""
        camera, distortion, turn, ideal = self._models[eye]
        moved = cv2.undistortPoints(points.reshape(-1, 1, 2), camera, distortion, R=turn, P=ideal)
        return moved.reshape(-1, 2)


def check_fit(left: Picture, right: Picture) -> None:
    """Refuse rectified pictures whose features are not level, or lie beyond infinity."""
    finder = cv2.SIFT.create(_FEATURES, contrastThreshold=0.005)
    (here, these), (there, those) = (
        finder.detectAndCompute(picture, None) for picture in (left, right)
    )
    found = cv2.BFMatcher().knnMatch(these, those, 2) if min(len(here), len(there)) > 1 else []
    sure = [best for best, next_best in found if best.distance < 0.7 * next_best.distance]
    if len(sure) < _LEAST_MATCHES:
        raise SmokepairError("the two eyes have too little in common to check it")
    across, down = np.array(
        [np.subtract(here[m.queryIdx].pt, there[m.trainIdx].pt) for m in sure]
    ).T
    if (miss := float(np.median(np.abs(down)))) > max(0.6, left.shape[1] / 1280):
        raise SmokepairError(f"after rectification, the eyes are still {miss:.1f} px out of level")
    if np.quantile(across, 0.25) <= 0:
        raise SmokepairError("the scene would lie beyond infinity, as when the eyes are swapped")
