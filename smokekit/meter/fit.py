"""The physical fit. Smoke scales a scene's texture by t, so t is the slope of smoky on clean.

Either picture may be the smoky one, so everything is worked out both ways. Maps with two channels
hold the frame's figure and then the reference's.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from smokekit.imaging.model import WHITEST

FINE_CHANNELS = 4
COLOUR_CHANNELS = 9
CELL_CHANNELS = 54

# The variance of texture too faint to tell from noise, with pixel values from 0 to 1.
_FAINT = (0.7 / 255) ** 2


@dataclass(frozen=True)
class Fit:
    """The fit's answer, and its workings for the network to judge."""

    slopes: Tensor
    """(batch, 2, height / 4, width / 4): t by the fit alone."""
    lifts: Tensor
    """The same shape: how much of the way to white each picture lies beyond the other."""
    fine: Tensor
    """(batch, FINE_CHANNELS, height, width): both textures, and how they differ."""
    colours: Tensor
    """(batch, COLOUR_CHANNELS, height / 2, width / 2): both pictures, and how they differ."""
    cells: Tensor
    """(batch, CELL_CHANNELS, height / 4, width / 4): slopes, energies, blacks and colours."""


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


def _around(maps: Tensor) -> Tensor:
    """Return the mean of each 3×3 block."""
    padded = functional.pad(maps, (1, 1, 1, 1), "replicate")
    rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]).div_(9)


def split_texture(level: Tensor) -> tuple[Tensor, Tensor]:
    """Return a picture's finest texture, and the rest of it at half the size."""
    coarse = _halve(level)
    return level - enlarge(coarse, level), coarse


def _slopes(moments: Tensor, fallback: Tensor | float, doubt: float) -> Tensor:
    """Return the slopes that the moments give, drawn to `fallback` where texture is faint."""
    return ((moments[:, :1] + doubt * fallback) / (moments[:, 1:] + doubt)).clamp(-0.5, 2.0)


def fit_transmission(frames: Tensor, references: Tensor) -> Fit:
    """Fit (batch, 3, height, width) frames, 0 to 1, to as many references."""
    level = torch.cat([luma(frames), luma(references)], 1)
    brightening = level[:, :1] - level[:, 1:]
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
    capped = both / (1 + both[:, 1:].amax(1, keepdim=True) / (60 * _FAINT))
    whole = _slopes(capped.mean((2, 3), keepdim=True), 1.0, 1e-9)
    wide = _slopes(enlarge(_around(_halve(_halve(capped))), both), whole, _FAINT)
    slopes = _slopes(_around(capped), wide, 6 * _FAINT)
    slope = slopes[:, :1]

    cells = [_squash(torch.cat([slopes, wide, whole.expand_as(slopes)], 1) - 1, 0.4)]
    for band in bands:
        left_over = band[:, 2:] - 2 * slope * band[:, :1] + slope**2 * band[:, 1:2]
        energies = torch.cat([band[:, 1:], left_over.clamp_min(0)], 1)
        cells.append(1.5 * (_slopes(band, slopes, _FAINT) - slopes))
        cells.append(0.3 * torch.log(0.1 + energies / _FAINT) - 0.3)
    # Lost focus takes the finest texture first, where smoke takes all alike.
    fine_slopes, coarse_slopes = (_slopes(_around(bands[at]), wide, _FAINT) for at in (0, 2))
    cells.append(2 * (fine_slopes - coarse_slopes) / (coarse_slopes.abs() + 0.15))

    halves = _halve(frames), _halve(references)
    smoky_colour, clean_colour = (_halve(half) for half in halves)
    change = smoky_colour - clean_colour
    room = WHITEST / 255
    lifts = torch.cat(
        [
            (change.clamp_min(0) / (room - clean_colour)).mean(1, keepdim=True),
            ((-change).clamp_min(0) / (room - smoky_colour)).mean(1, keepdim=True),
        ],
        1,
    )
    # Light scales a picture, and smoke also adds to it.
    added = smoky_colour - slope * clean_colour
    taken = luma(clean_colour) - slopes[:, 1:] * luma(smoky_colour)
    ratio = ((smoky_colour + 0.02) / (clean_colour + 0.02)).log()
    darkest = torch.cat(
        [colour.amin(1, keepdim=True) for colour in (smoky_colour, clean_colour)], 1
    )
    blacks = enlarge(-functional.max_pool2d(-darkest, 4), darkest)
    cells += [
        _squash(added, 0.15),
        _squash(torch.cat([taken, luma(smoky_colour) - wide[:, :1] * luma(clean_colour)], 1), 0.1),
        _squash(change, 0.03),
        _squash(ratio, 0.25),
        _squash(ratio - _around(ratio), 0.03),
        _squash(lifts, 0.2),
        _squash(blacks[:, :1] - blacks[:, 1:], 0.03),
        (blacks + 0.02).log() / 1.5 + 1,
        _squash(luma(change).mean((2, 3), keepdim=True), 0.03).expand_as(slope),
        _squash(luma(change - _around(change)), 0.01),
    ]
    trust = _around(both[:, 1:2])
    trust = trust / (trust + 10 * _FAINT)
    cells.append(_unlike_smoke(smoky_colour, clean_colour, slope, trust, 1.0))
    # The same in linear light, for which the square is near enough.
    grey, clean_grey = luma(smoky_colour) + 0.04, luma(clean_colour) + 0.04
    squares = smoky_colour * smoky_colour, clean_colour * clean_colour
    linear_slope = (slope * grey / clean_grey).clamp(0.0, 1.5)
    cells.append(_unlike_smoke(*squares, linear_slope, trust, 0.5 / grey))
    unexplained = textures[0][:, :1] - enlarge(slope, frames) * textures[0][:, 1:]
    fine = _squash(torch.cat([textures[0], unexplained, 0.2 * brightening], 1), 0.015)
    colours = torch.cat([4 * halves[0] - 2, 4 * halves[1] - 2], 1)
    colours = torch.cat([colours, _squash(halves[0] - halves[1], 0.08)], 1)
    return Fit(slopes, lifts, fine, colours, torch.cat(cells, 1))


def _unlike_smoke(
    smoky: Tensor, clean: Tensor, slope: Tensor, trust: Tensor, to_levels: Tensor | float
) -> Tensor:
    """Return five maps of what smoke of one colour does not explain.

    Such smoke moves each place's colour straight towards its own, as far as it weakens the texture.
    Sun under it, or an object, leaves that line or goes another distance.
    """
    lost = (1 - slope).clamp_min(0)
    votes = trust * lost
    light = ((votes * (smoky - slope * clean)).mean((2, 3), keepdim=True) + 0.7e-4) / (
        (votes * lost).mean((2, 3), keepdim=True) + 1e-4
    )
    way, gone = light - clean, smoky - clean
    share = (way * gone).sum(1, keepdim=True) / ((way * way).sum(1, keepdim=True) + 1e-3)
    aside = (gone - share * way) * to_levels
    short = luma(gone - (1 - slope) * way) * to_levels
    return torch.cat([_squash(aside, 0.025), _squash(short, 0.06), _squash(share - lost, 0.2)], 1)


def _squash(values: Tensor, knee: float) -> Tensor:
    return values.div(values.abs().add_(knee)).mul_(2)
