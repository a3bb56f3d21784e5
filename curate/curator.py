"""Curation: bringing a take's measurements and verdicts up to date, and doing no more."""

import gc
import hashlib
from typing import TYPE_CHECKING

from curate.project.decisions import Decisions, load_decisions
from curate.project.frames import load_measurements, store_measurements, store_verdicts
from curate.project.project import Project
from curate.project.records import Origin, Take
from curate.project.schema import takes
from curate.select.rules import select
from curate.select.settings import Settings, load_settings
from smokekit.meter.version import METER_VERSION
from smokekit.progress import Progress, silent

if TYPE_CHECKING:
    from curate.measure.measuring import Measured


def _measuring_key(settings: Settings, decisions: Decisions) -> str:
    reference = decisions.reference and tuple(decisions.reference)
    return repr([METER_VERSION, float(settings.interval_s), reference, decisions.ignored])


def _selecting_key(settings: Settings, decisions: Decisions) -> str:
    return hashlib.sha256(repr([METER_VERSION, settings, decisions.mark]).encode()).hexdigest()


def curate_take(
    project: Project, take_id: int, progress: Progress = silent, ready: "Measured | None" = None
) -> Take:
    """Measure and select as far as new settings or decisions require, and store the result whole.

    `ready` holds the measurements that were made while the take was recorded.
    """
    while True:
        take, settings = project.take(take_id), load_settings(project)
        with project.index.read() as connection:
            decisions = load_decisions(connection, take_id)
            if take.selected_with == _selecting_key(settings, decisions):
                return take
            stored = load_measurements(connection, take_id)
        key = _measuring_key(settings, decisions)
        frames = [
            frame
            for frame in (stored if take.survey.get("key") == key else [])
            if frame.origin is not Origin.MANUAL or frame.ordinal in decisions.keep
        ]
        survey, thumbnails = take.survey, {}
        if ready and not decisions.mark and ready.interval_s == settings.interval_s:
            frames, thumbnails, survey = ready.frames, ready.thumbnails, ready.state | {"key": key}
        elif not frames or decisions.keep.keys() - {frame.ordinal for frame in frames}:
            from curate.measure.measuring import measure_take, recount
            from smokekit.video.reader import FrameMissingError

            try:
                measured = measure_take(project, take, settings, decisions, frames, progress)
            except FrameMissingError:
                if take.survey or decisions.mark:  # Someone may rely on its frames' numbers by now.
                    raise
                recount(project, take)
                measured = measure_take(project, take, settings, decisions, frames, progress)
            gc.collect(1)  # A survey's caches refer to themselves, and hold whole pictures.
            frames, thumbnails = measured.frames, measured.thumbnails
            survey = measured.state | {"key": key}
        verdicts = select(
            take_id, frames, settings, decisions.by_hand(frame.ordinal for frame in frames)
        )
        with project.index.write() as connection:
            mine = takes.c.id == take_id
            done = {"survey": survey, "selected_with": _selecting_key(settings, decisions)}
            # Another program may have stored other measurements since these were read.
            unmoved = takes.c.selected_with == take.selected_with
            if connection.execute(takes.update().where(mine, unmoved), done).rowcount:
                if frames != stored:
                    store_measurements(connection, take_id, frames, thumbnails)
                store_verdicts(connection, take_id, verdicts)
