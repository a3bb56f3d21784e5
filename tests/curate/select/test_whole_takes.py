"""Whole takes, through H.264, against what is known to have happened in them."""

import cv2
import numpy as np
import pytest
import skimage.data

from curate.curator import curate_take
from curate.measure.measurements import Measurements
from curate.project.frames import list_frames
from curate.review.summary import covered_bands
from smokekit.video.container import Decoder
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.screens import screen
from tests.helpers.small_takes import SIZE

FOREVER = 1e9


@pytest.fixture
def curated(project, room, tmp_path):
    def curated(curve, scene=None, fps=10, **options):
        script = synthetic.Script(room.clean, curve, depth=room.depth, fps=fps, **options)
        path = synthetic.write_video(tmp_path / "take.mp4", script.pictures(), fps)
        return (*synthetic.curate_file(project, path, scene), script)

    return curated


def kept(rows):
    return [row for row in rows if row.status == "kept"]


def references(rows):
    return [row.time_s for row in rows if row.status == "reference"]


@pytest.mark.parametrize("smoke", synthetic.SMOKES)
def test_a_fast_rise_fills_every_band_with_no_clear_or_saturated_frame(curated, smoke):
    _, rows, script = curated([(0, 0), (2.5, 0), (6, 0.97), (8, 0.97)], smoke=smoke, fps=25)
    assert len(covered_bands(rows)) == 17
    assert all(0.04 < script.density(row.ordinal) < 0.91 for row in kept(rows))
    assert {row.origin for row in kept(rows)} == {"interval", "augment"}


@pytest.mark.parametrize("smoke", synthetic.SMOKES)
def test_density_through_h264_is_within_two_hundredths(curated, smoke):
    _, rows, script = curated([(0, 0), (3, 0), (13, 0.95), (20, 0.1)], smoke=smoke)
    assert np.mean([abs(row.density - script.density(row.ordinal)) for row in rows]) < 0.02


@pytest.mark.parametrize("events", [[], [(4.5, 7, synthetic.exposure(0.7))]])
def test_looking_for_jumps_last_changes_no_verdict_and_decodes_less(curated, monkeypatch, events):
    packets, feed = [], Decoder.feed

    def outcome():
        packets.clear()
        curve = [(0, 0), (2.5, 0), (6, 0.97), (8, 0.3)]
        rows = curated(curve, fps=25, camera_events=events)[1]
        return [(row.ordinal, row.status, row.reason, row.density) for row in rows], len(packets)

    monkeypatch.setattr(Decoder, "feed", lambda *both: packets.append(1) or feed(*both))
    verdicts, decoded = outcome()
    monkeypatch.setattr(Measurements, "with_jumps_last", lambda _, select: select())
    plain_verdicts, plainly_decoded = outcome()
    assert verdicts == plain_verdicts
    assert any(row[2] == "lighting" for row in verdicts) if events else decoded < plainly_decoded


def test_a_summit_between_two_samples_is_found(curated):
    _, rows, _ = curated([(0, 0), (2, 0), (5, 0.7), (8, 0), (10, 0)])
    assert covered_bands(rows) >= set(range(12))


def test_still_smoke_adds_no_copies_but_drifting_smoke_gives_pairs(curated):
    curve = [(0, 0), (2, 0), (4, 0.43), (24, 0.43)]
    still, drifting = (
        [row for row in kept(curated(curve, drift=drift)[1]) if row.time_s > 5] for drift in (0, 2)
    )
    assert len(still) == 0 and len(drifting) >= 8


def test_an_early_plume_is_not_clear(curated):
    columns, rows = np.meshgrid(np.arange(SIZE[0]), np.arange(SIZE[1]))
    through = (1 - 0.6 * np.exp(-((np.hypot(columns - 200, rows - 120) / 28) ** 2)))[..., None]
    plume = (3, FOREVER, lambda picture: picture * through + 220 * (1 - through))
    _, rows, _ = curated([(0, 0), (8, 0)], camera_events=[plume])
    assert {row.density < 0.05 for row in kept(rows)} == {True}


