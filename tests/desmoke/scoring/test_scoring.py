"""Scoring methods."""

import math
import shutil

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import save_file

from desmoke.scoring.lpips import Lpips
from desmoke.scoring.metrics import luma, psnr, ssim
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
