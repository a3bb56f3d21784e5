"""What a list of takes says about each."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from curate.plan.counts import exportable
from curate.project.frames import kept_densities
from curate.project.housekeeping import bytes_in
from curate.project.project import Project
from curate.project.records import LIKE_HALVES, Take
from curate.project.schema import frames
from curate.review.queue import Doubt, review_queue
from smokekit.words import count


@dataclass(frozen=True)
class TakeFacts:
    """One line of the list."""

    take: Take
    densities: list[float]
    """Those of its pairs."""
    length_s: float
    """Up to the last frame that was considered."""
    size_bytes: int
    exported: bool
    attention: list[str]
    """What a person should look at, in a few words each."""

    @property
    def date(self) -> str:
        """When it was recorded or imported, in local time."""
        return datetime.fromisoformat(self.take.created_at).astimezone().strftime("%Y-%m-%d %H:%M")

    @property
    def operator(self) -> str:
        """Who recorded it, if that is known."""
        return str(self.take.settings.get("operator", ""))

    @property
    def protocol(self) -> str:
        """Its protocol's name, or how else it came."""
        if "protocol" in self.take.settings:
            return self.take.settings["protocol"].get("name") or "unnamed"
        return "paired set" if self.take.paired else "imported"

    @property
    def states(self) -> list[str]:
        """Words such as `reviewed` and `set aside`."""
        take = self.take
        holds = {
            "set aside": take.set_aside,
            "simulated": take.simulated,
            "reviewed": take.reviewed,
        }
        states = [name for name, true in holds.items() if true]
        return states if self.exported or take.set_aside else [*states, "not exported"]


def list_takes(project: Project) -> list[TakeFacts]:
    """Return every take, the oldest first."""
    takes, kept = project.takes(), kept_densities(project)
    exported = {take.id for take in exportable(takes)}
    waiting = Counter((item.take.id, item.doubt) for item in review_queue(project))
    ends = sa.select(frames.c.take_id, sa.func.max(frames.c.time_s)).group_by(frames.c.take_id)
    with project.index.read() as connection:
        lengths = dict(connection.execute(ends).all())

    def attention(take: Take) -> list[str]:
        unverified, near = (
            waiting[take.id, doubt] for doubt in (Doubt.UNVERIFIED, Doubt.NEAR_LIMIT)
        )
        signs = {
            "unfinished": take.recording,
            "no pair": take.id in exported and not kept.get(take.id),
            "doubtful reference": waiting[take.id, Doubt.REFERENCE],
            "may be stereo": take.settings.get(LIKE_HALVES),
            count(unverified, "unverified frame"): unverified,
            f"{near:,} near a limit": near,
        }
        return [words for words, shown in signs.items() if shown]

    return [
        TakeFacts(
            take,
            kept.get(take.id, []),
            lengths.get(take.id, 0.0),
            bytes_in(project.root / take.folder),
            take.id in exported,
            attention(take),
        )
        for take in takes
    ]