@pytest.mark.parametrize(("density", "smoke"), [(0.1, "black"), (0.5, "infrared"), (0.8, "white")])
def test_spoilt_frames_are_dropped_for_their_reason_and_pairs_then_resume(curated, density, smoke):
    camera = [
        ("moved", synthetic.bump(2)),
        ("lighting", synthetic.exposure(1.3)),
        ("lighting", synthetic.exposure(0.7)),
    ]
    scene = [
        ("changed", synthetic.box(colour=(250, 250, 250) if smoke == "black" else (15, 15, 15)))
    ]
    scene += [("changed", synthetic.bulge(2))] * (density < 0.8)
    spans = [
        (7.05 + 6 * index, 10.55 + 6 * index, *event) for index, event in enumerate(camera + scene)
    ]
    events = [(start, end, spoil) for start, end, _, spoil in spans]
    curve = [(0, 0), (2, 0), (5, density), (spans[-1][1] + 4, density)]
    _, rows, _ = curated(curve, smoke=smoke, camera_events=events[:3], scene_events=events[3:])
    assert references(rows) in ([0], [2])
    for row in rows:
        reasons = [reason for start, end, reason, _ in spans if start <= row.time_s < end]
        assert row.reason in (reasons or [None, "clear", "redundant"]), row


def lamp(picture):
    return picture * np.interp(np.arange(SIZE[0]), [60, 180], [1.35, 1]).astype("f")[None, :, None]


