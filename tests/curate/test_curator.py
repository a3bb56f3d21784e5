"""The same input gives the same verdicts, and a person's decisions stay safe as it changes."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.curator import curate_take
from curate.ingest.importer import import_take, inspect
from curate.project import schema
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.project.records import FrameId
from curate.review.review import ConfirmationNeededError, Review
from curate.select.change_settings import change_settings
from smokekit.errors import SmokepairError
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.small_takes import add_take, clean_view, small_pictures

RISE = [(0, 0), (2, 0), (8, 0.6), (11, 0), (13, 0)]
SHAKES = [(at / 5 + 0.05, at / 5 + 0.25, synthetic.bump(1.5 * (-1) ** at)) for at in range(70)]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    clean, folder = clean_view(0), tmp_path_factory.mktemp("stages")
    scripts = {
        "plain": synthetic.Script(clean, RISE, fps=5, scene_events=[(5.5, 6.5, synthetic.box())]),
        "hazy": synthetic.Script(clean, [(0, 0.12), (3, 0.12), (6, 0.5)], fps=5, drift=0),
        "shaking": synthetic.Script(clean_view(1), RISE, fps=5, camera_events=SHAKES),
    }
    return {
        name: synthetic.write_video(folder / f"{name}.mp4", script.pictures(), 5)
        for name, script in scripts.items()
    }


def verdicts(project):
    """Curate every take, and return what became of each frame, by the take's name."""
    takes = {take.id: curate_take(project, take.id).name for take in project.takes()}
    found = {name: {} for name in takes.values()}
    for row in list_frames(project):
        facts = row.status, row.reason, row.failed_check, row.origin, row.reference_ordinal
        found[takes[row.take_id]][row.ordinal] = *facts, row.density and round(row.density, 3)
    return found


names, frames = st.sampled_from(["plain", "hazy", "shaking"]), st.integers(1, 30)
CHANGES = [
    {"moved_px": 4},
    {"moved_px": 0.5},
    {"interval_s": 1.4},
    {"clear_below": 0.15},
    {"changed_share": 0.1},
    {"light_change": 0.3},
]
steps = st.one_of(
    st.tuples(st.just("set"), st.sampled_from(CHANGES)),
    st.tuples(st.sampled_from(["curate", "undo", "ignore"]), names),
    st.tuples(st.sampled_from(["keep", "drop", "reference"]), names, frames),
)
IMPORTS = [("import", name) for name in ("plain", "hazy", "shaking")]


def do(project, videos, action, subject, *more):
    if action == "set":
        return change_settings(project, **subject)
    if action == "import":
        return import_take(project, inspect([videos[subject]]))
    take = project.take(subject)
    review = Review(project, take)
    return {
        "curate": lambda: curate_take(project, take.id),
        "undo": review.undo,
        "ignore": lambda: review.ignore([(0.25, 0.5, 0.5, 0.85)]),
        "keep": lambda: review.keep(more, confirmed=True),
        "drop": lambda: review.drop(more),
        "reference": lambda: review.choose_reference(FrameId(take.id, *more), confirmed=True),
    }[action]()


@settings(max_examples=8)
@given(st.lists(steps, min_size=4, max_size=9).flatmap(lambda its: st.permutations(IMPORTS + its)))
def test_any_order_gives_the_verdicts_of_a_fresh_run(videos, history):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.open_or_create(Path(folder, "lived-in"))
        for step in history:
            with suppress(SmokepairError):  # As for a take that is not imported yet.
                do(project, videos, *step)
            for take in project.takes()[-1:]:
                curate_take(project, take.id)
        fresh = Project(shutil.copytree(project.root, Path(folder, "fresh")))
        with fresh.index.write() as connection:
            for table in (schema.measurements, schema.clean_frames, schema.frames):
                connection.execute(table.delete())
            connection.execute(schema.settings.delete().where(schema.settings.c.name != "curation"))
            connection.execute(schema.takes.update(), {"survey": {}, "selected_with": ""})
        assert verdicts(project) == verdicts(fresh)


def test_a_threshold_gives_the_same_pairs_before_the_import_and_after_it(videos, tmp_path):
    found = []
    for order in (1, -1):
        project = Project.open_or_create(tmp_path / str(order))
        for step in [("set", {"moved_px": 4}), *IMPORTS][::order]:
            do(project, videos, *step)
            verdicts(project)
        found.append(verdicts(project))
    assert found[0] == found[1]
    assert sum(facts[0] == "kept" for facts in found[0]["shaking"].values()) > 8


