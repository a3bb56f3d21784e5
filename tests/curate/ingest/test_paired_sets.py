"""Importing and auditing datasets that are already paired."""

import cv2
import numpy as np
import pytest

from curate.ingest.paired.files import find_paired_set
from curate.project.project import Project
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.small_takes import SIZE, small_pictures


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


def test_numbered_pairs_are_grouped_by_scene_and_strays_are_listed(run, tmp_path):
    truth = {}
    for number in range(6):
        clean, smoky = small_pictures(number % 3, (0, 0.1 + 0.1 * number), seed=number)
        save(tmp_path / f"set/{number}.png", smoky)
        save(tmp_path / f"set/{number}_GT.PNG", clean)
        truth[f"{number}.png"] = smoky, clean
    for name, picture in {
        "10.png": smoky,
        "11_gt.png": clean,
        "12.png": smoky[1:],
        "12_gt.png": clean,
    }.items():
        save(tmp_path / "set" / name, picture)
    result = run("import", tmp_path / "project", tmp_path / "set")
    assert "6 pairs in 3 scenes" in result.out
    for words in ("10.png has no clean", "11_gt.png has no smoky", "12.png is 192×107"):
        assert words in result.out
    assert "already held 6 pairs" in run("import", tmp_path / "project", tmp_path / "set").out
    run("export", tmp_path / "project", tmp_path / "out")
    rows = exported(tmp_path / "out")
    assert len({(int(row["source_file"][0]) % 3, row["scene"], row["split"]) for row in rows}) == 3
    assert {row["source_file"] for row in rows} == set(truth)
    for row in rows:
        assert (np.stack([row["smoky"], row["clean"]]) == truth[row["source_file"]]).all()
    assert run("check", tmp_path / "project").code == 0


def test_the_audit_finds_each_planted_fault(run, tmp_path):
    clean, thin, medium, thick, white = small_pictures(0, (0, 0.2, 0.35, 0.5, 0.97), SIZE)
    other_clean, other, stranger = small_pictures(1, (0, 0.3, 0.4), SIZE)
    pairs = {
        "train/a.png": (thin, clean),
        "train/b.png": (synthetic.bump(2)(medium), clean),
        "train/c.png": (white, clean),
        "train/d.jpg": (thin, clean),
        "train/e.png": (stranger, clean),
        "train/f.png": (synthetic.box(0.008)(medium), clean),
        "test/a.png": (thick, clean),
        "val/a.png": (other, other_clean),
    }
    for name, pair in pairs.items():
        split, file = name.split("/")
        for side, picture in zip(("hazy", "GT"), pair, strict=True):
            save(tmp_path / "set" / split / side / file, picture)
    project = tmp_path / "project"
    assert run("import", project, tmp_path / "set").code == 0
    found = {(line["problem"], line["file"]) for line in run("audit", project, "--json").lines}
    wrong = {line for line in found if line[1] == "train/hazy/e.png"}
    assert len(wrong) == 1 and found - wrong == {
        ("leak", "test/hazy/a.png"),
        ("misaligned", "train/hazy/b.png"),
        ("saturated", "train/hazy/c.png"),
        ("duplicate", "train/hazy/d.jpg"),
        ("changed", "train/hazy/f.png"),
    }
    assert "Moved to test" in run("export", project, tmp_path / "out").out
    assert {
        row["source_file"]: (row["split"], row["failed_check"])
        for row in exported(tmp_path / "out")
    } == {
        "train/hazy/a.png": ("test", ""),
        "train/hazy/f.png": ("test", "changed"),
        "test/hazy/a.png": ("test", ""),
        "val/hazy/a.png": ("validation", ""),
    }
    assert run("reference", project, Project(project).takes()[0].name, 0).refused("came with")


def test_two_folders_are_paired_by_name_and_never_by_position(run, tmp_path):
    clean, smoky = small_pictures(0, (0, 0.3))
    save(tmp_path / "a/1.png", smoky)
    save(tmp_path / "b/2.png", clean)
    arguments = "import", tmp_path / "project", tmp_path / "a", "--clean", tmp_path / "b"
    assert run(*arguments).refused("1.png has no clean", "2.png has no smoky")
    save(tmp_path / "b/1.bmp", clean)
    assert "1 pair in 1 scene" in run(*arguments).out


def test_splits_imported_one_by_one_keep_their_names_and_show_their_leaks(run, tmp_path):
    clean, smoky, later = small_pictures(0, (0, 0.3, 0.5))
    project = tmp_path / "project"
    for split in ("train", "test"):
        save(tmp_path / split / "hazy/1.png", smoky)
        save(tmp_path / split / "GT/1.png", clean)
    run("import", project, tmp_path / "train")
    run("import", project, tmp_path / "test/hazy", "--clean", tmp_path / "test/GT")
    assert [line["problem"] for line in run("audit", project, "--json").lines] == [
        "leak",
        "duplicate",
    ]
    save(tmp_path / "train/hazy/2.png", later)
    save(tmp_path / "train/GT/2.png", clean)
    assert "3 pairs in" in run("import", project, tmp_path / "train").out


