"""How a clip's stored samples become ordinary pictures: 8 bits, square pixels, one moment each."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from smokekit.arrays import Field

# Their numbers in ITU-T H.273. All others are shown as they are stored.
TRANSFERS = {8: "linear light", 16: "HDR (PQ)", 18: "HDR (HLG)"}
PRIMARIES = {9: "BT.2020", 11: "DCI-P3", 12: "Display P3"}

_USUAL_BITS = (8, 10, 12, 14, 16)
_HOT_SHARE = 1e-4


def bits_in_use(samples: "Field") -> int:
    """Return how many of the 16 bits a picture uses. A few hot pixels do not count."""
    allowed = samples.size * _HOT_SHARE
    return next(bits for bits in _USUAL_BITS if (samples > (1 << bits) - 1).sum() <= allowed)


@dataclass(frozen=True)
class Conversion:
    """The defaults change nothing."""

    transfer: int = 0
    """A key of `TRANSFERS`, or 0."""
    primaries: int = 0
    """A key of `PRIMARIES`, or 0."""
    profile: str = ""
    """The name of a colour profile that is not sRGB. Each picture is converted by its own."""
    stored_bits: int = 8
    used_bits: int = 8
    """The low bits of each sample that hold the picture."""
    pixel_aspect: float = 1.0
    """A pixel's width over its height."""
    fields: str = ""
    """For interlaced video, the order as FFmpeg names it: `tff`, `bff`, or `auto` by each frame."""

    def square_width(self, stored_width: int) -> int:
        """Return a picture's width once its pixels are square. Its height never changes."""
        if self.pixel_aspect == 1:
            return stored_width
        return max(2, 2 * round(stored_width * self.pixel_aspect / 2))

    def steps(self) -> list[str]:
        """Return what is done, in words."""
        steps = []
        sources = TRANSFERS.get(self.transfer), PRIMARIES.get(self.primaries), self.profile
        if colours := ", ".join(filter(None, sources)):
            steps.append(f"from {colours} to standard colours")
        if self.used_bits < self.stored_bits:
            steps.append(f"from {self.used_bits} bits, stored in {self.stored_bits}, to 8")
        elif self.stored_bits > 8:
            steps.append(f"from {self.stored_bits} bits to 8")
        if self.pixel_aspect != 1:
            steps.append(
                f"from pixels {self.pixel_aspect:.3g} times as wide as high to square ones"
            )
        if self.fields:
            steps.append("from interlaced frames to the moment of their first field")
        return steps


@dataclass(frozen=True)
class ClipFormat:
    """All that reading a clip needs, apart from its frame table. It is found once, and stored."""

    conversion: Conversion = field(default_factory=Conversion)
    dicom: bool = False
    """Whether it is a video inside a DICOM file."""
    pages: tuple[int, ...] = ()
    """For a folder, how many frames each file holds. It is empty if each holds one."""
    borders: tuple[tuple[int, int, int], ...] = ()
    """Frames that lose a border: the ordinal, and the pixels at each side and at top and bottom."""

    def to_json(self) -> dict[str, Any]:
        """Return it as the index stores it."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Read what `to_json` returned."""
        borders = tuple(map(tuple, stored["borders"]))
        return cls(
            Conversion(**stored["conversion"]), stored["dicom"], tuple(stored["pages"]), borders
        )
