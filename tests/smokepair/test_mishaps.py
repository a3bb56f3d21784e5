"""Kills, full disks, missing files and the like: a clear message, fog off, and nothing lost."""

import os
import shutil
import subprocess
import sys
import time

import av
import numpy as np
import pytest

from acquire.protocol.steps import Protocol
from acquire.run.capture import capture
from curate.project.integrity import check_project
from curate.project.pictures import TakePictures
from curate.review.review import Review
from hardware.rig import Rig
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.kills import Trial
from tests.helpers.rigs import APP, SMALL_CAMERA, capture_arguments, goes_off, wait_until
from tests.helpers.small_takes import add_take, small_pictures, write_frames


def app(*arguments, before=(), **options):
    command = list(map(str, [*before, *APP, *arguments]))
    return subprocess.run(command, capture_output=True, text=True, timeout=90, **options)


def assert_refused(result, *words):
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    assert all(str(word) in result.stderr for word in words), result.stderr


def capped(kind, limit):
    resource = pytest.importorskip("resource", reason="Windows cannot limit a process so.")
    return {"preexec_fn": lambda: resource.setrlimit(getattr(resource, kind), (limit, limit))}


@pytest.fixture
def filled(project):
    add_take(project, "room", small_pictures(0))
    return project


def test_a_kill_in_mid_review_or_mid_export_loses_nothing(tmp_path):
    trial = Trial(tmp_path)
    process = trial.start("review", 1)
    for _ in range(9):
        process.stdout.readline()
    trial.kill_and_inspect("review", process)
    process = trial.start("export", 0)
    wait_until(lambda: any(tmp_path.glob("copy/.out.*.partial/new/train")))
    trial.kill_and_inspect("export", process)


