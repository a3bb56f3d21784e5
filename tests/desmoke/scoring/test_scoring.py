"""Scoring methods."""

import html
import math
import shutil

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from safetensors.torch import save_file
from skimage.color import deltaE_ciede2000, rgb2lab

from curate.export.files.reading import StoredPair
from curate.labels.matching import agreed_depths
from curate.review.review import Review
from desmoke.scoring.colour import ciede2000
from desmoke.scoring.inputs import match_files
from desmoke.scoring.lpips import Lpips
from desmoke.scoring.metrics import luma, psnr, ssim
from smokekit.errors import SmokepairError
from tests.helpers.exports import exported
from tests.helpers.peers import lpips_by_torchmetrics, scores_by_scikit_image
from tests.helpers.small_takes import add_take, small_pictures, write_frames
from tests.helpers.stereo import TAKE


@settings(max_examples=15)
@given(st.integers(11, 400), st.integers(11, 400), st.integers(0, 254), st.integers(1, 255))
def test_psnr_and_ssim_agree_with_scikit_image(width, height, level, spread):
    rng = np.random.default_rng([width, height])
    noise = cv2.blur(rng.normal(0, spread, (height, width, 3)), (3, 3))
    clean = (level + noise + np.linspace(-spread, spread, width)[:, None]).clip(0, 255).astype("u1")
    other = (0.8 * clean + rng.uniform(30, 33, clean.shape)).astype("u1")
    ours = psnr(luma(other), luma(clean)), ssim(luma(other), luma(clean))
    assert ours == pytest.approx(scores_by_scikit_image(other, clean), abs=1e-4)
    ours = psnr(other, clean), ssim(other, clean)
    assert ours == pytest.approx(scores_by_scikit_image(other, clean, rgb=True), abs=1e-4)


def test_lpips_agrees_with_torchmetrics_on_any_backbone(tmp_path):
    torch.manual_seed(0)
    weights, inputs = {}, 3
    places = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)
    for at, width in zip(places, [64] * 2 + [128] * 2 + [256] * 3 + [512] * 6, strict=True):
        weights[f"features.{at}.weight"] = torch.randn(width, inputs, 3, 3) / (4.5 * inputs) ** 0.5
        weights[f"features.{at}.bias"], inputs = torch.randn(width) / 10, width
    save_file(weights, path := tmp_path / "vgg.safetensors")
    clean, smoky = small_pictures(0, (0, 0.5), (64, 48))
    same, other = Lpips(str(path))(clean, [clean, smoky])
    assert same == 0 and other == pytest.approx(lpips_by_torchmetrics(path, smoky, clean), rel=1e-4)


def test_methods_are_scored_beside_no_desmoking_and_reported(run, project, tmp_path):
    add_take(project, "=<b>hall", small_pictures(0))
    out, prior = tmp_path / "out", tmp_path / "prior"
    run("export", project.root, out)
    assert run("desmoke", out, prior, "--smoke-map").code == 0
    clean = out / "train/clean"
    result = run("evaluate", prior, clean, "--truth", clean, "--json", "--out", tmp_path / "report")
    found, perfect = result.lines
    truth = [scores_by_scikit_image(row["smoky"], row["clean"])[0] for row in exported(out)]
    assert found["no_desmoking"]["psnr_y"] == pytest.approx(np.mean(truth), abs=1e-4)
    assert found["no_desmoking"]["psnr_y_std"] == pytest.approx(np.std(truth), abs=1e-4)
    assert found["by_thickness"]["thick"]["psnr_y"] > truth[2] + 1
    assert list(found["by_thickness"]) == ["thin", "medium", "thick"]
    assert (perfect["psnr_y"], perfect["ssim_y"]) == (math.inf, 1) and "Infinity" not in result.out
    maps = [cv2.imread(str(path), 0).mean() for path in sorted((prior / "smoke").iterdir())]
    assert maps == sorted(maps) and len(maps) == 3
    page = (tmp_path / "report/report.html").read_text()
    assert "=&lt;b&gt;hall" in page and "<b>" not in page and "BasicSR" in page
    assert page.count('src="data:image/jpeg') == page.count("src=") == 12
    assert ",'=<b>hall," in (tmp_path / "report/summary.csv").read_text()
    assert run("desmoke", clean, out).refused("holds the input")
    assert run("desmoke", prior, out).refused("holds other files")
    assert run("desmoke", next(clean.iterdir()), prior).refused("holds other results")
    assert "train split" in result.err
    assert run("synth", out, tmp_path / "synthetic", "--size", "32x32").out.startswith("Wrote 8 ")


