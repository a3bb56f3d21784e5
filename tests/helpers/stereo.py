"""The simulated stereo rig: views of a checkerboard, and the error of its depth."""

import cv2
import numpy as np

from curate.labels.calibration import Calibration, Rectifier
from curate.labels.depth import label_depth
from curate.project.frames import references_in_use
from curate.project.labels import load_labels
from smokekit.video.pictures.maps import decode


def board_views(calibration, poses):
    """Yield side-by-side pictures of a board of 9×6 inner corners and 4 mm squares."""
    values = {key: np.array(numbers, float) for key, numbers in calibration.items()}
    width, height = calibration["image_size"]
    pixels = (np.dstack(np.meshgrid(np.arange(2 * width), np.arange(2 * height))) - 0.5) / 2
    flats = [
        cv2.undistortPoints(pixels.reshape(-1, 1, 2), values[f"K{eye}"], values[f"D{eye}"])
        for eye in (1, 2)
    ]
    board = cv2.resize(
        40 + 170 * (np.indices((7, 10)).sum(0) % 2).astype(np.uint8),
        None,
        fx=20,
        fy=20,
        interpolation=0,
    )
    to_board = np.array([[5, 0, 99.5], [0, 5, 69.5], [0, 0, 1]])
    rng = np.random.default_rng(0)
    for _ in range(poses):
        turn = cv2.Rodrigues(rng.uniform(-0.5, 0.5, 3))[0]
        pose = np.column_stack([turn[:, :2], rng.uniform((-6, -6, 65), (10, 6, 85))])
        poses = pose, values["R"] @ pose + np.outer(values["T"], (0, 0, 1))
        eyes = []
        for flat, its in zip(flats, poses, strict=True):
            places = cv2.perspectiveTransform(flat, to_board @ np.linalg.inv(its))
            seen = cv2.remap(
                board, places.astype("f").reshape(pixels.shape), None, 1, borderValue=210
            )
            eyes.append(cv2.resize(seen, (width, height), interpolation=cv2.INTER_AREA))
        yield np.hstack(eyes)


def depth_error(project, rig):
    """Label a project's one take, and return the median relative error and the valid share."""
    list(label_depth(project))
    reference = references_in_use(project, [project.takes()[0].id])[0]
    found = decode(load_labels(project, reference)[0].image)
    truth = Rectifier(Calibration.of(rig.calibration), found.shape[::-1]).rectify_depth(
        0, rig.depth_mm
    )
    return float(np.median(np.abs(found / truth - 1)[found > 0])), float((found > 0).mean())


EYE = (384, 288)


TAKE = "organ take 1"
