"""Selection: a pure function from measurements, settings and decisions to verdicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from curate.project.records import MAP_SIZE, FrameId, Measurement, Origin, Reason, Status, Verdict
from curate.select import context
from curate.select.checks import dropped, failure, is_clear, is_realigned
from curate.select.settings import Settings, band_centre, band_of
from smokekit.arrays import Field

_BAND_CORE = 0.016  # This near its centre, a frame is in its band even allowing for meter error.


def select(
    take_id: int, frames: Sequence[Measurement], settings: Settings, by_hand: Mapping[int, bool]
) -> dict[int, Verdict]:
    """Return a verdict for each of a take's frames, which come in order."""
    sampled = [frame for frame in frames if frame.origin is not Origin.MANUAL]
    if frames and frames[0].source_file:
        checked = {frame.ordinal: _check_ready_made(frame, settings) for frame in frames}
        verdicts = {one.ordinal: _allowing(one, checked[one.ordinal], settings) for one in frames}
    else:
        checked = _check(sampled, settings)
        verdicts = _thin_out(sampled, checked, settings)
    if len(sampled) < len(frames):
        # Inserted frames are judged among the others, but leave the others' verdicts alone.
        checked = _check(frames, settings) | checked
    references = {frame.reference for frame in frames}
    for frame in frames:
        problem, keep = checked[frame.ordinal], by_hand.get(frame.ordinal)
        if FrameId(take_id, frame.ordinal) in references:
            verdicts[frame.ordinal] = Verdict(Status.REFERENCE)
        elif keep is False:
            verdicts[frame.ordinal] = dropped(Reason.MANUAL, "dropped by hand")
        elif keep and frame.reference and frame.density is not None:
            detail = f"kept by hand, although {problem.detail}" if problem else "kept by hand"
            failed = problem.reason if problem else None
            verdicts[frame.ordinal] = Verdict(Status.KEPT, None, detail, failed)
        elif frame.ordinal not in verdicts:
            verdicts[frame.ordinal] = problem or dropped(Reason.MANUAL, "not kept")
        elif verdicts[frame.ordinal] == Verdict(Status.KEPT) and is_realigned(frame, settings):
            detail = f"re-aligned by {frame.shift_px:.1f} px"
            verdicts[frame.ordinal] = Verdict(Status.KEPT, None, detail)
    return verdicts


def central_band(density: float | None) -> int | None:
    """Return the band that a density is safely inside, if any."""
    band = None if density is None else band_of(density)
    if density is None or band is None or abs(density - band_centre(band)) > _BAND_CORE:
        return None
    return band


def hash_distance(one: int, other: int) -> int:
    """Return the number of bits in which two perceptual hashes differ."""
    return ((one ^ other) & (2**64 - 1)).bit_count()


def _check(frames: Sequence[Measurement], settings: Settings) -> dict[int, Verdict | None]:
    verdicts = [failure(frame, settings) or _clearness(frame, settings) for frame in frames]
    context.doubt_hidden_changes(frames, verdicts)
    context.doubt_thick_frames(frames, verdicts, settings)
    context.doubt_false_smoke(frames, verdicts)
    return {frame.ordinal: verdict for frame, verdict in zip(frames, verdicts, strict=True)}


def _check_ready_made(frame: Measurement, settings: Settings) -> Verdict | None:
    """Judge an imported pair, which has no neighbours in time."""
    if frame.twin:
        return dropped(Reason.REDUNDANT, f"it is the same picture as {frame.twin}")
    return failure(frame, settings) or _clearness(frame, settings)


def _clearness(frame: Measurement, settings: Settings) -> Verdict | None:
    if not is_clear(frame, settings):
        return None
    detail = f"density {frame.density:.2f} is under {settings.clear_below:.2f}, with no plume"
    return dropped(Reason.CLEAR, detail)


def _allowing(frame: Measurement, problem: Verdict | None, settings: Settings) -> Verdict:
    """Keep an imported pair that is faint, or has a small change, but name the check."""
    if problem is None:
        return Verdict(Status.KEPT)
    lenient = replace(
        settings,
        changed_share=settings.paired_changed_share,
        warp_px=min(2 * settings.warp_px, 100),
    )
    if problem.reason in (Reason.CHANGED, Reason.CLEAR) and not failure(frame, lenient):
        return Verdict(Status.KEPT, None, f"kept, although {problem.detail}", problem.reason)
    return problem


def _thin_out(
    frames: Sequence[Measurement], checked: Mapping[int, Verdict | None], settings: Settings
) -> dict[int, Verdict]:
    verdicts: dict[int, Verdict] = {}
    last: Measurement | None = None
    bands: set[int | None] = {None}
    central = set(bands)
    for frame in frames:
        verdict = checked[frame.ordinal]
        if verdict is None:
            band, core = band_of(frame.density or 0), central_band(frame.density)
            if last and band in bands and core in central:
                verdict = _redundancy(frame, last, settings)
            if verdict is None:
                last, verdict = frame, Verdict(Status.KEPT)
                bands, central = bands | {band}, central | {core}
        verdicts[frame.ordinal] = verdict
    return verdicts


def map_change(one: Measurement, other: Measurement) -> Field:
    """Return the second frame's transmission map less the first's."""
    first, second = (np.frombuffer(frame.transmission, np.uint8) for frame in (one, other))
    return (second.astype(np.float32) - first).reshape(MAP_SIZE[::-1]) / np.float32(255)


def _redundancy(frame: Measurement, last: Measurement, settings: Settings) -> Verdict | None:
    bits = hash_distance(frame.phash, last.phash)
    if frame.reference != last.reference or bits > settings.hash_bits:
        return None
    change = map_change(last, frame)
    rows = (padded := np.pad(change, 1, "reflect"))[:-2] + padded[1:-1] + padded[2:]
    overall, local = (
        np.abs(change).mean(),
        np.abs(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]).max() / 9,
    )
    # Thin smoke and thick smoke both leave the map less room to vary.
    density = frame.density or 0
    limit = settings.map_difference * max(0.5, 2 * math.sqrt(density * (1 - density)))
    if overall > limit or local > 5 * limit:
        return None
    detail = (
        f"like frame {last.ordinal}: transmission differs by {overall:.3f}, hash by {bits} bits"
    )
    return dropped(Reason.REDUNDANT, detail)
