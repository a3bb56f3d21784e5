"""The frames that an operator marked while a take ran."""

from collections.abc import Callable

import numpy as np

from curate.project import decisions
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import MARKS_WAITING, SelectedFrame, Status, Take
from curate.project.schema import takes
from curate.select.by_hand import problem_of
from smokekit.video.footage import nearest


def keep_marks(
    project: Project, take: Take, select: Callable[[decisions.Decisions], list[SelectedFrame]]
) -> None:
    """Keep those that pass the checks, in the same transaction that ends their wait."""
    marks_s = [event.time_s for event in project.journal(take.id) if event.subject == "mark"]
    marked = set(nearest(TakePictures(project, take).footage.times, np.array(marks_s)).tolist())
    with project.index.read() as connection:
        trial = decisions.load_decisions(connection, take.id)
    trial.apply(decisions.Kind.KEEP, sorted(marked))
    seen, notes = [], list(take.notes)
    for frame in (frame for frame in select(trial) if frame.ordinal in marked):
        problem = problem_of(frame)
        if problem or frame.automatic.status is Status.REFERENCE:
            why = problem.detail if problem else "it is the reference"
            notes.append(f"The marked frame {frame.ordinal} was not kept: {why}.")
        else:
            seen.append([frame.ordinal, *(frame.reference or ())])
    settings = {key: value for key, value in take.settings.items() if key != MARKS_WAITING}
    with project.index.write() as connection:
        waiting = takes.update().where(takes.c.id == take.id, takes.c.settings == take.settings)
        if connection.execute(waiting, {"settings": settings, "notes": notes}).rowcount:
            for entry in seen:
                decisions.record(connection, take.id, decisions.Kind.KEEP, entry[:1], [entry])
