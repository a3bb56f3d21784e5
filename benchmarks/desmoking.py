"""Metrics, synthesis and training: `python -m benchmarks.desmoking FOLDER [--data FOLDER]`.

`learning` takes over 20 minutes, and `published` and `lpips` download their models.
"""

import argparse
import subprocess
import time
from pathlib import Path

import numpy as np
import torch

from desmoke.scoring.lpips import Lpips
from desmoke.scoring.metrics import luma, psnr, ssim
from smokekit.pretrained import model_folder
from smokekit.scenes.catalogue import SETTINGS, make_scene
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.peers import lpips_by_torchmetrics, scores_by_scikit_image
from tests.helpers.rigs import APP


def smokepair(*arguments):
    started = time.perf_counter()
    subprocess.run([*APP, *map(str, arguments)], check=True)
    return time.perf_counter() - started


def synthetic_pairs(size):
    for seed, setting in enumerate(SETTINGS):
        scene = make_scene(setting, 9400 + seed, size)
        clean, smoky = synthetic.Script(
            scene.clean, [(0, 0), (1, 0.15 + 0.15 * seed)], fps=1
        ).pictures()
        yield smoky, clean


def metrics(folder, data):
    def ours(*pair):
        first, other = map(luma, pair)
        return psnr(first, other), ssim(first, other)

    for size in ((640, 512), (1920, 1080)):
        pairs, scores, seconds = list(synthetic_pairs(size)), [], []
        for method in (ours, scores_by_scikit_image):
            method(*pairs[0])
            started = time.perf_counter()
            scores.append(np.array([method(*pair) for pair in pairs]))
            seconds.append(200 * (time.perf_counter() - started))
        print(
            size,
            "{:.0f} ms against {:.0f} ms; apart by".format(*seconds),
            np.abs(scores[0] - scores[1]).max(0),
        )


def lpips(folder, data):
    path = model_folder("timm/vgg16.tv_in1k") / "model.safetensors"
    ours = Lpips(str(path))
    for smoky, clean in synthetic_pairs((384, 216)):
        print(
            f"{ours(clean, [smoky])[0]:.6f} against {lpips_by_torchmetrics(path, smoky, clean):.6f}"
        )


def synth(folder, data):
    from tests.helpers.small_takes import write_frames

    pictures = [clean for _, clean in synthetic_pairs((1280, 1024))] * 25
    seconds = smokepair("synth", write_frames(folder / "clean", pictures), folder / "synthetic")
    print(f"{8 * len(pictures) / seconds:.0f} triples a second")


def published(folder, data):
    """Fit eight steps to one batch at the published rate, so that only learning moves the loss."""
    from desmoke.network.model import pretrained_network
    from desmoke.training.examples import Example
    from desmoke.training.train import loss_of

    network = pretrained_network("facebook/vit-mae-base", (224, 160), False)
    batch = [Example(*pair, None) for pair in synthetic_pairs((224, 160))][2:4]
    optimiser = torch.optim.AdamW(network.parameters(), 1e-5)
    for _ in range(8):
        optimiser.zero_grad()
        (loss := loss_of(network, batch, torch.device("cpu"))).backward()
        optimiser.step()
        print(f"{loss.item():.5f}", end=" ", flush=True)
    print()


def learning(folder, data):
    """Train on simulated scenes, and score on takes of ten other scenes on the simulated rig."""
    smokepair("train", "simulated", folder / "run")
    for at in range(10):
        camera = (
            f'view = "{SETTINGS[at % 5]}"\nseed = {9500 + at}\nfps = 4\nsmoke = '
            f'"{("white", "grey")[at % 3 == 2]}"'
        )
        outputs = '[fog]\ndriver = "simulated"\n[suction]\ndriver = "simulated"'
        (folder / "rig.toml").write_text(f"[camera]\nsource = 'simulated'\n{camera}\n{outputs}\n")
        smokepair(
            "capture", folder / "project", "--scene", f"scene {at}", "--rig", folder / "rig.toml"
        )
    smokepair("export", folder / "project", folder / "unseen", "--no-split")
    for truth in [folder / "unseen", *([data / "surgical-pairs"] if data else [])]:
        results = [folder / f"on {truth.name}" / method for method in ("small", "dark channel")]
        smokepair("desmoke", truth, results[0], "--weights", folder / "run")
        smokepair("desmoke", truth, results[1])
        smokepair("evaluate", *results, "--truth", truth, "--out", folder / f"{truth.name}-report")


def main():
    parts = {part.__name__: part for part in (metrics, lpips, synth, published, learning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--data", type=Path, help="a folder that holds surgical-pairs")
    parser.add_argument("--only", choices=parts, nargs="+")
    arguments = parser.parse_args()
    arguments.folder.mkdir()
    for name in arguments.only or parts:
        parts[name](arguments.folder, arguments.data)


if __name__ == "__main__":
    main()
