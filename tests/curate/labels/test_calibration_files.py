"""One stereo rig, with turned cameras and lens distortion, as each program writes it."""

import json

import cv2
import numpy as np
import pytest
import yaml

from curate.labels.calibration_files import read_calibration
from smokekit.errors import Remedy, SmokepairError

SIZE = (640, 480)
RIG = {
    "K1": np.array([[500.0, 0, 322], [0, 505, 238], [0, 0, 1]]),
    "D1": np.array([[-0.1, 0.02, 1e-05, 0.001]]),
    "K2": np.array([[498.0, 0, 315], [0, 501, 244], [0, 0, 1]]),
    "D2": np.array([[-0.09, 0.01, 0.002, -0.001]]),
    "R": cv2.Rodrigues(np.array([0.01, -0.03, 0.02]))[0],
    "T": np.array([[-4.2], [0.1], [0.3]]),
}
PLAIN = {key: value.tolist() for key, value in RIG.items()}


def ros():
    turns = cv2.stereoRectify(
        *(RIG[key] for key in ("K1", "D1", "K2", "D2")), SIZE, RIG["R"], RIG["T"] / 1000
    )
    for eye in (1, 0):
        matrices = {
            "camera_matrix": RIG[f"K{eye + 1}"],
            "distortion_coefficients": RIG[f"D{eye + 1}"],
            "rectification_matrix": turns[eye],
            "projection_matrix": turns[2 + eye],
        }
        listed = {
            key: {"rows": len(value), "data": value.ravel().tolist()}
            for key, value in matrices.items()
        }
        yield yaml.dump(
            listed | {"distortion_model": "plumb_bob", "image_width": 640, "image_height": 480}
        )


def kalibr(model="radtan"):
    chain = {
        f"cam{eye}": {
            "camera_model": "pinhole",
            "distortion_model": model,
            "distortion_coeffs": PLAIN[f"D{eye + 1}"][0],
            "intrinsics": RIG[f"K{eye + 1}"][[0, 1, 0, 1], [0, 1, 2, 2]].tolist(),
            "resolution": SIZE,
        }
        for eye in (0, 1)
    }
    chain["cam1"]["T_cn_cnm1"] = [*np.hstack([RIG["R"], RIG["T"] / 1000]).tolist(), [0, 0, 0, 1]]
    return [yaml.dump(chain)]


def opencv(suffix, *groups):
    for keys in groups:
        storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
        for key in keys.split():
            storage.write(key.replace("K", "M"), RIG[key])
        yield storage.releaseAndGetString()


def in_metres(**more):
    return [yaml.dump(PLAIN | {"T": (RIG["T"] / 1000).tolist()} | more)]


SCARED = {key.replace("1", "L").replace("2", "R"): value for key, value in PLAIN.items()}
FORMS = {
    "ROS": list(ros()),
    "Kalibr": kalibr(),
    "OpenCV, two files": list(opencv(".yml", "R T", "K1 D1 K2 D2")),
    "OpenCV 3": [
        f"%YAML:1.0\n{text.partition(chr(10))[2]}" for text in opencv(".yml", " ".join(RIG))
    ],
    "OpenCV's XML": list(opencv(".xml", "K1 D1 K2 D2", "R T")),
    "SCARED": [
        json.dumps({"camera-calibration": SCARED, "camera-pose": [], "note": None}, indent="\t")
    ],
    "plain": [yaml.dump(PLAIN)],
    "left and right": [
        f"%YAML:1.0\n{yaml.dump(PLAIN)}".replace("1:", "_left:").replace("2:", "_r:")
    ],
    "with its unit": in_metres(units="Metres"),
}


def files(folder, texts):
    for at, text in enumerate(texts):
        (folder / f"{at}.txt").write_text(f"\ufeff{text}", "utf-8", newline="\r\n")
    return [folder / f"{at}.txt" for at in range(len(texts))]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rig(tmp_path, form):
    values = read_calibration(files(tmp_path, FORMS[form])).values()
    assert all(np.allclose(np.ravel(values[key]), RIG[key].ravel(), atol=1e-6) for key in RIG)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (FORMS["ROS"][:1], "left and the right"),
        (FORMS["ROS"][1:] * 2, "baseline"),
        (FORMS["OpenCV, two files"][:1], "both files"),
        ([*FORMS["plain"], *in_metres()], "twice"),
        (kalibr("equidistant"), "equidistant"),
        (in_metres(unit="feet"), "feet"),
        (["cam0: 3"], "T_cn_cnm1"),
        (["K1: &a [*a]\nT: 1"], "K1"),
        (["just words"], "not a calibration"),
    ],
)
def test_a_calibration_that_is_not_whole_or_not_supported_is_refused(tmp_path, texts, cause):
    with pytest.raises(SmokepairError, match=cause):
        read_calibration(files(tmp_path, texts))


def test_a_unit_that_cannot_be_millimetres_is_asked_for(tmp_path):
    with pytest.raises(SmokepairError) as refusal:
        read_calibration(paths := files(tmp_path, in_metres()))
    assert refusal.value.remedy is Remedy.GIVE_UNIT
    assert np.allclose(read_calibration(paths, "m").translation, RIG["T"].ravel())
