"""What an import can be asked for."""

from dataclasses import dataclass
from pathlib import Path

from smokekit.errors import SmokepairError

STEREO_CHOICES = ("side-by-side", "top-bottom", "interleaved")


@dataclass(frozen=True)
class ImportOptions:
    """The defaults make a take of each video or folder, in a scene of its own name."""

    scene: str | None = None
    again: bool = False
    """Import what the project already has."""
    join: bool = False
    """Make one take of consecutive clips."""
    fps: float | None = None
    right: Path | None = None
    """The right eye's video or folder."""
    stereo: str | None = None
    """How one picture holds both eyes."""
    swap_eyes: bool = False
    clean: Path | None = None
    """The folder of clean pictures that go with one folder of smoky pictures."""

    def __post_init__(self) -> None:
        if self.stereo not in (None, *STEREO_CHOICES):
            raise SmokepairError(f"“{self.stereo}” is not one of {', '.join(STEREO_CHOICES)}.")
        if self.fps is not None and not 0.001 <= self.fps <= 10_000:
            raise SmokepairError(f"The frame rate must be from 0.001 to 10000, not {self.fps}.")
        if self.clean and self.as_footage:
            raise SmokepairError("A folder of clean pictures goes with no option for videos.")
        if self.right and self.stereo:
            raise SmokepairError("Give the right eye's own file or a stereo layout, and not both.")
        if self.swap_eyes and not (self.right or self.stereo):
            raise SmokepairError("To swap the eyes, give the right eye's file or a stereo layout.")

    @property
    def as_footage(self) -> bool:
        """Whether a folder is to be read as frames, even if it looks like a paired set."""
        return bool(self.join or self.fps or self.right or self.stereo)
