"""What became of each thing that was given to an import."""

from dataclasses import dataclass
from pathlib import Path

from curate.ingest.paired.audit import Audit
from curate.project.records import FrameRow, Take
from curate.review.summary import describe
from smokekit.words import count

_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class ImportedTake:
    """A new take, curated."""

    take: Take
    rows: list[FrameRow]

    def describe(self) -> list[str]:
        """Return sentences on what it yields."""
        return describe(self.take, self.rows)


@dataclass(frozen=True)
class KnownTake:
    """A source that the project already had."""

    path: Path
    take: Take
    restored: bool
    """Whether the project's copy was missing or changed, and has been put back."""
    other_rate: bool
    """Whether a frame rate was asked for that the take does not have."""

    def describe(self) -> list[str]:
        """Return what was found, and what was and was not done."""
        lines = [f"{self.path} is already in the project, as {self.take.name}."]
        if self.restored:
            lines.append("The project's copy was missing or changed, and has been restored.")
        if self.other_rate:
            lines.append("It keeps the frame rate that it has.")
        return lines


@dataclass(frozen=True)
class ImportedSet:
    """A paired set."""

    takes: list[Take]
    """The takes that hold its pairs, whether new or not."""
    audit: Audit
    """Of all the project's paired sets."""
    new_pairs: int
    known_pairs: int
    left_out: list[str]
    """A sentence for each file that is in no pair."""

    def describe(self) -> list[str]:
        """Return the audit in short, and a line for each file that was left out."""
        head, *problems = self.audit.describe(_PROBLEMS_SHOWN)
        lines = [f"The paired sets hold {head}"]
        if self.known_pairs:
            lines.append(f"The project already held {count(self.known_pairs, 'pair')} of these.")
        if self.new_pairs:
            lines += problems
        return lines + [f"Left out: {why}" for why in self.left_out]


@dataclass(frozen=True)
class LeftOut:
    """The files and folders that are in no take."""

    left_out: list[str]
    """A sentence for each."""

    def describe(self) -> list[str]:
        """Return a line for each."""
        return [f"Left out {count(len(self.left_out), 'item')}:", *self.left_out]


Imported = ImportedTake | KnownTake | ImportedSet | LeftOut
