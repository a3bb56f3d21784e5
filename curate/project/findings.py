"""Where each finding lies in a frame: a map of `Finding` flags for each eye."""

import zlib
from collections.abc import Iterable

from safetensors.numpy import load, save

from curate.project.records import FrameId, Origin, SelectedFrame
from smokekit.arrays import Mask, Picture
from smokekit.meter.reading import Finding


def pack_findings(cells: Picture) -> bytes:
    """Return (eyes, rows, columns) flags as they are stored."""
    return zlib.compress(save({"findings": cells}), 1)


def unpack_findings(data: bytes | None) -> Picture | None:
    """Return the flags, or None for a frame that was read against no reference."""
    return load(zlib.decompress(data))["findings"] if data else None


def masked_cells(frames: Iterable[SelectedFrame]) -> dict[FrameId | None, Mask]:
    """Return, for each reference that has any, the cells of each eye that are no ground truth."""
    # A frame that was inserted into a reviewed take has no say in its mask.
    ranked = sorted(frames, key=lambda frame: frame.origin != Origin.MANUAL)
    stored = {frame.reference: frame.findings for frame in ranked if frame.findings}
    return {key: mask for key, data in stored.items() if (mask := mask_in(data)) is not None}


def mask_in(data: bytes | None) -> Mask | None:
    """Return the masked cells among some stored findings, if there are any."""
    findings = unpack_findings(data)
    masked = None if findings is None else Finding.MASKED.cells(findings)
    return masked if masked is not None and masked.any() else None
