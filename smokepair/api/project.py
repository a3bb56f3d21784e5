"""A project, for scripts: add footage, look at frames, decide, and export."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from acquire.recording.recover_project import catch_up
from curate.curator import curate_take
from curate.ingest.options import ImportOptions
from curate.project import project as stored
from curate.project.records import Take
from curate.review.listing import FrameRecord, frame_records
from curate.review.review import Review
from curate.select.change_settings import change_settings, undo_settings
from curate.select.settings import load_settings
from smokekit.errors import SmokepairError
from smokekit.progress import silent
from smokepair.api.paths import AnyPath, as_path

if TYPE_CHECKING:
    from curate.export.export import Exported


def open_project(folder: AnyPath) -> "Project":
    """Open a project. It is made if it is missing."""
    return Project(folder)


class Project:
    """A project's folder. It holds no file open, so there is nothing to close."""

    def __init__(self, folder: AnyPath) -> None:
        self._project = stored.Project.open_or_create(as_path(folder))

    def __repr__(self) -> str:
        return f"smokepair.open_project({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        """Where it is."""
        return self._project.root

    def add(
        self,
        *paths: AnyPath | Iterable[AnyPath],
        scene: str | None = None,
        again: bool = False,
        join: bool = False,
        fps: float | None = None,
        right: AnyPath | None = None,
        stereo: str | None = None,
        swap_eyes: bool = False,
        clean: AnyPath | None = None,
    ) -> list[Take]:
        """Import and curate as `smokepair import` does, and return the takes.

        A source that the project already has gives its take again. If some sources are bad, the
        others are imported before the error is raised.
        """
        from curate.ingest.add import add_footage
        from curate.ingest.results import ImportedSet, LeftOut

        sources = [as_path(path) for given in paths for path in _each(given)]
        right, clean = (None if path is None else as_path(path) for path in (right, clean))
        options = ImportOptions(scene, again, join, fps, right, stereo, swap_eyes, clean)
        takes, errors = [], []
        for result in add_footage(self.folder, sources, options):
            if isinstance(result, SmokepairError):
                errors.append(result)
            elif isinstance(result, ImportedSet | LeftOut):
                takes += result.takes if isinstance(result, ImportedSet) else []
                if result.left_out:
                    warnings.warn("\n".join(["Left out:", *result.left_out]), stacklevel=2)
            else:
                takes.append(result.take)
        _raise_all(errors)
        return [self._project.take(take.id) for take in takes]

    def takes(self) -> list[Take]:
        """Return the takes, the oldest first."""
        return self._project.takes()

    def frames(self, take: Take | str | None = None) -> Sequence[FrameRecord]:
        """Return every frame that was considered, with the fields of `frames --json`."""
        return frame_records(self._project, None if take is None else self._take(take).id)

    def review(self, take: Take | str) -> Review:
        """Return the means to decide about a take's frames, reference and thresholds."""
        return Review(self._project, self._take(take))

    def set_layout(self, take: Take | str, layout: str, swap_eyes: bool = False) -> None:
        """Correct how a take's pictures hold the two eyes, and curate it again."""
        from curate.ingest.eyes import set_layout

        set_layout(self._project, chosen := self._take(take), layout, swap_eyes)
        curate_take(self._project, chosen.id)

    def merge(self, other: AnyPath) -> list[Take]:
        """Bring in another project's takes as `smokepair merge` does, and return the new ones."""
        from curate.merge.merge import merge_project

        merged = merge_project(self._project, as_path(other))
        if merged.remarks:
            warnings.warn("\n".join(merged.remarks), stacklevel=2)
        _raise_all(list(map(SmokepairError, merged.problems)))
        return merged.added

    def settings(self, **changes: float) -> dict[str, float]:
        """Return the project's settings. With changes, store them and curate again first."""
        if changes:
            change_settings(self._project, **changes)
            self.curate()
        return asdict(load_settings(self._project))

    def undo_settings(self) -> None:
        """Undo the last change to the project's settings, and curate again."""
        undo_settings(self._project)
        self.curate()

    def curate(self) -> None:
        """Bring every take up to date, and finish any that a crash left open."""
        results = catch_up(self._project, silent)
        _raise_all([result for result in results if isinstance(result, SmokepairError)])

    def export(
        self,
        out: AnyPath,
        format: str = "default",
        *,
        size: str | Sequence[int] = "",
        crop: str | Sequence[int] = "",
        density: str | Sequence[float] = "",
        thickness: str | Sequence[str] = "",
        eye: str = "both",
        transmission: bool = False,
        clock: str = "mask",
        max_test: int | None = None,
        split: bool = True,
        reviewed_only: bool = False,
        figures: bool = False,
    ) -> "Exported":
        """Write a dataset as `smokepair export` does. `print` the result to read its summary."""
        from curate.export.export import export
        from curate.export.options import Options

        options = Options.typed(
            format,
            _as_typed(size),
            _as_typed(crop),
            _as_typed(density),
            _as_typed(thickness),
            eye,
            transmission,
            clock,
            max_test,
            split,
            reviewed_only,
            figures,
        )
        result = export(self._project, as_path(out), silent, options)
        for problem in result.unreadable:
            warnings.warn(problem, stacklevel=2)
        return result

    def _take(self, take: Take | str) -> Take:
        return self._project.take(take.id if isinstance(take, Take) else take)


def _each(given: AnyPath | Iterable[AnyPath]) -> Iterable[AnyPath]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _as_typed(value: str | Sequence[object]) -> str:
    return value if isinstance(value, str) else ",".join(map(str, value or ()))


def _raise_all(errors: list[SmokepairError]) -> None:
    if errors:
        raise errors[0] if len(errors) == 1 else SmokepairError("\n".join(map(str, errors)))
