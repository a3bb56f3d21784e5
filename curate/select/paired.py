"""Selection for pairs that were imported ready-made, and so have no neighbours in time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from curate.project.records import Origin, Reason, Status, Verdict
from curate.select.checks.frame_checks import dropped, failure, own_verdict
from curate.select.comparison import Comparer, Comparison
from curate.select.result import Selection, overlay_chance, selected
from curate.select.settings import Settings

_PAIRED_LIGHT_SHARE = 0.3  # From the surgical pairs.


def select_pairs(comparer: Comparer, settings: Settings, listed: Sequence[Any]) -> Selection:
    """Judge each picture against the clean one that it came with."""
    comparer.alone(range(len(listed)))
    frames = []
    for clean, run in groupby(range(len(listed)), lambda at: listed[at]["clean"]):
        frames += comparer.against(list(run), comparer.own(clean))
    verdicts = [_verdict(frame, listed, settings) for frame in frames]
    return Selection(
        [
            selected(*judged, settings, Origin.INTERVAL)
            for judged in zip(frames, verdicts, strict=True)
        ],
        overlay_chance=overlay_chance(frames),
    )


def _verdict(frame: Comparison, listed: Sequence[dict[str, Any]], settings: Settings) -> Verdict:
    """Keep a pair that is faint, or has a small change, but name the check."""
    entry = listed[frame.ordinal]
    clean = listed[entry["clean"]]
    if entry["clean"] == frame.ordinal:
        return Verdict(Status.REFERENCE)
    if twin := clean["file"] if entry["sha256"] == clean["sha256"] else entry["twin"]:
        return dropped(Reason.REDUNDANT, f"it is the same picture as {twin}")
    if not (problem := own_verdict(frame, settings)):
        return Verdict(Status.KEPT)
    lenient = replace(
        settings,
        changed_share=settings.paired_changed_share,
        warp_px=min(2 * settings.warp_px, 100),
        light_share=max(settings.light_share, _PAIRED_LIGHT_SHARE),
    )
    if failure(frame, lenient):
        return problem
    return Verdict(Status.KEPT, None, problem.detail, problem.reason)
