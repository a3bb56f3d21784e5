"""The physical fit. Smoke scales a scene's texture by t, so t is the slope of smoky on clean."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

FINE_CHANNELS = 3
CELL_CHANNELS = 23

# The variance of texture too faint to tell from noise, with pixel values from 0 to 1.
_FAINT = (0.7 / 255) ** 2


@dataclass(frozen=True)
class Fit:
    """The fit's answer, and its workings for the network to judge."""

    slope: Tensor
    """(batch, 1, height / 4, width / 4): t by the fit alone."""
    fine: Tensor
    """(batch, FINE_CHANNELS, height, width): both textures and what the slope leaves over."""
    colours: Tensor
    """(batch, 6, height / 2, width / 2): the frame and the reference."""
    cells: Tensor
    """(batch, CELL_CHANNELS, height / 4, width / 4): slopes, energies and colours."""


def enlarge(maps: Tensor, like: Tensor) -> Tensor:
    """Resize a batch of maps to the height and width of `like`."""
    return functional.interpolate(maps, like.shape[2:], mode="bilinear")


def luma(pictures: Tensor) -> Tensor:
    """Return the brightness of (batch, 3, height, width) BGR pictures."""
    blue, green, red = pictures.chunk(3, 1)
    return (0.114 * blue).add_(green, alpha=0.587).add_(red, alpha=0.299)


def _halve(maps: Tensor) -> Tensor:
    # On a CPU this is several times faster than avg_pool2d.
    rows = maps[:, :, ::2] + maps[:, :, 1::2]
    return (rows[..., ::2] + rows[..., 1::2]).mul_(0.25)


def split_texture(level: Tensor) -> tuple[Tensor, Tensor]:
    """Return a picture's finest texture, and the rest of it at half the size."""
    coarse = _halve(level)
    return level - enlarge(coarse, level), coarse


def _blend(moments: Tensor, fallback: Tensor, doubt: Tensor | float) -> Tensor:
    """Return the slope that the moments give, drawn to `fallback` where texture is faint."""
    return ((moments[:, :1] + doubt * fallback) / (moments[:, 1:2] + doubt)).clamp(-0.5, 2)


def fit_transmission(frames: Tensor, references: Tensor) -> Fit:
    """Fit (batch, 3, height, width) frames, 0 to 1, to as many references."""
    level = torch.cat([luma(frames), luma(references)], 1)
    textures, bands = [], []
    for halvings in (2, 1, 0):
        texture, level = split_texture(level)
        smoky, clean = texture[:, :1], texture[:, 1:]
        products = [smoky * clean, clean * clean, smoky * smoky]
        for _ in range(halvings):
            products = [_halve(product) for product in products]
        textures.append(texture)
        bands.append(torch.cat(products, 1))

    both = bands[0] + bands[1]
    # A few highlights would outvote the rest of the picture, so a cell's vote is capped.
    capped = both / (1 + both[:, 1:2] / (60 * _FAINT))
    whole = _blend(capped.mean((2, 3), keepdim=True), torch.ones_like(both[:, :1, :1, :1]), 1e-9)
    regional = functional.avg_pool2d(_halve(_halve(capped)), 3, 1, 1)
    wide = _blend(enlarge(regional, both), whole, _FAINT)
    slope = _blend(functional.avg_pool2d(capped, 3, 1, 1), wide, 6 * _FAINT)

    cells = [slope, wide, whole.expand_as(slope)]
    for band in bands:
        left_over = band[:, 2:] - 2 * slope * band[:, :1] + slope**2 * band[:, 1:2]
        energies = torch.cat([band[:, 1:], left_over.clamp_min(0)], 1)
        cells += [_blend(band, slope, _FAINT), 0.25 * torch.log(0.1 + energies / _FAINT)]
    colours = torch.cat([_halve(frames), _halve(references)], 1)
    smoky_colour, clean_colour = _halve(colours).chunk(2, 1)
    added = smoky_colour - slope * clean_colour
    change = smoky_colour - clean_colour
    cells += [2 * added, _squash(change, 0.04), (0.02 + luma(smoky_colour)).log() / 2]
    cells.append((0.02 + luma(clean_colour)).log() / 2)

    unexplained = textures[0][:, :1] - enlarge(slope, frames) * textures[0][:, 1:]
    fine = _squash(torch.cat([textures[0], unexplained], 1), 0.015)
    return Fit(slope, fine, 4 * colours - 2, torch.cat(cells, 1))


def _squash(values: Tensor, knee: float) -> Tensor:
    return values.div(values.abs().add_(knee)).mul_(2)
