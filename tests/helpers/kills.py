"""Killing the app at a random moment, and checking that nothing is lost."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from acquire.recording.recover_project import catch_up
from curate.export.export import export
from curate.project.frames import list_frames
from curate.project.integrity import check_export, check_project
from curate.project.project import INDEX_NAME, Project
from curate.review.review import Review
from smokekit.progress import silent
from smokekit.scenes.catalogue import make_scene
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import APP, write_toml


def review(folder, seed):
    """Decide on frames, and print each decision before it is made and once it is stored."""
    project, rng = Project(folder), random.Random(seed)
    decider = Review(project, project.take(1))
    kept = [row.ordinal for row in list_frames(project, 1) if row.status == "kept"]
    for _ in range(40):
        at, keep = rng.choice(kept), rng.random() < 0.6
        print(json.dumps([at, None]), flush=True)
        decider.keep([at], confirmed=True) if keep else decider.drop([at])
        print(json.dumps([at, keep]), flush=True)


class Trial:
    """One project with a take and an export, of which every kill gets a fresh copy."""

    def __init__(self, folder, size=(384, 216)):
        self._folder, self._project = folder, folder / "copy/project"
        script = synthetic.Script(
            make_scene("daylight", 9600, size).clean, [(0, 0), (3, 0), (12, 0.8)]
        )
        self._video = synthetic.write_video(folder / "take.mp4", script.pictures())
        synthetic.curate_file(
            project := Project.open_or_create(folder / "start/project"), self._video
        )
        export(project, folder / "start/out")
        fog = {"driver": "simulated"}
        write_toml(
            folder / "rig.toml", camera={"source": "simulated", "size": size, "fps": 5}, fog=fog
        )
        steps = [{"do": "wait", "seconds": 3}, {"do": "fog", "seconds": 15}]
        write_toml(folder / "steps.toml", step=steps)

    def start(self, kind, seed):
        shutil.rmtree(self._folder / "copy", ignore_errors=True)
        shutil.copytree(self._folder / "start", self._folder / "copy")
        if kind == "import" and seed % 2:  # Half of the imports make their project.
            shutil.rmtree(self._project)
        files = "--rig", self._folder / "rig.toml", "--protocol", self._folder / "steps.toml"
        command = {
            "capture": [*APP, "capture", self._project, "--scene", "new", *files],
            "import": [*APP, "import", self._project, self._video, "--again"],
            "review": [sys.executable, "-m", __spec__.name, self._project, seed],
            "export": [
                *APP,
                "export",
                self._project,
                self._folder / "copy/out",
                "--format",
                "uformer",
            ],
        }[kind]
        return subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)

    def kill_and_inspect(self, kind, process):
        process.kill()
        said = process.communicate()[0]
        if not (self._project / INDEX_NAME).exists():
            return
        project = Project(self._project)
        assert not check_project(project).problems
        if kind == "review":
            decided = dict(json.loads(line) for line in said.splitlines() if line.endswith("]"))
            stored = Review(project, project.take(1)).decisions.keep
            assert all(keep is None or stored[at] == keep for at, keep in decided.items())
        if (out := self._folder / "copy/out").exists():
            assert not check_export(out).problems
        assert not [
            outcome for outcome in catch_up(project, silent) if isinstance(outcome, Exception)
        ]
        assert not check_project(project).problems and not any(
            take.recording for take in project.takes()
        )
        if kind == "export":
            export(project, out)
        assert not list(self._folder.glob("copy/**/*.partial"))


if __name__ == "__main__":
    review(Path(sys.argv[1]), int(sys.argv[2]))
