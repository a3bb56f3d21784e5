"""Rebuilds the meter's weights from made clips: `python -m smokekit.meter.training.train`."""

import multiprocessing
import time
from pathlib import Path

import cv2
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from smokekit.meter.fit import enlarge
from smokekit.meter.network import WEIGHTS, Networks, as_batch
from smokekit.meter.training.clips import FRAMES, UNSURE, make_clip


def train(
    out: Path = WEIGHTS, seed: int = 1, clips: int = 16_000, steps: int = 13_000, batch: int = 192
) -> None:
    """Make the clips on every core, hold them on the device (1 MB each) and train on them."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    torch.backends.cudnn.benchmark = True
    started = time.monotonic()
    pictures, truth, density = _make_clips(seed, clips, device)
    print(f"{clips} clips after {time.monotonic() - started:.0f} s", flush=True)
    networks = Networks().to(device)
    for module in networks.modules():
        if isinstance(module, torch.nn.Conv2d) and module.kernel_size == (3, 3):
            torch.nn.init.kaiming_normal_(module.weight, a=0.7)
    on_gpu = device.type == "cuda"
    optimiser = torch.optim.AdamW(
        networks.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=on_gpu
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, steps, pct_start=0.06, cycle_momentum=False
    )
    for step in range(steps):
        clip = torch.randint(clips, (batch,), device=device)
        frame = torch.randint(FRAMES, (batch,), device=device)
        axes = [axis for axis in (2, 3) if step >> (axis - 2) & 1]
        frames = as_batch(pictures[clip, frame + 1]).flip(axes)
        cleans = as_batch(pictures[clip[: batch // 2], 0]).flip(axes)
        lone = _roughen(torch.cat([frames, cleans]))
        lone_density = torch.cat([density[clip, frame + 1], density[clip[: batch // 2], 0]])
        references, wanted = _with_smoky_references(pictures, truth, clip, frame)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            maps, logits = networks.pair(frames, references.flip(axes)), networks.lone(lone)
        losses = _pair_losses(maps, wanted.flip(axes))
        losses |= _lone_losses(logits, lone_density)
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        for network in (networks.pair, networks.lone):
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % 1000 == 0 or step == steps - 1:
            figures = ", ".join(f"{name} {loss.item():.4f}" for name, loss in losses.items())
            print(f"step {step}, {time.monotonic() - started:.0f} s: {figures}", flush=True)
            save_file({name: one.half().cpu() for name, one in networks.state_dict().items()}, out)


def _make_clips(seed: int, count: int, device: torch.device) -> list[Tensor]:
    stores = [
        torch.empty((count, *part.shape), dtype=torch.from_numpy(part).dtype, device=device)
        for part in make_clip((seed, 0))
    ]
    seeds = [(seed, index) for index in range(count)]
    with multiprocessing.get_context("spawn").Pool(None, cv2.setNumThreads, (1,)) as pool:
        for index, clip in enumerate(pool.imap(make_clip, seeds, chunksize=4)):
            for store, part in zip(stores, clip, strict=True):
                store[index] = torch.from_numpy(part)
    return stores


def _with_smoky_references(
    pictures: Tensor, truth: Tensor, clip: Tensor, frame: Tensor
) -> tuple[Tensor, Tensor]:
    """Return references and the truth against them. Some are frames with thin smoke.

    Looking for a clean frame means comparing frames both ways, and t is then a ratio.
    """
    other = torch.randint_like(frame, FRAMES)
    theirs, wanted = truth[clip, other].float(), truth[clip, frame].float()
    fit = (theirs[:, 1].amax((1, 2)) == 0) & (theirs[:, 0].amin((1, 2)) > 0.3)
    swapped = fit & (torch.rand_like(fit, dtype=torch.float32) < 0.4)
    wanted[:, 0] /= torch.where(swapped[:, None, None], theirs[:, 0], 1)
    return as_batch(pictures[clip, (other + 1) * swapped]), wanted


def _roughen(pictures: Tensor) -> Tensor:
    """Stray a little from the made scenes' exact colours, which real scenes do not share."""
    cast = torch.randn(len(pictures), 3, 5, 9, device=pictures.device)
    cast = 0.02 * cast + 0.05 * cast[:, :1].roll(1, 0)
    return (pictures * enlarge(cast, pictures).exp()).clamp(0, 1)


def _pair_losses(maps: Tensor, truth: Tensor) -> dict[str, Tensor]:
    through, changed, unusable = maps.unbind(1)
    true_through, true_changed, true_unusable = truth.unbind(1)
    weight = (true_unusable < 0.5) * (1 - 0.8 * true_changed)
    error = (through - true_through.clamp(max=2)) * weight
    sure = (true_changed != UNSURE).float()
    missed = functional.binary_cross_entropy_with_logits(changed, true_changed, reduction="none")
    # One false mark spoils a frame, and one true mark saves it, so each frame's worst cells count.
    positive = true_changed == 1
    false_mark = (missed * (true_changed == 0)).flatten(1).topk(4).values.mean()
    best_mark = changed.masked_fill(~positive, -20).flatten(1).amax(1)
    unmarked = (functional.softplus(-best_mark) * (positive.sum((1, 2)) > 3)).mean()
    return {
        "map": 4 * error.abs().mean(),
        "density": 3 * (error.sum((1, 2)) / (weight.sum((1, 2)) + 1)).abs().mean(),
        "changed": 3 * (missed * sure).mean(),
        "worst": 0.08 * false_mark + 0.16 * unmarked,
        "unusable": 2 * functional.binary_cross_entropy_with_logits(unusable, true_unusable),
    }


def _lone_losses(logits: Tensor, density: Tensor) -> dict[str, Tensor]:
    smoky = (density > 0.01).float()
    return {
        "smoky": 0.3 * functional.binary_cross_entropy_with_logits(logits[:, 0], smoky),
        "lone": ((logits[:, 1].sigmoid() - density).abs() * smoky).mean(),
    }


if __name__ == "__main__":
    typer.run(train)
