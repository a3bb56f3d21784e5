"""Two people shoot in projects of their own, and bring them together."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curate.labels.masks import Labeller, Stroke
from curate.merge.merge import merge_project
from curate.project.frames import list_frames, references_in_use
from curate.project.housekeeping import note_take
from curate.project.integrity import check_project
from curate.project.project import Project
from curate.review.review import Review
from curate.select.change_settings import change_settings
from curate.splits.assign import assign_splits
from tests.helpers.contents import contents
from tests.helpers.exports import exported
from tests.helpers.small_takes import add_take, small_pictures

KILLED = """
import os, sys
from pathlib import Path
from curate.merge import merge, rows
from curate.project.project import Project
module, name = sys.argv[3].split(".")
real, calls = getattr(globals()[module], name), []
def dying(*arguments):
    calls.append(1)
    return real(*arguments) if len(calls) < int(sys.argv[4]) else os._exit(9)
setattr(globals()[module], name, dying)
merge.merge_project(Project(Path(sys.argv[1])), Path(sys.argv[2]))
"""


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    first, second = (Project.open_or_create(folder / name / "project") for name in "ab")
    for scene, view in (("bench", 0), ("shelf", 1), ("door", 2)):
        add_take(first, scene, small_pictures(view))
    Review(first, first.take(1)).drop([2])
    assign_splits(first, by_hand={"bench": "train", "shelf": "train", "door": "test"})
    change_settings(second, saturated_above=0.6)
    # Their bench is another view, and their rack is our shelf.
    for scene, view in (("bench", 3), ("rack", 1), ("door", 2)):
        add_take(second, scene, small_pictures(view, seed=1))
    late = add_take(second, "bench", small_pictures(3, (0.2, 0.3, 0.45), seed=2))
    Review(second, late).borrow_reference(1)
    Review(second, second.take(2)).drop([3])
    note_take(second, 2, "Tripod knocked")
    reference = references_in_use(second, [1])[0]
    Labeller(second, reference).brush("tip", [Stroke([(50, 50), (90, 60)], 5, True)])
    assign_splits(second, by_hand={"bench": "train", "rack": "test", "door": "train"})
    return folder


@pytest.fixture
def two(shot, tmp_path):
    return [Project(shutil.copytree(shot / name / "project", tmp_path / name)) for name in "ab"]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pairs(run, project, out):
    assert run("export", project.root, out).code == 0
    return {
        hashlib.sha256(row["smoky"].tobytes() + row["clean"].tobytes()).digest(): row
        for row in exported(out)
    }


def test_the_export_is_the_union_and_no_view_is_in_two_splits(run, two, tmp_path):
    ours, theirs = two
    apart = pairs(run, ours, tmp_path / "1") | pairs(run, theirs, tmp_path / "2")
    before = files(theirs.root)
    said = run("merge", ours.root, theirs.root)
    assert said.code == 0 and "Theirs is now bench (2)" in " ".join(said.out.split())
    assert files(theirs.root) == before
    together = pairs(run, ours, tmp_path / "3")
    assert together.keys() == apart.keys() and len(apart) > 14
    assert all(together[key]["split"] == "test" for key in apart if apart[key]["split"] == "test")
    splits = {(row["scene"], row["split"]) for row in together.values()}
    assert splits == {
        *(("bench", "train"), ("bench (2)", "train")),
        *(("shelf", "test"), ("rack", "test"), ("door", "test")),
    }
    assert {row["scene"] for row in together.values() if row.get("mask1_file")} == {"bench (2)"}
    assert ours.take(5).comment == "Tripod knocked"
    assert {row.reference_take_id for row in list_frames(ours, 7)} == {4}
    once = contents(ours)
    assert not merge_project(ours, theirs.root).added and contents(ours) == once
    assert len(merge_project(theirs, ours.root).added) == 3


@pytest.mark.parametrize(
    ("where", "call"), [("merge._copy_file", 7), ("rows._copy", 15), ("merge.curate_take", 1)]
)
def test_a_kill_in_mid_merge_loses_nothing(two, tmp_path, where, call):
    ours, theirs = two
    whole = Project(shutil.copytree(ours.root, tmp_path / "whole"))
    before, source = contents(ours)["takes"], files(theirs.root)
    command = [sys.executable, "-c", KILLED, ours.root, theirs.root, where, str(call)]
    assert subprocess.run(command, check=False).returncode == 9
    assert contents(ours)["takes"][:3] == before and len(ours.takes()) in (3, 7)
    for project in (ours, whole):
        merge_project(project, theirs.root)
    assert contents(ours) == contents(whole) and files(theirs.root) == source
    assert not check_project(ours).problems and len(list((ours.root / "takes").iterdir())) == 7


def test_a_damaged_take_is_named_and_left_out_with_its_borrower(run, two):
    ours, theirs = two
    next((theirs.root / theirs.take(1).folder).rglob("*.png")).write_bytes(b"lost")
    said = run("merge", ours.root, theirs.root)
    assert said.code == 1 and said.err.count("was left out") == 2
    assert [take.scene for take in ours.takes()[3:]] == ["rack", "door"]
    assert run("merge", ours.root, ours.root).refused("itself")
    assert run("merge", ours.root, ours.root / "takes").refused("not a Smokepair project")


def test_a_project_of_an_older_format_is_merged_without_being_migrated(project, tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "fixtures/schema-0002", tmp_path / "old")
    before = files(old)
    merged = merge_project(project, old)
    assert files(old) == before and not merged.problems
    journals = [
        [take["journal"] for take in contents(its)["takes"]] for its in (project, Project(old))
    ]
    assert journals[0] == journals[1] and any(journals[0])
