"""Synthetic training sets."""

import json

import numpy as np
import pytest

from desmoke.synthesis.looks import endoscope, fitted_look, look_for
from desmoke.synthesis.smoke import add_smoke
from desmoke.synthesis.sources import clean_pictures
from smokekit.imaging.model import WHITEST
from tests.helpers.small_takes import add_take, small_pictures, write_frames


@pytest.mark.parametrize("layout", ["default", "pix2pix", "webdataset"])
def test_synthesis_is_seeded_and_its_map_is_true(run, tmp_path, layout):
    from curate.export.files.reading import read_export

    folder = write_frames(tmp_path / "clean", [small_pictures(view, (0,))[0] for view in range(2)])
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        options = "--count", 21, "--size", "96x64", "--seed", seed, "--format", layout
        assert run("synth", folder, tmp_path / name, *options).code == 0
    sums = [(tmp_path / name / "SHA256SUMS").read_text() for name in "abc"]
    assert sums[0] == sums[1] != sums[2]
    triples = read_export(tmp_path / "a")
    assert len(triples) == 21 and len({triple.row["thickness"] for triple in triples}) == 3
    sides = {(triple.row["scene"], triple.row["split"]) for triple in triples}
    assert sides == {("0.png", "validation"), ("1.png", "train")}
    for triple in triples:
        smoky, clean, smoke = (
            triple.read(role).astype(float) for role in ("smoky", "clean", "smoke")
        )
        assert smoky.shape == (64, 96, 3) and abs(smoke.mean() / 255 - triple.row["density"]) < 1e-3
        # What the scene does not explain must be light that smoke of this map could add.
        # The camera's curve and white balance make that true of the colours' mean, and not exactly.
        added = smoky.mean(2) - clean.mean(2) * (1 - smoke / 255)
        assert np.abs(added - added.clip(0, smoke * WHITEST / 255)).mean() < 1


def test_synthesis_from_a_project_uses_its_train_split_alone(run, project, tmp_path):
    for view in range(3):
        add_take(project, f"scene {view}", small_pictures(view))
    assert run("synth", project.root, tmp_path / "out", "--size", "64x64").code == 0
    rows = map(json.loads, (tmp_path / "out/pairs.jsonl").read_text().splitlines())
    trained = [f"{take.name}, frame 0" for take in project.takes() if take.split == "train"]
    assert [row["scene"] for row in rows] == trained * 8


def test_smoke_in_an_endoscope_dims_nothing_and_is_not_the_colour_of_tissue():
    for at, source in enumerate(clean_pictures("simulated")[:40:2]):
        made = add_smoke(clean := source.read(), np.random.default_rng(at), endoscope)
        lift = made.smoky.astype(float) - clean
        assert (
            np.quantile(lift.mean(2), 0.02) > -2 and lift[..., 0].mean() > 0.8 * lift[..., 2].mean()
        )
    assert look_for(clean) == "endoscope" and look_for(small_pictures(0)[0]) == "room"


@pytest.mark.parametrize("colour", [(250, 215, 170), (30, 30, 34)])
def test_fitted_smoke_has_the_colour_and_amount_of_the_pairs(run, tmp_path, colour):
    clean = small_pictures(0)[0]
    smoky = [(clean * t + np.multiply(colour, 1 - t)).astype(np.uint8) for t in (0.7, 0.6)]
    look = fitted_look((picture, clean) for picture in smoky)
    made = [add_smoke(clean, np.random.default_rng(at), look).smoky for at in range(20)]
    assert np.mean(made, (0, 1, 2)) == pytest.approx(np.mean(smoky, (0, 1, 2)), abs=8)
    write_frames(tmp_path / "pairs/smoky", smoky)
    source = write_frames(tmp_path / "pairs/clean", [clean] * 2)
    arguments = "synth", source, tmp_path / "out", "--size", "64x64", "--smoke"
    assert run(*arguments, tmp_path / "pairs").code == 0
    assert '"look": "fitted"' in (tmp_path / "out/pairs.jsonl").read_text()
    assert run(*arguments, "endoscop").refused("endoscope", "folder of pairs")
