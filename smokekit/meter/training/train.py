"""Rebuilds the meter's weights: `python -m smokekit.meter.training.train DATA`."""

import multiprocessing
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor, nn

from smokekit.arrays import Size
from smokekit.meter.engine import WEIGHTS
from smokekit.meter.network import Networks, as_batch
from smokekit.meter.training.clips import FRAMES, Clip, make_clip
from smokekit.meter.training.footage import load_footage
from smokekit.meter.training.losses import pair_losses, single_frame_losses
from smokekit.meter.training.optimiser import Muon

_SHAPES = {(112, 80): (0.89, 24), (224, 144): (0.11, 8)}
"""For each size of picture, its share of the clips and the pairs in a batch."""
_WHOLE_EVERY = 4  # Steps. Small pictures teach most, and whole ones what wide context means.
_ADAM_RATE, _MUON_RATE = 1.5e-3, 0.004
_REPORT_EVERY = 500

_footage = cache(load_footage)


def train(
    data: Path, out: Path = WEIGHTS, seed: int = 1, clips: int = 16_000, steps: int = 23_000
) -> None:
    """Train on DATA, which holds the folders `plumes` and `no-smoke`, and on synthetic scenes."""
    started = time.monotonic()
    stores = make_clips(data, seed, clips)
    print(f"{clips} clips after {time.monotonic() - started:.0f} s", flush=True)
    fit_networks(stores, out, seed, steps)
    print(f"Done after {time.monotonic() - started:.0f} s")


def make_clips(data: Path, seed: int, count: int) -> list[list[Tensor]]:
    """Return, for each size, the parts of its clips, which are made on every core."""
    stores = []
    with multiprocessing.get_context("spawn").Pool(None, cv2.setNumThreads, (1,)) as pool:
        for size, (share, _) in _SHAPES.items():
            seeds = [(seed, size[0], index) for index in range(max(1, round(share * count)))]
            parts: list[Tensor] = []
            for index, clip in enumerate(pool.imap(partial(_clip, data, size), seeds, 8)):
                tensors = [torch.from_numpy(np.asarray(part)) for part in clip]
                parts = parts or [
                    tensor.new_empty((len(seeds), *tensor.shape)) for tensor in tensors
                ]
                for part, tensor in zip(parts, tensors, strict=True):
                    part[index] = tensor
            stores.append(parts)
    return stores


def _clip(data: Path, size: Size, seed: tuple[int, ...]) -> Clip:
    return make_clip(seed, size, _footage(data))


def fit_networks(stores: list[list[Tensor]], out: Path, seed: int, steps: int) -> None:
    """Train both networks from the start, and save them."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # More gain little on pictures this small, and change the result.
    torch.set_flush_denormal(True)
    networks = _new_networks()
    kernels = [
        parameter
        for parameter in networks.parameters()
        if parameter.dim() == 4 and len(parameter) >= 24
    ]
    rest = [
        parameter
        for parameter in networks.parameters()
        if all(parameter is not its for its in kernels)
    ]
    muon, adam = Muon(kernels), torch.optim.AdamW(rest, betas=(0.9, 0.98), fused=True)
    totals: Counter[str] = Counter()
    started = time.monotonic()
    for step in range(1, steps + 1):
        shape = int(step % _WHOLE_EVERY == 0)
        losses = _losses(networks, stores[shape], list(_SHAPES.values())[shape][1], bool(shape))
        networks.zero_grad()
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        nn.utils.clip_grad_norm_(networks.pair.parameters(), 2.0, foreach=True)
        pace = min(step / 100, 1.0, (1.01 - step / steps) / 0.7)
        adam.param_groups[0]["lr"] = _ADAM_RATE * pace
        adam.step()
        muon.step(_MUON_RATE * pace)
        totals.update({name: loss.item() / _REPORT_EVERY for name, loss in losses.items()})
        if step % _REPORT_EVERY == 0 or step == steps:
            figures = ", ".join(f"{name} {loss:.3f}" for name, loss in totals.items())
            print(f"step {step}, {time.monotonic() - started:.0f} s: {figures}", flush=True)
            totals.clear()
            weights = networks.state_dict().items()
            save_file({name: tensor.half().contiguous() for name, tensor in weights}, out)


def _new_networks() -> Networks:
    networks = Networks()
    for module in networks.modules():
        if isinstance(module, nn.Conv2d) and module.kernel_size == (3, 3):
            nn.init.kaiming_normal_(module.weight, a=0.7)
    nn.init.zeros_(networks.pair.head.weight)
    nn.Module.to(networks, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return networks


def _losses(
    networks: Networks, store: list[Tensor], batch: int, single_frame: bool
) -> dict[str, Tensor]:
    """Draw pairs of frames: most against the clip's first, some the other way round, some any."""
    pictures, truth, real = store
    clip, frame = torch.randint(len(real), (batch,)), torch.randint(1, FRAMES, (batch,))
    other = (frame + torch.randint(1, FRAMES, (batch,))) % FRAMES * (torch.rand(batch) < 0.25)
    swapped = torch.rand(batch) < 0.27
    sides = torch.where(swapped, other, frame), torch.where(swapped, frame, other)
    axes = [axis for axis in (2, 3) if torch.rand(()) < 0.5]
    turned = bool(torch.rand(()) < 0.25) and not single_frame

    def posed(maps: Tensor) -> Tensor:
        return maps.flip(axes).transpose(2, 3).contiguous() if turned else maps.flip(axes)

    shown = [posed(as_batch(pictures[clip, side])) for side in sides]
    known = [posed(truth[clip, side] / 254) for side in sides]
    losses = pair_losses(networks.pair(*shown), *known)
    if single_frame and (synthetic := ~real[clip].repeat(2)).any():
        logits = networks.single_frame(torch.cat(shown)[synthetic])
        losses |= single_frame_losses(logits, torch.cat(known)[synthetic])
    return losses


if __name__ == "__main__":
    typer.run(train)
