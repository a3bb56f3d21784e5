"""Running the doctor's checks, and writing its report."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from acquire.doctor.computer import check_install, check_meter, check_writing
from acquire.doctor.outputs import try_outputs
from acquire.rig.preview import CameraPreview
from acquire.run.operator import Check, Controls, NotOffError, Outcome, Status
from acquire.safety.scene_check import (
    BLANK,
    WARM_UP_S,
    check_disk,
    check_locks,
    check_rate,
    is_blank,
)
from hardware.cameras import discovery
from hardware.cameras.controls import lock_cameras
from hardware.cameras.passwords import redact
from hardware.guard.armed import left_on
from hardware.rig import Rig
from smokekit.errors import SmokepairError, as_sentence
from smokekit.log import log, log_file

REPORT_NAME = "smokepair-doctor.txt"

_HEADING = "Smokepair doctor"
_LOG_LINES = 60
_LONG_TAKE_S = 1800


@dataclass(frozen=True)
class Report:
    """What the doctor found, and where that is written."""

    checks: list[Check]
    file: Path

    @property
    def failed(self) -> bool:
        """Whether something must be put right before a take."""
        return any(check.outcome is Outcome.REFUSED for check in self.checks)


def examine(
    folder: Path,
    rig: Rig | None,
    file: Path,
    may_fire: bool,
    controls: Controls,
    watch: Callable[[Status], None],
) -> Report:
    """Check the computer, the disk of `folder` and a rig. Real outputs need `may_fire`."""
    if file.exists() and not file.read_bytes().startswith(_HEADING.encode()):
        raise SmokepairError(f"{file} is no earlier report; name another file.")
    file.write_text(_HEADING, "utf-8")
    checks = [Check("Safety", Outcome.REFUSED, record.alarm) for record in left_on()]
    parts: dict[str, Callable[[], Iterable[Check]]] = {
        "Install": lambda: [check_install()],
        "Disk": lambda: [check_writing(folder)],
        "Meter": lambda: [check_meter()],
        "Devices": _devices,
        "Rig": lambda: _try_rig(folder, rig, may_fire, controls, watch),
    }
    try:
        for name, part in parts.items():
            watch(Status(f"Checking the {name.lower()}"))
            try:
                for check in part():
                    checks.append(check)  # One at a time, so that a fault loses none.
            except Exception as error:  # A report is wanted most when something is broken.
                checks.append(Check(name, Outcome.REFUSED, str(as_sentence(error))))
                if isinstance(error, NotOffError):
                    raise
    finally:
        file.write_text(_text(checks, rig), "utf-8")
        log().info("doctor: %s", ", ".join(f"{check.name} {check.outcome}" for check in checks))
    return Report(checks, file)


def _devices() -> Iterator[Check]:
    for name, found in (("Cameras", discovery.cameras()), ("Ports", discovery.ports())):
        yield Check(
            name, Outcome.PASSED, "; ".join(result.label for result in found) or "None is listed."
        )


def _try_rig(
    folder: Path,
    rig: Rig | None,
    may_fire: bool,
    controls: Controls,
    watch: Callable[[Status], None],
) -> Iterator[Check]:
    if rig is None or controls.stop.is_set():
        yield Check("Rig", Outcome.WARNING, "No rig was tried.")
        return
    if rig.simulation:
        yield Check("Rig", Outcome.WARNING, rig.simulation)
    locks = lock_cameras(rig.camera)
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        CameraPreview(rig.camera, folder=Path(scratch)) as camera,
    ):
        camera.record(WARM_UP_S, watch)
        recording = camera.recording
        yield check_rate(rig.camera, recording)
        yield check_locks(rig.camera, locks)
        yield check_disk(folder, recording, _LONG_TAKE_S)
        if is_blank(recording.eyes()):
            yield BLANK
        elif rig.fires and not may_fire:
            yield Check("Outputs", Outcome.WARNING, "Not tried, as firing was not confirmed.")
        else:
            yield from try_outputs(rig, camera, controls, watch)


def _text(checks: list[Check], rig: Rig | None) -> str:
    parts = [f"{_HEADING}, {time.strftime('%Y-%m-%d %H:%M')}", "\n".join(map(str, checks))]
    if rig:
        tables = {
            name: {key: value for key, value in table.items() if value is not None}
            for name, table in rig.redacted().items()
            if table
        }
        parts += ["The rig, with no password:", tomli_w.dumps(tables).strip()]
    with suppress(OSError):
        lines = log_file().read_text("utf-8", "replace").splitlines()[-_LOG_LINES:]
        parts += [
            "The end of the log:",
            "\n".join(" ".join(map(redact, line.split(" "))) for line in lines),
        ]
    return "\n\n".join(parts) + "\n"
