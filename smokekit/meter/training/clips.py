"""Training clips: several frames of one scene, with the truth about each."""

from typing import NamedTuple

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, Size
from smokekit.imaging.model import Shade
from smokekit.imaging.noise import displace, smooth_noise
from smokekit.imaging.optics import Photographer
from smokekit.meter.pyramid import CELL_PX
from smokekit.meter.training import events
from smokekit.meter.training.backdrops import real_backdrop, synthetic_backdrop
from smokekit.meter.training.degrade import degrade
from smokekit.meter.training.footage import Footage
from smokekit.meter.training.smokes import SmokeMaker
from smokekit.meter.training.truth import UNSURE, Truth, label
from smokekit.scenes import props
from smokekit.scenes.scene import Sensor

FRAMES = 8

_WHOLE_HEIGHT_PX = 144


class Clip(NamedTuple):
    """One scene's share of the training set. Nothing is done to its first frame."""

    pictures: Picture
    """(FRAMES, height, width, 3)."""
    truth: Picture
    """(FRAMES, len(Truth), rows, columns), times 254."""
    real: Picture
    """Whether the scene is real, so that its own haze is not known."""


def make_clip(seed: tuple[int, ...], size: Size, footage: Footage) -> Clip:
    """Return the clip that a seed stands for."""
    rng = np.random.default_rng(seed)
    maker = _ClipMaker(rng, size, footage)
    pictures, truths = zip(*map(maker.frame, range(FRAMES)), strict=True)
    stored = pictures if maker.real and rng.uniform() < 0.6 else degrade(rng, list(pictures))
    small = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in stored]
    truth = (254 * np.array(truths)).round().astype(np.uint8)
    return Clip(np.stack(small), truth, np.array(maker.real))


