"""LPIPS (Zhang and others, 2018), version 0.1 on VGG-16, without torchvision."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch.nn import functional

from desmoke.network.model import as_tensor
from smokekit.arrays import Mask, Picture
from smokekit.errors import SmokepairError
from smokekit.pretrained import IMAGENET_MEAN, IMAGENET_SPREAD, model_folder, require
from smokekit.torch_device import best_device, exclusive_use

LEAST_SIDE_PX = 16

_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_WIDTHS = (64, 128, 256, 512, 512)
_LINEAR_WEIGHTS = "torchmetrics/functional/image/lpips_models/vgg.pth"


class Lpips:
    """The published linear weights come with `torchmetrics`."""

    def __init__(self, backbone: str) -> None:
        """`backbone` is a model's name, its folder, or its safetensors file."""
        require("torchmetrics", "LPIPS")
        self._device = best_device()
        path = (
            Path(backbone)
            if Path(backbone).is_file()
            else model_folder(backbone) / "model.safetensors"
        )
        try:
            stored = load_file(path)
            self._blocks = [
                [
                    [
                        stored[f"features.{at}.{part}"].to(self._device)
                        for part in ("weight", "bias")
                    ]
                    for at in block
                ]
                for block in _BLOCKS
            ]
            if tuple(len(block[-1][1]) for block in self._blocks) != _WIDTHS:
                raise KeyError
        except (SafetensorError, KeyError) as error:
            raise SmokepairError(f"{backbone} does not hold VGG-16 as safetensors.") from error
        file = str(distribution("torchmetrics").locate_file(_LINEAR_WEIGHTS))
        linear = torch.load(file, self._device, weights_only=True)
        self._linear = [linear[f"lin{at}.model.1.weight"] for at in range(len(_BLOCKS))]

    def __call__(
        self, clean: Picture, others: list[Picture], usable: Mask | None = None
    ) -> list[float]:
        """Return each picture's distance from the clean one, whose features are made once."""
        usable = np.ones(clean.shape[:2], bool) if usable is None else usable
        with torch.inference_mode(), exclusive_use(self._device):
            known = self._features(clean)
            counted = torch.from_numpy(usable)[None, None].to(known[0])
            weights = [
                functional.adaptive_avg_pool2d(counted, (its.size(2), its.size(3))) for its in known
            ]
            seen = map(self._features, others)
            return [
                sum(
                    (functional.conv2d((ours - its) ** 2, linear) * weight).sum().item()
                    / weight.sum().item()
                    for ours, its, linear, weight in zip(
                        features, known, self._linear, weights, strict=True
                    )
                )
                for features in seen
            ]

    def _features(self, picture: Picture) -> list[torch.Tensor]:
        pixels = as_tensor(np.ascontiguousarray(picture[None]), self._device)
        mean, spread = (
            pixels.new_tensor(values)[:, None, None] for values in (IMAGENET_MEAN, IMAGENET_SPREAD)
        )
        features, found = (pixels - mean) / spread, list[torch.Tensor]()
        for block in self._blocks:
            features = functional.max_pool2d(features, 2) if found else features
            for weight, bias in block:
                features = functional.conv2d(features, weight, bias, padding=1).relu_()
            found.append(features / (features.square().sum(1, keepdim=True).sqrt() + 1e-10))
        return found
