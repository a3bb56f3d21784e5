"""Every layout, read by its consumer or by its consumer's rules."""

import hashlib
import json
import os
import re
import shutil
import subprocess

import cv2
import numpy as np
import pytest

from curate.export.card.about import change_about
from curate.export.export import export
from curate.export.files.layouts import FORMATS
from curate.export.files.reading import read_export
from curate.export.options import Options
from curate.export.pictures.find_clocks import find_clocks
from curate.labels.masks import Labeller, Stroke
from curate.project.frames import references_in_use
from curate.project.project import Project
from curate.review.review import Review
from curate.select.change_settings import change_settings
from hardware.clock import WallClock
from hardware.outputs import Levels
from hardware.rig import CameraConfig
from hardware.simulated.devices import SimulatedCamera
from smokekit.scenes.props import BurntInClock
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.small_takes import SIZE, add_take, bgr, small_pictures

SCENES = ["../CON", "2024-05-01", "=1+1 <b>test</b> | [a](b)"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Return a project of three scenes, and the true two pictures of each (take, frame)."""
    project, truth = Project.open_or_create(tmp_path_factory.mktemp("lab") / "project"), {}
    for view, scene in enumerate(SCENES):
        pictures = small_pictures(view)
        take = add_take(project, scene, pictures)
        truth |= {(take.name, at): (pictures[at], pictures[0]) for at in (2, 3, 4)}
    details = {"title": "<i>Fog</i>: 1", "authors": "Lab A; Lab B", "licence": "CC-BY-4.0"}
    change_about(project, details | {"citation": "@misc{fog,\n title={<b>}}", "version": "1.2"})
    return project, truth


def exported_as(lab, tmp_path, layout, **options):
    export(lab[0], tmp_path / "out", options=Options(layout, **options))
    return tmp_path / "out"


def assert_right(found, truth):
    """Check that these pairs of pictures are the true ones, each once."""

    def keys(pairs):
        return sorted(hashlib.sha256(np.stack(pair).tobytes()).hexdigest() for pair in pairs)

    assert keys(found) == keys(truth.values())


def test_hugging_face_loads_the_default_export(lab, tmp_path):
    import datasets

    out = exported_as(lab, tmp_path, "default")
    loaded = datasets.load_dataset("imagefolder", data_dir=str(out), cache_dir=tmp_path / "cache")
    assert {name: len(split) for name, split in loaded.items()} == dict.fromkeys(
        ("train", "validation", "test"), 3
    )
    for row in (row for split in loaded.values() for row in split):
        smoky, clean = lab[1][row["take"], row["frame"]]
        assert (bgr(row["smoky"]) == smoky).all() and (bgr(row["clean"]) == clean).all()
        assert row["scene"].strip() in SCENES


def test_webdataset_loads_the_shards(lab, tmp_path):
    import webdataset

    shards = sorted(map(str, exported_as(lab, tmp_path, "webdataset").glob("*/*.tar")))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False).decode("pil"))
    assert len(shards) == 3 and len(samples) == 9
    for sample in samples:
        smoky, clean = lab[1][sample["json"]["take"], sample["json"]["frame"]]
        assert (bgr(sample["smoky.png"]) == smoky).all() and (
            bgr(sample["clean.png"]) == clean
        ).all()


@pytest.mark.parametrize("layout", ["default", "ffa-net", "webdataset"])
def test_croissant_gives_each_row_its_own_pictures(lab, tmp_path, layout):
    import mlcroissant

    dataset = mlcroissant.Dataset(exported_as(lab, tmp_path, layout) / "croissant.json")
    assert not dataset.metadata.issues.errors and dataset.metadata.version == "1.2.0"
    rows = list(dataset.records("pairs"))
    assert len(rows) == 9
    for row in rows:
        smoky, clean = lab[1][row["pairs/take"].decode(), row["pairs/frame"]]
        assert (bgr(row["pairs/smoky"]) == smoky).all() and (bgr(row["pairs/clean"]) == clean).all()


def by_name(out, folders, smoky, clean):
    for folder in folders:
        sides = [sorted((out / folder / side).iterdir()) for side in (smoky, clean)]
        assert [path.name for path in sides[0]] == [path.name for path in sides[1]]
        yield from zip(*([cv2.imread(str(path)) for path in side] for side in sides), strict=True)


def by_id(out):
    for folder in ("RESIDE/ITS", "RESIDE/SOTS/indoor", "held-out"):
        for path in (out / folder / "hazy").iterdir():
            clear = out / folder / "clear" / f"{path.name.split('_')[0]}.png"
            yield cv2.imread(str(path)), cv2.imread(str(clear))


LOADERS = {
    "restormer": lambda out: by_name(
        out, ["train/smoke", "val/smoke", "test/smoke"], "input", "target"
    ),
    "dehazeformer": lambda out: by_name(
        out, ["smoke/train", "smoke/test", "smoke-held-out/test"], "hazy", "GT"
    ),
    "uformer": lambda out: by_name(out, ["train", "val", "test"], "input", "groundtruth"),
    "ffa-net": by_id,
    "pix2pix": lambda out: (
        np.hsplit(cv2.imread(str(path)), 2)
        for phase in ("train", "val", "test")
        for path in (out / phase).iterdir()
    ),
}


@pytest.mark.parametrize("layout", LOADERS)
def test_a_loaders_rules_find_the_right_pairs(lab, tmp_path, layout):
    out = exported_as(lab, tmp_path, layout, transmission=True)
    assert_right(LOADERS[layout](out), lab[1])
    for path in out.rglob("*.png"):
        assert re.fullmatch(r"[0-9_-]+\.png", path.name)
    rows = [json.loads(line) for line in (out / "pairs.jsonl").read_text().splitlines()]
    for row in rows:
        through = cv2.imread(str(out / row["transmission_file"]), 0).mean() / 255
        assert abs(1 - through - row["density"]) < 0.01
        if layout == "dehazeformer":
            assert row["smoky_file"].startswith("smoke/test/") == (row["split"] == "validation")


@pytest.mark.parametrize("layout", ["default", "webdataset"])
def test_an_export_is_reproducible_and_its_checksums_hold(lab, run, tmp_path, layout):
    out = exported_as(lab, tmp_path, layout)
    moved = shutil.copytree(lab[0].root, tmp_path / "moved")
    assert run("export", moved, tmp_path / "again", "--format", layout.upper()).code == 0
    assert (out / "SHA256SUMS").read_text() == (tmp_path / "again/SHA256SUMS").read_text()
    if os.name != "nt":
        subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=out, check=True)
    assert run("check", out).code == 0
    (out / "README.md").write_text("changed")
    assert run("check", out).refused("README.md does not match")
    assert run("export", moved, out).refused("README.md was changed")


def test_names_stay_text_in_the_card(lab, tmp_path):
    card = (exported_as(lab, tmp_path, "default") / "README.md").read_text()
    prose = card.split("---\n", 2)[2].split("## Citation")[0]
    assert "<" not in prose and "[a](b)" not in prose
    assert r"=1+1 &lt;b&gt;test&lt;/b&gt; \| \[a\](b)" in prose
    assert "Lab A; Lab B" in prose and "CC-BY-4.0" in prose and "    @misc{fog," in card
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out"]


def test_options_choose_pairs_and_frame_them(lab, run, tmp_path):
    project, out = lab[0].root, tmp_path / "out"
    options = "--thickness", "thin,thick", "--crop", "20,8,120,80", "--size", "30x40"
    assert run("export", project, out, *options, "--max-test", 1).code == 0
    rows = exported(out)
    assert sorted(row["split"] for row in rows) == ["test", *["train"] * 2, *["validation"] * 2]
    for row in rows:
        assert row["thickness"] == {2: "thin", 4: "thick"}[row["frame"]]
        for side, whole in zip(("smoky", "clean"), lab[1][row["take"], row["frame"]], strict=True):
            part = cv2.resize(whole[8:88, 50:110], (30, 40), interpolation=cv2.INTER_AREA)
            assert (row[side] == part).all()
    assert run("export", project, out, "--density", "0.3-0.5", "--no-split").code == 0
    assert [(row["split"], row["frame"]) for row in exported(out)] == [("train", 3)] * 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--format", "coco"], FORMATS[-1]),
        (["--size", "640"], "640x512"),
        (["--size", "0x9"], "from 1"),
        (["--crop", "100,0,100,50"], "outside its 192×108"),
        (["--density", "0.6-0.2"], "must rise"),
        (["--density", "0.9-1"], "no pairs"),
        (["--thickness", "heavy"], "thin, medium, thick"),
    ],
)
def test_a_bad_option_is_named_and_writes_nothing(lab, run, tmp_path, options, words):
    assert run("export", lab[0].root, tmp_path / "out", *options).refused(words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(3))
def test_a_burnt_in_clock_is_masked_or_cropped(project, tmp_path, seed):
    plain = small_pictures(seed, size=SIZE)
    clock, pictures = BurntInClock(np.random.default_rng(seed), SIZE), np.array(plain)
    for at, picture in enumerate(pictures):
        clock.stamp(picture, 7 * at)
    add_take(project, "room", pictures)
    printed = (pictures != plain).any((0, 3))
    assert "clock is masked" in " ".join(export(project, tmp_path / "out").remarks)
    for row in (rows := exported(tmp_path / "out")):
        hidden = ~row["smoky"].any(2) & ~row["clean"].any(2)
        assert hidden[printed].all() and row["masked_share"] < clock.area.mean() + 0.04
        assert (row["smoky"] == pictures[row["frame"]])[~hidden].all()
    export(project, tmp_path / "out", options=Options(clock="crop"))
    for row in exported(tmp_path / "out"):
        left, top, width, height = (
            row[f"crop_{side}"] for side in ("left", "top", "width", "height")
        )
        assert (row["smoky"] == plain[row["frame"]][top : top + height, left : left + width]).all()
        assert width * height > 0.8 * SIZE[0] * SIZE[1]
    assert len(rows) == 3


@pytest.mark.parametrize("seed", [9504, 9509])
def test_an_endoscopes_border_is_not_a_clock(seed):
    camera_clock = WallClock()
    camera = SimulatedCamera(
        CameraConfig(source="simulated", view="endoscope", seed=seed), "", camera_clock
    )
    camera.apply_levels(Levels(fog=1), camera_clock.now())
    clean, *smoky = (camera.picture(time_s) for time_s in (0, 3, 6, 12))
    assert camera.transmission.mean() < 0.4 and not find_clocks(clean, smoky).any()


def test_an_ignored_region_is_masked_unless_kept(project, tmp_path):
    pictures = small_pictures(0)
    Review(project, add_take(project, "room", pictures)).ignore([(0.5, 0.5, 0.75, 0.75)])
    export(project, tmp_path / "out")
    row = exported(tmp_path / "out")[0]
    assert not row["smoky"][54:81, 96:144].any() and row["masked_share"] == 0.0625
    export(project, tmp_path / "out", options=Options(clock="keep"))
    assert (exported(tmp_path / "out")[0]["clean"] == pictures[0]).all()


def test_a_nudged_camera_is_realigned_on_request(project, tmp_path):
    densities = (0, 0, 0.2, 0.3, 0.45, 0.6)
    still = small_pictures(1, densities, SIZE)
    add_take(
        project,
        "room",
        small_pictures(1, densities, SIZE, camera_events=[(3, 9, synthetic.bump(3))]),
    )
    assert export(project, tmp_path / "out").pairs == 1
    change_settings(project, realign_px=5)
    export(project, tmp_path / "out")
    rows = exported(tmp_path / "out")
    assert [round(row["realigned_px"]) for row in rows] == [0, 3, 3, 3]
    for row in rows:
        left, top, (height, width, _) = row["crop_left"], row["crop_top"], row["smoky"].shape
        truth = still[row["frame"]][top : top + height, left : left + width]
        greys = [picture.mean(2, np.float32) for picture in (truth, row["smoky"])]
        motion = cv2.findTransformECC(*greys, np.eye(2, 3, dtype="f"), cv2.MOTION_TRANSLATION)[1]
        assert np.hypot(*motion[:, 2]) < 0.25 and left > 3


def test_check_names_what_is_missing_or_changed(lab, run, tmp_path):
    project = Project(shutil.copytree(lab[0].root, tmp_path / "copy"))
    assert "3 files and 12 frames: all is whole" in run("check", project.root).out
    first, second, _ = (project.root / project.clips(take.id)[0].path for take in project.takes())
    shutil.rmtree(first)
    shutil.copy(second / "000002.png", second / "000003.png")
    result = run("check", project.root)
    assert result.code == 1 and "2 problems" in result.out
    assert "frames-0: " in result.err and "is missing" in result.err and "checksum" in result.err


def test_hugging_face_loads_labels_as_pictures_and_reads_the_cards_header(run, project, tmp_path):
    import datasets
    from huggingface_hub import DatasetCard

    for view in range(3):
        add_take(project, f"scene {view}", small_pictures(view))
    Labeller(project, references_in_use(project, [1])[0]).brush(
        "tip", [Stroke([(50, 50)], 5, True)]
    )
    np.save(tmp_path / "depth.npy", np.full((108, 192), 81.5, np.float32))
    Labeller(project, references_in_use(project, [2])[0]).import_depth(tmp_path / "depth.npy", 1)
    Review(project, project.take(3)).ignore([(0, 0, 0.25, 0.25)])
    run("about", project.root, "licence=CC BY-NC 4.0")
    run("export", project.root, out := tmp_path / "out", "--transmission")
    loaded = datasets.load_dataset("imagefolder", data_dir=str(out), cache_dir=tmp_path / "cache")
    rows = {row["scene"]: row for split in loaded.values() for row in split}
    for scene, role, most in (("0", "mask1", 255), ("1", "depth", 81.5), ("2", "masked", 255)):
        assert np.asarray(rows[f"scene {scene}"][role]).max() == most
        assert sorted(row[role].size for row in rows.values()) == [(1, 1), (1, 1), (192, 108)]
    assert rows["scene 0"]["transmission"].size == (192, 108)
    card = DatasetCard.load(out / "README.md")
    assert (card.data.license, card.data.size_categories) == ("cc-by-nc-4.0", ["n<1K"])
    assert "192×108" in card.text and "/smoky/0001-" in card.text


@pytest.mark.parametrize(
    ("layout", "opened"),
    [
        ("dehazeformer", ["smoke/test/hazy", "smoke/test/GT"]),
        ("ffa-net", [f"RESIDE/{its}/hazy" for its in ("OTS", "SOTS/indoor", "SOTS/outdoor")]),
    ],
)
def test_a_trainer_finds_its_folders_and_the_export_says_what_it_cannot_load(
    run, project, tmp_path, layout, opened
):
    for view, size in enumerate([(192, 108), (256, 256)]):
        add_take(project, f"scene {view}", small_pictures(view, size=size))
    said = run("export", project.root, out := tmp_path / "out", "--format", layout).out
    trained = [pair.row["id"] for pair in read_export(out) if pair.row["split"] == "train"]
    for folder in opened:
        (stand_in,) = (out / folder).iterdir()
        assert stand_in.stem.endswith(trained[0])
    assert "Pictures of 192×108 are too small" in said and "scores mean nothing" in said
    assert ("mixed sizes" in said) == (layout == "ffa-net")
    assert "python " in (out / "README.md").read_text() and run("check", out).code == 0
