"""The desmoking network: a body that sees the picture, and a head that undoes the imaging model."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from smokekit.arrays import Size
from smokekit.errors import SmokepairError
from smokekit.pretrained import IMAGENET_MEAN, IMAGENET_SPREAD, load_pretrained, require

STRIDE_PX = 32
"""The bodies take pictures whose sides are multiples of this; others are padded."""

_TYPICAL_SMOKE = 0.6
_SMALL_WIDTHS = (24, 40, 64, 96, 128)
_SHAPE_KEYS = (
    *("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"),
    *("image_size", "patch_size", "layer_norm_eps", "hidden_act", "qkv_bias"),
)


@dataclass(frozen=True)
class Design:
    """All that is needed to build a network again, and to show it pictures as training did."""

    transformer: dict[str, Any] | None
    """The backbone's shape, or None for the small body."""
    size: Size
    patches: bool
    """Whether it saw patches of `size` at full resolution, and not whole pictures scaled to it."""


class Head(nn.Module):
    """Regresses K (1 channel) and B (3). It starts as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(16, width // 4)
        self.mix, self.out = nn.Conv2d(width, hidden, 3, padding=1), nn.Conv2d(hidden, 4, 1)
        self.smoke = nn.Conv2d(3, 1, 3, padding=1, padding_mode="replicate")
        for tensor in (self.out.weight, self.out.bias, self.smoke.bias):
            nn.init.zeros_(tensor)  # type: ignore[arg-type]
        nn.init.constant_(self.smoke.weight, 1 / (27 * _TYPICAL_SMOKE))

    def forward(self, features: Tensor) -> Tensor:
        """Return maps of K, B and the smoke, in five channels and in full precision."""
        hidden = functional.relu(self.mix(features))
        with torch.autocast(features.device.type, enabled=False):
            raw = self.out(hidden.float())
            # K + 1 is 1/t, so it is kept above 0; and B = A·K, so it grows with K from the start.
            k = torch.expm1(raw[:, :1].clamp(-2, 3.5))
            b = raw[:, 1:] + _TYPICAL_SMOKE * k
            return torch.cat([k, b, self.smoke(b / (k + 1))], 1)


def restore(smoky: Tensor, maps: Tensor) -> tuple[Tensor, Tensor]:
    """Return J = K·I − B + I and the smoke map, from the head's maps at any size."""
    k, b, smoke = functional.interpolate(maps, smoky.shape[2:], mode="bilinear").split([1, 3, 1], 1)  # type: ignore[no-untyped-call]
    return k * smoky - b + smoky, smoke


def _block(width: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(width, width, 3, 1, 1), nn.GroupNorm(1, width), nn.SiLU())


class SmallBody(nn.Module):
    """A U-Net with a view of the whole picture, light enough to train on a CPU."""

    width = _SMALL_WIDTHS[1]

    def __init__(self) -> None:
        super().__init__()
        widths = _SMALL_WIDTHS
        self.stem = nn.Sequential(nn.Conv2d(5, widths[0], 4, 2, 1), nn.SiLU())
        steps = list(pairwise(widths))
        self.down = nn.ModuleList(
            nn.Sequential(nn.Conv2d(fine, coarse, 3, 2, 1), nn.SiLU()) for fine, coarse in steps
        )
        self.think = nn.ModuleList(_block(coarse) for _, coarse in steps)
        self.whole = nn.Sequential(
            nn.Conv2d(2 * widths[-1], 128, 1), nn.SiLU(), nn.Conv2d(128, widths[-1], 1)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps[:0:-1])
        self.merge = nn.ModuleList(_block(fine) for fine, _ in steps[:0:-1])

    def forward(self, pixels: Tensor) -> Tensor:
        """Return features at a quarter of the size."""
        # Smoke lifts the darkest channel and flattens texture, so both are given outright.
        grey = pixels.mean(1, keepdim=True)
        texture = grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
        cues = torch.cat(
            [pixels, pixels.amin(1, keepdim=True), functional.softsign(20 * texture)], 1
        )
        levels = [self.stem(cues.contiguous(memory_format=torch.channels_last))]
        for down, think in zip(self.down, self.think, strict=True):
            features = down(levels[-1])
            levels.append(features + think(features))
        features = levels.pop()
        pooled = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        features = features + self.whole(torch.cat(pooled, 1))
        for narrow, merge in zip(self.narrow, self.merge, strict=True):
            rising = functional.interpolate(narrow(features), scale_factor=2, mode="bilinear")
            features = levels.pop() + rising
            features = features + merge(features)
        return torch.as_tensor(features)


