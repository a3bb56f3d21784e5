"""Thresholds for a project and for one take."""

import pytest

from curate.project.frames import list_frames
from tests.helpers.small_takes import add_take, small_pictures


def pairs(project):
    return [
        sum(row.status == "kept" for row in list_frames(project, take.id))
        for take in project.takes()
    ]


def test_a_takes_own_thresholds_touch_no_other_and_every_change_can_be_undone(run, project):
    first, _ = (add_take(project, "room", small_pictures(view)).name for view in (0, 1))
    root = project.root
    assert run("settings", root, "--take", first, "saturated_above=0.5").code == 0
    assert pairs(project) == [2, 3] and "own" in run("settings", root, "--take", first).out
    run("settings", root, "saturated_above=0.3")
    assert pairs(project) == [2, 1]
    run("settings", root, "--take", first, "--reset")
    assert pairs(project) == [1, 1]
    run("undo", root, first)
    run("settings", root, "--undo")
    assert pairs(project) == [2, 3] and run("settings", root, "--undo").refused("no change")
    run("reviewed", root, first)
    assert run("settings", root, "--take", first, "moved_px=1").refused("reviewed", "--reopen")
    assert "no longer marked" in run("undo", root, first).out and pairs(project) == [3, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("moved_px=nan", "from 0.05 to 100"),
        ("moved_px=0,5", "such as moved_px=0.5"),
        ("moved=1", "did you mean “moved_px”"),
        ("project=1", "no setting project"),
        ("clear_below=0.95", "less than saturated_above"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(run, project, change, cause):
    assert run("settings", project.root, "warp_px=2", change).refused(cause)
    assert project.setting("curation") is None
