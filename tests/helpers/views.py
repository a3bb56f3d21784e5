"""Copies of a view, as other cameras and editors would make them."""

import cv2
import numpy as np


def altered(picture, mirror=False, turn=0.0, zoom=1.0, squeeze=1.0, bars=None, place=(0.5, 0.5)):
    """`turn` is in degrees, and `bars` is a grey level for bars that make the picture square."""
    height, width = picture.shape[:2]
    quarters = round(turn / 90)
    spin = cv2.getRotationMatrix2D((width / 2, height / 2), turn - 90 * quarters, zoom)
    spin[:, 2] += (np.array(place) - 0.5) * (zoom - 1) * (width, height)
    picture = cv2.warpAffine(picture, spin, (width, height), flags=cv2.INTER_CUBIC)
    picture = cv2.resize(picture, None, fx=squeeze, fy=1, interpolation=cv2.INTER_AREA)
    picture = np.ascontiguousarray(np.rot90(picture[:, :: -1 if mirror else 1], quarters))
    if bars is None:
        return picture
    down, across = ((max(picture.shape) - side) // 2 for side in picture.shape[:2])
    return cv2.copyMakeBorder(picture, down, down, across, across, 0, value=(bars,) * 3)


def random_copy(picture, rng):
    """Return a copy with about half of all the changes at once."""
    changes = {
        "mirror": True,
        "turn": rng.choice([90, 180, 270, rng.uniform(-180, 180)]),
        "zoom": rng.uniform(1.1, 1.5),
        "squeeze": rng.choice([0.5625, 0.75, 1.333]),
        "bars": int(rng.choice([0, 0, 128, 255])),
        "place": rng.uniform(0, 1, 2),
    }
    chosen = {name: value for name, value in changes.items() if rng.uniform() < 0.5}
    return altered(picture, **chosen), chosen


def as_thumbnail(picture, width=192):
    """Return a picture as a project stores it."""
    scale = width / max(picture.shape)
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 1)
