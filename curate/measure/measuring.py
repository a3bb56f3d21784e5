"""Runs a survey on a stored take. This is the part of curation that needs pictures and torch."""

from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from curate.measure.figures import Chosen, Figures
from curate.measure.source import Sight, Source
from curate.project.decisions import Decisions
from curate.project.frames import list_frames
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import FrameId, Measurement, Origin, Status, Take
from curate.project.schema import scenes, takes
from curate.select.findings import find_drift
from curate.select.settings import Settings
from curate.select.survey import Survey
from smokekit.errors import SmokepairError
from smokekit.meter.look import Look, look_at
from smokekit.meter.meter import lone_density, warm_up
from smokekit.progress import Progress
from smokekit.video.probe import probe_video

_HAZY_ALONE = 0.25


@dataclass(frozen=True)
class Measured:
    """What a survey leaves to be stored."""

    frames: list[Measurement]
    thumbnails: dict[int, bytes]
    state: dict[str, Any]
    interval_s: float


def measure_take(
    project: Project,
    take: Take,
    settings: Settings,
    decisions: Decisions,
    earlier: list[Measurement],
    progress: Progress,
) -> Measured:
    """Measure a take, or with `earlier` measurements only the frames that decisions add."""
    warm_up()
    pictures = TakePictures(project, take)
    if take.paired:
        return _measure_pairs(project, take, pictures, settings, decisions, progress)
    chosen = None
    if decisions.reference:
        lender = TakePictures(project, project.take(decisions.reference.take_id))
        frame = lender.frame(decisions.reference.ordinal)
        chosen = Chosen(decisions.reference, Sight(tuple(map(look_at, frame.eyes)), frame.fault))
    with closing(Source(pictures.footage, project.cache, progress, pictures.remember)) as source:
        previous = None if earlier or chosen else previous_reference(project, take.scene, take.id)
        survey = Survey(take.id, source, settings, decisions.ignored, chosen, previous)
        if earlier:
            survey.resume(earlier, take.survey)
            state = take.survey
        else:
            survey.run()
            state = conclude(take, survey, source, settings).state
        survey.add(decisions.keep, Origin.MANUAL)
    pictures.trim_cache()
    return Measured(
        survey.measurements, source.thumbnails, state | survey.state(), settings.interval_s
    )


def _measure_pairs(
    project: Project,
    take: Take,
    pictures: TakePictures,
    settings: Settings,
    decisions: Decisions,
    progress: Progress,
) -> Measured:
    """Measure each picture of a paired set against the clean one that it came with."""
    listed = take.settings["pairs"]
    with closing(Source(pictures.footage, project.cache, progress)) as source:
        source.fetch(range(len(listed)))
        figures, frames = Figures(source, decisions.ignored, None), []
        for clean, run in groupby(range(len(listed)), lambda at: listed[at]["clean"]):
            frames += figures.against(list(run), FrameId(take.id, clean))
    named = [
        replace(frame, source_file=entry["file"], twin=entry["twin"])
        for frame, entry in zip(frames, listed, strict=True)
    ]
    return Measured(
        named,
        source.thumbnails,
        {"findings": [], "print_chance": round(figures.print_chance, 2)},
        settings.interval_s,
    )


def recount(project: Project, take: Take) -> None:
    """List a take's pictures by decoding them, as its packets promised one that is not there."""
    recounted = [
        replace(clip, frame_table=probe_video(project.root / clip.path, True).table.to_bytes())
        for clip in project.clips(take.id)
    ]
    project.update_take(take.id, recounted)


def previous_reference(project: Project, scene: str, before_id: int = 2**62) -> Look | None:
    """Return the latest reference of the scene's earlier takes, to notice smoke left from them."""
    earlier = project.takes(scenes.c.name == scene, takes.c.id < before_id, ~takes.c.set_aside)
    for other in reversed(earlier[-3:]):
        for row in reversed(list_frames(project, other.id)):
            if row.status == Status.REFERENCE:
                with suppress(SmokepairError, OSError):  # That take's trouble is not this one's.
                    return look_at(TakePictures(project, other).frame(row.ordinal).eyes[0])
    return None


def conclude(take: Take, survey: Survey, source: Source, settings: Settings) -> Measured:
    """Return what a survey that has been run found."""
    findings = [survey.lack, find_drift(survey.measurements, settings)]
    if survey.stand_in:
        findings.append(f"Its densities are against its clearest frame, {survey.stand_in.ordinal}.")
    references = {frame.reference for frame in survey.measurements if frame.reference}
    for _, at in sorted(one for one in references if one.take_id == take.id):
        if lone_density(source.look(at)) > _HAZY_ALONE:
            findings.append(
                f"Its reference, frame {at}, looks a little hazy: check that it is clean."
            )
    state = survey.state() | {"findings": [str(finding) for finding in findings if finding]}
    return Measured(survey.measurements, source.thumbnails, state, settings.interval_s)
