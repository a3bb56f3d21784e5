"""Real footage for training: frames that are labelled only where it is plain, and cut-out plumes.

`plumes/` holds clips of RISE (Hsu et al., AAAI 2021; CC0), with a model-labelled letter for each
frame: C clean, S smoke, L other light. `no-smoke/` holds Intel's sample videos (CC BY 4.0).
"""

import json
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from smokekit.arrays import Field, Picture, size_of
from smokekit.imaging.noise import smoothstep
from smokekit.meter.training.truth import UNSURE, Truth, label

HELD_OUT_VIEWS = ("0-2", "0-12", "2-1")
"""The views of `plumes/` that neither training nor tuning may use."""

_GRID_PX = 4


@dataclass(frozen=True)
class RealClip:
    """Some frames of one fixed camera."""

    pictures: Picture
    truth: Field
    """(frames, len(Truth), rows, columns)."""
    letters: str
    """As in `labels.json`, and O for a frame with an object in it."""


@dataclass(frozen=True)
class Footage:
    """All the real material."""

    clips: list[RealClip]
    plumes: list[Field]
    """For each clip, (frames, height, width): how much of the way to its plume's light it is."""


def view_of(name: str) -> str:
    """Return the view with which the name of a clip of plumes starts."""
    return "-".join(name.split("-")[:2])


def read_video(path: Path, every: int = 1) -> list[Picture]:
    """Return a small video's frames."""
    with av.open(str(path)) as container:
        frames = enumerate(container.decode(video=0))
        return [frame.to_ndarray(format="bgr24") for at, frame in frames if at % every == 0]


def load_footage(data: Path) -> Footage:
    """Read and label the folders `plumes` and `no-smoke` of `data`."""
    clips, plumes = [], []
    for name, letters in json.loads((data / "plumes/labels.json").read_text("utf-8")).items():
        if view_of(name) in HELD_OUT_VIEWS:
            continue
        pictures = np.stack(read_video(data / "plumes" / f"{name}.mp4"))
        if "C" in letters:
            clips.append(_against_clean_frames(pictures, letters))
        if letters.count("S") > 5 and not {"L", "X"} & set(letters):
            clip, shares = _against_darkest_values(pictures, letters)
            clips.append(clip)
            plumes += [shares] if len(shares) > 3 else []
    for path in sorted((data / "no-smoke").glob("*.mp4")):
        frames = [_smaller(picture, 2) for picture in read_video(path, 7)]
        clips.append(_against_usual_picture(np.stack(frames)))
    return Footage(clips, plumes)


