"""What may happen to a training scene apart from smoke: other light, lost focus, objects."""

import cv2
import numpy as np

from smokekit.arrays import Field, Size, size_of
from smokekit.imaging.noise import displace, fractal_noise, pixel_grid, smooth_noise, smoothstep
from smokekit.scenes import props

_FULL_AREA_PX = 256 * 144


def relight(rng: np.random.Generator, clean: Field, patchy: bool) -> tuple[Field, Field]:
    """Return a scene under other light, and the logarithm of the gain at each place."""
    size, form = size_of(clean), rng.uniform(0, 0.58 if patchy and rng.uniform() < 0.4 else 1)
    strength = rng.uniform(0.1, 0.6) * rng.choice([-1, 1, 1])
    if form < 0.06:  # Night mode.
        grey = cv2.transform(clean, np.tile(rng.dirichlet([2, 3, 3]), (3, 1)))
        lost = np.abs(np.log((grey.clip(0) + 8) / (clean.clip(0) + 8))).max(2)
        return grey, np.full_like(lost, lost.mean())
    if form < 0.58:  # A patch of sun, or somebody's shadow.
        at = rng.uniform(0.05, 0.95), rng.uniform(0.05, 0.95)
        where = props.thing(rng, size, float(np.exp(rng.uniform(-3.6, -0.8))), at).cover
        where = cv2.GaussianBlur(where, (0, 0), float(np.exp(rng.triangular(-1.2, 0, 2.3))))
    elif form < 0.8:  # Clouds.
        start = rng.uniform(-1.5, 0.7)
        clouds = fractal_noise(rng, size, rng.uniform(1, 4), 2, 0.35)
        where = smoothstep(clouds, start, start + rng.uniform(0.4, 2.5))
    elif form < 0.9:  # A lamp to one side.
        where = smoothstep(_across(rng, size), rng.uniform(-0.5, 0), rng.uniform(0.05, 0.5))
    else:
        where = np.ones(size[::-1], np.float32)
    gain = strength * where
    if rng.uniform() < 0.3:  # The sun picks out the faces that are turned to it.
        grey = cv2.GaussianBlur(clean.mean(2), (0, 0), rng.uniform(0.4, 1.5))
        faces = np.tanh((grey - cv2.blur(grey, (15, 15))) / 12)
        gain = gain * (1 + 0.5 * faces + rng.uniform(0, 0.4) * smooth_noise(rng, size, 30))
    warmth = 1 + rng.uniform(-0.1, 0.35) * np.array([-1, 0, 1]) + rng.normal(0, 0.05, 3)
    # Haze in the distance, or flare in the lens, gives a black level that the light leaves alone.
    black = np.quantile(clean[::3, ::3], 0.01, (0, 1)) * rng.choice([0, 0, rng.uniform(0.3, 0.9)])
    lit = black + (clean - black) * np.exp(gain[..., None] * warmth)
    return np.asarray(lit.clip(0, 400), np.float32), gain


def flicker(rng: np.random.Generator, size: Size) -> Field:
    """Return the logarithm of a gain that rolls over the picture in bands."""
    rows = pixel_grid(size)[1] / size[1]
    phase = 2 * np.pi * (rng.uniform(0.7, 7) * rows + rng.uniform())
    return np.asarray(rng.uniform(0.05, 0.22) * (np.sin(phase) - rng.uniform(0, 1)), np.float32)


def defocus(rng: np.random.Generator, picture: Field, radius_px: float) -> Field:
    """Return a picture out of focus."""
    if rng.uniform() < 0.5:
        return cv2.GaussianBlur(picture, (0, 0), radius_px / 2)
    reach = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = (radius_px + 0.5 - np.hypot(*np.meshgrid(reach, reach))).clip(0, 1)
    return cv2.filter2D(picture, -1, disc / disc.sum())


def any_prop(rng: np.random.Generator, size: Size, scale: float) -> props.Prop:
    """Return an instrument or an object. A third of the objects are as pale and plain as smoke."""
    at = (rng.uniform(), rng.uniform())
    if rng.uniform() < 0.15:
        return props.instrument(rng, size, at)
    share = np.exp(rng.uniform(-6.6, -2.5)) * _FULL_AREA_PX * scale**2 / (size[0] * size[1])
    prop = props.thing(rng, size, float(share), at)
    if rng.uniform() < 0.33:
        shading = 1 + rng.uniform(0, 0.12) * smooth_noise(rng, size, rng.uniform(2, 10))
        pale = rng.uniform(100, 255) * np.exp(rng.normal(0, 0.025, 3))
        return props.Prop(np.minimum(shading[..., None] * pale, 255).astype("f"), prop.cover)
    return prop


def disturb(
    rng: np.random.Generator, clean: Field, bare: Field, fixture: props.Prop | None, scale: float
) -> tuple[Field, Field]:
    """Add, remove or move something. Return the scene, and how much of each pixel is covered.

    `clean` is `bare` with the `fixture`, if there is one.
    """
    event, size = rng.uniform(), size_of(clean)
    nothing = np.zeros(size[::-1], np.float32)
    if fixture and event < 0.15:
        return bare, fixture.cover
    if fixture and event < 0.6:
        right, down = rng.normal(0, scale * rng.choice([1.5, 3]), 2)
        moved = (displace(part, right, down) for part in (fixture.light, fixture.cover))
        return props.Prop(*moved).over(bare), nothing
    if event > 0.9:
        columns, rows = pixel_grid(size)
        x, y = rng.uniform(0, 1, 2) * size
        bulge = np.exp(-((np.hypot(columns - x, rows - y) / (scale * rng.uniform(8, 40))) ** 2))
        return displace(clean, *(bulge * push for push in rng.normal(0, 2.5 * scale, 2))), nothing
    prop = any_prop(rng, size, scale)
    pyramid = rng.uniform()
    if pyramid < 0.2:  # The hard case: an object much like what it stands in front of.
        weights = np.dstack([prop.cover[::3, ::3] + 1e-6] * 3)
        behind = np.average(clean[::3, ::3], (0, 1), weights)
        prop = props.Prop(behind + rng.uniform(0.25, 0.6) * (prop.light - behind), prop.cover)
    elif pyramid < 0.28:  # One that differs from it in nothing but colour.
        hue = rng.normal(0, 30, 3)
        prop = props.Prop((clean + hue - hue @ [0.114, 0.587, 0.299]).clip(0, 255), prop.cover)
    elif pyramid < 0.4:
        prop = props.Prop(np.roll(clean[::-1, ::-1], size[0] // 3, 1), prop.cover)
    return prop.over(clean), prop.cover


def _across(rng: np.random.Generator, size: Size) -> Field:
    columns, rows = pixel_grid(size)
    angle = rng.uniform(0, 2 * np.pi)
    return np.asarray(
        (columns / size[0] - 0.5) * np.cos(angle) + (rows / size[1] - 0.5) * np.sin(angle)
    )
