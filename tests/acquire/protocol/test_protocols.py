"""Protocol files, and the protocols on the simulated rig."""

import typing

import numpy as np
import pytest

from acquire.protocol.fill import filling_protocol
from acquire.protocol.steps import Protocol, load_protocol
from acquire.run.capture import capture
from acquire.run.operator import Controls
from curate.curator import curate_take
from curate.plan.plans import Coverage
from curate.plan.target import set_target
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.summary import covered_bands
from hardware.clock import SimulatedClock
from hardware.outputs import Levels
from hardware.rig import CameraConfig, simulated_rig
from hardware.simulated.devices import SimulatedCamera
from smokekit.errors import SmokepairError
from smokekit.scenes.catalogue import SETTINGS
from tests.helpers.exports import exported
from tests.helpers.rigs import SMALL_CAMERA, capture_arguments, write_toml


def take_with(project, protocol, watch=lambda status: None, controls=None, **camera):
    steps = load_protocol(protocol) if isinstance(protocol, str) else Protocol(step=protocol)
    rig = simulated_rig(**SMALL_CAMERA | {"fps": 5} | camera)
    take = capture(project, "bench", rig, steps, watch=watch, controls=controls).take
    return take, list_frames(project, take.id)


def switches(project, take):
    return [
        (event.subject, event.level)
        for event in project.journal(take.id)
        if event.level is not None
    ]


def test_the_simulated_camera_answers_to_fog_and_suction_and_knows_the_truth():
    assert typing.get_args(CameraConfig.model_fields["view"].annotation) == SETTINGS
    camera = SimulatedCamera(
        CameraConfig(source="simulated", size=(128, 72), seed=1), "", SimulatedClock()
    )
    camera.apply_levels(Levels(fog=1), 1)
    camera.apply_levels(Levels(), 11)
    camera.apply_levels(Levels(suction=1), 25)
    maps = []
    for time_s in np.arange(0, 60, 0.25):
        camera.picture(time_s)
        maps.append(camera.transmission)
    clear, plume, full, settled, cleared = (maps[4 * at] for at in (1, 2, 11, 24, 59))
    assert clear.min() > 0.99 and plume.min() < 0.6 < 0.85 < plume.mean()
    assert full.mean() < 0.4 and settled.std() < full.std() and cleared.mean() > 0.98


def test_smokebench_fogs_until_the_background_is_gone(project):
    take, rows = take_with(project, "smokebench")
    assert switches(project, take)[-2:] == [("fog", 1), ("fog", 0)] and take.simulated
    assert (
        rows[0].status == "reference" and rows[-1].density > 0.85 and len(covered_bands(rows)) == 17
    )


def test_smokebench_stops_when_the_density_levels_off(project):
    steps = [
        {"do": "wait", "seconds": 2},
        {"do": "fog", "seconds": 3},
        {"do": "wait", "seconds": 200, "until_level": True},
    ]
    assert 17 <= take_with(project, steps)[1][-1].time_s < 150


def test_bidirectional_gives_pairs_both_ways_and_live_curation_agrees_with_curating_afresh(project):
    statuses = []
    take, rows = take_with(project, "bidirectional", statuses.append)
    assert switches(project, take)[-2:] == [("suction", 1), ("suction", 0)]
    top = max(rows, key=lambda row: row.density)
    assert {row.ordinal > top.ordinal for row in rows if row.status == "kept"} == {False, True}
    assert (
        rows[-1].reason == "clear"
        and all(statuses[-2].bands)
        and max(status.density or 0 for status in statuses) > 0.9
    )
    project.update_take(take.id, summary={}, selected_with="")
    curate_take(project, take.id)
    assert [(row.ordinal, row.status) for row in list_frames(project, take.id)] == [
        (row.ordinal, row.status) for row in rows
    ]


@pytest.mark.parametrize("chamber", [{"fill": 10}, {"delay_s": 3, "reheat_s": (4, 25)}], ids=str)
def test_sweep_fills_every_band_and_clears_again(project, chamber):
    steps = load_protocol("sweep").model_dump(exclude_unset=True)["step"]
    steps[1]["pairs_per_band"] = 2
    _, rows = take_with(project, steps, **chamber)
    assert len(covered_bands(rows)) == 17 and rows[-1].reason == "clear"