def test_missing_extra_and_wrongly_sized_results_are_named(run, tmp_path):
    pictures = small_pictures(0, (0, 0.2, 0.4))
    truth, results = (write_frames(tmp_path / name, pictures) for name in ("truth", "results"))
    (results / "1.png").rename(results / "7.png")
    assert run("evaluate", results, "--truth", truth).refused("lacks 1 result (1)", "7.png")
    (results / "7.png").unlink()
    cv2.imwrite(str(results / "1.BMP"), pictures[1][1:])
    assert run("evaluate", results, "--truth", truth).refused("1.BMP is 192×107 and not 192×108")
    cv2.imwrite(str(results / "1.BMP"), pictures[1])
    (results / "Thumbs.db").write_text("litter")
    assert run("evaluate", results, "--truth", truth, "--json").lines[0]["count"] == 3


def test_depth_and_masks_are_scored_by_matching_again_or_from_predictions(run, stereo, tmp_path):
    run("depth", stereo)
    run("mask", stereo, TAKE, "--brush", "200,150,30")
    run("export", stereo, out := tmp_path / "out", "--size", "192x144")
    results = shutil.copytree(out / "train/clean", tmp_path / "results")
    result = run("evaluate", results, "--truth", out, "--json")
    matched = result.lines[0]
    assert 0 < matched["depth_error_mm"] < matched["no_desmoking"]["depth_error_mm"]
    assert "mask_iou" not in matched and "no mask score" in result.err
    for role in ("depth", "mask1"):
        (results / role).mkdir()
        for path in (out / "train" / role).iterdir():
            label = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            guess = label + 3 if role == "depth" else np.full_like(label, 255)
            np.save(results / role / path.stem, guess)
    supplied = run("evaluate", results, "--truth", out, "--json").lines[0]
    assert (supplied["depth_error_mm"], supplied["depth_coverage"]) == pytest.approx((3, 1))
    assert supplied["mask_iou"] == pytest.approx((label > 0).mean())
    for path in (results / "depth").iterdir():
        wrong = np.load(path)
        wrong[60:66] += 4000
        np.save(path, wrong)
    spoilt = run("evaluate", results, "--truth", out, "--json", "--out", tmp_path / "r").lines[0]
    assert spoilt["depth_error_mm"] > 100 and spoilt["depth_median_mm"] == pytest.approx(3)
    assert spoilt["depth_bad_share"] > supplied["depth_bad_share"] + 0.03
    assert {path.stem for path in (tmp_path / "r/figures").iterdir()} == {
        "comparison",
        "depth",
        "masks",
    }


def test_a_depth_label_leaves_out_matches_that_are_far_off_or_one_sided():
    def matcher(left, right):
        found = np.full(left.shape[:2], 20, np.float32)
        found[:3] = 0.6
        found[50:55] = 30 if left[0, 0, 0] else 20
        return found

    eyes = [np.full((100, 120, 3), level, np.uint8) for level in (1, 0)]
    left, _ = agreed_depths(matcher, eyes, 2200)
    assert set(np.unique(left)) == {0, 110} and not left[:3].any() and not left[50:55].any()


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([2, 30, 255]))
def test_ciede2000_agrees_with_scikit_image(seed, apart):
    rng = np.random.default_rng(seed)
    first = rng.integers(256, size=(130, 140, 3), dtype=np.uint8)
    first[:20] = first[:20, :, :1]
    other = (first + rng.integers(-apart, apart, first.shape)).clip(0, 255).astype(np.uint8)
    theirs = deltaE_ciede2000(*(rgb2lab(its[..., ::-1]) for its in (first, other))).mean()
    assert ciede2000(first, other) == pytest.approx(theirs, rel=2e-4)


