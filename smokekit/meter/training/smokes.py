"""The smoke of training clips: haze, soft clouds, jets and real plumes, under many cameras."""

from dataclasses import replace

import cv2
import numpy as np

from smokekit.arrays import Field, size_of
from smokekit.imaging.jet import Jet, Plume
from smokekit.imaging.model import Shade, base_for_density, smoke_light, transmission
from smokekit.imaging.noise import pixel_grid, smooth_noise, smoothstep, swirled_noise
from smokekit.imaging.optics import Camera, Smoke
from smokekit.scenes.scene import Scene


class SmokeMaker:
    """One clip's smoke. Its colour, its source and the camera stay the same from frame to frame."""

    def __init__(
        self, rng: np.random.Generator, scene: Scene, surgical: bool, plumes: list[Field]
    ) -> None:
        self._rng, self._size = rng, scene.size
        self._grid = (scene.size[0] // 2, scene.size[1] // 2)
        self._depth = cv2.resize(scene.depth, self._grid)
        black = float(np.quantile(scene.clean[::4, ::4].mean(2), 0.02))
        # Over a hazy scene, dark smoke would look just like a shadow.
        odds = [0.9, 0.1, 0] if surgical else [0.62, 0.38, 0] if black > 50 else [0.5, 0.28, 0.22]
        self.shade = list(Shade)[rng.choice(3, p=odds)]
        self.beside_lamp = self.shade is Shade.WHITE and rng.uniform() < (0.7 if surgical else 0.05)
        self._shine = float(np.exp(rng.uniform(0.15, 2.3))) if self.beside_lamp else 1.0
        self._light = self._own_light(scene, black)
        gamma = 1.0 if rng.uniform() < 0.5 or self._shine > 2.2 else rng.uniform(1.8, 2.4)
        answers = [rng.uniform(0.2, 1.05) * (rng.uniform() < share) for share in (0.18, 0.2)]
        self.camera = Camera(gamma, *(answers if self.shade is not Shade.BLACK else (0, 0)))
        self._optics = {
            "scatter": rng.uniform(0.1, 0.65) * (rng.uniform() < 0.25),
            "scatter_px": rng.uniform(0.8, 4),
            "glow": float(np.exp(rng.uniform(0.5, 4.5))) * (rng.uniform() < 0.6 and gamma > 1),
        }
        self._shadow = rng.uniform(0.1, 0.55) * (rng.uniform() < 0.3)
        self._real = plumes[rng.integers(len(plumes))] if plumes and rng.uniform() < 0.6 else None
        self._placing = self._place_real()
        self._jet: Jet | None = None

    def draw(self, hazy: float) -> tuple[Smoke, Field]:
        """Return some smoke, and the opacity of its plume. `hazy` is the chance of wide haze."""
        rng, form = self._rng, self._rng.uniform()
        density = 0.0
        if wide := rng.uniform() < hazy:
            density = rng.choice([0.1, 0.3, 0.98], p=[0.17, 0.18, 0.65]) * rng.uniform()
            if self.camera.gamma > 1 and self.shade is not Shade.BLACK:
                density *= 0.9 * density**0.4  # In linear light, a little smoke hides much.
            density = rng.uniform(0.8, 0.998) if rng.uniform() < 0.1 else density
            density /= self._shine**self.camera.gamma
        smoke = Smoke(self._haze(density), self._light, None, **self._optics)
        if self.beside_lamp and wide:  # It throws some of the lamp's light back on the scene.
            brighter = 1 + min(0.13, 2 * density * self._shine) * rng.uniform()
            smoke = replace(smoke, shadow=np.full_like(smoke.through, brighter**self.camera.gamma))
        if wide and form < 0.8:
            return smoke, np.zeros_like(smoke.through)
        plume = self._plume()
        thinned = Plume(plume.opacity / np.float32(self._shine), plume.shading)
        light = self._light * np.float32(np.exp(rng.normal(0.05, 0.08)))
        return thinned.before(smoke, light, self._shadow), plume.opacity

    def _own_light(self, scene: Scene, black: float) -> Field:
        rng = self._rng
        cast = (scene.clean[::4, ::4].mean((0, 1)) + 20) / (scene.clean[::4, ::4].mean() + 20)
        tint = np.array((1.02, 1, 0.96) if self.beside_lamp else scene.tint)
        tint = tint * np.exp(rng.normal(0, rng.choice([0.01, 0.03, 0.07]), 3))
        tint *= np.exp(abs(rng.normal(0, 0.06 + 0.1 * self.beside_lamp)) * np.array([1, 0, -0.5]))
        if black > 30 and not self.beside_lamp:  # A tinted scene is under tinted light.
            tint *= cast ** rng.uniform(0.2, 0.9)
        tint *= self._shine
        light = smoke_light(
            rng, scene.size, self.shade, tuple(tint), rng.choice([0, 0.03, 0.06, 0.15])
        )
        light = np.maximum(light, 14)  # Smoke that sends back nothing is the same as less light.
        if self.shade is Shade.GREY and light.mean() < black + 35:
            light += black + 35 - float(light.mean())
        if rng.uniform() < 0.2:
            # Smoke is brightest where the scene is: both stand in the same lamp's beam.
            lamp = cv2.blur(scene.clean.mean(2), (scene.size[0] // 4,) * 2) + 20
            light *= ((lamp / lamp.mean()) ** rng.uniform(0.2, 0.7))[..., None]
        return light

    def _haze(self, density: float) -> Field:
        if not density:
            return np.ones(self._size[::-1], np.float32)
        rng = self._rng
        billow = rng.uniform(0.08 if self.shade is Shade.BLACK else 0, 0.5)
        cells, octaves = rng.uniform(1.5, 6), int(rng.integers(1, 4))
        pattern = np.maximum(1 + billow * swirled_noise(rng, self._grid, cells, octaves), 0.03)
        if rng.uniform() < 0.3 and density < 0.7 and self.shade is not Shade.BLACK:
            start = rng.uniform(-1.5, 0.5)
            pattern *= 0.02 + smoothstep(smooth_noise(rng, self._grid, 2), start, start + 2)
        paths = base_for_density(pattern, self._depth, density) * pattern
        return cv2.resize(transmission(paths, self._depth), self._size)

    def _plume(self) -> Plume:
        rng, form = self._rng, self._rng.uniform()
        faint = rng.uniform() < 0.4 and self.shade is not Shade.BLACK
        strength = float(np.exp(rng.uniform(-3.3, -0.7) if faint else rng.uniform(-0.5, 0.7)))
        if self._real is not None and form < 0.85:
            share = self._real[rng.integers(len(self._real))]
            share = cv2.warpAffine(share, self._placing, self._size)
            opacity = -np.expm1(-2.2 * strength * share * (1 + share))
            return Plume(opacity, 0.6 + 0.45 * np.minimum(share, 1) ** 0.7)
        if form < 0.6 or self.shade is Shade.BLACK:
            if self._jet is None:
                nozzle, heading = rng.uniform(0.1, 0.9, 2), rng.normal(0, 0.6)
                heading += np.arctan2(0.5 - nozzle[1], 0.5 - nozzle[0])
                self._jet = Jet(rng, self._size, tuple(nozzle), heading, rng.uniform(0.2, 1.1))
            jet = self._jet.at(rng.uniform(0, 30), rng.uniform(0.4, 1))
            return replace(jet, opacity=jet.opacity * np.float32(min(1.0, 1.6 * strength)))
        columns, rows = pixel_grid(self._grid)
        x, y = rng.uniform(0, 1, 2) * self._grid
        reach = self._grid[0] * np.exp(rng.uniform(-2.7, -1) + rng.normal(0, 0.3, 2))
        inside = 1 - np.hypot((columns - x) / reach[0], (rows - y) / reach[1])
        wisps = swirled_noise(rng, self._grid, rng.uniform(3, 10), 3, rng.uniform(0.35, 0.6))
        cloud = smoothstep(inside + rng.uniform(0, 0.4) * wisps, -0.5, rng.uniform(0.5, 1.2))
        return Plume(-np.expm1(-1.3 * strength * cloud), np.ones_like(cloud)).resized(self._size)

    def _place_real(self) -> Field:
        """Return the matrix that puts the thick of the real plume somewhere in the picture."""
        if self._real is None:
            return np.eye(2, 3)
        rng, usual = self._rng, self._real.mean(0) ** 2
        centre = [float((usual * axis).sum() / usual.sum()) for axis in pixel_grid(size_of(usual))]
        zoom = self._size[1] / 130 * np.exp(rng.uniform(-0.5, 0.6))
        placing: Field = cv2.getRotationMatrix2D(centre, rng.uniform(0, 360), zoom)
        placing[:, 2] += rng.uniform(0.1, 0.9, 2) * self._size - centre
        return placing
