"""The one selection that feeds every export."""

from dataclasses import dataclass

from common.progress import Progress, silent
from common.words import count
from curate.curator import curate_take
from curate.index.frames import list_frames
from curate.index.project import Project
from curate.index.records import FrameRow, Status, Take


@dataclass(frozen=True)
class Selection:
    """The kept frames of each take, and sentences on what was left out."""

    takes: list[tuple[Take, list[FrameRow]]]
    remarks: list[str]

    @property
    def size(self) -> int:
        """The number of pairs."""
        return sum(len(rows) for _, rows in self.takes)


def exportable(takes: list[Take]) -> list[Take]:
    """Return those of a project's takes that go into an export."""
    any_real = any(not take.simulated for take in takes)
    return [
        take
        for take in takes
        if not (take.recording or take.set_aside or (take.simulated and any_real))
    ]


def select_pairs(project: Project, progress: Progress = silent) -> Selection:
    """Return the pairs to export. Takes whose verdicts are out of date are curated first."""
    every = project.takes()
    finished = [take for take in every if not take.recording]
    active = [take for take in finished if not take.set_aside]
    wanted = exportable(every)
    left_out = {
        "unfinished (`smokepair curate` finishes what a crash left open)": len(every)
        - len(finished),
        "set aside": len(finished) - len(active),
        "simulated, in a project that holds real ones": len(active) - len(wanted),
    }
    remarks = [f"Left out {count(n, 'take')}: {why}." for why, n in left_out.items() if n]
    chosen = []
    for take in wanted:
        current = curate_take(project, take.id, progress)
        if kept := [row for row in list_frames(project, take.id) if row.status == Status.KEPT]:
            chosen.append((current, kept))
            remarks += [f"{take.name}: {finding}" for finding in current.survey["findings"]]
    if forced := sum(bool(row.failed_check) for _, rows in chosen for row in rows):
        remarks.append(
            f"Kept by hand against a check, which `failed_check` names: {count(forced, 'pair')}."
        )
    return Selection(chosen, remarks)