def _smaller(field: Field, factor: int = _GRID_PX) -> Field:
    return cv2.resize(field, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _grey(picture: Picture) -> Field:
    return cv2.cvtColor(picture.astype(np.float32), cv2.COLOR_BGR2GRAY)


def _difference(grey: Field, behind: Field) -> tuple[Field, Field]:
    """Return by how many levels each cell is brighter, and the slope of its texture."""
    seen, known = (picture - cv2.GaussianBlur(picture, (0, 0), 2) for picture in (grey, behind))
    together, alone = (cv2.blur(_smaller(picture * known), (3, 3)) + 1 for picture in (seen, known))
    return cv2.GaussianBlur(_smaller(grey - behind), (0, 0), 0.6), together / alone


def _blank_truth(like: Field) -> Field:
    return np.zeros((len(Truth), *like.shape), np.float32)


def _against_clean_frames(pictures: Picture, letters: str) -> RealClip:
    clean = [at for at, letter in enumerate(letters) if letter == "C"]
    used, truths = [at for at, letter in enumerate(letters) if letter in "CLS"], []
    greys = np.array([_grey(picture) for picture in pictures])
    overall = np.median(greys[clean], 0)
    for at in used:
        closest = sorted(clean, key=lambda other: abs(other - at))[:5]
        behind = np.median(greys[closest], 0)
        lift, slope = _difference(greys[at], behind)
        drift = cv2.GaussianBlur(_smaller(greys[at] - overall), (0, 0), 1.5)
        truth = _blank_truth(lift)
        never = np.zeros_like(lift, bool)
        truth[Truth.LIGHT] = label(never, np.abs(drift) > 0.04 * _smaller(overall))
        if letters[at] == "S":
            lift -= np.clip(np.quantile(lift, 0.25), -2, 2)
            truth[Truth.PLUME] = label((lift > 4) & (slope < 1.05), lift > 1.5)
            truth[Truth.UNMEASURED] = truth[Truth.PLUME] > 0
            truth[Truth.LIGHT] *= truth[Truth.PLUME] < 1
        elif letters[at] == "L":
            ratio = cv2.GaussianBlur(lift / (_smaller(behind) + 5), (0, 0), 1)
            truth[Truth.LIGHT] = np.where(np.abs(ratio) > 0.07, 1, UNSURE)
        else:  # Specks of steam and distant vehicles.
            truth[Truth.PLUME] = label(never, (lift - np.median(lift) > 6) & (slope < 1))
            truth[Truth.OBJECT] = label(never, np.abs(lift) > 14)
        truths.append(truth)
    return RealClip(pictures[used], np.array(truths), "".join(letters[at] for at in used))


def _against_darkest_values(pictures: Picture, letters: str) -> tuple[RealClip, Field]:
    used = [at for at, letter in enumerate(letters) if letter == "S"]
    greys = np.array([_grey(picture) for picture in pictures])
    usual = np.median(greys, 0)
    greys -= np.median(greys - usual, (1, 2), keepdims=True)
    soft = np.array([cv2.GaussianBlur(grey, (0, 0), 2) for grey in greys])
    behind = np.take_along_axis(greys, np.argsort(soft, 0)[1:5], 0).mean(0)
    restless = _smaller(soft.std(0)) > 3.5
    light = np.quantile(greys[greys - behind > 0.5 * np.quantile(greys - behind, 0.999)], 0.97)
    # A plume that the picture's edge cuts off would have a straight side, as objects do.
    inside = smoothstep(cv2.createHanningWindow(size_of(behind), cv2.CV_32F), 0, 0.4)
    truths, shares = [], []
    for at in used:
        lift, slope = _difference(greys[at], behind)
        floor = np.quantile(lift, 0.3)
        sure = (lift > floor + 9) & (slope < 0.92)
        truth = _blank_truth(lift)
        truth[Truth.PLUME] = label(sure, restless | (lift > floor + 2.5))
        truth[Truth.UNMEASURED] = 1
        truth[Truth.LIGHT] = np.where(sure | ((lift < floor + 3) & ~restless), 0, UNSURE)
        truths.append(truth)
        if sure.mean() > 0.02:
            near = cv2.GaussianBlur(sure.astype(np.float32), (0, 0), 2)
            near = cv2.resize(smoothstep(near, 0.05, 0.35), behind.shape[::-1])
            above = cv2.GaussianBlur(greys[at] - behind, (0, 0), 0.7) - floor - 1.5
            headroom = np.maximum(light - behind, 0.5 * (light - np.median(behind)) + 5)
            shares.append((near * above / headroom).clip(0, 1.2) * inside)
    clip = RealClip(pictures[used], np.array(truths), "S" * len(used))
    return clip, np.array(shares, np.float32)


def _against_usual_picture(pictures: Picture) -> RealClip:
    usual = np.median(pictures[::3], 0).astype(np.float32) + 4
    truths, letters, usual_grey = [], "", _grey(usual)
    for picture in pictures:
        gain = float(np.median((picture + 4.0) / usual))
        apart = np.abs(picture + 4.0 - gain * usual).astype(np.float32)
        off, rough = _smaller(apart.max(2)), np.abs(_difference(_grey(picture), usual_grey)[1] - 1)
        truth = _blank_truth(off)
        truth[Truth.OBJECT] = label((off > 50) & (rough > 0.3), off > 12)
        relit = abs(np.log(gain)) > 0.1
        truth[Truth.LIGHT] = label(relit & (off < 12), (off > 4) | (abs(np.log(gain)) > 0.03))
        truths.append(truth)
        letters += "O" if truth[Truth.OBJECT].any() else "L" if relit else "C"
    return RealClip(pictures, np.array(truths), letters)