class _ClipMaker:
    def __init__(self, rng: np.random.Generator, size: Size, footage: Footage) -> None:
        self._rng, self._grid = rng, (size[0] // CELL_PX, size[1] // CELL_PX)
        self.real = bool(footage.clips) and rng.uniform() < 0.4
        self._scale = 1 if self.real else float(rng.choice([1, 1.5, 2], p=[0.62, 0.28, 0.1]))
        self._size = int(size[0] * self._scale), int(size[1] * self._scale)
        surgical = not self.real and rng.uniform() < 0.27
        if self.real:
            # Few clips have clean frames, and they teach the most.
            odds = np.array([1 + 1.5 * len(set(clip.letters) - {"S"}) for clip in footage.clips])
            clip = footage.clips[rng.choice(len(odds), p=odds / odds.sum())]
            self._backdrop = real_backdrop(rng, clip, size, FRAMES)
        else:
            self._backdrop = synthetic_backdrop(rng, self._size, self._grid, FRAMES, surgical)
        scene = self._backdrop.scene
        self._smoke = SmokeMaker(rng, scene, surgical, footage.plumes)
        self._sensor = Sensor(rng, scene, float(rng.exponential(0.5 if self.real else 1.8)))
        zoom = max(
            1.0, _WHOLE_HEIGHT_PX / size[1]
        )  # A small picture stands for part of a whole one.
        self._clock = props.BurntInClock(rng, self._size, zoom) if rng.uniform() < 0.3 else None
        overlay = np.zeros_like(scene.depth) if scene.aperture is None else 1 - scene.aperture
        if self._clock:
            overlay[self._clock.area] = 1
        self._overlay = self._cells(overlay)
        fixed = rng.uniform() < 0.45
        self._fixture = events.any_prop(rng, self._size, self._scale) if fixed else None

    def frame(self, at: int) -> tuple[Picture, Field]:
        rng, truth = self._rng, self._backdrop.truth[at].copy()
        bare, letter = self._backdrop.frames[at], self._backdrop.letters[at]
        still = clean = self._fixture.over(bare) if self._fixture else bare
        if self._fixture:
            hidden = self._cells(self._fixture.cover) > 0.1
            truth[Truth.PLUME :] = np.minimum(truth[Truth.PLUME :], np.where(hidden, UNSURE, 1))
        busy = at > 0 and (letter == "C" or rng.uniform() < 0.25)
        event = rng.choice(6, p=[0.4, 0.25, 0.235, 0.045, 0.025, 0.045]) if busy else 0
        cover = gain = np.zeros(self._size[::-1], np.float32)
        if event == 1:
            clean, cover = events.disturb(rng, still, bare, self._fixture, self._scale)
        elif event == 2:
            clean, gain = events.relight(rng, still, patchy=not self.real)
        light = clean
        smoky = 0.88 if event == 0 else 0.5 if self.real or event == 5 else 0.72
        if busy and rng.uniform() < smoky:
            light = self._add_smoke(clean, truth, 0.3 if self.real else 0.9 if event == 2 else 0.72)
        through = 1 - truth[Truth.OPACITY]
        seen = self._cells(np.abs(clean - still).max(2)) * through if event in (1, 2) else through
        if event == 1:
            covered = self._cells(cover)
            visible = (seen * covered).sum() > 4 * covered.sum()
            sure = (seen > 7) | ((covered > 0.4) & visible & (through > 0.06))
            self._mark(truth, Truth.OBJECT, label(sure, (seen > 1.5) | (covered > 0.05)))
        elif event == 2:
            size = np.abs(self._cells(gain))
            # Under haze, light shows only by how it differs from place to place.
            uneven = np.abs(self._cells(gain) - np.median(gain)) > 0.12
            sure = (size > 0.085) & (seen > 4.5) & (through > 0.15) & (uneven | (through > 0.8))
            if self._smoke.shade is Shade.BLACK:
                sure &= (through > 0.95) | (self._cells(gain) > 0)
            self._mark(truth, Truth.LIGHT, label(sure, size > 0.03))
        elif event > 2:
            light = self._upset_camera(event, light, truth)
        picture = self._sensor.expose(self._stray(light))
        if self._clock:
            self._clock.stamp(picture, rng.exponential(rng.choice([8, 100])))
        truth[Truth.OVERLAY] = self._overlay
        return picture, truth

    def _add_smoke(self, clean: Field, truth: Field, hazy: float) -> Field:
        smoke, plume = self._smoke.draw(hazy)
        photo = Photographer(clean, self._smoke.camera, self._grid).take(smoke)
        truth[Truth.OPACITY], truth[Truth.UNANSWERED] = photo.opacity, photo.unanswered
        # What the real frame showed is now partly hidden.
        veiled = np.where(photo.opacity > 0.5, UNSURE, 1)
        truth[Truth.LIGHT :] = np.minimum(truth[Truth.LIGHT :], veiled)
        dense = self._cells(plume)
        shows = self._cells(np.abs(photo.picture - clean).max(2)) > 3
        sure = (dense > 0.06) & shows
        shaded = self._cells(smoke.shadow) < 0.95 if smoke.shadow is not None else sure
        self._mark(truth, Truth.PLUME, np.where(sure, 1, UNSURE * ((dense > 0.015) | shaded)))
        return photo.picture

    def _upset_camera(self, event: int, light: Field, truth: Field) -> Field:
        """Lose the focus, or let the light flicker or the exposure jump, over smoke and all."""
        rng, through = self._rng, 1 - truth[Truth.OPACITY]
        if event == 3:
            radius_px = float(np.exp(rng.uniform(0.2, 1.8)))
            blurred = events.defocus(rng, light, radius_px * self._scale)
            lost = cv2.blur(self._cells(np.abs(blurred - light).mean(2)), (5, 5))
            truth[Truth.FOCUS] = np.where((lost > 0.7) & (radius_px > 1.5), 1, UNSURE)
            return blurred
        if event == 4:
            gain = events.flicker(rng, self._size)
            sure = (np.abs(self._cells(gain)) > 0.06) & (through > 0.3)
            self._mark(truth, Truth.LIGHT, np.where(sure, 1, UNSURE))
            return np.asarray(light * np.exp(gain)[..., None])
        jump = (
            rng.choice([-1, 1])
            * rng.uniform(0.1, 0.45)
            * rng.choice(np.array([[1, 1, 1], [0.6, 0, -0.6]]))
        )
        # Under thicker smoke, one frame cannot show a jump. Only its suddenness does.
        plain = through.mean() > (0.97 if self._smoke.shade is Shade.BLACK else 0.85)
        self._mark(truth, Truth.LIGHT, np.full_like(through, 1 if plain else UNSURE))
        return np.asarray(light * np.exp(jump), np.float32)

    def _stray(self, light: Field) -> Field:
        """Return a picture with the small faults that no check should mind."""
        rng = self._rng
        if rng.uniform() < 0.25:
            shimmer = (rng.uniform(0, 0.12) * smooth_noise(rng, self._size, 12) for _ in range(2))
            light = displace(light, *(frame + rng.normal(0, 0.1) for frame in shimmer))
        if rng.uniform() < 0.12:
            light = cv2.GaussianBlur(light, (3, 3), rng.uniform(0.3, 0.47) * self._scale**0.5)
        if rng.uniform() < 0.3:
            light = cv2.transform(light, np.diag(1 + rng.normal(0, 0.01) + rng.normal(0, 0.004, 3)))
        return light

    def _cells(self, field: Field) -> Field:
        return cv2.resize(field.astype(np.float32), self._grid, interpolation=cv2.INTER_AREA)

    @staticmethod
    def _mark(truth: Field, kind: Truth, labels: Field) -> None:
        truth[kind] = np.maximum(truth[kind], labels)
