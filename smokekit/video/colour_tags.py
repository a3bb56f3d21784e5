"""HDR and wide-gamut pictures, as their tags describe them, brought to BT.709."""

import threading
from fractions import Fraction
from functools import cache

import av
import numpy as np

from smokekit.arrays import Field, Picture

_BT709, _HLG = 1, 18
_WHITE_NITS, _PEAK_NITS = 203, 1000
_TILE = (256, 512)
_lock = threading.Lock()


@cache
def _graph(transfer: int, primaries: int) -> av.filter.Graph:
    """Return the filter for some tags. It takes a second to set up, and again for a new size."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=_TILE[1], height=_TILE[0], format=av.VideoFormat("rgb48le"), time_base=Fraction(1)
    )
    scale = graph.add(
        "scale",
        f"in_transfer={transfer or _BT709}:in_primaries={primaries or _BT709}:"
        "out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric",
    )
    graph.link_nodes(source, scale, graph.add("format", "rgb48le"), graph.add("buffersink"))
    graph.configure()
    return graph


@cache
def _hlg_curve() -> Field:
    """Return each HLG value on an ordinary curve, with HDR's reference white as white.

    The display's gamma of 1.2 is applied to each colour, as zimg does. FFmpeg applies it to the
    luminance, which gives paler colours than an ordinary camera records of the same scene.
    """
    signal, a = np.linspace(0, 1, 1 << 16), 0.17883277  # The constants are from ITU-R BT.2100.
    upper = (np.exp((signal - 0.5) / a) * 4 * a + 1 - 4 * a) / 12
    shown = _PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2 / _WHITE_NITS
    return np.asarray(np.rint(0xFFFF * shown.clip(0, 1) ** (1 / 2.4)), np.uint16)


def to_bt709(rgb: Field, transfer: int, primaries: int) -> Picture:
    """Return 16-bit RGB as 8-bit BGR. Pixels go through in tiles, so one filter fits any size."""
    if transfer == _HLG:
        rgb, transfer = _hlg_curve()[rgb], 0
    pixels, per_tile = rgb.reshape(-1, 3), _TILE[0] * _TILE[1]
    tiles = np.pad(pixels, ((0, -len(pixels) % per_tile), (0, 0))).reshape(-1, *_TILE, 3)
    with _lock:
        graph = _graph(transfer, primaries)
        for tile in tiles:
            graph.push(av.VideoFrame.from_ndarray(tile, "rgb48le"))
            tile[:] = graph.vpull().to_ndarray()
    converted = tiles.reshape(-1, 3)[: len(pixels), ::-1] >> 8
    return np.asarray(converted, np.uint8).reshape(rgb.shape)
