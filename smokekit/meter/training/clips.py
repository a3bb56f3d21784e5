"""Training clips: a reference and several frames of one scene, with the truth about each."""

from typing import NamedTuple

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, Size
from smokekit.imaging.model import (
    Shade,
    Turbulence,
    base_for_density,
    smoke_light,
    transmission,
    veil,
)
from smokekit.imaging.noise import displace, pixel_grid, smoothstep, swirled_noise
from smokekit.meter.look import CELL_PX
from smokekit.meter.training.backdrops import draw_backdrop
from smokekit.meter.training.degrade import degrade
from smokekit.scenes import props
from smokekit.scenes.scene import Scene, Sensor

FRAMES = 7
SIZE = (256, 144)
UNSURE = 0.5
"""The label of a cell whose change is too faint or too slight to insist on."""

_CELLS = (SIZE[0] // CELL_PX, SIZE[1] // CELL_PX)


class Clip(NamedTuple):
    """One scene's share of the training set."""

    pictures: Picture
    """(1 + FRAMES, height, width, 3), the reference first."""
    truth: Field
    """(FRAMES, 3, rows, columns): camera gain × t, changed, unusable."""
    density: Field
    """(1 + FRAMES,)."""


def make_clip(seed: tuple[int, int]) -> Clip:
    """Return the clip that a seed stands for."""
    rng = np.random.default_rng(seed)
    scale = rng.choice([1, 1.25, 1.5, 2], p=[0.4, 0.25, 0.2, 0.15])
    size = (int(SIZE[0] * scale), int(SIZE[1] * scale))
    surgical = rng.uniform() < 0.33
    scene = draw_backdrop(rng, size, surgical)
    sensor = Sensor(rng, scene, float(rng.exponential(2)))
    clock = props.BurntInClock(rng, size) if rng.uniform() < 0.25 else None
    unusable = np.zeros_like(scene.depth) if scene.aperture is None else 1 - scene.aperture
    if clock:
        unusable[clock.area] = 1
    usable = _cells(unusable) < 0.5
    fixture = _any_prop(rng, size)
    reference = fixture.over(scene.clean) if rng.uniform() < 0.5 else scene.clean
    glow = _smoke_light(rng, scene, surgical)

    pictures, truths, densities = [sensor.expose(reference)], [], [0.0]
    for density in sorted(_densities(rng)):
        through = _through(rng, scene, density)
        densities.append(float(1 - _cells(through)[usable].mean()))
        clean, changed, through = _disturb(rng, reference, scene, fixture, through)
        light, gain = _photograph(rng, clean, through, glow)
        pictures.append(sensor.expose(light))
        truths.append([gain * _cells(through), changed * usable, _cells(unusable)])
    if clock:
        for picture in pictures:
            clock.stamp(picture, rng.exponential(100))
    small = [cv2.resize(one, SIZE, interpolation=cv2.INTER_AREA) for one in degrade(rng, pictures)]
    return Clip(np.stack(small), np.array(truths, np.float16), np.array(densities, np.float32))


def _cells(field: Field) -> Field:
    return cv2.resize(field.astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA)


def _densities(rng: np.random.Generator) -> list[float]:
    ceilings = rng.choice([0, 0.18, 0.99], FRAMES, p=[0.17, 0.23, 0.6])
    return [float(ceiling * rng.uniform()) for ceiling in ceilings]


def _smoke_light(rng: np.random.Generator, scene: Scene, surgical: bool) -> Field:
    shade = list(Shade)[rng.choice(3, p=[0.86, 0.1, 0.04] if surgical else [0.45, 0.27, 0.28])]
    tint = np.array(scene.tint) * np.exp(rng.normal(0, rng.choice([0.01, 0.03, 0.09]), 3))
    tint *= np.exp(abs(rng.normal(0, 0.06)) * np.array([1, 0, -0.5]) + rng.normal(0, 0.1))
    if surgical and shade is Shade.WHITE and rng.uniform() < 0.55:
        tint *= rng.uniform(1.1, 1.9)  # Smoke next to the scope's lamp outshines the tissue.
    glow = smoke_light(rng, scene.size, shade, tuple(tint), rng.choice([0, 0.05, 0.12, 0.28]))
    if rng.uniform() < 0.25:
        # Smoke is brightest where the scene is: both stand in the same lamp's beam.
        lamp = cv2.blur(scene.clean.mean(2), (scene.size[0] // 4,) * 2) + 20
        glow *= ((lamp / lamp.mean()) ** rng.uniform(0.2, 0.8))[..., None]
    return glow


def _through(rng: np.random.Generator, scene: Scene, density: float) -> Field:
    if not density:
        return np.ones_like(scene.depth)
    form = rng.uniform()
    billow = 0 if form < 0.1 else rng.uniform(0.03, 0.6)
    pattern = Turbulence(rng, scene.size, billow, billow * rng.uniform(0, 0.35)).at(0)
    if form > 0.6 and density < 0.6:
        columns, rows = pixel_grid(scene.size)
        x, y = rng.uniform(0, 1, 2) * scene.size
        reach = scene.size[0] * (0.03 + 0.5 * np.sqrt(density)) * np.exp(rng.normal(0, 0.35, 2))
        inside = 1 - np.hypot((columns - x) / reach[0], (rows - y) / reach[1])
        wisps = swirled_noise(rng, scene.size, rng.uniform(3, 12), 4, rng.uniform(0.35, 0.6))
        plume = smoothstep(inside + rng.uniform(0, 0.35) * wisps, -0.5, rng.uniform(0.4, 1.2))
        pattern = pattern * (plume + rng.choice([0.002, 0.05, 0.2]))
    pattern = pattern + 0.01 * pattern.mean()
    return transmission(base_for_density(pattern, scene.depth, density) * pattern, scene.depth)


def _any_prop(rng: np.random.Generator, size: Size) -> props.Prop:
    at = (rng.uniform(), rng.uniform())
    if rng.uniform() < 0.2:
        return props.instrument(rng, size, at)
    return props.thing(rng, size, float(np.exp(rng.uniform(-6.2, -1.6))), at)


def _disturb(
    rng: np.random.Generator, reference: Field, scene: Scene, fixture: props.Prop, through: Field
) -> tuple[Field, Field, Field]:
    """Change the scene or not. Return its light, the label of each cell, and the new T."""
    event, size = rng.uniform(), scene.size
    scale = size[0] / SIZE[0]
    cover = np.zeros_like(through)
    if event < 0.55:
        return reference, np.zeros(_CELLS[::-1], np.float32), through
    if event < 0.82:
        prop = _any_prop(rng, size)
        if rng.uniform() < 0.3:  # The hard case: an object much like what it stands in front of.
            behind = np.average(
                reference[::3, ::3], (0, 1), np.dstack([prop.cover[::3, ::3] + 1e-6] * 3)
            )
            prop = props.Prop(behind + rng.uniform(0.15, 0.6) * (prop.light - behind), prop.cover)
        clean, cover = prop.over(reference), prop.cover
        through = through ** (1 - cover.clip(0, 1) * rng.choice([0, 0, 0, 0.4, 1])).astype(
            np.float32
        )
    elif event < 0.88:
        clean = fixture.over(scene.clean) if reference is scene.clean else scene.clean
        cover = fixture.cover
    elif event < 0.94 and reference is not scene.clean:
        right, down = rng.normal(0, 3 * scale, 2)
        moved = (displace(part, right, down) for part in (fixture.light, fixture.cover))
        clean = props.Prop(*moved).over(scene.clean)
    else:
        columns, rows = pixel_grid(size)
        x, y = rng.uniform(0, 1, 2) * size
        bulge = np.exp(
            -((np.hypot(columns - x, rows - y) / (size[0] * rng.uniform(0.03, 0.2))) ** 2)
        )
        clean = displace(reference, *(bulge * push for push in rng.normal(0, 2 * scale, 2)))
    seen = _cells(np.abs(clean - reference).mean(2) * through)
    covered = _cells(cover)
    visible = (seen * covered).sum() > 2.8 * covered.sum()
    sure = (seen > 6) | ((covered > 0.4) & visible)
    near = cv2.dilate(((seen > 1) | (covered > 0.05)).astype(np.uint8), np.ones((2, 2), np.uint8))
    return clean, np.where(sure, 1, UNSURE * near).astype(np.float32), through


def _photograph(
    rng: np.random.Generator, clean: Field, through: Field, glow: Field
) -> tuple[Field, float]:
    """Return the light at the sensor and the camera's gain, with the small ways they stray."""
    if rng.uniform() < 0.25:
        clean = displace(clean, *rng.normal(0, 0.12, 2))
    if rng.uniform() < 0.1:
        scattered = cv2.GaussianBlur(clean, (0, 0), rng.uniform(0.7, 3))
        clean = clean + rng.uniform(0, 0.5) * (1 - through[..., None]) * (scattered - clean)
    if rng.uniform() < 0.2:
        blue = rng.uniform(0, 0.2)
        through = cv2.merge([through ** (1 + blue), through, through ** (1 - blue / 2)])
    light = veil(clean, through, glow)
    if rng.uniform() < 0.75:
        return light, 1.0
    gain = float(np.exp(rng.normal(0, 0.14)))
    return light * (gain * np.exp(rng.normal(0, 0.02, 3))).astype(np.float32), gain
