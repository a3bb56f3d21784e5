"""The meter's learned parts: one network for a frame with its reference, one for a frame alone."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from smokekit.meter.fit import (
    CELL_CHANNELS,
    COLOUR_CHANNELS,
    FINE_CHANNELS,
    enlarge,
    fit_transmission,
    luma,
    split_texture,
)
from smokekit.meter.maps import Map


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1), nn.ReLU(inplace=True))


def _packed(maps: Tensor) -> Tensor:
    return maps.contiguous(memory_format=torch.channels_last)


def as_batch(pictures: Tensor) -> Tensor:
    """Turn (batch, height, width, 3) bytes into (batch, 3, height, width) values from 0 to 1."""
    return pictures.permute(0, 3, 1, 2).contiguous().float().div_(255)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_layer(width, width), nn.Conv2d(width, width, 3, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.branch(features))


class _Rise(nn.Module):
    """Brings coarse features up into finer ones."""

    def __init__(self, coarse: int, fine: int, kernel: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(coarse, fine, 1)
        self.mix = nn.Sequential(nn.Conv2d(fine, fine, kernel, 1, kernel // 2), nn.ReLU(True))

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        merged = fine + enlarge(self.narrow(coarse), fine)
        return torch.add(merged, self.mix(merged))


class PairNetwork(nn.Module):
    """Names each difference between two pictures, and corrects the fit where it is smoke."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Conv2d(FINE_CHANNELS, 32, 4, 4)
        self.colours = nn.Conv2d(COLOUR_CHANNELS, 32, 2, 2)
        self.cells = nn.Conv2d(CELL_CHANNELS, 32, 1)
        self.first = _layer(32, 32)
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(32, 48, 2), _layer(48, 48)),
                nn.Sequential(_layer(48, 64, 2), _Residual(64)),
                nn.Sequential(_layer(64, 96, 2), _Residual(96)),
            ]
        )
        self.whole = nn.Sequential(nn.Conv2d(192, 96, 1), nn.ReLU(), nn.Conv2d(96, 96, 1))
        self.up = nn.ModuleList([_Rise(96, 64, 3), _Rise(64, 48, 3), _Rise(48, 32, 1)])
        self.head = nn.Conv2d(32, len(Map) + 4, 1)

    def forward(self, frames: Tensor, references: Tensor) -> Tensor:
        """Return each `Map`, with logits for the chances."""
        with torch.no_grad():
            fit = fit_transmission(frames, references)
        stem = self.cells(_packed(fit.cells)) + self.colours(_packed(fit.colours))
        stem += self.fine(_packed(fit.fine))
        levels = [self.first(functional.relu(stem))]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        pooled = [features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)]
        features = features + self.whole(torch.cat(pooled, 1))
        for up in self.up:
            features = up(features, levels.pop())
        maps = self.head(features).contiguous()
        # The network says how far to trust each of the two physical figures, and adds the rest.
        lost = (1 - fit.slopes).clamp(0, 1)
        lifted = (fit.lifts - lost).clamp_min(0)
        trust = 1 + maps[:, len(Map) :]
        opacities = trust[:, :2] * lost + trust[:, 2:] * lifted + 0.2 * maps[:, : Map.SMOKE]
        return torch.cat([opacities, 3 * maps[:, Map.SMOKE : len(Map)]], 1)


class SingleFrameNetwork(nn.Module):
    """Judges smoke from one frame: by its veiled blacks, washed-out colour and lost texture."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(7, 24, 4, 4),
            nn.ReLU(),
            _layer(24, 32, 2),
            _layer(32, 48, 2),
            _layer(48, 64, 2),
        )
        self.head = nn.Sequential(nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, frames: Tensor) -> Tensor:
        """Return two logits a frame: that there is smoke, and its density if there is."""
        darkest, brightest = frames.amin(1, keepdim=True), frames.amax(1, keepdim=True)
        texture = split_texture(luma(frames))[0]
        blueness = (frames[:, :1] - frames[:, 1:2]) / (brightest + 0.05)
        cues = [
            4 * frames - 2,
            torch.log(darkest + 0.02) + 1.5,
            3 * (brightest - darkest) / (brightest + 0.05) - 1,
            5 * blueness,
            2 * functional.softsign(texture / 0.015),
        ]
        features = self.body(_packed(torch.cat(cues, 1)))
        pooled = torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1)
        logits: Tensor = self.head(pooled)
        return logits


class Networks(nn.Module):
    """Both networks, as they are stored."""

    def __init__(self) -> None:
        super().__init__()
        self.pair = PairNetwork()
        self.single_frame = SingleFrameNetwork()


class _PairOnBytes(nn.Module):
    def __init__(self, network: PairNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor, references: Tensor) -> Tensor:
        maps = self.network(as_batch(frames), as_batch(references))
        return torch.cat([maps[:, : int(Map.SMOKE)], maps[:, int(Map.SMOKE) :].sigmoid()], 1)


class _SingleFrameOnBytes(nn.Module):
    def __init__(self, network: SingleFrameNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor) -> Tensor:
        return torch.as_tensor(self.network(as_batch(frames)).sigmoid().prod(1))


def on_bytes(weights: Path) -> dict[str, nn.Module]:
    """Return the stored networks as they are run: from pictures' bytes to amounts and chances."""
    networks = Networks()
    networks.load_state_dict(load_file(weights))
    return {
        "pair": _PairOnBytes(networks.pair).eval(),
        "single_frame": _SingleFrameOnBytes(networks.single_frame).eval(),
    }
