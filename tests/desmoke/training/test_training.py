"""The network, and training it."""

import csv
import os
import socket
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from desmoke.network import weights
from desmoke.network.learned import Learned
from desmoke.network.model import Design, Network, pretrained_network, restore
from desmoke.training.examples import Example
from desmoke.training.recipe import PRESETS
from desmoke.training.train import loss_of, rate_at
from tests.helpers.rigs import APP, wait_until
from tests.helpers.small_takes import add_take, small_pictures, write_frames

QUICK = "--size", "64x32", "--batch", 4


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    pictures = [small_pictures(view, (0,))[0] for view in range(2)]
    return write_frames(tmp_path_factory.mktemp("pictures") / "clean", pictures)


def log_of(folder):
    return list(csv.DictReader((folder / "log.csv").read_text("utf-8-sig").splitlines()))


def test_the_head_undoes_the_imaging_model_and_the_loss_is_the_published_one():
    clean, through, light = torch.rand(1, 3, 8, 8), 0.4, 0.9
    k = torch.full((1, 1, 8, 8), 1 / through - 1)
    maps = torch.cat([k, (light * k).expand(1, 3, 8, 8), 0 * k + 0.5], 1)
    assert torch.allclose(
        restore(clean * through + light * (1 - through), maps)[0], clean, atol=1e-6
    )
    grey, cpu = np.full((8, 8, 3), 51, np.uint8), torch.device("cpu")
    for smoke, expected in ((grey[..., 0], 0.2 + 0.1 * 0.2), (None, 0.2)):
        loss = loss_of(lambda smoky: torch.zeros(1, 5, 2, 2), [Example(grey, 2 * grey, smoke)], cpu)
        assert loss.item() == pytest.approx(expected)
    published = PRESETS["published"]
    assert [rate_at(published, 9, done) for done in (0, 0.5, 1)] == pytest.approx(
        [1e-5, 5.05e-6, 1e-7]
    )


@pytest.mark.parametrize("patches", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (37, 130), (333, 21)])
def test_a_new_network_leaves_a_picture_of_any_size_as_it_is(patches, size):
    picture = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    restored, smoke = Learned(Network(Design(None, (64, 64), patches)))(picture)
    assert (restored == picture).all() and smoke.shape == size


def test_training_then_fine_tuning_removes_smoke(run, project, clean, tmp_path):
    add_take(project, "room", pictures := small_pictures(0))
    run("export", project.root, out := tmp_path / "out")
    options = "--epochs", 5, "--fine-tune", out, "--fine-tune-epochs", 100, *QUICK
    assert run("train", clean, tmp_path / "run", *options).code == 0
    assert [(row["stage"], row["step"]) for row in log_of(tmp_path / "run")] == [
        ("Training", "10"),
        ("Fine-tuning", "75"),
    ]
    first, last = (tmp_path / f"run/{name}.safetensors" for name in ("first-stage", "model"))
    assert first.read_bytes() != last.read_bytes()
    assert first.stat().st_mode == last.stat().st_mode == (tmp_path / "run/log.csv").stat().st_mode
    assert run("desmoke", out, tmp_path / "before", "--weights", first).code == 0
    run("desmoke", out, tmp_path / "results", "--weights", tmp_path / "run")
    assert run("desmoke", out, tmp_path / "results").refused("results of")
    found = run("evaluate", tmp_path / "results", "--truth", out, "--json").lines[0]
    assert (
        found["psnr_y"] > found["no_desmoking"]["psnr_y"] + 3
        and found["count"] == len(pictures) - 2
    )
    assert run("train", clean, tmp_path / "run", *QUICK).refused("another epochs")


def test_a_killed_run_goes_on_to_the_same_weights(run, launch, clean, tmp_path):
    options = "--epochs", 20, "--checkpoint-s", 0.05, "--patch", 32, "--batch", 4
    process = launch("train", clean, tmp_path / "killed", *options)
    wait_until(
        lambda: (tmp_path / "killed/model.safetensors").exists() and log_of(tmp_path / "killed"), 60
    )
    process.kill()
    process.wait()
    assert "Going on from step" in run("train", clean, tmp_path / "killed", *options).out
    run("train", clean, tmp_path / "whole", *options)
    resumed, whole = (
        load_file(tmp_path / name / "model.safetensors") for name in ("killed", "whole")
    )
    assert all(torch.allclose(resumed[name], whole[name], atol=1e-4) for name in whole)


def test_two_processes_take_the_same_steps_as_one(run, clean, tmp_path):
    options = "--epochs", 1, *QUICK
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", port, "--no-python"]
    command = map(str, [*torchrun, *APP, "train", clean, tmp_path / "two", *options])
    subprocess.run(list(command), check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    run("train", clean, tmp_path / "one", *options)
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    moved = one["head.out.weight"].abs().max()
    assert max((one[name] - two[name]).abs().max() for name in one) < 0.02 * moved


def test_a_masked_autoencoders_weights_become_the_backbone(run, clean, tmp_path):
    from transformers import ViTMAEConfig, ViTMAEForPreTraining

    shape = {
        "hidden_size": 48,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
        "intermediate_size": 64,
    }
    decoder = {f"decoder_{key}": value for key, value in shape.items()}
    autoencoder = ViTMAEForPreTraining(
        ViTMAEConfig(image_size=32, mask_ratio=0.0, **shape, **decoder)
    )
    autoencoder.save_pretrained(tmp_path / "mae")
    backbone, pixels = (
        pretrained_network(str(tmp_path / "mae"), (64, 32), False).body.backbone,
        torch.rand(1, 3, 32, 32),
    )
    in_order = autoencoder.vit(pixels, noise=torch.arange(4.0)[None]).last_hidden_state
    assert torch.allclose(backbone(pixels).last_hidden_state, in_order, atol=1e-4)
    options = (
        "--preset",
        "published",
        "--backbone",
        tmp_path / "mae",
        "--epochs",
        1,
        "--mixed",
        *QUICK,
    )
    assert run("train", clean, tmp_path / "run", *options).code == 0
    assert (
        run("desmoke", clean / "0.png", tmp_path / "0.png", "--weights", tmp_path / "run").code == 0
    )
    assert cv2.imread(str(tmp_path / "0.png")).shape == (108, 192, 3)
    assert run("train", clean, tmp_path / "small", "--weights", tmp_path / "run").refused(
        "other preset"
    )


def test_weights_of_another_kind_are_refused(run, clean, tmp_path):
    network = Network(Design(None, (64, 64), False))
    torch.save(network.state_dict(), tmp_path / "pickled.pt")
    save_file({"x": torch.zeros(1)}, tmp_path / "other.safetensors")
    network.head.out = torch.nn.Conv2d(16, 9, 1)
    weights.save(tmp_path / "shape.safetensors", network)
    causes = {
        "pickled.pt": "not a safetensors",
        "other.safetensors": "another network",
        "shape.safetensors": "head.out",
    }
    for name, cause in causes.items():
        assert run("desmoke", clean, tmp_path / "out", "--weights", tmp_path / name).refused(
            name, cause
        )


def test_a_model_that_cannot_be_downloaded_gets_a_clear_error(run, clean, tmp_path):
    options = "--preset", "published", "--backbone", "nobody/nothing"
    assert run("train", clean, tmp_path / "run", *options).refused(
        "nobody/nothing", "cannot be downloaded"
    )
