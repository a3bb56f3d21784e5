"""Looking through a camera without making a take."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from acquire.recording.recorders import InlineRecorder, ProcessRecorder, Recorder
from acquire.recording.recording import Recording
from acquire.run.operator import Controls, Status
from hardware.cameras.base import CameraError
from hardware.cameras.controls import lock_cameras, unlocked
from hardware.cameras.kinds import camera_kinds
from hardware.clock import WallClock
from hardware.outputs import Levels
from hardware.rig import CameraConfig
from hardware.simulated.devices import SimulatedCamera

FIRST_PICTURE_S = 12.0


def no_picture(config: CameraConfig) -> CameraError:
    """Return the error for a camera that opens and then sends nothing."""
    advice = {kind.advice for kind in camera_kinds(config)}
    return CameraError("The camera sends no picture." + "".join(advice))


class CameraPreview:
    """A running camera. Its pictures are stored only if there is a folder."""

    def __init__(self, config: CameraConfig, scene: str = "", folder: Path | None = None) -> None:
        self._config, self.clock = config, WallClock()
        self.recording = Recording(config, self.clock.now())
        self._simulated = SimulatedCamera(config, scene, self.clock) if config.simulated else None
        self._recorder: Recorder = (
            InlineRecorder(self._simulated, folder, self.recording.preview_width)
            if self._simulated
            else ProcessRecorder(config, folder)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.recording.hear(self._recorder.stop(), self.clock.now())

    def step(self, levels: Levels | None = None) -> None:
        """Wait for a moment. A simulated camera is told the outputs' `levels`."""
        if self._simulated and levels is not None:
            self._simulated.apply_levels(levels, self.clock.now())
        self.recording.hear(self._recorder.poll(), self.clock.now())
        if stopped := self.recording.stopped:
            raise CameraError(stopped.cause or "The replayed video has ended.")
        if self.clock.now() - self.recording.seen_s > FIRST_PICTURE_S:
            raise no_picture(self._config)

    def record(self, seconds: float, watch: Callable[[Status], None]) -> None:
        """Go on until this much is stored."""
        recording = self.recording
        while not recording.started or recording.seen_s - recording.origin_s < seconds:
            self.step()
            watch(Status("Preview", eyes=recording.live_eyes(self.clock.now())))


def preview(config: CameraConfig, controls: Controls, watch: Callable[[Status], None]) -> None:
    """Show a camera's picture, with its controls locked as for a take, until stopped."""
    loose = unlocked(lock_cameras(config))
    warnings = [f"The camera would not lock its {loose}."] if loose else []
    with CameraPreview(config) as camera:
        while not controls.stop.is_set():
            camera.step()
            eyes = camera.recording.live_eyes(camera.clock.now())
            watch(Status("Preview", eyes=eyes, warnings=warnings))