def test_only_names_that_say_so_make_a_pair(tmp_path):
    names = "1.png 1_gt.png 1_2.png hazy/7_a.png clear/7.png test/smoky/1.png test/clean/1.png"
    for name in [*names.split(), "export/pairs.jsonl", "export/5.png", "export/5_gt.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = find_paired_set(tmp_path)
    assert {(pair.name, pair.clean.name, pair.split) for pair in found.pairs} == {
        ("1.png", "1_gt.png", None),
        ("hazy/7_a.png", "7.png", None),
        ("test/smoky/1.png", "1.png", "test"),
    }
    assert found.unmatched == ["1_2.png has no clean picture of its name."]
    (tmp_path / "take.mp4").touch()
    assert find_paired_set(tmp_path).videos == [tmp_path / "take.mp4"]


LAYOUTS = {
    "RESIDE's parts": ("haze/part{n}/{v}_0.8_0.{n}", "clear/{v}"),
    "REVIDE's sequences": ("Train/hazy/C00{v}/0000{n}", "Train/gt/C00{v}/0000{n}"),
    "BeDDE": ("city_{v}/fog/city_{v}_{n}", "city_{v}/gt/city_{v}_clear"),
    "one clean picture": ("city {v}/fog/day{n}", "city {v}/gt/{v}"),
    "input and output": ("input/{v}-{n}", "output/{v}-{n}"),
}


@pytest.mark.parametrize(
    ("layout", "border"), [*((name, 0) for name in LAYOUTS), ("RESIDE's parts", 10)]
)
def test_published_sets_are_read_as_they_are_laid_out(run, project, tmp_path, layout, border):
    truth, inside = {}, np.s_[border : -border or None, border : -border or None]
    for view in (0, 1):
        clean, *smoky = small_pictures(view, (0, 0.2, 0.5))
        for number, picture in enumerate(smoky):
            names = [f"{shape.format(v=view, n=number)}.png" for shape in LAYOUTS[layout]]
            truth[names[0]] = picture[inside], clean[inside]
            for name, pixels in zip(names, (picture[inside], clean), strict=True):
                (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(tmp_path / "set" / name), pixels)
    (tmp_path / "set/mask").mkdir()
    (tmp_path / "set/mask/1.mat").write_text("a mask")
    said = run("import", project.root, tmp_path / "set").out
    assert "4 pass every check" in said and said.count("Left out") == 1 and "mask" in said
    run("export", project.root, tmp_path / "out")
    rows = exported(tmp_path / "out")
    assert {row["source_file"] for row in rows} == truth.keys()
    assert all(
        np.array_equal([row["smoky"], row["clean"]], truth[row["source_file"]]) for row in rows
    )


def test_equal_pictures_and_a_scaled_clean_one_are_no_pairs(run, project, tmp_path):
    clean, smoky = small_pictures(0, (0, 0.3), SIZE)
    larger = cv2.resize(clean, (SIZE[0] + 20, SIZE[1] + 20))
    files = {
        "1.png": clean,
        "1_gt.png": clean,
        "2.jpg": clean,
        "2_gt.png": clean,
        "3.png": smoky,
        "3_gt.png": larger,
        "4.png": clean[10:-10, 10:-10],
        "4_gt.png": clean,
    }
    (tmp_path / "set").mkdir()
    for name, picture in files.items():
        cv2.imwrite(str(tmp_path / "set" / name), picture)
    assert "0 pass every check" in run("import", project.root, tmp_path / "set").out
    assert run("export", project.root, tmp_path / "out").refused("no pairs")


def test_a_sequence_with_no_clean_folder_takes_no_others_pictures(tmp_path):
    for name in ("hazy/a/0.png", "hazy/b/0.png", "gt/a/0.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    found = find_paired_set(tmp_path)
    assert [pair.name for pair in found.pairs] == ["hazy/a/0.png"] and "hazy/b" in found.unmatched[
        0
    ]


def test_a_video_beside_a_set_and_mixed_ways_of_naming_lose_no_pair(run, project, tmp_path):
    for view, smoky in enumerate(("0", "1_0.8_0.1")):
        for name, picture in zip(
            (f"gt/{view}", f"hazy/{smoky}"), small_pictures(view, (0, 0.4)), strict=True
        ):
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(f"{tmp_path}/set/{name}.png", picture)
    synthetic.write_video(tmp_path / "set/demo.mp4", small_pictures(2), 1)
    said = run("import", project.root, tmp_path / "set").out
    assert "2 pass every check" in said and "demo: " in said and "Left out" not in said
