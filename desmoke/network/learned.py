"""Running a trained network on pictures of any size."""

import math
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from desmoke.network.model import STRIDE_PX, Network, as_tensor, restore
from smokekit.arrays import Picture, Size, size_of
from smokekit.torch_device import exclusive_use

_PIXELS_AT_ONCE = 400_000


class Learned:
    """Shows the network pictures as it was trained on them, and restores them at full size."""

    def __init__(self, network: Network) -> None:
        self._network, self._device = network, network.mean.device

    def __call__(self, picture: Picture) -> tuple[Picture, Picture]:
        """Return the clean picture and the smoke map."""
        with torch.inference_mode(), exclusive_use(self._device.type):
            return self._restore(picture)

    def _restore(self, picture: Picture) -> tuple[Picture, Picture]:
        smoky, design = as_tensor(picture[None], self._device), self._network.design
        with torch.autocast(self._device.type, enabled=self._device.type == "cuda"):
            if design.patches:
                maps = self._by_patches(smoky, design.size[0])
            else:
                size = _working_size(size_of(picture), design.size)
                small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
                maps = self._network(as_tensor(small[None], self._device))
        clean, smoke = (
            result[0].mul(255).round_().clamp_(0, 255).byte() for result in restore(smoky, maps)
        )
        return clean.flip(0).permute(1, 2, 0).contiguous().cpu().numpy(), smoke[0].cpu().numpy()

    def _by_patches(self, smoky: Tensor, side: int) -> Tensor:
        """Return the maps of overlapping patches, each faded out towards its edges."""
        shape = [min(side, whole) for whole in smoky.shape[2:]]
        starts = (
            np.linspace(0, whole - part, math.ceil((whole - part) / (0.6 * part)) + 1)
            .round()
            .astype(int)
            for whole, part in zip(smoky.shape[2:], shape, strict=True)
        )
        places = [
            (..., slice(y, y + shape[0]), slice(x, x + shape[1])) for y, x in product(*starts)
        ]
        fade = torch.outer(*(torch.hann_window(part + 2, False)[1:-1] for part in shape)).to(smoky)
        total, weight = smoky.new_zeros(1, 5, *smoky.shape[2:]), smoky.new_zeros(smoky.shape[2:])
        at_once = max(1, _PIXELS_AT_ONCE // side**2)
        for first in range(0, len(places), at_once):
            some = places[first : first + at_once]
            maps = self._network(torch.cat([smoky[place] for place in some]))
            for place, tile in zip(
                some, functional.interpolate(maps, shape, mode="bilinear"), strict=True
            ):
                total[place] += fade * tile
                weight[place] += fade
        return total / weight


def _working_size(size: Size, trained: Size) -> Size:
    """Return a size of about the picture's shape, and about the area that training used."""
    scale = math.sqrt(trained[0] * trained[1] / (size[0] * size[1]))
    width, height = (STRIDE_PX * max(1, round(side * scale / STRIDE_PX)) for side in size)
    return width, height
