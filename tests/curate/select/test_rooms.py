"""What real rooms and cameras do, on a photograph that the meter was not trained on."""

import cv2
import numpy as np
import pytest
import skimage.data

from curate.project.findings import mask_in, masked_cells, unpack_findings
from curate.project.frames import list_frames, load_frames, references_in_use
from curate.project.records import FrameId
from curate.review.review import Review
from curate.review.snapshot import read_snapshot
from smokekit.meter.reading import Finding
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.optics_takes import Take
from tests.helpers.small_takes import SIZE, add_take, small_pictures, write_frames

FOREVER = 1e9
PHOTO = cv2.resize(skimage.data.astronaut()[..., ::-1], (320, 240), interpolation=cv2.INTER_AREA)


@pytest.fixture
def filmed(project, tmp_path):
    def filmed(kind):
        script = Take(kind, PHOTO, 320)
        path = synthetic.write_video(tmp_path / f"{kind}.mp4", script.pictures())
        return (*synthetic.curate_file(project, path), script)

    return filmed


def kept(rows):
    return [row for row in rows if row.status == "kept"]


def passing_share(rows, script):
    sound = [row for row in rows if script.spoilt(row.ordinal) is False]
    # In a dark scene, smoke that blocks over half of the light leaves a tenth of the contrast.
    most = 0.55 if script.kind == "dark" else 1
    smoky = [row for row in sound if 0.05 <= script.density(row.ordinal) < most]
    return np.mean([row.reason in (None, "redundant") for row in smoky])


@pytest.mark.parametrize("kind", ["shadow", "flicker"])
def test_light_without_smoke_gives_no_pair(filmed, kind):
    assert not kept(filmed(kind)[1])


@pytest.mark.parametrize("kind", ["contrast", "wall", "glow", "balance", "exposure", "dark"])
def test_what_smoke_does_to_the_picture_is_part_of_the_data(filmed, kind):
    _, rows, script = filmed(kind)
    assert passing_share(rows, script) >= 0.9
    assert {script.density(row.reference_ordinal) for row in kept(rows)} == {0}


@pytest.mark.parametrize(("kind", "reason"), [("hunting", "blurred"), ("sun", "lighting")])
def test_lost_focus_and_sun_under_the_smoke_are_never_pairs(filmed, kind, reason):
    _, rows, script = filmed(kind)
    assert not any(script.spoilt(row.ordinal) for row in kept(rows))
    assert reason in {row.reason for row in rows} and passing_share(rows, script) >= 0.9


@pytest.mark.parametrize("kind", ["film", "sag"])
def test_pairs_that_may_hold_a_change_of_the_cleared_scene_are_not_kept(filmed, kind):
    take, rows, script = filmed(kind)
    for row in kept(rows):
        assert {script.spoilt(row.ordinal), script.spoilt(row.reference_ordinal)} != {True, False}
    assert kept(rows) and any("Drift" in remark for remark in take.remarks)


