"""The project's review queue, and the remedies for a dropped frame."""

import numpy as np
import pytest

from curate.export.preview import exported_pair
from curate.project.frames import list_frames
from curate.project.records import FrameId
from curate.review.fixes import fixes_for
from curate.review.queue import Doubt, answer, review_queue, withdraw
from curate.review.review import Review
from curate.review.snapshot import read_snapshot
from tests.helpers.exports import exported
from tests.helpers.restless import WHERE, add_restless_take
from tests.helpers.small_takes import add_take, small_pictures


def kept(project, take_id):
    return [row.ordinal for row in list_frames(project, take_id) if row.status == "kept"]


def test_references_come_first_then_unverified_frames_then_those_near_a_limit(run, doubtful):
    items = review_queue(doubtful)
    assert list(dict.fromkeys(item.doubt for item in items)) == list(Doubt)
    assert (items[-1].take.scene, items[-1].ordinal) == ("near", 3) and "2.9%" in items[-1].why
    assert len(run("queue", doubtful.root, "--json").lines) == len(items)
    assert "doubtful reference" in run("takes", doubtful.root).out
    Review(doubtful, items[0].take).mark_reviewed()
    assert items[0].take.id not in {item.take.id for item in review_queue(doubtful)}


@pytest.mark.parametrize("accept", [True, False])
def test_an_answer_leaves_the_queue_and_can_be_taken_back(doubtful, accept):
    items = review_queue(doubtful)
    for item in items:
        answer(doubtful, item, accept)
        if item.doubt is Doubt.REFERENCE:
            assert doubtful.take(item.take.id).set_aside != accept
        else:
            assert (item.ordinal in kept(doubtful, item.take.id)) == accept
    assert not review_queue(doubtful)
    for item in reversed(items):
        withdraw(doubtful, item, accept)
    assert [item.why for item in review_queue(doubtful)] == [item.why for item in items]


def test_each_remedy_rescues_a_restless_take_and_the_preview_is_the_export(run, project, tmp_path):
    take = add_restless_take(project)
    snapshot = read_snapshot(project, take.id)
    mask, allow = fixes_for(snapshot, snapshot.rows[5])
    assert not kept(project, take.id) and not fixes_for(snapshot, snapshot.rows[1])
    allow.decision(review := Review(project, take))
    assert 5 in kept(project, take.id)
    review.undo()
    mask.decision(review)
    assert len(kept(project, take.id)) == 9
    smoky, clean, share = exported_pair(project, FrameId(take.id, 5), 0)
    assert not smoky[WHERE].any() and 0.08 < share < 0.2
    estimate = run("export", project.root, tmp_path / "out", "--dry-run").out
    assert "9 pairs" in estimate and not (tmp_path / "out").exists()
    run("export", project.root, tmp_path / "out")
    row = next(row for row in exported(tmp_path / "out") if row["frame"] == 5)
    assert np.array_equal([smoky, clean], [row["smoky"], row["clean"]])
    written = sum(path.stat().st_size for path in (tmp_path / "out").glob("*/*/**/*.png"))
    assert float(estimate.split()[-2]) * 1e6 == pytest.approx(written, rel=0.15)


def test_a_take_that_starts_in_smoke_is_offered_the_reference_of_its_scene(project):
    add_take(project, "bench", small_pictures(0))
    late = add_take(project, "bench", small_pictures(0, (0.3, 0.4, 0.5, 0.6), seed=1))
    snapshot = read_snapshot(project, late.id)
    fix = fixes_for(snapshot, snapshot.rows[1])[-1]
    assert fix.words == "Use the reference of frames-0"
    fix.decision(Review(project, late))
    assert kept(project, late.id) == [0, 1, 2, 3]
