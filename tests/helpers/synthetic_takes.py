"""Takes with a known truth, whose smoke is built differently from the meter's training smoke.

The app's smoke is layered noise. This smoke is a crowd of drifting round puffs over a thin haze.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from curate.curator import curate_take
from curate.ingest.importer import import_take, inspect
from curate.project.frames import list_frames
from curate.project.project import Project

SMOKES = {"white": (222, 216, 210), "black": (22, 24, 27), "infrared": (185, 185, 185)}

Spoil = Callable[[np.ndarray], np.ndarray]


@dataclass
class Script:
    """What happens in a take."""

    clean: np.ndarray
    curve: Sequence[tuple[float, float]]
    """Times and densities, joined by straight lines."""
    smoke: str = "white"
    depth: np.ndarray | None = None
    fps: int = 10
    drift: float = 1.0
    seed: int = 0
    scene_events: list[tuple[float, float, Spoil]] = field(default_factory=list)
    """From when to when something is done to the scene, behind the smoke."""
    camera_events: list[tuple[float, float, Spoil]] = field(default_factory=list)
    """The same for the whole picture, smoke and all."""

    @property
    def times(self):
        return np.arange(round(self.curve[-1][0] * self.fps) + 1) / self.fps

    def density(self, ordinal):
        return float(np.interp(ordinal / self.fps, *zip(*self.curve, strict=True)))

    def spoilt(self, ordinal):
        events = self.scene_events + self.camera_events
        return any(start <= ordinal / self.fps < end for start, end, _ in events)

    def pictures(self) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.seed)
        height, width = self.clean.shape[:2]
        clean = self.clean.astype(np.float32)
        if self.smoke == "infrared":
            clean = cv2.cvtColor(cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        places, speeds = rng.uniform(0, 1, (2, 40, 1)), rng.normal(0, 0.03, (2, 40, 1))
        radii = rng.uniform(0.03, 0.16, (40, 1))
        slope = np.linspace(0.94, 1.06, width, dtype=np.float32)[None, :, None]
        glow = np.ones_like(clean) * slope * np.array(SMOKES[self.smoke], np.float32)
        noise = rng.normal(0, 2, (height + 32, width, 1)).astype(np.float32).repeat(3, 2)
        depth = 1 if self.depth is None else self.depth
        for ordinal, time_s in enumerate(self.times):
            x, y = (places + speeds * time_s * self.drift) % 1.4 - 0.2
            across = np.exp(-(((np.linspace(0, 1, 96) - x) / radii) ** 2))
            down = np.exp(-(((np.linspace(0, 1, 54) - y) / radii * height / width) ** 2))
            puffs = (1 + 0.6 * down.T @ across).astype(np.float32)
            paths = cv2.resize(puffs, (width, height), interpolation=cv2.INTER_CUBIC) * depth
            through = np.exp(-_strength(paths, self.density(ordinal)) * paths)
            scene = _apply(self.scene_events, time_s, clean)
            light = glow + (scene - glow) * cv2.merge([through] * 3)
            top = rng.integers(32)
            light = _apply(self.camera_events, time_s, light).astype(np.float32, copy=False)
            yield cv2.add(light, noise[top : top + height], dtype=cv2.CV_8U)


def _strength(paths, density):
    few, strength = paths[::8, ::8], 0.0
    for _ in range(8):
        through = np.exp(-strength * few)
        strength += float((through.mean() - (1 - density)) / (few * through).mean())
    return strength


def _apply(events, time_s, picture):
    for start, end, spoil in events:
        if start <= time_s < end:
            picture = spoil(picture)
    return picture


def write_video(path: Path, pictures: Iterable[np.ndarray], fps=10, codec="libx264", **options):
    """Write pictures as H.264 at CRF 23 with a keyframe every 2 s, unless told otherwise."""
    with av.open(str(path), "w") as container:
        defaults = {"crf": "23", "preset": "veryfast", "g": str(2 * fps)} if "x26" in codec else {}
        stream = container.add_stream(codec, Fraction(fps), options=defaults | options)
        for ordinal, picture in enumerate(pictures):
            if not ordinal:
                stream.height, stream.width = picture.shape[:2]
                stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    return path


def curate_file(project: Project, path: Path, scene=None):
    """Import and curate a file, and return the take and its frames."""
    take = curate_take(project, import_take(project, inspect([path]), scene, again=True).id)
    return take, list_frames(project, take.id)


def _warp(picture, right, down):
    rows, columns = np.indices(picture.shape[:2], np.float32)
    maps = (columns - right).astype(np.float32), (rows - down).astype(np.float32)
    return cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def bump(pixels=2.0) -> Spoil:
    return lambda picture: _warp(picture, 0.8 * pixels, 0.6 * pixels)


def exposure(gain) -> Spoil:
    return lambda picture: picture * np.array(gain, np.float32)


def box(share=0.03, colour=(70, 110, 60), at=(0.3, 0.55)) -> Spoil:
    def spoil(picture):
        height, width = picture.shape[:2]
        side, left, top = (
            round((share * height * width) ** 0.5),
            int(at[0] * width),
            int(at[1] * height),
        )
        picture = picture.copy()
        picture[top : top + side, left : left + side] = colour
        return picture

    return spoil


def tip(right_px=0) -> Spoil:
    """Return a steel wedge that covers 0.3% of the picture."""

    def spoil(picture):
        height, width = picture.shape[:2]
        unit = (0.003 * height * width / 2) ** 0.5
        corners = np.array([[0, 0], [2 * unit, 0.8 * unit], [0.5 * unit, 2.2 * unit]])
        corners += (0.62 * width + right_px, 0.4 * height)
        behind = picture[int(0.4 * height) :][: int(2 * unit), int(0.62 * width) :][
            :, : int(2 * unit)
        ]
        steel = (200, 200, 205) if behind.mean() < 130 else (70, 70, 75)
        return cv2.fillPoly(picture.copy(), [corners.round().astype(np.int32)], steel)

    return spoil


def bulge(pixels=2.0, at=(0.5, 0.5)) -> Spoil:
    """Return a local warp that peaks at `pixels`, over about a tenth of the width."""

    def spoil(picture):
        height, width = picture.shape[:2]
        rows, columns = np.indices((height, width), np.float32)
        away = np.hypot(columns - at[0] * width, rows - at[1] * height) / (0.07 * width)
        push = pixels * np.exp(-(away**2))
        return _warp(picture, 0.8 * push, 0.6 * push)

    return spoil