def test_every_puff_between_two_samples_gives_pairs(filmed):
    assert {int(row.time_s // 2) for row in kept(filmed("puffs")[1])} == {3, 6, 10, 12}


def test_a_screen_is_masked_in_review_and_export_and_does_not_cost_the_take(
    run, project, filmed, tmp_path
):
    take, rows, script = filmed("screen")
    assert passing_share(rows, script) >= 0.9 and "is masked" in take.remarks[0]
    masked = mask_in(read_snapshot(project, take.id).frames[kept(rows)[0].ordinal].findings)[0]
    x, y = script.at
    assert masked[int(y * masked.shape[0]), int(x * masked.shape[1])]
    assert run("export", project.root, tmp_path / "out").code == 0
    for row in exported(tmp_path / "out"):
        screen = (
            slice(int(240 * y) - 13, int(240 * y) + 13),
            slice(int(320 * x) - 16, int(320 * x) + 16),
        )
        assert not row["smoky"][screen].any() and not row["clean"][screen].any()
        assert 0.013 < row["masked_share"] < 0.05


def test_a_take_that_never_clears_says_that_drift_was_not_checked(project):
    assert "could not be checked" in add_take(project, "a", small_pictures(0)).remarks[-1]


def test_a_take_without_smoke_says_so(run, room, tmp_path):
    still = synthetic.Script(room.clean, [(0, 0), (8, 0)], scene_events=[(3, 9, synthetic.box())])
    path = synthetic.write_video(tmp_path / "still.mp4", still.pictures())
    assert "0 pairs" in (said := run("import", tmp_path / "p", path).out) and "no smoke" in said


def test_where_a_finding_lies_is_stored(project, room, tmp_path):
    script = synthetic.Script(
        room.clean, [(0, 0), (2, 0), (6, 0.4)], scene_events=[(3, 5, synthetic.box())]
    )
    take, _ = synthetic.curate_file(
        project, synthetic.write_video(tmp_path / "box.mp4", script.pictures())
    )
    with project.index.read() as connection:
        (frame,) = (
            judged_frame
            for judged_frame in load_frames(connection, take.id)
            if judged_frame.ordinal == 40
        )
    (findings,) = unpack_findings(frame.findings)
    rows, columns = np.nonzero(Finding.OBJECT.cells(findings))
    assert 0.3 < columns.mean() / 64 < 0.43 and 0.55 < rows.mean() / 36 < 0.78
    assert Finding.SMOKE.cells(findings).mean() > 0.8


@pytest.mark.parametrize("gain", [0.7, 1.3])
def test_a_jump_of_exposure_in_the_right_eye_alone_ends_the_pairs(run, room, tmp_path, gain):
    curve, jump = [(0, 0), (2, 0), (14, 0.7)], [(9.05, FOREVER, synthetic.exposure(gain))]
    left, right = (
        synthetic.write_video(
            tmp_path / f"{at}.mp4", synthetic.Script(room.clean, curve, **events).pictures()
        )
        for at, events in enumerate(({}, {"camera_events": jump}))
    )
    assert run("import", tmp_path / "p", left, "--right", right).code == 0
    rows = run("frames", tmp_path / "p", "--json").lines
    assert {row["reason"] for row in rows if row["time_s"] > 9.05} == {"lighting"}
    assert any(row["status"] == "kept" for row in rows)


@pytest.mark.parametrize(("gain", "pairs"), [(1, True), (0.75, False), (1.3, False)])
@pytest.mark.parametrize("thinnest", [0.1, 0.4])
def test_a_borrowed_reference_is_checked_for_light(project, room, tmp_path, gain, pairs, thinnest):
    clean = cv2.resize(room.clean * 0.75, SIZE)
    relit = [(0, FOREVER, synthetic.exposure(gain))]
    scripts = (
        synthetic.Script(clean, [(0, 0), (2, 0), (4, 0.3)]),
        synthetic.Script(clean, [(0, thinnest), (8, 0.7)], smoke="infrared", camera_events=relit),
    )
    scripts[0].smoke = "infrared"
    lender, late = (
        synthetic.curate_file(
            project, synthetic.write_video(tmp_path / f"{at}.mp4", script.pictures())
        )[0]
        for at, script in enumerate(scripts)
    )
    Review(project, late).choose_reference(FrameId(lender.id, 0))
    assert bool(kept(list_frames(project, late.id))) == pairs


def test_a_clean_moment_after_the_last_sample_shows_the_start_to_be_hazy(project, room, tmp_path):
    curve = [(0, 0.15), (2, 0.15), (4, 0.6), (6, 0.25), (7, 0), (7.8, 0)]
    script = synthetic.Script(room.clean, curve, fps=5, drift=0)
    _, rows = synthetic.curate_file(
        project, synthetic.write_video(tmp_path / "a.mp4", script.pictures(), 5)
    )
    assert {script.density(row.reference_ordinal) for row in kept(rows)} == {0}


@pytest.mark.parametrize(("right", "reason"), [(0, "clear"), (0.97, "saturated")])
def test_each_eye_must_show_smoke_and_the_scene(run, tmp_path, right, reason):
    left, right = (
        write_frames(tmp_path / f"eye {at}", small_pictures(0, (0, 0, density)))
        for at, density in enumerate((0.6, right))
    )
    assert run("import", tmp_path / "p", left, "--right", right).code == 0
    assert run("frames", tmp_path / "p", "--json").lines[-1]["reason"] == reason


def test_a_borrowed_reference_brings_its_mask(project, filmed):
    lender, borrower = filmed("screen")[0], filmed("screen")[0]
    (reference,) = references_in_use(project, [lender.id])
    Review(project, borrower).choose_reference(reference)
    assert len(kept(list_frames(project, borrower.id))) > 15
    assert masked_cells(read_snapshot(project, borrower.id).frames.values())[reference].any()
