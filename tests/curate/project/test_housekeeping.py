"""Names, notes, the disk, and labels that are undone or follow a reference."""

import numpy as np
import pytest

from curate.labels.masks import Labeller, Stroke
from curate.project.frames import references_in_use
from curate.project.labels import load_labels, remove_labels, undo_labels
from curate.project.records import FrameId
from curate.review.review import Review
from smokekit.errors import SmokepairError
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.small_takes import add_take, small_pictures

ODD = "Ünï <b>&'; DROP TABLE takes; --"


def brush(project, reference, x):
    Labeller(project, reference).brush("tip", [Stroke([(x, 50), (x + 9, 60)], 5, True)])


def test_renaming_keeps_ids_and_splits_and_refuses_a_name_in_use(run, project, tmp_path):
    for view in range(3):
        add_take(project, f"scene {view}", small_pictures(view))

    def rows(name):
        assert run("export", project.root, tmp_path / name).code == 0
        return {(row["smoky_file_name"], row["split"]) for row in exported(tmp_path / name)}

    before = rows("before")
    assert run("rename", project.root, "frames-0", ODD).code == 0
    assert run("rename", project.root, "--scene", "scene 0", ODD).code == 0
    assert (project.take(1).name, project.take(1).scene) == (ODD, ODD) and rows("after") == before
    assert run("rename", project.root, "frames-1", ODD).refused("Another take")
    assert run("rename", project.root, "--scene", "scene 1", "SCENE 2").refused("Another scene")
    assert run("rename", project.root, "--scene", "scen 1", "x").refused("scene 1")
    for flags in ((), ("--scene",)):
        assert run("note", project.root, *flags, ODD, f"two\nlines {flags}").code == 0
        assert run("note", project.root, *flags, ODD).out == f"two\nlines {flags}\n"
    assert run("note", project.root, ODD, "x" * 5001).refused("5,000")


def test_clearing_the_cache_changes_no_export(run, project, video, tmp_path):
    synthetic.curate_file(project, video)
    run("export", project.root, tmp_path / "a")
    assert "cache 0 kB" not in run("disk", project.root).out
    assert "cache 0 kB" in run("disk", project.root, "--clear-cache").out
    run("export", project.root, tmp_path / "b")
    both = zip(exported(tmp_path / "a"), exported(tmp_path / "b"), strict=True)
    assert all(np.array_equal(first["smoky"], second["smoky"]) for first, second in both)


def test_every_change_to_labels_is_undone_in_turn(project):
    (reference,) = references_in_use(project, [add_take(project, "a", small_pictures(0)).id])
    states = []
    for x in (20, 90, None):
        states.append(load_labels(project))
        brush(project, reference, x) if x else remove_labels(project, reference, "tip")
    for state in reversed(states):
        undo_labels(project, reference)
        assert load_labels(project) == state
    with pytest.raises(SmokepairError, match="no change"):
        undo_labels(project, reference)


def test_labels_follow_to_the_same_view_and_say_when_they_cannot(project):
    moved = [(5, 99, lambda picture: np.roll(picture, 6, 1))]
    take = add_take(project, "a", small_pictures(0, (0, 0, 0, 0.3, 0.5, 0, 0), camera_events=moved))
    review = Review(project, take)
    review.choose_reference(FrameId(1, 0))
    brush(project, FrameId(1, 0), 20)
    review.choose_reference(FrameId(1, 2))
    assert [label.frame for label in load_labels(project)] == [(1, 2)]
    review.choose_reference(FrameId(1, 6), confirmed=True)
    assert [label.frame for label in load_labels(project)] == [(1, 2)]
    assert any("cannot follow" in remark for remark in project.take(1).remarks)
    review.undo()
    assert not any("cannot follow" in remark for remark in project.take(1).remarks)
