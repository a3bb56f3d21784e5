"""What is wrong with the paired sets that a project holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from curate.curator import curate_take
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.project.records import Reason
from curate.splits.match_views import connected
from curate.splits.names import SPLITS
from curate.splits.view_links import view_links
from smokekit.progress import Progress, silent
from smokekit.words import count, listed

_PROBLEMS = {Reason.MOVED: "misaligned", Reason.REDUNDANT: "duplicate"}


@dataclass(frozen=True)
class Problem:
    """One faulty pair, or one scene that leaks."""

    problem: str
    scene: str
    take: str
    frame: int
    file: str
    detail: str


@dataclass(frozen=True)
class Audit:
    """The findings."""

    pairs: int
    scenes: int
    problems: list[Problem]

    def describe(self, most: int | None = None) -> list[str]:
        """Return a summary, and a line for each problem or for the first `most`."""
        kinds = Counter(problem.problem for problem in self.problems if problem.problem != "leak")
        head = f"{count(self.pairs, 'pair')} in {count(self.scenes, 'scene')}"
        head += f", of which {self.pairs - kinds.total():,} pass every check."
        lines = [
            f"{fault.problem}: {fault.file} ({fault.take}, frame {fault.frame}): {fault.detail}"
            for fault in self.problems
        ]
        if most is not None and lines[most:]:
            lines[most:] = [
                f"…and {len(lines) - most:,} more. The audit lists them all, and Review shows them."
            ]
        tally = ", ".join(f"{number} {kind}" for kind, number in kinds.most_common())
        return [head, *([f"Problems: {tally}."] if kinds else []), *lines]


def audit(project: Project, progress: Progress = silent) -> Audit:
    """Report on every paired set. A pair that was kept in spite of a check is still reported."""
    takes = [curate_take(project, take.id, progress) for take in project.takes() if take.paired]
    view_of = {
        name: group[0]
        for group in connected(project.scenes(), view_links(project))
        for name in group
    }
    pairs, faulty = 0, []
    by_view = defaultdict[str, dict[str, list[Problem]]](dict)
    for take in takes:
        for row in list_frames(project, take.id):
            if row.ordinal == row.reference_ordinal:
                continue
            pairs += 1
            file = take.settings["pairs"][row.ordinal]["file"]
            pair = Problem("leak", take.scene, take.name, row.ordinal, file, row.detail)
            if split := take.settings["split"]:
                by_view[view_of[take.scene]].setdefault(split, []).append(pair)
            if (reason := row.failed_check or row.reason) and reason != Reason.MANUAL:
                faulty.append(replace(pair, problem=_PROBLEMS.get(Reason(reason), reason)))
    leaks = []
    for sides in (by_split for by_split in by_view.values() if len(by_split) > 1):
        named = [
            f"{split} ({listed([its.file for its in sides[split]], 2)})"
            for split in SPLITS
            if split in sides
        ]
        first = next(iter(sides.values()))[0]
        leaks.append(replace(first, detail=f"its view is in {' and '.join(named)}"))
    return Audit(pairs, len({take.scene for take in takes}), leaks + faulty)
