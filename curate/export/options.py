"""What an export can be asked for, and how the command line and the window spell it."""

import re
from dataclasses import dataclass

from curate.export.files.layouts import FORMATS
from smokekit.arrays import Size
from smokekit.errors import SmokepairError
from smokekit.video.errors import MAX_SIDE_PX
from smokekit.words import listed

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

THICKNESSES = {"thin": 0.3, "medium": 0.6, "thick": float("inf")}
"""The density at which each ends."""
EYE_CHOICES = ("both", "left", "right")
CLOCK_OUTCOMES = {"mask": "masked in black", "crop": "cropped away", "keep": "kept"}
CLOCK_CHOICES = tuple(CLOCK_OUTCOMES)


def thickness_of(density: float) -> str:
    """Return `thin`, `medium` or `thick`."""
    return next(name for name, end in THICKNESSES.items() if density < end)


def format_named(text: str) -> str:
    """Return the format that a name stands for, whatever its case and hyphens."""
    for name in FORMATS:
        if re.sub("[-_ ]", "", text.lower()) == name.replace("-", ""):
            return name
    raise SmokepairError(f"There is no format {text}; there are {listed(FORMATS, len(FORMATS))}.")


def numbers(text: str, example: str) -> tuple[float, ...]:
    """Return the numbers of a text that is shaped like the example, such as 640x512."""
    parts, wanted = (
        re.split(r"\s*[-x×X,:]\s*|\s+", spelling.strip()) for spelling in (text, example)
    )
    number = r"[0-9]{1,9}\.?[0-9]*|\.[0-9]+" if "." in example else "[0-9]{1,9}"
    if len(parts) != len(wanted) or not all(re.fullmatch(number, part) for part in parts):
        raise SmokepairError(f"“{text}” should look like {example}.")
    return tuple(map(float, parts))


def size_named(text: str) -> Size:
    """Return the size that a text such as 640x512 gives."""
    width, height = map(int, numbers(text, "640x512"))
    if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE_PX:
        raise SmokepairError(f"A side must be from 1 to {MAX_SIDE_PX} pixels, unlike in {text}.")
    return width, height


@dataclass(frozen=True)
class Options:
    """The defaults export every pair at its own size."""

    layout: str = "default"
    size: Size | None = None
    """Pictures are cut to this shape about their centre, and then scaled."""
    crop: Box | None = None
    density: tuple[float, float] = (0.0, 1.0)
    thickness: tuple[str, ...] = tuple(THICKNESSES)
    eye: str = "both"
    transmission: bool = False
    clock: str = "mask"
    max_test: int | None = None
    split: bool = True
    reviewed_only: bool = False
    figures: bool = False
    """Whether to draw a paper's figures too."""

    def __post_init__(self) -> None:
        chosen = [(self.layout, FORMATS), (self.eye, EYE_CHOICES), (self.clock, CLOCK_CHOICES)]
        for name, known in chosen + [(name, tuple(THICKNESSES)) for name in self.thickness]:
            if name not in known:
                raise SmokepairError(f"“{name}” is not one of {listed(known, len(known))}.")
        if not 0 <= self.density[0] <= self.density[1] <= 1:
            raise SmokepairError("A range of densities must rise, and lie between 0 and 1.")
        if self.crop and not min(self.crop[2:]):
            raise SmokepairError("A crop needs a width and a height.")
        if self.max_test is not None and self.max_test < 1:
            raise SmokepairError("The test set's cap must be 1 or more.")

    @classmethod
    def typed(
        cls,
        layout: str = "default",
        size: str = "",
        crop: str = "",
        density: str = "",
        thickness: str = "",
        eye: str = "both",
        transmission: bool = False,
        clock: str = "mask",
        max_test: int | None = None,
        split: bool = True,
        reviewed_only: bool = False,
        figures: bool = False,
    ) -> "Options":
        """Read options as they are typed. Empty text stands for the default."""
        left, top, width, height = map(int, numbers(crop or "0,0,0,0", "100,50,1280,720"))
        low, high = numbers(density or "0-1", "0.2-0.6")
        return cls(
            format_named(layout),
            size_named(size) if size else None,
            (left, top, width, height) if crop else None,
            (low, high),
            tuple(thickness.lower().replace(",", " ").split() or THICKNESSES),
            eye,
            transmission,
            clock,
            max_test,
            split,
            reviewed_only,
            figures,
        )

    def admits(self, density: float) -> bool:
        """Whether a pair of this density is wanted."""
        low, high = self.density
        return low <= density <= high and thickness_of(density) in self.thickness
