"""No fog without eyes, and what an operator can do in a take. Time here is simulated."""

import cv2
import numpy as np
import pytest

from acquire.protocol.steps import Protocol, load_protocol
from acquire.recording.recover_project import catch_up
from acquire.run.capture import capture
from acquire.run.operator import Controls, Outcome, SceneRefusedError
from acquire.safety.lost_view import LostViewDetector
from curate.project.frames import list_frames
from hardware.rig import Limits, simulated_rig
from hardware.simulated.devices import SimulatedCamera
from smokekit.errors import SmokepairError
from smokekit.progress import silent
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import SMALL_CAMERA
from tests.helpers.screens import SCREENS, screen

WAIT = {"do": "wait", "seconds": 2}
BURSTS = {"do": "repeat", "times": 8, "step": [{"do": "fog", "seconds": 6}, WAIT]}
SUCTION = {"do": "suction", "seconds": 60, "until_below": 0.025}


@pytest.fixture
def take(project, monkeypatch):
    """Capture with `fault`, which is given each time and its true picture."""
    picture = SimulatedCamera.picture

    def take(
        fault=lambda at, true: true, steps=(WAIT, BURSTS, SUCTION), fill=1, unseen_s=10, **options
    ):
        monkeypatch.setattr(SimulatedCamera, "picture", lambda its, at: fault(at, picture(its, at)))
        rig = simulated_rig(**SMALL_CAMERA, fps=4, fill=fill)
        rig = rig.model_copy(update={"limits": Limits(unseen_s=unseen_s)})
        return capture(project, "bench", rig, Protocol(step=steps), **options)

    return take


def spans(project, output, take_id=1):
    """Return when an output went on and off."""
    times = [event.time_s for event in project.journal(take_id) if event.subject == output]
    return np.reshape(times, (-1, 2))


def seconds_on(project, output):
    return np.diff(spans(project, output)).sum()


@pytest.mark.parametrize("kind", ["lens cap", "black", "blue"])
@pytest.mark.parametrize("steps", [[BURSTS], [{"do": "wait", "seconds": 60}]], ids=["fog", "wait"])
def test_a_blank_picture_gets_no_fog_and_leaves_no_take(project, take, kind, steps):
    levels = []
    with pytest.raises(SceneRefusedError, match="blank"):
        take(
            lambda at, true: screen(kind, true),
            steps,
            despite_smoke=True,
            watch=lambda status: levels.append(status.levels.fog),
        )
    assert not any(levels) and not project.takes() and not any(project.root.glob("takes/*"))


def test_a_camera_that_starts_on_its_own_screen_is_waited_for(project, take):
    steps = [{"do": "wait", "seconds": 4}, {"do": "fog", "seconds": 3}]
    assert not take(lambda at, true: screen("bars", true) if at < 1 else true, steps).failed
    assert seconds_on(project, "fog") == pytest.approx(3, abs=0.3)


def test_leftover_smoke_gets_no_fog_unless_it_is_overruled(project, take):
    def hazy(at, true):
        return cv2.convertScaleAbs(true, alpha=0.85, beta=32)

    steps = [WAIT, {"do": "fog", "seconds": 2}]
    take(steps=steps)
    with pytest.raises(SceneRefusedError, match="left over") as refused:
        take(hazy, steps)
    assert refused.value.check.outcome is Outcome.SMOKY and len(project.takes()) == 1
    assert len(spans(project, "fog", take(hazy, steps, despite_smoke=True).take.id)) == 1


@pytest.mark.parametrize("from_s", [0, 4])
def test_a_frozen_picture_locks_the_fog_and_the_room_is_cleared_blind(project, take, from_s):
    seen = []

    def frozen(at, true):
        seen.extend([true] * (at <= from_s))
        return seen[-1]

    result = take(frozen)
    assert result.failed and "picture is frozen" in result.take.notes[0]
    assert 10 <= seconds_on(project, "fog") <= 10.6 + max(0, from_s - 2)
    assert seconds_on(project, "suction") >= 20


def test_a_picture_that_freezes_in_the_smoke_is_not_taken_for_a_level_density(project, take):
    seen = []

    def frozen(at, true):
        seen.extend([true] * (at <= 5))
        return seen[-1]

    result = take(frozen, load_protocol("smokebench").step, unseen_s=30)
    assert result.failed and "frozen" in result.take.notes[0] and seconds_on(project, "fog") < 34


def test_short_fog_before_a_frozen_picture_still_gets_its_suction_and_a_note(project, take):
    first = []
    steps = [WAIT, {"do": "fog", "seconds": 7}, SUCTION]
    result = take(lambda at, true: (first.append(true), first[0])[1], steps)
    assert "frozen" in result.take.notes[0] and seconds_on(project, "suction") >= 20


def test_a_noisy_screen_that_comes_during_the_baseline_gets_no_fog(project, take):
    noise = np.random.default_rng(1)

    def lost(at, true):
        return cv2.add(screen("bars", true), noise.integers(9, size=true.shape, dtype=np.uint8))

    result = take(lambda at, true: lost(at, true) if at > 2.5 else true, [WAIT, WAIT, BURSTS])
    assert (
        result.failed and "view was lost" in result.take.notes[0] and not len(spans(project, "fog"))
    )


