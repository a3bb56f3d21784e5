"""A running take's journal."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from acquire.recording.recording import Recording
from curate.project.project import Project
from curate.project.records import Event, Take
from hardware.outputs import Report
from smokekit.log import log


class Journal:
    """Stores a take's events from a thread, so that a busy disk never delays a lease."""

    def __init__(self, project: Project, take: Take, recording: Recording) -> None:
        self._project, self._take, self._recording = project, take, recording
        self._pool = ThreadPoolExecutor(1, "journal")
        self._writes: list[Future[Any]] = []
        self.notes: list[str] = []
        """What the take's summary must mention."""

    def add(self, reports: list[Report]) -> None:
        """Store reports, on the take's own time."""
        for report in reports:
            if report.subject in ("step", "note"):
                log().info("%s: %s", self._take.name, report.text)
        self.notes += [
            report.text
            for report in reports
            if report.subject in ("limit", "lapsed", "lost", "fault", "recovered", "note")
            and report.text not in self.notes
        ]
        if reports and self._recording.started:
            origin_s = self._recording.origin_s
            events = [
                Event(report.time_s - origin_s, report.subject, report.level, report.text)
                for report in reports
            ]
            self._writes.append(
                self._pool.submit(self._project.update_take, self._take.id, (), events)
            )

    def close(self) -> None:
        """Wait until all is stored."""
        self._pool.shutdown()
        if any(write.exception() for write in self._writes):
            self.notes.append("Part of its journal could not be stored.")