def test_masked_pixels_count_in_no_score(run, project, tmp_path):
    Review(project, add_take(project, "hall", small_pictures(0))).ignore([(0, 0, 0.5, 1)])
    run("export", project.root, out := tmp_path / "out")
    rows = exported(out)
    (scribbled := tmp_path / "scribbled").mkdir()
    for row in rows:
        cv2.imwrite(
            f"{scribbled}/{row['id']}.png", np.hstack([row["clean"][:, 96:], row["smoky"][:, 96:]])
        )
    found = run("evaluate", scribbled, "--truth", out, "--json").lines[0]
    halves = [(row["smoky"][:, 96:], row["clean"][:, 96:]) for row in rows]
    truth = np.mean([(*scores_by_scikit_image(*its), ciede2000(*its)) for its in halves], 0)
    for figures in (found, found["no_desmoking"]):
        assert [figures[name] for name in ("psnr_y", "ssim_y", "ciede2000")] == pytest.approx(
            truth, abs=1e-4
        )


def test_results_are_matched_through_an_added_ending_only_one_to_one(tmp_path):
    pairs = [StoredPair(tmp_path, {"id": name}) for name in ("1", "1_2", "10")]

    def matched(*stems):
        shutil.rmtree(folder := tmp_path / "results", ignore_errors=True)
        folder.mkdir()
        for stem in stems:
            (folder / f"{stem}.png").touch()
        return [path.stem for _, path in sorted(match_files(folder, pairs).items())]

    assert matched("1_FFA", "1_2_FFA", "10_FFA") == ["1_FFA", "10_FFA", "1_2_FFA"]
    assert matched("1_31.5dB", "1_2", "10-x") == ["1_31.5dB", "10-x", "1_2"]
    for stems, words in (
        (("1", "1_2_a", "10"), r"match more than one picture \(1_2_a"),
        (("1", "1_2", "10_a", "10_b"), "more than one result .*10_a.png, 10_b"),
        (("1", "1_2", "100"), "no picture matches .100"),
    ):
        with pytest.raises(SmokepairError, match=words):
            matched(*stems)


def test_a_papers_tables_rank_methods_and_keep_names_as_text(run, project, tmp_path):
    odd = r"[a]_50% & \input{x} <b>*|$é^~#"
    for view in range(3):
        add_take(project, f"{odd} {view}", small_pictures(view))
        project.describe_scene(f"{odd} {view}", {"Light": "2700 K" if view else odd})
    run("export", project.root, out := tmp_path / "out", "--no-split", "--figures")
    assert {"distribution.pdf", "samples.png"} < {path.name for path in (out / "plots").iterdir()}
    rows = exported(out)
    for name, share in (("good", 0.1), ("fair", 0.4)):
        (tmp_path / name).mkdir()
        for row in rows:
            mixed = cv2.addWeighted(row["smoky"], share, row["clean"], 1 - share, 0)
            cv2.imwrite(
                f"{tmp_path}/{name}/{row['id']}_run.png",
                row["clean"] if (name, row["id"]) == ("good", rows[0]["id"]) else mixed,
            )
    methods = f"{odd}={tmp_path / 'good'}", tmp_path / "fair"
    found = run(
        "evaluate", *methods, "--truth", out, "--json", "--out", report := tmp_path / "r"
    ).lines[0]
    assert (found["method"], found["psnr_y_count"], found["ssim_y_count"]) == (odd, 8, 9)
    levels = found["by_attribute"]["Light"]
    assert {name: its["count"] for name, its in levels.items()} == {odd: 3, "2700 K": 6}
    means = [its["ssim_y"] for its in found["by_scene"].values()]
    assert found["ssim_y_interval"] == pytest.approx([min(means), max(means)], abs=1e-3)
    assert levels[odd]["ssim_y_interval"] is None
    page = (
        MarkdownIt("commonmark").enable("table").render((report / "tables/by-scene.md").read_text())
    )
    nothing, good, fair = page.split("<tr>")[2:]
    assert html.escape(odd) in good and (good.count("<strong>"), fair.count("<ins>")) == (8, 8)
    assert "<strong>" not in nothing + fair
    latex = (report / "tables/by-scene.tex").read_text()
    assert r"{[}a{]}\_50\% \& \textbackslash{}input\{x\}" in latex and latex.count(r"\textbf") == 8
    assert run("evaluate", "a=x", "a=y", "--truth", out).refused("Two methods are called a")
