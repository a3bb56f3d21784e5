"""How thick synthetic smoke is, and what colour: as in a room, an endoscope or a lab's pairs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from smokekit.arrays import Field, Picture
from smokekit.imaging.model import Shade, smoke_light
from smokekit.imaging.optics import Camera

_SHADES = {Shade.WHITE: 0.76, Shade.GREY: 0.19, Shade.BLACK: 0.05}
_LEAST_REDNESS = 1.35
_FIT_CAMERA, _FIT_WIDTH = Camera(1.3), 192
_BRIGHTEST = 4.0  # As a multiple of white. Smoke beside a lamp is far brighter than the scene.


@dataclass(frozen=True)
class Haze:
    """The smoke of one picture, before it is given a pattern."""

    blocked: float
    """The mean share of the scene's light that it stops."""
    light: Field
    """What it would store if it were opaque, in BGR."""
    camera: Camera
    unevenness: float = 0.6
    """From 0 for an even haze to 1 for billows and dense plumes."""
    jet_chance: float = 0.0


Look = Callable[[np.random.Generator, Field], Haze]
"""Draws a haze for a scene, which is given as a small picture."""


def room(rng: np.random.Generator, scene: Field) -> Haze:
    """Fog under a room's light. It is mostly white, and may be grey or black."""
    gamma = 1.0 if rng.uniform() < 0.3 else rng.uniform(1.8, 2.4)
    exposure, balance = rng.uniform(0, 0.6, 2) * (rng.uniform(size=2) < 0.2)
    density = 0.88 * rng.uniform() ** 1.15
    # In linear light the same smoke hides more, so less of it is drawn.
    blocked = density if gamma == 1 else 1 - (1 - density) ** (0.45 + 0.55 * density)
    # It takes the colour of the lamps, which the scene's brightest places show best.
    lamps = np.quantile(scene[::6, ::6], 0.95, axis=(0, 1)) + 20
    tint = (lamps / lamps.mean()) ** rng.uniform(0, 0.6) * np.exp(rng.normal(0, 0.02, 3))
    shade = Shade(rng.choice(list(_SHADES), p=list(_SHADES.values())))
    light = smoke_light(rng, (2, 2), shade, (tint[0], tint[1], tint[2]), 0)[0, 0]
    return Haze(blocked, light, Camera(gamma, exposure, balance), unevenness=1, jet_chance=0.2)


def endoscope(rng: np.random.Generator, scene: Field) -> Haze:
    """Smoke beside the scope's lamp. It adds far more light than it takes, and is often faint."""
    camera = Camera(rng.uniform(1.0, 1.6))
    veil = np.clip(np.exp(rng.normal(-2.0, 0.85)), 0, 0.85)  # What black becomes, from 0 to 1.
    shine = rng.uniform(1.3, _BRIGHTEST)
    tint = np.exp(rng.normal((0.06, 0, 0), (0.06, 0.01, 0.05)))
    # Some of the tissue's own light is scattered towards the camera too.
    scattered = rng.uniform(0, 0.9) * camera.linear(np.array(cv2.mean(scene)[:3]))
    return Haze(veil**camera.gamma / shine, camera.stored(shine * (tint + scattered)), camera)


LOOKS: dict[str, Look] = {"room": room, "endoscope": endoscope}


def look_for(picture: Picture) -> str:
    """Return `endoscope` for a picture that is as red as tissue, or else `room`."""
    _, green, red, _ = cv2.mean(picture)
    return "endoscope" if red > _LEAST_REDNESS * green else "room"


def fitted_look(pairs: Iterable[tuple[Picture, Picture]]) -> Look:
    """Return a look with the amounts and colours of real pairs: smoky, then clean."""
    hazes = [haze_of(*pair) for pair in pairs]

    def like_one(rng: np.random.Generator, scene: Field) -> Haze:
        haze = hazes[rng.integers(len(hazes))]
        blocked = 1 - (1 - haze.blocked) ** np.exp(rng.normal(0, 0.15))
        return Haze(blocked, haze.light * np.exp(rng.normal(0, 0.01, 3)), haze.camera)

    return like_one


def haze_of(smoky: Picture, clean: Picture) -> Haze:
    """Return the even smoke that best explains a pair: T from its texture, and S from its mean."""
    size = _FIT_WIDTH, max(8, _FIT_WIDTH * clean.shape[0] // clean.shape[1])
    seen, known = (
        _FIT_CAMERA.linear(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
        for picture in (smoky, clean)
    )
    textures = [light - cv2.blur(light, (11, 11)) for light in (seen, known)]
    through = (textures[0] * textures[1]).sum() / ((textures[1] ** 2).sum() + 1e-9)
    # A black border gets no smoke, and a burnt-out place shows none.
    counted = (np.maximum(seen, known).max(2) > 0.01) & (known.min(2) < 0.95)
    seen, known = (light[counted if counted.any() else ~counted].mean(0) for light in (seen, known))
    least = np.maximum((seen - known) / (_BRIGHTEST - known), 1 - seen / (known + 1e-6)).max()
    blocked = float(np.clip(max(1 - through, least), 1e-4, 0.97))
    return Haze(blocked, _FIT_CAMERA.stored(known + (seen - known) / blocked), _FIT_CAMERA)