@pytest.fixture
def plain(project, videos):
    return Review(project, synthetic.curate_file(project, videos["plain"])[0])


def test_a_frame_kept_by_hand_is_confirmed_again_when_its_reference_changes(project, plain):
    plain.keep([22, 30], confirmed=True)
    assert verdicts(project)["plain"][30][:3] == ("kept", None, "changed")
    plain.choose_reference(FrameId(1, 62))
    assert [verdicts(project)["plain"][at][1] for at in (22, 30)] == [None, "unverified"]
    with pytest.raises(ConfirmationNeededError):
        plain.keep([30])
    plain.keep([30], confirmed=True)
    assert verdicts(project)["plain"][30][:3] == ("kept", None, "changed")


def test_a_new_sample_beside_a_frame_that_was_dropped_by_hand_waits(project):
    pictures = small_pictures(0, [0, 0] + [0.425] * 10, drift=1)
    change_settings(project, interval_s=4, map_difference=0)
    take = add_take(project, "steady", pictures)
    assert {4, 6, 8} <= verdicts(project)[take.name].keys() and 7 not in verdicts(project)[
        take.name
    ]
    Review(project, take).drop([8])
    change_settings(project, interval_s=2)
    after = verdicts(project)[take.name]
    assert [after[at][1] for at in range(6, 11)] == [
        None,
        "unverified",
        "manual",
        "unverified",
        None,
    ]
    Review(project, take).release([8])
    assert {verdicts(project)[take.name][at][0] for at in range(6, 11)} == {"kept"}


def test_a_reviewed_take_keeps_its_verdicts_until_it_is_reopened(run, project, plain):
    before = verdicts(project)["plain"]
    assert "now marked as reviewed" in run("reviewed", project.root, "plain").out
    assert run("settings", project.root, "changed_share=0.2", "interval_s=1").code == 0
    assert verdicts(project)["plain"] == before
    inserted = next(at for at in range(16, 26) if at not in before)
    plain.keep([inserted])
    plain.drop([40])
    after = verdicts(project)["plain"]
    assert {at for at in after if after[at] != before.get(at)} == {inserted, 40}
    plain.undo()
    plain.undo()
    assert verdicts(project)["plain"] == before
    assert "no longer" in run("reviewed", project.root, "plain", "--reopen").out
    assert verdicts(project)["plain"][30][0] == "kept" != before[30][0]


def test_a_new_reference_reopens_a_reviewed_take(run, project, plain):
    plain.mark_reviewed()
    assert "no longer marked" in run("reference", project.root, "plain", 62).out
    assert {facts[4] for facts in verdicts(project)["plain"].values()} == {62}


@pytest.fixture
def hazy(project, videos, plain):
    take = synthetic.curate_file(project, videos["hazy"])[0]
    assert "left over" in take.remarks[0]
    return Review(project, take)


def test_a_frame_inserted_into_a_reviewed_take_cannot_use_a_refused_reference(hazy):
    hazy.mark_reviewed()
    with pytest.raises(SmokepairError, match="no usable reference"):
        hazy.keep([23], confirmed=True)


def test_choosing_a_reference_with_leftover_smoke_is_remarked_on(project, hazy):
    hazy.choose_reference(FrameId(2, 0))
    assert "holds leftover smoke" in project.take("hazy").remarks[0]


def test_a_borrower_waits_once_its_reference_is_shown_to_be_hazy(project, videos):
    lender, late = (synthetic.curate_file(project, videos["hazy"], scene)[0] for scene in "ab")
    Review(project, late).choose_reference(FrameId(lender.id, 0))
    assert "kept" in {row.status for row in list_frames(project, late.id)}
    synthetic.curate_file(project, videos["plain"])
    assert {row.reason for row in list_frames(project, late.id)} == {"clear", "unverified"}


def test_a_cleaner_take_that_cannot_be_read_leaves_doubt_until_it_can(project, videos, plain):
    folder = project.root / project.take("plain").folder
    folder.rename(away := folder.with_name("away"))
    take, rows = synthetic.curate_file(project, videos["hazy"])
    assert "cannot be read" in take.remarks[0] and "kept" not in {row.status for row in rows}
    away.rename(folder)
    assert "left over" in curate_take(project, take.id).remarks[0]


def test_a_reference_among_dropped_frames_is_pointed_out(project, plain):
    plain.drop(ranges=[(0, 12)])
    assert "dropped by hand: check it" in project.take("plain").remarks[-1]
