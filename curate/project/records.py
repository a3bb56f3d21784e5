"""What the index holds, as plain values."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from smokekit.errors import SmokepairError

MARKS_WAITING = "marks_waiting"
"""In a take's settings until curation has dealt with the frames that its operator marked."""

LIKE_HALVES = "like_halves"
"""In an imported mono take's settings: the stereo layout that it seems to have, or null."""

NO_SMOKE = "No smoke shows in it."
"""The remark on a take that has a reference, and nothing to pair with it."""


class UnreadableTakeError(SmokepairError):
    """A take's files are missing, changed or damaged."""

    take_id = 0

    @classmethod
    def of(cls, take: "Take", cause: str) -> "UnreadableTakeError":
        """Return the error for a take, with what to do about it."""
        error = cls(
            f"Take {take.name} cannot be read: {cause} Restore its files from a backup or by "
            "importing the original again, or set it aside."
        )
        error.take_id = take.id
        return error


class Status(StrEnum):
    """What became of a frame."""

    REFERENCE = "reference"
    KEPT = "kept"
    DROPPED = "dropped"


class Reason(StrEnum):
    """Why a frame was dropped."""

    CLEAR = "clear"
    REDUNDANT = "redundant"
    SATURATED = "saturated"
    MOVED = "moved"
    CHANGED = "changed"
    LIGHTING = "lighting"
    BLURRED = "blurred"
    CORRUPT = "corrupt"
    UNVERIFIED = "unverified"
    NO_REFERENCE = "no-reference"
    MANUAL = "manual"


class Origin(StrEnum):
    """Why a frame was looked at."""

    INTERVAL = "interval"
    AUGMENT = "augment"
    MANUAL = "manual"


class FrameId(NamedTuple):
    """A frame anywhere in a project."""

    take_id: int
    ordinal: int


@dataclass(frozen=True)
class Take:
    """One recording of a scene."""

    id: int
    scene: str
    name: str
    folder: str
    """Relative to the project."""
    created_at: str
    recording: bool
    """Whether it is still being recorded, or a crash left it open."""
    simulated: bool
    layout: str
    swap_eyes: bool
    settings: dict[str, Any]
    """The rig and protocol, or the import's options."""
    notes: list[str]
    """What went wrong in recording or importing it."""
    reviewed: bool
    set_aside: bool
    summary: dict[str, Any]
    """The meter that it was last selected with, and the findings in words."""
    selected_with: str
    split: str | None
    comment: str = ""
    """A person's note on it."""

    @property
    def paired(self) -> bool:
        """Whether it is a scene of a dataset that was imported as ready-made pairs."""
        return "pairs" in self.settings

    @property
    def remarks(self) -> list[str]:
        """All that a technician should know about it."""
        converted = [f"It is converted {step}." for step in self.summary.get("conversion", [])]
        return [*self.notes, *converted, *self.findings]

    @property
    def findings(self) -> list[str]:
        """What casts doubt on its pairs."""
        findings = [*self.summary.get("findings", []), *self.summary.get("stranded_labels", [])]
        if layout := self.settings.get(LIKE_HALVES):
            findings.append(
                f"The two halves of its pictures are alike, so it seems to be {layout} stereo, but "
                "it was imported as mono. Correct its layout."
            )
        return findings


@dataclass(frozen=True)
class StoredClip:
    """One file or folder of a take."""

    view: int
    position: int
    path: str
    """Relative to the project."""
    source: str
    """The name that it was imported under."""
    sha256: str
    start_s: float
    frame_table: bytes = field(repr=False)
    format: dict[str, Any] | None = None
    """A `ClipFormat`. It is found when the take is first curated, if no import found it."""


@dataclass(frozen=True)
class Event:
    """A line of a take's journal."""

    time_s: float
    subject: str
    """`fog` or `suction` with a level; `damage`, `mark`, or another subject with a text."""
    level: float | None = None
    text: str = ""


@dataclass(frozen=True)
class Verdict:
    """What selection, or a person, made of a frame."""

    status: Status
    reason: Reason | None = None
    detail: str = ""
    """The reason in words, with its figure."""
    failed_check: Reason | None = None
    """The check that a frame kept by hand fails."""


@dataclass(frozen=True)
class SelectedFrame:
    """What selection made of a frame, before any decision by hand."""

    ordinal: int
    time_s: float
    origin: Origin
    phash: int
    reference: FrameId | None
    meter_version: str
    density: float | None
    realign_px: float
    """By how much an export moves it back onto its reference."""
    automatic: Verdict
    findings: bytes | None = field(repr=False)
    """Where each finding lies, for `curate.project.findings.unpack_findings`."""
    limit_name: str | None = None
    """The threshold that it fails, or else one that it comes close to."""
    limit_figure: float | None = None


class FrameRow(NamedTuple):
    """A frame as it is listed and exported."""

    take_id: int
    ordinal: int
    time_s: float
    density: float | None
    origin: str
    status: str
    reason: str | None
    detail: str
    failed_check: str | None
    reference_take_id: int | None
    reference_ordinal: int | None
    phash: int