def test_a_still_scene_that_repeats_a_frame_exactly_is_no_fault(take):
    first = []

    def repeating(at, true):
        first.append(true)
        return first[0] if at < 15 else true

    assert not take(repeating, [{"do": "wait", "seconds": 15}, {"do": "fog", "seconds": 4}]).failed


def test_an_empty_machine_is_told_from_a_frozen_picture(take):
    result = take(fill=0)
    assert result.failed and "never showed: check the machine's" in result.take.notes[0]


@pytest.mark.parametrize(("kind", "from_s"), [("bars", 5), ("blue", 15), ("lens cap", 5)])
def test_a_lost_view_ends_the_fog_is_no_reference_and_does_not_skip_the_suction(
    project, take, kind, from_s
):
    result = take(lambda at, true: screen(kind, true) if at >= from_s else true)
    assert result.failed and "The view was lost" in result.take.notes[0]
    assert spans(project, "fog").max() <= from_s + 1 and seconds_on(project, "suction") >= 20
    late = {row.status for row in list_frames(project) if row.time_s >= from_s}
    assert late == {"dropped"} and any(row.status == "kept" for row in list_frames(project))


def test_a_view_that_comes_back_shows_the_room_to_clear_but_the_fog_stays_off(project, take):
    result = take(lambda at, true: screen("bars", true) if 4 <= at < 6 else true)
    assert result.failed and len(spans(project, "fog")) == 1
    assert list_frames(project)[-1].reason == "clear" and len(result.take.notes) == 1


@pytest.mark.parametrize("kind", SCREENS)
@pytest.mark.parametrize("density", [0, 0.5, 0.95])
def test_every_screen_is_noticed_through_any_smoke(room, kind, density):
    script = synthetic.Script(room.clean, [(0, 0), (2, density)], depth=room.depth)
    pictures, watch = list(script.pictures()), LostViewDetector()
    for at, picture in enumerate(pictures + [screen(kind, pictures[0]) for _ in range(3)]):
        assert not watch.lost or at > len(pictures)
        watch.see(picture, at / 10, fogged=at > 2)
    assert watch.lost


@pytest.mark.parametrize("smoke", synthetic.SMOKES)
@pytest.mark.parametrize("fps", [2, 12])
def test_fast_smoke_a_bump_and_a_jump_of_exposure_are_no_lost_view(room, smoke, fps):
    events = [(0.6, 9, synthetic.bump(3)), (1.1, 9, synthetic.exposure(1.3))]
    curve = [(0, 0), (1.5, 0), (2.5, 0.8), (3.5, 1), (5, 1)]
    watch = LostViewDetector()
    for at, picture in enumerate(
        synthetic.Script(room.clean, curve, smoke, fps=fps, camera_events=events).pictures()
    ):
        watch.see(picture, at / fps, fogged=True)
        assert not watch.lost, at


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("acquire.run.live_curation.LiveCuration._read", "live meter never started."),
        ("acquire.recording.clip_recorder.PreviewDecoder.picture", "cannot be decoded"),
    ],
)
def test_a_meter_that_never_starts_gets_no_fog(project, take, monkeypatch, broken, cause):
    monkeypatch.setattr(broken, lambda *_: None)
    result = take()
    assert result.failed and cause in result.take.notes[0] and not len(spans(project, "fog"))


def test_a_meter_that_fails_in_mid_take_locks_the_fog_and_keeps_the_take(
    project, take, monkeypatch
):
    def watch(status):
        if status.time_s > 4:
            monkeypatch.setattr("acquire.run.live_curation.LiveCuration._read", lambda *_: 1 / 0)

    result = take(watch=watch)
    assert result.failed and "ZeroDivisionError" in result.take.notes[0]
    assert spans(project, "fog").max() < 5 and seconds_on(project, "suction") >= 20


@pytest.mark.parametrize("button", ["next_step", "finish"])
def test_next_step_and_finish_end_the_fog_and_the_room_is_cleared(project, take, button):
    controls = Controls()

    def watch(status):
        if status.frames == 16:
            getattr(controls, button).set()

    result = take(controls=controls, watch=watch)
    assert not result.failed and spans(project, "fog").tolist() == [[pytest.approx(2, abs=0.5), 4]]
    assert seconds_on(project, "suction") > 3 and list_frames(project)[-1].reason == "clear"


def test_marks_survive_a_failed_curation(project, take, monkeypatch):
    controls = Controls()

    def fail(*_):
        raise SmokepairError("The disk is full.")

    with monkeypatch.context() as broken, pytest.raises(SmokepairError):
        broken.setattr("acquire.run.capture.curate_take", fail)
        take(
            steps=[WAIT, {"do": "fog", "seconds": 5}],
            controls=controls,
            watch=lambda status: status.frames in (3, 21) and controls.mark(),
        )
    for _ in range(2):
        (curated,) = catch_up(project, silent)
        assert [row.ordinal for row in list_frames(project) if row.detail == "kept by hand"] == [21]
        assert len(curated.notes) == 1 and "marked frame 3 was not kept" in curated.notes[0]
