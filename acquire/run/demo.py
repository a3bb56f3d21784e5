"""The demo: a few takes on the simulated rig, curated and exported."""

from collections.abc import Callable
from pathlib import Path

from acquire.protocol.steps import load_protocol
from acquire.run.capture import capture
from acquire.run.operator import Controls, Status
from curate.project.project import INDEX_NAME, Project
from curate.project.records import Take
from hardware.rig import simulated_rig
from smokekit.errors import SmokepairError

EXPORT_FOLDER = "export"

_TAKES = (
    ("Store room, daylight", "bidirectional", {"view": "daylight", "seed": 2}),
    ("Bowel, endoscope", "bidirectional", {"view": "endoscope", "seed": 4}),
    ("Office, infrared", "smokebench", {"view": "infrared", "seed": 3, "smoke": "grey"}),
)


def capture_demo(
    folder: Path,
    controls: Controls,
    watch: Callable[[Status], None],
    done: Callable[[Project, Take], None],
) -> Project:
    """Capture the demo's scenes that `folder` lacks. It must be new, empty or an earlier demo."""
    if (folder / INDEX_NAME).is_file():
        if any(not take.simulated for take in Project(folder).takes()):
            raise SmokepairError(
                f"{folder} is a project with real takes; give the demo its own folder."
            )
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise SmokepairError(f"{folder} holds other files; give the demo a new or empty folder.")
    project = Project.open_or_create(folder)
    for scene, protocol, camera in _TAKES:
        if not controls.stop.is_set() and all(take.scene != scene for take in project.takes()):
            rig = simulated_rig(**camera)
            done(
                project,
                capture(
                    project, scene, rig, load_protocol(protocol), controls=controls, watch=watch
                ).take,
            )
    return project
