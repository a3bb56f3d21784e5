"""Train, validation and test."""

import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.export.export import export
from curate.plan.plans import use_preset
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.review import Review
from curate.splits.assign import assign_splits
from curate.splits.balance import balance, spread_evenly
from curate.splits.match_views import connected, match_views
from curate.splits.names import SPLITS
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.scenes.scene import Sensor
from tests.helpers.exports import exported
from tests.helpers.small_takes import SIZE, SMALL, add_take, small_pictures
from tests.helpers.views import altered, as_thumbnail, random_copy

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
            kept = [row for row in list_frames(project) if row.status == "kept"]
            assert sorted((row["take"], row["frame"]) for row in rows) == sorted(
                (project.take(row.take_id).name, row.ordinal) for row in kept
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
    nudged = [(0.5 * picture[6:-4, 14:-4]).astype(np.uint8) for picture in pictures]
    links = match_views(pictures + nudged)
    assert connected(range(30), links) == [[at, at + 15] for at in range(15)]


@cache
def unrelated_views():
    photographs = [getattr(skimage.data, name)() for name in ("astronaut", "coffee", "chelsea")]
    scenes = [make_scene(setting, 50, (384, 216)).clean for setting in SETTINGS]
    return [cv2.resize(cv2.convertScaleAbs(its), (384, 216)) for its in photographs + scenes]


@given(st.integers(0, 10**6))
@settings(max_examples=8)
def test_mirrored_turned_barred_squeezed_and_zoomed_copies_join_their_own_view(seed):
    rng, views = np.random.default_rng(seed), unrelated_views()
    copies = [random_copy(view, rng)[0] for view in views]
    links = match_views(map(as_thumbnail, views + copies))
    assert connected(range(16), links) == [[at, at + 8] for at in range(8)]


def test_the_same_burnt_in_text_and_border_do_not_join_views():
    pictures = [cv2.convertScaleAbs(make_scene("endoscope", at, SIZE).clean) for at in range(4)]
    for picture in (pictures := pictures + [view.copy() for view in unrelated_views()[:4]]):
        for place in ((5, 20), (170, 205)):
            cv2.putText(picture, "CAM 2 GAIN 14 dB", place, 0, 0.7, (255,) * 3, 2)
    assert not match_views([*map(as_thumbnail, pictures), np.zeros((3, 192, 3), np.uint8)])


def test_a_mirrored_take_that_comes_later_moves_its_view_to_test(run, project):
    for view in range(3):
        add_take(project, f"S{view}", small_pictures(view))
    before = assign_splits(project).of_scene
    first, other = (next(name for name in before if before[name] == its) for its in SPLITS[:2])
    pictures = small_pictures(int(first[1]), size=SIZE, seed=4)
    add_take(project, other, [altered(its, mirror=True, zoom=1.3) for its in pictures])
    said = run("export", project.root, project.root / "out").out
    assert "Moved to test" in said and set(assign_splits(project).of_scene.values()) == {"test"}
    assert "may not be recognised" in (project.root / "out/README.md").read_text()


@given(st.integers(0, 99), st.integers(3, 40))
@settings(max_examples=10)
def test_splits_are_seeded_filled_and_balanced_by_density(seed, groups):
    rng = np.random.default_rng(seed)
    densities = [rng.uniform(0, 0.45, 50) + 0.45 * (at % 2) for at in range(groups)]
    densities = [density.tolist() for density in densities]
    sides = balance(densities, [None] * groups, (80, 10, 10), seed)
    assert sides == balance(densities, [None] * groups, (80, 10, 10), seed)
    assert set(sides) == {0, 1, 2}
    for side in (1, 2) if groups >= 20 else ():
        held = [density for at in range(groups) if sides[at] == side for density in densities[at]]
        assert abs(len(held) / (50 * groups) - 0.1) < 0.04 and abs(np.mean(held) - 0.45) < 0.12


def test_a_capped_test_set_is_even_over_densities():
    densities = [0.12] * 50 + [0.52] * 50 + [0.82] * 2
    picked = sorted(densities[at] for at in spread_evenly(densities, 12, 0))
    assert picked == [0.12] * 5 + [0.52] * 5 + [0.82] * 2
