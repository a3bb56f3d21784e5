"""The doctor's trial of the outputs: whether each has an effect on the picture, and how soon."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from acquire.rig.preview import CameraPreview
from acquire.rig.pulse import LONGEST_S
from acquire.run.background import RepeatedJob
from acquire.run.live_curation import Density
from acquire.run.operator import Check, Controls, Outcome, Status
from acquire.safety.outputs import RigOutputs
from curate.select.comparison import comparison_of
from hardware.outputs import OFF, Levels
from hardware.rig import Rig
from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.meter.meter import Meter
from smokekit.meter.pyramid import build_pyramid

_SHOWS, _ENOUGH, _CLEAR = 0.03, 0.25, 0.025  # Densities.
_SPREADING_S, _LATE_S, _SUCTION_S = 4.0, 10.0, 30.0
_FALL_SHARE = 0.15  # Beyond what the smoke lost by itself.


def try_outputs(
    rig: Rig, camera: CameraPreview, controls: Controls, watch: Callable[[Status], None]
) -> Iterator[Check]:
    """Fire a short burst of fog and draw it out, before a camera that shows the scene."""
    with ExitStack() as stack:
        rig_outputs = RigOutputs(rig, camera.clock, controls)
        stack.callback(rig_outputs.shut_down, watch)
        trial = _Trial(rig_outputs, camera, controls, watch)
        stack.callback(trial.densities.finish)
        stack.callback(rig_outputs.switch_off)
        checks = [trial.fog(), *([trial.suction()] if rig.suction else [])]
    yield from checks


class _Trial:
    def __init__(
        self,
        rig_outputs: RigOutputs,
        camera: CameraPreview,
        controls: Controls,
        watch: Callable[[Status], None],
    ) -> None:
        self._rig_outputs, self._camera, self._controls, self._watch = (
            rig_outputs,
            camera,
            controls,
            watch,
        )
        self._meter = Meter(build_pyramid(camera.recording.eyes()[0]))
        self.densities: RepeatedJob[Density] = RepeatedJob(0.1)
        self._history: list[Density] = []

    def fog(self) -> Check:
        self._hold("Measuring the scene", OFF, _LATE_S, lambda density: True)
        began_s = self._camera.clock.now()
        self._hold("Testing the fog", Levels(fog=1), LONGEST_S, lambda density: density > _ENOUGH)
        self._hold("Waiting for the fog", OFF, _LATE_S, lambda density: density > _SHOWS)
        shown = (
            sample
            for sample in self._history
            if sample.has_smoke and (sample.density > _SHOWS or sample.plume)
        )
        if not (first := next(shown, None)):
            text = f"{LONGEST_S:g} s of fog never showed: check its heat, fluid and DMX address."
            return Check("Fog", Outcome.REFUSED, text)
        return Check("Fog", Outcome.PASSED, f"It showed after {first.time_s - began_s:.1f} s.")

    def suction(self) -> Check:
        self._hold("Letting the fog spread", OFF, _SPREADING_S)
        start, began_s = self._history[-1].density, self._camera.clock.now()
        if start < 2 * _SHOWS:
            self._hold("Testing the suction", Levels(suction=1), LONGEST_S)
            return Check("Suction", Outcome.WARNING, "It ran, but had too little smoke to remove.")
        earlier = next(
            sample for sample in self._history if sample.time_s > began_s - _SPREADING_S / 2
        )
        settling = max(0.0, 1 - start / max(earlier.density, start)) / (_SPREADING_S / 2)
        self._hold(
            "Testing the suction", Levels(suction=1), _SUCTION_S, lambda density: density < _CLEAR
        )
        left = f"Density went from {start:.2f} to {self._history[-1].density:.2f}."
        for sample in self._history:
            after_s = sample.time_s - began_s
            if (
                after_s > 0
                and sample.density < (1 - _FALL_SHARE) * start * (1 - settling) ** after_s
            ):
                return Check("Suction", Outcome.PASSED, f"It showed after {after_s:.1f} s. {left}")
        return Check("Suction", Outcome.WARNING, f"No effect of it showed. {left}")

    def _hold(
        self,
        step: str,
        levels: Levels,
        seconds: float,
        until: Callable[[float], bool] = lambda density: False,
    ) -> None:
        rig_outputs, camera = self._rig_outputs, self._camera
        ends_s = camera.clock.now() + seconds
        while camera.clock.now() < ends_s:
            camera.step(rig_outputs.levels)
            now_s = camera.clock.now()
            latest = self._history[-1] if self._history else None
            if rig_outputs.broken or self._controls.stop.is_set() or self._controls.silent:
                raise SmokepairError(rig_outputs.broken or "The trial was stopped.")
            if not (eyes := camera.recording.live_eyes(now_s)):
                raise SmokepairError("The camera stalled, so the trial was ended.")
            if latest and until(latest.density):
                break
            rig_outputs.hold(self._controls.allowed(levels) if latest else OFF)
            rig_outputs.reports()
            density = latest.density if latest else None
            self._watch(rig_outputs.describe(Status(step, density=density, eyes=eyes)))
            read = partial(self._read, eyes[0], camera.recording.seen_s)
            self._history += filter(None, [self.densities.poll(now_s, read)])
        rig_outputs.hold(OFF)
        if not self._history:
            raise SmokepairError("The live meter never started.")

    def _read(self, picture: Picture, time_s: float) -> Density:
        return Density.of(comparison_of(self._meter.read([build_pyramid(picture)], False)), time_s)
