"""Reading any picture file as an ordinary picture."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from smokekit.arrays import Picture, Size, size_of
from smokekit.parallel import in_order
from smokekit.video.colour_tags import to_bt709
from smokekit.video.conversion import Conversion, bits_in_use
from smokekit.video.errors import VideoError
from smokekit.video.listing import list_files
from smokekit.video.pictures.header import PictureHeader, read_header
from smokekit.video.pictures.profiles import to_srgb
from smokekit.video.pictures.samples import read_samples


def read_picture(path: Path, used_bits: int | None = None) -> Picture:
    """Return a file of one picture upright, as 8-bit BGR.

    How many bits of a 16-bit picture are in use is by default judged from all those like it in its
    folder.
    """
    header = read_header(path)
    if header.pages > 1 or header.animated:
        raise VideoError(f"{path} holds several pictures, and one is needed here.")
    if used_bits is None and header.conversion.used_bits == 16:
        changed_ns = max(path.parent.stat().st_mtime_ns, path.stat().st_mtime_ns)
        used_bits = _bits_in_folder(path.parent, path.suffix.lower(), header.size, changed_ns)
    return read_page(path, header, 0, used_bits or 16)


def read_page(path: Path, header: PictureHeader, page: int, used_bits: int) -> Picture:
    """Return one page of a file. `used_bits` counts only if the header does not state them."""
    conversion, samples = header.conversion, read_samples(path, header, page)
    bits = conversion.used_bits if conversion.used_bits < 16 else used_bits
    if conversion.transfer or conversion.primaries:
        deep = samples[..., ::-1].astype(np.uint16) << 16 - bits
        samples = to_bt709(deep, conversion.transfer, conversion.primaries)
    elif samples.dtype != np.uint8:
        samples = np.minimum(samples >> bits - 8, 255).astype(np.uint8)
    if conversion.pixel_aspect != 1 and size_of(samples) != header.size:
        samples = cv2.resize(samples, header.size, interpolation=cv2.INTER_LANCZOS4)
    return to_srgb(samples, header.profile)


def shared_conversion(files: Sequence[tuple[Path, PictureHeader]]) -> Conversion:
    """Return the one conversion for some files. Those of 16 bits are decoded to see their use."""
    conversions = [header.conversion for _, header in files]
    deepest = max(conversions, key=lambda conversion: conversion.used_bits)
    shared = replace(
        max(conversions, key=lambda conversion: len(conversion.steps())),
        stored_bits=deepest.stored_bits,
        used_bits=deepest.used_bits,
    )
    if shared.used_bits < 16:
        return shared
    pages = (
        partial(_bits_of_page, path, header, page)
        for path, header in files
        if header.conversion.used_bits == 16
        for page in range(header.pages)
    )
    bits = 8
    with closing(in_order(pages)) as each_page:
        for used in each_page:
            if (bits := max(bits, used)) == 16:
                break
    return replace(shared, used_bits=bits)


def readable_headers(paths: Sequence[Path]) -> dict[Path, PictureHeader]:
    """Return the headers of some files. A bad file is passed over, and named when it is read."""
    headers = {}
    for path in paths:
        with suppress(VideoError, OSError):
            headers[path] = read_header(path)
    return headers


def used_bits_of(paths: Sequence[Path], size: Size | None = None) -> int:
    """Return how many bits are in use in some files, or in those of them that have one size."""
    files = [file for file in readable_headers(paths).items() if size in (None, file[1].size)]
    return shared_conversion(files).used_bits if files else 16


@lru_cache(16)
def _bits_in_folder(folder: Path, suffix: str, size: Size, changed_ns: int) -> int:
    return used_bits_of(list_files(folder, {suffix}), size)


def _bits_of_page(path: Path, header: PictureHeader, page: int) -> int:
    try:
        return bits_in_use(read_samples(path, header, page))
    except VideoError:  # It becomes a corrupt frame.
        return 8