class TransformerBody(nn.Module):
    """A ViT, and a DPT decoder on the output of each quarter of its blocks."""

    def __init__(self, shape: dict[str, Any]) -> None:
        super().__init__()
        require("transformers", "The published network")
        from transformers import DPTConfig, ViTConfig, ViTModel
        from transformers.models.dpt.modeling_dpt import DPTNeck

        hidden, blocks = shape["hidden_size"], shape["num_hidden_layers"]
        self.width, self._patch = hidden // 3, shape["patch_size"]
        self._taps = [blocks * quarter // 4 for quarter in (1, 2, 3, 4)]
        self.backbone = ViTModel(ViTConfig(**shape), add_pooling_layer=False)
        sizes = [hidden // 8, hidden // 4, hidden // 2, hidden]
        decoder = DPTConfig(
            hidden_size=hidden, neck_hidden_sizes=sizes, fusion_hidden_size=self.width
        )
        self.neck = DPTNeck(decoder)
        # The libraries make these and never use them here, which several processes cannot abide.
        self.backbone.layernorm.requires_grad_(False)
        self.neck.fusion_stage.layers[0].residual_layer1.requires_grad_(False)

    def forward(self, pixels: Tensor) -> Tensor:
        """Return features at half the size."""
        states = self.backbone(
            pixels, interpolate_pos_encoding=True, output_hidden_states=True
        ).hidden_states
        rows, columns = (side // self._patch for side in pixels.shape[2:])
        return torch.as_tensor(self.neck([states[tap] for tap in self._taps], rows, columns)[-1])


class Network(nn.Module):
    """Takes (batch, 3, height, width) RGB from 0 to 1, and returns the head's maps."""

    mean: Tensor
    spread: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.body = TransformerBody(design.transformer) if design.transformer else SmallBody()
        self.head = Head(self.body.width)
        for name, values in (("mean", IMAGENET_MEAN), ("spread", IMAGENET_SPREAD)):
            self.register_buffer(name, torch.tensor(values)[:, None, None], persistent=False)

    def forward(self, smoky: Tensor) -> Tensor:
        """Return maps that span the picture."""
        rows, columns = smoky.shape[2:]
        spare = 0, -columns % STRIDE_PX, 0, -rows % STRIDE_PX
        padded = functional.pad((smoky - self.mean) / self.spread, spare, "replicate")
        maps: Tensor = self.head(self.body(padded))
        if any(spare):
            maps = functional.interpolate(maps, padded.shape[2:], mode="bilinear")[
                ..., :rows, :columns
            ]
        return maps


def pretrained_network(backbone: str, size: Size, patches: bool) -> Network:
    """Return the published network, with a masked autoencoder's or any ViT's weights."""
    require("transformers", "The published network")
    from transformers import ViTModel

    # `ViTMAEModel` would shuffle the patches, even with nothing masked.
    loaded = load_pretrained(ViTModel, backbone, add_pooling_layer=False)
    shape = {key: getattr(loaded.config, key) for key in _SHAPE_KEYS}
    if shape["num_hidden_layers"] < 4 or shape["patch_size"] != 16:
        raise SmokepairError(f"{backbone} is not a ViT of four blocks or more, with 16 px patches.")
    network = Network(Design(shape, size, patches))
    assert isinstance(network.body, TransformerBody)
    network.body.backbone.load_state_dict(loaded.state_dict())
    return network


def as_tensor(pictures: Any, device: str | torch.device) -> Tensor:
    """Turn (batch, height, width, 3) BGR bytes into what the network takes."""
    return torch.from_numpy(pictures).to(device).flip(3).permute(0, 3, 1, 2).float().div_(255)
