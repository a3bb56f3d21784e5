"""Plans and splits."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.export.export import export
from curate.plan.plan_file import load_plan, save_plan
from curate.plan.plans import Coverage, load_factors, use_preset
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.review import Review
from curate.splits.balance import balance, spread_evenly
from curate.splits.splits import assign_splits
from curate.splits.views import connected, match_views
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.scenes.scene import Sensor
from tests.conftest import exported
from tests.small_takes import SMALL, add_take, small_pictures

TAKE = st.tuples(st.sampled_from("ABCDE"), st.integers(0, 4), st.booleans(), st.booleans())


@settings(max_examples=8)
@given(st.lists(TAKE, min_size=4, max_size=6))
def test_no_scene_or_view_is_in_two_splits_and_no_dropped_frame_is_exported(takes):
    with tempfile.TemporaryDirectory() as folder:
        project, out = Project.open_or_create(Path(folder, "project")), Path(folder, "out")
        view_of, tested = {}, set()
        for at, (scene, view, drop, export_now) in enumerate(takes):
            pictures = small_pictures(view, (0, 0, 0.3, 0.97, 0.5), seed=at)
            take = add_take(project, scene, np.roll(pictures, 3 * at, 2))
            view_of[take.name] = view
            if drop:
                Review(project, take).drop([4])
            if not export_now and at < len(takes) - 1:
                continue
            export(project, out)
            rows, sides = exported(out), defaultdict(set)
            for row in rows:
                sides[row["scene"]].add(row["split"])
                sides[view_of[row["take"]]].add(row["split"])
            assert all(len(splits) == 1 for splits in sides.values())
            assert all(sides[scene] == {"test"} for scene in tested)
            tested |= {row["scene"] for row in rows if row["split"] == "test"}
            kept = [one for one in list_frames(project) if one.status == "kept"]
            assert sorted((row["take"], row["frame"]) for row in rows) == sorted(
                (project.take(one.take_id).name, one.ordinal) for one in kept
            )


def test_scenes_found_to_share_a_view_move_to_test_and_the_user_is_told(run, project):
    add_take(project, "A", small_pictures(0))
    assert "no validation or test set" in assign_splits(project).remarks[0]
    add_take(project, "B", small_pictures(1))
    add_take(project, "C", small_pictures(2))
    before = assign_splits(project)
    assert before.of_scene["A"] == "train" and not before.remarks
    other = next(name for name, split in before.of_scene.items() if split == "validation")
    dimmer = [(0.6 * picture).astype(np.uint8) for picture in small_pictures(0, seed=5)]
    add_take(project, other, dimmer)
    assert run("export", project.root, project.root / "out", "--crop", "0,0,999,9").code == 1
    assert f"Moved to test: A, {other}" in run("split", project.root).out
    assert {row["split"] for row in run("split", project.root, "--json").lines} == {"test"}
    assert run("split", project.root, "A=train", f"{other}=test").refused("must stay in one split")
    assert "train: 9 pairs" in run("split", project.root, "--reset").out


def test_the_surgery_preset_keeps_an_organ_on_one_side(run, project):
    use_preset(project, "surgery")
    organs = ["liver", "kidney", "Liver.", "heart"]
    takes = [add_take(project, f"S{view}", small_pictures(view)) for view in range(4)]
    assert run("split", project.root).refused("organ", "S0, S1")
    for view, organ in enumerate(organs):
        assert run("scene", project.root, f"s{view}", f"organ={organ}").code == 0
    splits = assign_splits(project).of_scene
    assert splits["S0"] == splits["S2"] == "train" and len(set(splits.values())) == 3
    held_out = next(take for take in takes if splits[take.scene] == "test")
    run("scene", project.root, "renamed", "organ=spleen", "--take", held_out.name)
    assert assign_splits(project).of_scene["renamed"] == "test"


def test_views_are_told_apart_and_recognised_after_a_nudge():
    rng = np.random.default_rng(0)
    scenes = [make_scene(setting, seed, SMALL) for setting in SETTINGS for seed in range(3)]
    pictures = [Sensor(rng, scene).expose(scene.clean) for scene in scenes]
    nudged = [(0.5 * one[6:-4, 14:-4]).astype(np.uint8) for one in pictures]
    matches = match_views(pictures + nudged)
    links = [(at, other) for at, its in enumerate(matches) for other, _ in its]
    assert connected(range(30), links) == [[at, at + 15] for at in range(15)]


@given(st.integers(0, 99), st.integers(3, 40))
@settings(max_examples=10)
def test_splits_are_seeded_filled_and_balanced_by_density(seed, groups):
    rng = np.random.default_rng(seed)
    densities = [rng.uniform(0, 0.45, 50) + 0.45 * (at % 2) for at in range(groups)]
    densities = [one.tolist() for one in densities]
    sides = balance(densities, [None] * groups, (80, 10, 10), seed)
    assert sides == balance(densities, [None] * groups, (80, 10, 10), seed)
    assert set(sides) == {0, 1, 2}
    for side in (1, 2) if groups >= 20 else ():
        held = [one for at in range(groups) if sides[at] == side for one in densities[at]]
        assert abs(len(held) / (50 * groups) - 0.1) < 0.04 and abs(np.mean(held) - 0.45) < 0.12


def test_a_capped_test_set_is_even_over_densities():
    densities = [0.12] * 50 + [0.52] * 50 + [0.82] * 2
    picked = sorted(densities[at] for at in spread_evenly(densities, 12, 0))
    assert picked == [0.12] * 5 + [0.52] * 5 + [0.82] * 2


def test_suggestions_cover_every_level_before_they_repeat_one(project):
    use_preset(project, "surveillance")
    for view in range(4):
        suggestion = Coverage(project).suggest()
        project.describe_scene(suggestion.scene, suggestion.attributes)
        assert Coverage(project).suggest().scene == suggestion.scene
        add_take(project, suggestion.scene, small_pictures(view, (0, 0, 0.3)))
    coverage = Coverage(project)
    assert coverage.headline() == "4 of 48 combinations covered."
    for factor, levels in coverage.factors.items():
        assert all(coverage.with_level(factor, level) for level in levels)


def test_a_plan_survives_a_spreadsheet(project, tmp_path):
    use_preset(project, "surveillance")
    scenes = {name: {"light": "2700 K"} for name in ("=1+1", "../x", "'=a", 'a, "b"', "é")}
    project.describe_scenes(scenes)
    save_plan(project, tmp_path / "plan.csv")
    assert "\n'=1+1," in (tmp_path / "plan.csv").read_text()
    other = Project.open_or_create(tmp_path / "other")
    assert "5 scenes" in load_plan(other, tmp_path / "plan.csv") and other.scenes() == scenes
    assert {name: set(its) for name, its in load_factors(other).items()} == {
        name: set(its) for name, its in load_factors(project).items()
    }


CLEAN = "scene,light,angle\nHall é,natural,low\nLab,2700 K,\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\n" + CLEAN.replace("\n", ",,\n") + ",,,,\n\n",
        CLEAN.replace(",", " , ").replace("scene", "Scene").replace("2700 K", "2700\xa0K"),
        'light,"scene",angle\nnatural,"Hall é",low\n2700 K,Lab',
    ],
)
def test_a_plan_as_it_is_really_saved_reads_the_same(project, tmp_path, text):
    (tmp_path / "plan.csv").write_bytes(text.encode())
    load_plan(project, tmp_path / "plan.csv")
    assert load_factors(project) == {"light": ["natural", "2700 K"], "angle": ["low"]}
    assert project.scenes() == {
        "Hall é": {"light": "natural", "angle": "low"},
        "Lab": {"light": "2700 K"},
    }


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"", "headings"),
        (b"light,angle\nnatural,low\n", "headings"),
        (b"scene,light,Light\n", "two columns"),
        (b"scene,light\nHall, east,natural\n", "line 2"),
        (b'scene,light\n"Hall,natural\nLab,dim\n', "quote"),
        (b"scene,light\nHall,natural\nHall,dim\n", "twice"),
        (b"scene,light\n7,dim\n", "007"),
        (b"scene,pairs\nHall,4\nTotal,4\n", "Total"),
        (b"scene\n" + b"x\n" * 600_000, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_plan_is_refused_and_changes_nothing(run, project, tmp_path, stored, words):
    project.describe_scene("007", {})
    (tmp_path / "plan.csv").write_bytes(stored)
    assert run("plan", project.root, "--from-csv", tmp_path / "plan.csv").refused("plan.csv", words)
    assert project.scenes() == {"007": {}} and not load_factors(project)
