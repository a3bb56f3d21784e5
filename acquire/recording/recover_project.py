"""Bringing a whole project up to date. It imports little unless there is a crash to clean up."""

from collections.abc import Iterator

from curate.curator import curate_take
from curate.project.project import Project
from curate.project.records import Take, UnreadableTakeError
from smokekit.errors import SmokepairError, explain
from smokekit.progress import Progress


def catch_up(project: Project, progress: Progress) -> Iterator[Take | str | SmokepairError]:
    """Finish and curate each take. Yield it, or what became of it, or what went wrong with it."""
    if any(project.root.glob("takes/*.partial")):
        from smokekit.staging import sweep_partials

        sweep_partials(project.root / "takes")
    for take in project.takes():
        try:
            if take.recording:
                from acquire.recording.finishing import recover_take

                recovered = recover_take(project, take)
                if not recovered or recovered.recording:
                    fate = (
                        "is still being recorded"
                        if recovered
                        else "held no picture, and was removed"
                    )
                    yield f"{take.name} {fate}."
                    continue
            yield curate_take(project, take.id, progress)
        except UnreadableTakeError as error:
            yield error
        except (SmokepairError, OSError) as error:
            yield SmokepairError(f"{take.name}: {explain(error)}")