def night_mode(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize(
    "jump", [synthetic.exposure((1.15, 1, 0.85)), lamp, night_mode, synthetic.exposure(0.7)]
)
def test_a_lasting_jump_of_the_light_in_mid_smoke_ends_the_pairs(curated, jump):
    _, rows, _ = curated([(0, 0), (2, 0), (14, 0.6)], camera_events=[(7.05, FOREVER, jump)])
    assert kept(rows) and {row.reason for row in rows if row.time_s > 7.05} == {"lighting"}


def test_a_cameras_gradual_answer_to_the_smoke_is_kept(project, room, tmp_path):
    script = synthetic.Script(room.clean * 0.6, [(0, 0), (2, 0), (14, 0.7)], depth=room.depth)
    pictures = list(script.pictures())
    answered = (
        cv2.convertScaleAbs(picture, alpha=(pictures[0].mean() / picture.mean()) ** 0.6)
        for picture in pictures
    )
    _, rows = synthetic.curate_file(project, synthetic.write_video(tmp_path / "take.mp4", answered))
    assert {row.reason for row in rows} <= {None, "clear", "redundant"} and len(kept(rows)) > 10


def test_exposure_that_swings_with_no_smoke_gives_no_pair(project, room, tmp_path):
    still = synthetic.Script(room.clean, [(0, 0), (20, 0)]).pictures()
    gains = np.interp(np.arange(201), [0, 40, 80, 110, 150, 200], [1, 1, 0.6, 0.6, 1, 1])
    pictures = (
        cv2.convertScaleAbs(picture, alpha=gain) for picture, gain in zip(still, gains, strict=True)
    )
    _, rows = synthetic.curate_file(project, synthetic.write_video(tmp_path / "take.mp4", pictures))
    assert not kept(rows) and "lighting" in {row.reason for row in rows}


@pytest.mark.parametrize("change", ["instrument", "bump", "lamp"])
def test_a_lasting_change_before_the_smoke_gets_its_own_reference(curated, change):
    spoil = {
        "instrument": synthetic.box(0.01, (230, 230, 230)),
        "bump": synthetic.bump(6),
        "lamp": synthetic.exposure(0.75),
    }[change]
    _, rows, _ = curated([(0, 0), (9, 0), (17, 0.95)], scene_events=[(3.05, FOREVER, spoil)])
    second = references(rows)[-1]
    assert 3.05 < second <= 9
    assert len(kept(rows)) > 15 and {row.reference_ordinal for row in kept(rows)} == {
        round(10 * second)
    }


def test_a_change_inside_the_white_out_splits_the_pairs_and_is_flagged_as_drift(curated):
    curve = [(0, 0), (2, 0), (10, 0.97), (14, 0.97), (22, 0), (27, 0)]
    take, rows, _ = curated(curve, scene_events=[(12, FOREVER, synthetic.box(0.02, (10, 10, 10)))])
    assert {(row.time_s > 12, row.reference_ordinal > 120) for row in kept(rows)} == {
        (False, False),
        (True, True),
    }
    assert any("Drift" in remark for remark in take.remarks)


def test_a_filmed_lens_is_flagged_as_drift(curated):
    take, _, _ = curated([(0, 0), (2, 0), (6, 0.6), (10, 0.08), (20, 0.08)], drift=0)
    assert any("dirty or misted" in remark for remark in take.remarks)


def test_a_black_or_settling_start_is_not_the_reference(project, room, tmp_path):
    pictures = list(
        synthetic.Script(
            room.clean * 0.75, [(0, 0), (7, 0), (13, 0.8)], depth=room.depth
        ).pictures()
    )
    for ordinal, gain in enumerate([0] * 4 + [*np.linspace(1.4, 1, 28)]):
        pictures[ordinal] = cv2.convertScaleAbs(pictures[ordinal], alpha=gain)
    _, rows = synthetic.curate_file(project, synthetic.write_video(tmp_path / "take.mp4", pictures))
    assert all(30 <= row.reference_ordinal <= 70 and row.time_s > 7 for row in kept(rows)) and kept(
        rows
    )


def test_the_reference_may_come_after_the_smoke(curated):
    _, rows, _ = curated([(0, 0.12), (4, 0.12), (8, 0.8), (14, 0), (17, 0)])
    assert references(rows)[0] >= 14 and rows[0].status == "kept"


def test_a_take_whose_smoke_drifts_from_the_start_keeps_nothing_and_says_so(curated):
    take, rows, _ = curated([(0, 0.45), (6, 0.45), (10, 0.9)], drift=2)
    assert {row.reason for row in rows} == {"no-reference"} and "no clean frame" in take.remarks[0]


def test_a_reference_that_only_looks_hazy_is_pointed_out_and_not_refused(curated):
    take, rows, _ = curated([(0, 0.55), (4, 0.55), (10, 0.9)], drift=0)
    assert kept(rows) and any("looks hazy" in remark for remark in take.remarks)


@pytest.mark.parametrize("clean_first", [True, False])
def test_leftover_smoke_is_noticed_whatever_the_scenes_names_and_order(
    project, curated, clean_first
):
    curves = {f"hazy {at}": [(0, 0.1), (3, 0.1), (5, 0.3 + at / 20)] for at in range(4)}
    curves["clean"] = [(0, 0), (2, 0), (4, 0.3)]
    for scene in sorted(curves, reverse=not clean_first):
        curated(curves[scene], scene, drift=0)
    for take in project.takes():
        assert bool(kept(list_frames(project, take.id))) == (take.scene == "clean")
        assert ("left over" in take.remarks[0]) == (take.scene != "clean")
    (clean,) = (take for take in project.takes() if take.scene == "clean")
    project.update_take(clean.id, set_aside=True)
    assert kept(list_frames(project, curate_take(project, 2).id))


@pytest.mark.parametrize("level", [0, 130])
def test_a_take_with_nothing_to_measure_has_null_densities(project, tmp_path, level):
    blank = synthetic.Script(np.full((*SIZE[::-1], 3), level, np.float32), [(0, 0), (6, 0)])
    take, rows = synthetic.curate_file(
        project, synthetic.write_video(tmp_path / "cap.mp4", blank.pictures())
    )
    assert {row.density for row in rows} == {None} and "nothing to measure" in take.remarks[0]


@pytest.mark.parametrize("peak", [0.12, 0.5])
def test_thin_dark_smoke_over_a_dark_scene_is_not_the_reference(project, tmp_path, peak):
    dusk = cv2.resize(skimage.data.rocket()[..., ::-1], SIZE, interpolation=cv2.INTER_AREA)
    script = synthetic.Script(dusk, [(0, 0), (3, 0), (9, peak), (60, peak)], "black", fps=2)
    _, rows = synthetic.curate_file(
        project, synthetic.write_video(tmp_path / "a.mp4", script.pictures(), 2)
    )
    assert (kept(rows) or peak < 0.2) and all(
        script.density(row.reference_ordinal) < 0.03 for row in kept(rows)
    )


@pytest.mark.parametrize("kind", ["bars", "blue", "snow"])
@pytest.mark.parametrize("span", [(0, 5), (9, 30)])
def test_a_no_signal_screen_is_no_reference_and_does_not_cost_the_take(curated, kind, span):
    lost = (*span, lambda picture: screen(kind, picture))
    _, rows, script = curated([(0, 0), (6.5, 0), (9, 0.5), (20, 0.5)], fps=4, camera_events=[lost])
    assert kept(rows) and {row.status for row in rows if script.spoilt(row.ordinal)} == {"dropped"}