@pytest.mark.parametrize("protocol", ["sweep", [{"do": "fog", "seconds": 20}]], ids=str)
def test_fog_that_never_shows_is_reported(project, protocol):
    take, _ = take_with(project, protocol, fill=0, fps=2)
    assert any("never showed" in remark for remark in take.remarks)


def test_a_marked_frame_is_kept(project):
    controls = Controls()

    def watch(status):
        if status.frames == 34:
            controls.mark()

    _, rows = take_with(
        project, [{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 7}], watch, controls
    )
    assert [row.ordinal for row in rows if row.detail == "kept by hand"] == [34]


def test_a_warning_arrives_while_the_take_can_still_be_repeated(project, monkeypatch):
    picture, warnings = SimulatedCamera.picture, []
    monkeypatch.setattr(
        SimulatedCamera, "picture", lambda self, at: np.roll(picture(self, at), 3 * (at > 5), 1)
    )
    take_with(
        project,
        [{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 8}],
        lambda status: warnings.extend(status.warnings),
    )
    assert any("camera moved by 3.0 px" in warning for warning in warnings)


def test_the_demo_exports_pairs_from_several_scenes_which_real_takes_then_displace(
    run, video, tmp_path
):
    result = run("demo", tmp_path / "demo", "--no-window")
    rows = exported(tmp_path / "demo/export")
    assert result.code == 0 and len(rows) >= 30 and len({row["scene"] for row in rows}) == 3
    run("import", tmp_path / "demo", video)
    assert "simulated" in run("export", tmp_path / "demo", tmp_path / "out").out
    assert {row["take"] for row in exported(tmp_path / "out")} == {"smoke"}
    assert run("demo", tmp_path / "demo").refused("real takes") and run("demo", tmp_path).refused(
        "other files"
    )


def test_capture_says_which_rig_it_uses_and_remembers_the_last(run, tmp_path):
    arguments = capture_arguments(
        tmp_path, {"driver": "simulated"}, steps=[{"do": "wait", "seconds": 1}]
    )
    without_rig = arguments[:4] + arguments[6:]
    assert "Using the simulated rig" in run(*without_rig).out
    assert "Using the rig in" in run(*arguments).out
    assert "last rig" in run(*without_rig).out
    assert Project(tmp_path / "project").take(3).settings["cameras"][0]["size"] == [256, 144]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (
            "[[step]]\ndo='wait'\nseconds=1\n[[step]]\ndo='fog'\nuntil_above=0.5",
            "line 4: a fog step needs a time limit",
        ),
        ("[[step]]\ndo='fog'\nseconds=inf", "line 3"),
        (
            "[[step]]\ndo='fog'\nseconds=45",
            "line 3: a fog step of 45 s is over the rig's limit of 30 s",
        ),
        ("[[step]]\ndo='repeat'\ntimes=99\n[[step.step]]\ndo='fog'\nseconds=9", "300 s a take"),
        ("[[step]]\ndo='repeat'\ntimes=2\n[[step.step]]\ndo='fog'\nseconds=9\nlevel=50", "line 7"),
        ("[[step]]\ndo='wait'\nseconds=1\nlevel=1", "line 4: a wait step takes no “level”"),
    ],
)
def test_a_bad_protocol_is_refused_with_its_line(run, tmp_path, steps, cause):
    (tmp_path / "steps.toml").write_text(steps)
    rig = write_toml(tmp_path / "rig.toml", camera=SMALL_CAMERA, fog={"driver": "simulated"})
    assert run(
        "capture",
        tmp_path / "p",
        "--scene",
        "a",
        "--rig",
        rig,
        "--protocol",
        tmp_path / "steps.toml",
    ).refused("steps.toml", cause)


def test_one_take_fills_a_scene_to_its_target(project):
    with pytest.raises(SmokepairError, match="needs a target"):
        filling_protocol(project, "bench")
    set_target(project, 1000, 40)
    take_with(project, [{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 2}])
    assert Coverage(project).suggest().scene == "bench"
    take_with(project, filling_protocol(project, "bench").step)
    (scene,) = Coverage(project).scenes
    assert scene.pairs >= 40 and scene.covered_bands == 17
    assert Coverage(project).suggest().scene != "bench"
    with pytest.raises(SmokepairError, match="already has"):
        filling_protocol(project, "Bench")
