"""What the index holds, as plain values."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

MAP_SIZE = (32, 18)
"""Columns and rows of the maps that are stored with each frame."""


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
    survey: dict[str, Any]
    """What it was last measured with, the lighting steps found, and the findings in words."""
    selected_with: str
    split: str | None

    @property
    def paired(self) -> bool:
        """Whether it is a scene of a dataset that was imported as ready-made pairs."""
        return "pairs" in self.settings

    @property
    def remarks(self) -> list[str]:
        """All that a technician should know about it."""
        return [*self.notes, *self.survey.get("findings", [])]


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


@dataclass(frozen=True)
class Event:
    """A line of a take's journal."""

    time_s: float
    subject: str
    """`fog` or `suction` with a level; `damage`, `mark`, or another subject with a text."""
    level: float | None = None
    text: str = ""


@dataclass(frozen=True)
class Measurement:
    """A frame's figures. `smokekit.meter.meter.Reading` explains those that come from the meter."""

    ordinal: int
    time_s: float
    origin: Origin
    phash: int
    reference: FrameId | None = None
    meter_version: str = ""
    density: float | None = None
    peak: float = 0.0
    contrast: float = 1.0
    airlight: float = 0.0
    shift_px: float = 0.0
    doubt_px: float = 0.0
    changed_share: float = 0.0
    warp_px: float = 0.0
    light_change: float = 0.0
    """How far the light has jumped since the reference, as a share."""
    ambiguous: bool = False
    """Whether it lies between two stretches and passes against both references."""
    fault: str | None = None
    spot: int = 0
    """The cell of the maps in which the scene changed most."""
    transmission: bytes = field(default=b"", repr=False)
    """A map of t × 255."""
    residual: bytes = field(default=b"", repr=False)
    """A map of unexplained texture, in eighths of a grey level."""
    source_file: str = ""
    """Its file's name, if it was imported as part of a ready-made pair."""
    twin: str = ""
    """The earlier file of the same paired set that shows the same picture."""


@dataclass(frozen=True)
class Verdict:
    """What selection, or a person, made of a frame."""

    status: Status
    reason: Reason | None = None
    detail: str = ""
    """The reason in words, with its figure."""
    failed_check: Reason | None = None
    """The check that a frame kept by hand fails."""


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
