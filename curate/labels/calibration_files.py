"""Reading stereo calibrations as OpenCV, ROS, Kalibr and SCARED write them, and as plain YAML."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from curate.labels.calibration import Calibration
from smokekit.arrays import Field
from smokekit.errors import Remedy, SmokepairError
from smokekit.text_files import read_text
from smokekit.words import folded

MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000}

Document = dict[str, Any]

_UNIT_WORDS = {"millimet": "mm", "centimet": "cm", "met": "m"}
_SIDES = {"1": "(1|l|left)", "2": "(2|r|right)"}
_PARTS = {"K": "(k|m|mtx|cameramatrix)", "D": "(d|dist|distcoeffs)"}
_NAMES = {
    **{
        f"{part}{eye}": f"{names}{side}|{side}{names}"
        for eye, side in _SIDES.items()
        for part, names in _PARTS.items()
    },
    "R": "r",
    "T": "t",
    "image_size": "imagesize",
    "unit": "units?",
}
_PINHOLE_MODELS = ("pinhole", "plumb_bob", "rational_polynomial", "radtan", "none")
_LEAST_BASELINE_MM = 0.8
_MOST_NUMBERS = 32


class _Loader(yaml.SafeLoader):
    """Reads a value with any tag, such as `!!opencv-matrix`, as a plain list or mapping."""


def _untagged(loader: _Loader, _: str, node: yaml.Node) -> object:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    return (
        loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else None
    )


_Loader.add_multi_constructor("", _untagged)


def read_calibration(paths: Sequence[Path], unit: str | None = None) -> Calibration:
    """Read one file, or the two that together hold a calibration. `unit` is that of its lengths."""
    documents = [_load(path) for path in paths]
    try:
        if any("projection_matrix" in document for document in documents):
            values = _from_ros(documents)
        elif "cam0" in documents[0]:
            values = _from_kalibr(documents[0])
        else:
            values = _from_opencv(documents)
        stated = _unit(unit or values.get("unit"))
        calibration = Calibration.of(
            values | {"T": _numbers(values.get("T")) * MILLIMETRES[stated or "mm"]}
        )
        if (baseline_mm := np.linalg.norm(calibration.translation)) < _LEAST_BASELINE_MM:
            raise SmokepairError(
                f"“T” would be only {baseline_mm:.3g} millimetres long", Remedy.GIVE_UNIT
            )
    except SmokepairError as error:
        names = " with ".join(map(str, paths))
        raise SmokepairError(
            f"{names} is not a usable calibration: {error}.", error.remedy
        ) from error
    return calibration


def _load(path: Path) -> Document:
    text = read_text(path).strip() + "\n"
    try:
        if text.startswith("<"):
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            document = _plain(storage.root())
        else:  # JSON is YAML too, once it has no tabs. OpenCV's first line is not.
            document = yaml.load(re.sub("^%YAML:.*", "", text).expandtabs(2), _Loader)
        return {str(key): value for key, value in document.items()}
    except (
        cv2.error,
        SystemError,
        yaml.YAMLError,
        AttributeError,
        RecursionError,
        ValueError,
    ) as error:
        mark = getattr(error, "problem_mark", None)
        place = f": line {mark.line + 1} cannot be read" if mark else ""
        raise SmokepairError(f"{path} is not a calibration in JSON, YAML or XML{place}.") from error


def _plain(node: cv2.FileNode) -> Any:
    if node.isMap():
        return {key: _plain(node.getNode(key)) for key in node.keys()}  # noqa: SIM118
    if node.isSeq():
        return [_plain(node.at(at)) for at in range(node.size())]
    return node.string() if node.isString() else node.real()


def _flat(value: Any, depth: int = 4) -> Iterator[float]:
    if depth and isinstance(value, dict):
        yield from _flat(value.get("data"), depth - 1)
    elif depth and isinstance(value, list) and value:
        for item in value:
            yield from _flat(item, depth - 1)
    else:
        try:
            yield float(value)  # YAML reads 1e-05 as text.
        except (TypeError, ValueError, OverflowError):
            yield np.nan


def _numbers(value: Any) -> Field:
    if isinstance(value, np.ndarray):
        return value.ravel()
    return np.array([] if value in (None, []) else list(islice(_flat(value), _MOST_NUMBERS)), float)


def _matrix(document: Any, key: str, *shape: int) -> Field:
    numbers = _numbers(document.get(key) if isinstance(document, dict) else None)
    if len(numbers) != np.prod(shape) or not np.isfinite(numbers).all():
        raise SmokepairError(f"it needs “{key}”, with {np.prod(shape)} numbers")
    return numbers.reshape(shape)


def _unit(named: object) -> str | None:
    if not named:
        return None
    word = folded(str(named))
    unit = next((short for start, short in _UNIT_WORDS.items() if word.startswith(start)), word)
    if unit not in MILLIMETRES:
        raise SmokepairError(f"the unit “{named}” is not one of {', '.join(MILLIMETRES)}")
    return unit


def _from_opencv(documents: list[Document]) -> dict[str, Any]:
    """Gather the keys of all files. SCARED has them under `camera-calibration`."""
    values: dict[str, Any] = {}
    for document in documents:
        inner = document.get("camera-calibration")
        for name, value in (inner if isinstance(inner, dict) else document).items():
            for key in (
                key
                for key, names in _NAMES.items()
                if re.fullmatch(names, folded(str(name)).replace("_", ""))
            ):
                value = value if key == "unit" else _numbers(value)
                if key in values and not np.array_equal(values[key], value):
                    raise SmokepairError(f"it gives “{key}” twice")
                values[key] = value
    if len(documents) == 1 and ("K1" in values) != ("T" in values):
        lacking = "“R” and “T”" if "K1" in values else "“K1” and “K2”"
        raise SmokepairError(f"it lacks {lacking}. If they are in a second file, give both files")
    return values


def _distortion(camera: Document, key: str) -> Field:
    for model in (camera.get("camera_model"), camera.get("distortion_model")):
        if model and folded(str(model)) not in _PINHOLE_MODELS:
            raise SmokepairError(
                f"its lens model is “{model}”, and only a pinhole with radial and "
                "tangential distortion is supported"
            )
    if camera.get("distortion_model") == "none":
        return np.zeros(4)
    return _numbers(camera.get(key))


def _from_ros(documents: list[Document]) -> dict[str, Any]:
    """Undo ROS's rectification. The right camera's projection holds −fx × baseline, in metres."""
    if len(documents) != 2:
        raise SmokepairError("ROS writes a file for each camera. Give the left and the right one")
    left, right = sorted(
        documents, key=lambda camera: -_matrix(camera, "projection_matrix", 3, 4)[0, 3]
    )
    projection = _matrix(right, "projection_matrix", 3, 4)
    if projection[0, 3] >= 0 or projection[0, 0] <= 0:
        raise SmokepairError(
            "neither “projection_matrix” holds a baseline, as a stereo calibration's does"
        )
    turns = [_matrix(camera, "rectification_matrix", 3, 3) for camera in (left, right)]
    values = {
        "R": turns[1].T @ turns[0],
        "T": turns[1][0] * projection[0, 3] / projection[0, 0],
        "image_size": _numbers(
            [left[side] for side in ("image_width", "image_height") if side in left]
        ),
        "unit": "m",
    }
    for number, camera in enumerate((left, right), 1):
        values[f"K{number}"] = _matrix(camera, "camera_matrix", 3, 3)
        values[f"D{number}"] = _distortion(camera, "distortion_coefficients")
    return values


def _from_kalibr(chain: Document) -> dict[str, Any]:
    """Read a camera chain. `T_cn_cnm1` takes a point from cam0 to cam1, in metres."""
    motion = _matrix(chain.get("cam1"), "T_cn_cnm1", 4, 4)
    values = {"R": motion[:3, :3], "T": motion[:3, 3], "unit": "m"}
    for number, camera in enumerate((chain["cam0"], chain["cam1"]), 1):
        values[f"D{number}"] = (
            _distortion(camera, "distortion_coeffs") if isinstance(camera, dict) else []
        )
        fx, fy, cx, cy = _matrix(camera, "intrinsics", 4)
        values[f"K{number}"] = [fx, 0, cx, 0, fy, cy, 0, 0, 1]
        values["image_size"] = _numbers(camera.get("resolution"))
    return values
