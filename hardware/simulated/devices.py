"""The simulated camera, fog machine and suction."""

import zlib
from typing import Any

import av
import cv2
import numpy as np

from hardware.clock import Clock
from hardware.guard.interlock import Interlock
from hardware.outputs import Levels, Report
from hardware.rig import CameraConfig, Limits
from hardware.simulated.chamber import Chamber
from smokekit.arrays import Field, Picture, size_of
from smokekit.imaging.model import Shade, smoke_light, transmission
from smokekit.imaging.optics import Camera, Photographer, Smoke
from smokekit.scenes.catalogue import make_scene
from smokekit.scenes.scene import Sensor
from smokekit.scenes.stereo import SecondEye
from smokekit.video.stereo import Layout, join_eyes
from smokekit.video.writer import CameraFrame, Encoding

_TRUTH_GRID = (64, 36)
_SCATTER, _GLOW = 0.2, 3.0
_JET_BRIGHTNESS, _JET_SHADOW = 1.1, 0.3
_BESIDE_LAMP = (1.12, 1.05, 1.0)  # Smoke at an endoscope's tip is bright and bluish.


class SimulatedCamera:
    """Films its scene through the smoke of its chamber, and sends MJPEG as a webcam does."""

    def __init__(self, config: CameraConfig, scene: str, clock: Clock, take: int = 0) -> None:
        """Film the scene of the rig's seed, or else of this name. Each take has its own smoke."""
        seed = zlib.crc32(scene.encode()) if config.seed is None else config.seed
        size = config.size or (640, 360)
        self._fps = config.fps or 10.0
        self._clock, self._started_s, self._count = clock, clock.now(), 0
        self.scene = make_scene(config.view, seed, size)
        rng = np.random.default_rng([seed, take])
        self._chamber = Chamber(rng, config.fill, config.delay_s, config.reheat_s)
        self._sensor = Sensor(rng, self.scene)
        tint = _BESIDE_LAMP if config.view == "endoscope" else self.scene.tint
        self._light = smoke_light(rng, _TRUTH_GRID, Shade(config.smoke), tint)
        self._photographer = Photographer(self.scene.clean, Camera(gamma=2), _TRUTH_GRID)
        self.transmission: Field = np.ones(_TRUTH_GRID[::-1], np.float32)
        """The true t of the latest picture, on stored values and on a coarse grid."""
        self.facts: dict[str, Any] = {"size": size, "fps": self._fps, "seed": seed}
        self._layout, self._swap_eyes = Layout(config.layout), config.swap_eyes
        self.second_eye = None
        if config.stereo:
            self.second_eye = SecondEye(self.scene, 80 if config.view == "endoscope" else 3000)
            self.facts["calibration"] = self.second_eye.calibration
        whole = join_eyes([self.scene.depth] * (2 if config.stereo else 1), self._layout)
        self.source = Encoding("mjpeg", *size_of(whole))

    def apply_levels(self, levels: Levels, time_s: float) -> None:
        """Tell the chamber what the outputs do from this time on."""
        self._chamber.command(levels, time_s - self._started_s)

    def picture(self, time_s: float) -> Picture:
        """Return the picture at this many seconds from the start. Time only goes forward."""
        self._chamber.advance(time_s)
        through = transmission(self._chamber.beta(self.scene.size), self.scene.depth)
        smoke = Smoke(through, self._light, scatter=_SCATTER, glow=_GLOW)
        if jet := self._chamber.jet():
            smoke = jet.before(smoke, self._light * _JET_BRIGHTNESS, _JET_SHADOW)
        photo = self._photographer.take(smoke)
        self.transmission, lights = 1 - photo.opacity, [photo.picture]
        lights += [self.second_eye.see(lights[0])] if self.second_eye else []
        eyes = [self._sensor.expose(light) for light in lights]
        return join_eyes(eyes[::-1] if self._swap_eyes else eyes, self._layout)

    def read(self) -> CameraFrame:
        """Wait for the next shot. Like a real camera, it skips those that came too long ago."""
        self._count = max(self._count, int((self._clock.now() - self._started_s) * self._fps) - 3)
        time_s, self._count = self._count / self._fps, self._count + 1
        self._clock.sleep_until(self._started_s + time_s)
        jpeg = cv2.imencode(".jpg", self.picture(time_s), [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
        packet: av.Packet[Any] = av.Packet(jpeg.tobytes())
        packet.is_keyframe = True
        return CameraFrame(self._started_s + time_s, packet)

    def close(self) -> None:
        """Do nothing: there is no device."""


class SimulatedOutputs:
    """Outputs that drive nothing, under the same safety rules as real ones."""

    keeps_trying = False

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self._interlock, self._clock = Interlock(limits.burst_s, limits.take_s), clock
        self._reports: list[Report] = []

    def hold(self, levels: Levels) -> None:
        """Take a lease."""
        self._interlock.ask(levels, self._clock.now())
        self._reports += self._interlock.allow(self._clock.now())[1]

    def reports(self) -> list[Report]:
        """Return what has happened since the last call."""
        reports, self._reports = self._reports + self._interlock.allow(self._clock.now())[1], []
        return reports

    def close(self) -> None:
        """Switch off."""
        self._interlock.end()
        self._reports += self._interlock.allow(self._clock.now())[1]
