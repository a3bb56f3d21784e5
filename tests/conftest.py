import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest
from hypothesis import HealthCheck, settings

import main
from acquire.protocol.steps import Protocol
from acquire.run.capture import capture
from curate.project.project import Project
from hardware.rig import simulated_rig
from smokekit.scenes.catalogue import make_scene
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.restless import add_doubtful_takes
from tests.helpers.rigs import APP, is_guard
from tests.helpers.small_takes import SIZE
from tests.helpers.stereo import EYE
from tests.helpers.wire import Device

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Result:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, *words):
        """Check for one sentence with these words, and a failing exit."""
        assert self.code == 1, self.out
        assert len(self.err.strip().splitlines()) == 1, self.err
        for word in words:
            assert str(word) in self.err
        return True


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a command in this process, which has already paid for importing torch."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["smokepair", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main.main()
        return Result(int(ended.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture
def launch():
    """Start the app as its own process, which is ended with the test."""
    started = []

    def launch(*arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [*APP, *map(str, arguments)]
        started.append(
            subprocess.Popen(command, text=True, start_new_session=True, **pipes | options)
        )
        return started[-1]

    yield launch
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def project(tmp_path):
    return Project.open_or_create(tmp_path / "project")


@pytest.fixture(scope="session")
def room():
    return make_scene("daylight", 7001, SIZE)


@pytest.fixture(scope="session")
def rise_and_fall(room):
    return synthetic.Script(
        room.clean, [(0, 0), (3, 0), (11, 0.96), (13, 0.96), (21, 0), (25, 0)], depth=room.depth
    )


@pytest.fixture(scope="session")
def video(rise_and_fall, tmp_path_factory):
    return synthetic.write_video(
        tmp_path_factory.mktemp("videos") / "smoke.mp4", rise_and_fall.pictures()
    )


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """Keep the tests out of the user's settings."""
    for name in (
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA",
    ):
        monkeypatch.setenv(name, str(tmp_path / "settings"))


@pytest.fixture(scope="session", autouse=True)
def no_guard_is_left(tmp_path_factory):
    yield
    mine = str(tmp_path_factory.getbasetemp())
    guards = [
        process
        for process in psutil.process_iter()
        if is_guard(process) and process.environ().get("XDG_STATE_HOME", "").startswith(mine)
    ]
    left = {
        process: process.environ()["XDG_STATE_HOME"]
        for process in psutil.wait_procs(guards, 3)[1]
        if is_guard(process)
    }
    for guard in left:
        guard.kill()
    assert not left


@pytest.fixture
def widget(tmp_path):
    """Give a simulated Enttec Pro."""
    device = Device("enttec-pro", tmp_path)
    yield device
    device.unplug()


@pytest.fixture
def tech(qtbot, monkeypatch):
    from tests.helpers.technician import Technician

    monkeypatch.setattr("gui.pages.capture.page.SIMULATED_SPEED", 12)
    technician = Technician(qtbot)
    yield technician
    technician.leave()


@pytest.fixture(scope="session")
def captured(tmp_path_factory):
    project = Project.open_or_create(tmp_path_factory.mktemp("stereo") / "project")
    camera = simulated_rig(view="endoscope", seed=5, size=EYE, fps=2, stereo="side-by-side")
    steps = Protocol(step=[{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 3}])
    capture(project, "organ", camera, steps)
    return project.root


@pytest.fixture
def stereo(captured, tmp_path):
    return shutil.copytree(captured, tmp_path / "stereo")


@pytest.fixture(scope="session")
def with_doubts(tmp_path_factory):
    add_doubtful_takes(project := Project.open_or_create(tmp_path_factory.mktemp("doubts") / "lab"))
    return project.root


@pytest.fixture
def doubtful(with_doubts, tmp_path):
    return Project(shutil.copytree(with_doubts, tmp_path / "doubtful"))