def test_a_project_whose_making_or_first_curation_was_cut_off_opens(run, tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    (folder / "index.sqlite").touch()
    assert run("check", folder).code == 0
    frames = write_frames(tmp_path / "frames", small_pictures(0))
    with monkeypatch.context() as patch:
        patch.setattr(
            "curate.ingest.add.curate_take", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        run("import", folder, frames)
    assert not run("frames", folder, "--json").lines
    assert "already in the project" in run("import", folder, frames).out
    assert len(run("frames", folder, "--json").lines) == 5


def test_writes_that_fail_as_on_a_full_disk_lose_nothing(run, filled, video, tmp_path):
    out, full = tmp_path / "out", capped("RLIMIT_FSIZE", 9000)
    run("export", filled.root, out)
    before = (filled.root / "index.sqlite").read_bytes()
    assert_refused(app("export", filled.root, out, **full), "disk is full")
    assert_refused(app("import", filled.root, video, **full), "File too large")
    assert_refused(app("drop", filled.root, "frames-0", 2, **full), "index.sqlite", "disk")
    assert run("check", out).code == run("check", filled.root).code == 0
    assert (filled.root / "index.sqlite").read_bytes() == before
    assert not list(tmp_path.rglob("*.partial"))


def test_a_video_that_cannot_fit_is_refused_before_it_is_copied(run, filled, video, monkeypatch):
    usage = shutil.disk_usage(filled.root)._replace(free=1000)
    monkeypatch.setattr("shutil.disk_usage", lambda path: usage)
    assert run("import", filled.root, video).refused("smoke.mp4", "free")
    if sys.platform == "linux":
        assert run("plan", filled.root, "--to-csv", "/dev/full").refused("disk is full")


def test_a_recording_that_can_no_longer_be_written_switches_off(run, widget, tmp_path):
    camera = SMALL_CAMERA | {"size": [640, 360]}
    result = app(
        *capture_arguments(tmp_path, widget.table(), camera),
        **capped("RLIMIT_FSIZE", 900_000),
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "File too large" in result.stdout + result.stderr
    assert any(value for _, _, value in widget.changes) and goes_off(widget)
    assert run("curate", tmp_path / "project").code == run("check", tmp_path / "project").code == 0
    assert run("frames", tmp_path / "project", "--json").lines


@pytest.mark.skipif(os.name == "nt", reason="Windows has no read-only folders.")
def test_a_read_only_project_can_be_read_and_exported_but_not_changed(run, filled, video, tmp_path):
    run("split", filled.root)
    subprocess.run(["chmod", "-R", "a-w", filled.root], check=True)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    try:
        assert app("export", filled.root, tmp_path / "out", before=as_user).returncode == 0
        assert_refused(app("drop", filled.root, "frames-0", 2, before=as_user), "read-only")
        assert_refused(app("import", filled.root, video, before=as_user), "Permission denied")
    finally:
        subprocess.run(["chmod", "-R", "u+w", filled.root], check=True)
    assert len(exported(tmp_path / "out")) == 3


@pytest.mark.parametrize("damage", ["missing", "overwritten"])
def test_a_missing_or_corrupt_take_is_named_and_can_be_set_aside(
    run, filled, video, tmp_path, damage
):
    take, _ = synthetic.curate_file(filled, video)
    shutil.rmtree(filled.cache)
    path = filled.root / filled.clips(take.id)[0].path
    path.unlink() if damage == "missing" else path.write_bytes(bytes(5000))
    assert run("check", filled.root).refused("smoke: ")
    assert run("export", filled.root, tmp_path / "out").refused("smoke", "aside")
    assert run("aside", filled.root, "smoke").code == 0
    assert "Exported 3 pairs" in run("export", filled.root, tmp_path / "out").out


def test_a_moved_project_is_whole(run, filled, tmp_path):
    Review(filled, filled.take(1)).drop([3])
    moved = filled.root.rename(
        tmp_path / ("else where é %s#" if os.name == "nt" else "else where é %s?#")
    )
    assert run("check", moved).code == run("export", moved, tmp_path / "out").code == 0
    assert [row["frame"] for row in exported(tmp_path / "out")] == [2, 4]
    assert run("frames", filled.root).refused("not a Smokepair project")


def test_two_programs_on_one_project_lose_none_of_each_others_work(launch, project, video):
    take, rows = synthetic.curate_file(project, video)
    kept = [row.ordinal for row in rows if row.status == "kept"]
    others = [launch("drop", project.root, take.name, at) for at in kept[:2]]
    others.append(launch("settings", project.root, "saturated_above=0.8"))
    while any(process.poll() is None for process in others):
        Review(project, take).drop([kept[2]])
        Review(project, take).keep([kept[2]])
    assert [process.returncode for process in others] == [0] * 3
    assert Review(project, take).decisions.keep == {kept[0]: False, kept[1]: False, kept[2]: True}
    assert project.setting("curation")["saturated_above"] == 0.8
    assert not check_project(project).problems


def test_a_change_of_the_clock_in_mid_take_changes_nothing(project, widget, monkeypatch):
    def watch(status):
        if widget.state.get(1):
            monkeypatch.setattr(time, "time", lambda: 1e9 - time.monotonic())
            monkeypatch.setattr(time, "time_ns", lambda: int(1e9 * time.time()))

    rig = Rig.model_validate({"camera": SMALL_CAMERA, "fog": widget.table()})
    steps = Protocol(step=[{"do": "fog", "seconds": 1}, {"do": "wait", "seconds": 0.5}])
    result = capture(project, "bench", rig, steps, may_fire=True, watch=watch)
    on, off = (event.time_s for event in project.journal(1) if event.subject == "fog")
    assert time.time() < 1e9 and 0.7 < off - on < 2.5 and goes_off(widget) and not result.failed
    assert (np.diff(TakePictures(project, result.take).footage.times) > 0).all()


def test_inputs_past_the_limits_are_refused_in_little_memory(tmp_path):
    with av.open(str(tmp_path / "long.mkv"), "w") as container:
        stream = container.add_stream("mjpeg", 1, width=32, height=32, pix_fmt="yuvj420p")
        for hours in (0, 13):
            frame = av.VideoFrame(32, 32, "yuvj420p")
            frame.pts = 3600 * hours
            container.mux(stream.encode(frame))
    heavy = write_frames(tmp_path / "heavy", small_pictures(0, (0,))) / "0.png"
    os.truncate(heavy, 3 * 10**9)
    wide = write_frames(tmp_path / "wide", [np.zeros((8, 8193), np.uint8)])
    arguments = "import", tmp_path / "project", tmp_path / "long.mkv", heavy.parent, wide
    errors = app(*arguments, **capped("RLIMIT_DATA", 10**9)).stderr.splitlines()
    assert [("12 hours" in errors[0]), ("1 GB" in errors[1]), ("8192" in errors[2])] == [True] * 3
    assert not (tmp_path / "project").exists()
